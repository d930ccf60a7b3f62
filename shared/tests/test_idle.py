import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

from homewatt.shared.domain.text_files import decoded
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


def test_the_tables_for_telling_encodings_apart_are_given_back():
    content = "Température,kWh\n".encode("cp1252")
    first = decoded(content)
    release_unused(idle_s=0)
    tracemalloc.start()
    try:
        assert decoded(content) == first
        in_use_bytes = tracemalloc.get_traced_memory()[0]
        release_unused(idle_s=0)
        assert tracemalloc.get_traced_memory()[0] < in_use_bytes / 5
    finally:
        tracemalloc.stop()
