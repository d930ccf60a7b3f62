"""Having a classifier soon after a first start, when fitting the whole one takes minutes.

A process of its own fits one on words alone, then fetches the embedding model and fits the whole
one. That keeps the fit's memory out of the server, and lets it outlast a short command.
"""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import NamedTuple

from filelock import FileLock

from homewatt.router.understanding.classifier import (
    Classifier,
    cache_folder,
    cached_classifier,
    is_cached,
)
from homewatt.shared.models import embedder
from homewatt.shared.runtime.idle import kept_while_used

PATIENCE_S = 45  # a desktop fits well within this, and then never answers by words alone

_loaded = kept_while_used(most=1)(cached_classifier)


class Offered(NamedTuple):
    classifier: Classifier
    is_provisional: bool


class Classifiers:
    """The router's resource. Making it starts the fit, if one is needed."""

    def __init__(self, _runtime: object = None) -> None:
        self._wants_model = embedder.is_on_disk() or embedder.can_be_downloaded()
        self._model: embedder.Embedder | None = None
        self._patient_until_s = time.monotonic() + PATIENCE_S
        self._words_fitted, self._all_fitted = threading.Event(), threading.Event()
        is_fitted = is_cached(embedder.MODEL if self._wants_model else None)
        if is_fitted and (embedder.is_on_disk() or not self._wants_model):
            self._all_fitted.set()
            self._words_fitted.set()
        else:
            threading.Thread(target=self._fit_apart, name="fit", daemon=True).start()

    def best(self, *, wait: bool) -> Offered:
        """Without `wait`, words alone serve if the whole one is slow to be fitted."""
        self._all_fitted.wait(max(0, self._patient_until_s - time.monotonic()))
        self._words_fitted.wait()
        if not (self._wants_model and (wait or self._all_fitted.is_set())):
            return Offered(_loaded(None), is_provisional=self._wants_model)
        self._all_fitted.wait()
        self._model = self._model or embedder.local_embedder()
        self._wants_model = self._model is not None  # or a later question would wait for a download
        return Offered(_loaded(self._model), is_provisional=False)

    def _fit_apart(self) -> None:
        """Whatever that process fails to leave in the cache is fitted here, when it is needed."""
        with (
            suppress(OSError),
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            ) as fitting,
        ):
            if fitting.stdout and fitting.stdout.readline():
                self._words_fitted.set()
        self._all_fitted.set()
        self._words_fitted.set()


def _fit_both() -> None:
    if not is_cached(None):
        cached_classifier(None)
    print(flush=True)
    with FileLock(cache_folder() / "fitting.lock"):  # an earlier command's fit may still be running
        cached_classifier(embedder.local_embedder())


if __name__ == "__main__":
    _fit_both()
