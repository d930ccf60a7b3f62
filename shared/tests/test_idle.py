import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

from homewatt.shared.runtime.idle import kept_while_used, release_unused


class Model:
    pass


def test_what_is_in_use_is_kept_and_what_is_not_is_freed():
    load = kept_while_used(most=1)(lambda _name: Model())
    first = weakref.ref(load("model"))
    release_unused(idle_s=60)
    assert load("model") is first()
    release_unused(idle_s=0)
    assert first() is None
    assert isinstance(load("model"), Model)


def test_threads_that_ask_at_once_share_one_copy():
    @kept_while_used(most=1)
    def load():
        threading.Event().wait(0.02)
        return Model()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: load(), range(4)))) == 1
