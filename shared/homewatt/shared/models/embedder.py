"""The local embedding model: all-MiniLM-L6-v2 (Apache-2.0), on onnxruntime."""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from homewatt.shared.errors import Unavailable
from homewatt.shared.runtime import idle
from homewatt.shared.settings import Settings, load

MODEL = "Xenova/all-MiniLM-L6-v2"
# Stored vectors are known by the embedder's name, so other weights would need another name too.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384
_WEIGHTS, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_MOST_TOKENS = 256  # the length that the model was published for
_CHARACTERS_A_BATCH = 2000  # larger batches are no faster on a CPU, and hold on to memory
_RECENT_TEXTS = 1000  # questions repeat: the page suggests them, and an evaluation reruns them
_PROBE_TIMEOUT_S = 3
_RETRY_AFTER_S = 600

Vectors = NDArray[np.float32]


class Embedder(Hashable, Protocol):
    name: str
    """Vectors can be compared only if they came from embedders of the same name."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of unit length for each text."""


class EmbedderSettings(Settings):
    embedder: Literal["local", "openai", "off"] = "local"
    embedder_folder: Path | None = None


class LocalEmbedder:
    """Runs the model in a worker process, which an idle server ends and the next text restarts."""

    name = MODEL

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._worker: subprocess.Popen[bytes] | None = None
        self._used_s = 0.0
        self._turn, self._next_turn = threading.Lock(), threading.Lock()
        self._embed_recent = idle.kept_while_used(most=_RECENT_TEXTS)(self._embed)
        idle.watch(self)
        self.embed([""])  # so that a damaged copy shows now

    def embed(self, texts: Sequence[str]) -> Vectors:
        encodable = tuple(map(_encodable, texts))
        return self._embed_recent(encodable).copy() if len(texts) == 1 else self._embed(encodable)

    def _embed(self, texts: tuple[str, ...]) -> Vectors:
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        longest_first = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
        while longest_first:  # texts of like length share a batch, so little is padding
            size = 1 + _CHARACTERS_A_BATCH // (1 + len(texts[longest_first[0]]))
            batch, longest_first = longest_first[:size], longest_first[size:]
            with self._next_turn:  # a question gets in between two batches of a document
                self._turn.acquire()
            try:
                vectors[batch] = self._exchange([texts[index] for index in batch])
            finally:
                self._used_s = time.monotonic()
                self._turn.release()
        return vectors

    def release(self, unused_since_s: float) -> bool:
        with self._turn:
            is_unused = self._worker is not None and self._used_s < unused_since_s
            if is_unused:
                self._end_worker()
        return is_unused

    def _exchange(self, texts: list[str]) -> Vectors:
        try:
            if self._worker is None or self._worker.poll() is not None:
                self._end_worker()
                self._worker = self._start_worker()
            assert self._worker.stdin
            assert self._worker.stdout
            pickle.dump(texts, self._worker.stdin)
            self._worker.stdin.flush()
            vectors: Vectors = pickle.load(self._worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self._end_worker()
            raise Unavailable(
                f"The embedding model in {self._folder} could not be loaded. It needs 250 MB of "
                f"memory, and that folder must hold {_WEIGHTS} and {_TOKENIZER} from {MODEL}; "
                "fetch them again."
            ) from error
        return vectors

    def _start_worker(self) -> subprocess.Popen[bytes]:
        program = Path(__file__).with_name("embedding_worker.py")
        files = [self._folder / name for name in (_WEIGHTS, _TOKENIZER)]
        return subprocess.Popen(
            [sys.executable, "-P", program, *files, str(_MOST_TOKENS)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def _end_worker(self) -> None:
        if worker := self._worker:
            self._worker = None
            with suppress(OSError), worker:  # closes its pipes, and waits for it
                worker.kill()


def _encodable(text: str) -> str:
    """Short enough to tokenize quickly, and without the lone surrogates that JSON can carry."""
    return text[: 16 * _MOST_TOKENS].encode(errors="ignore").decode()


@dataclass(frozen=True)
class _Attempt:
    embedder: LocalEmbedder | None
    problem: str | None
    retry_at: float


_attempts: dict[Path | None, _Attempt] = {}
_loading = threading.Lock()


def local_embedder() -> LocalEmbedder | None:
    """The process's one copy of the model, or None; `why_unavailable` then gives the reason."""
    return _attempt().embedder


def why_unavailable() -> str | None:
    return _attempt().problem


def is_on_disk() -> bool:
    """Whether the model is in use and needs no download. This does not load it."""
    settings = load(EmbedderSettings)
    return settings.embedder != "off" and bool(settings.embedder_folder or _cached())


def can_be_downloaded() -> bool:
    if load(EmbedderSettings).embedder == "off":
        return False
    import httpx2
    from huggingface_hub import constants, hf_hub_url

    if constants.HF_HUB_OFFLINE:
        return False
    try:
        httpx2.head(hf_hub_url(MODEL, _TOKENIZER, revision=REVISION), timeout=_PROBE_TIMEOUT_S)
    except Exception:  # a proxy that is set wrongly fails in ways of its own
        return False
    return True


def _attempt() -> _Attempt:
    settings = load(EmbedderSettings)
    if settings.embedder == "off":
        return _Attempt(None, "Embeddings are turned off (HOMEWATT_EMBEDDER=off).", 0)
    folder = settings.embedder_folder
    with _loading:
        if folder not in _attempts or _attempts[folder].retry_at < time.monotonic():
            _attempts[folder] = _load(folder)
        return _attempts[folder]


def _load(folder: Path | None) -> _Attempt:
    retry_at = time.monotonic() + _RETRY_AFTER_S
    try:
        folder = folder or _cached() or _download()
    except Exception as error:  # the hub's client raises many unrelated kinds
        problem = (
            f"The embedding model {MODEL} could not be downloaded ({type(error).__name__}). "
            "Connect to the internet once, or set HOMEWATT_EMBEDDER_FOLDER to a copy of it."
        )
        return _Attempt(None, problem, retry_at)
    try:
        return _Attempt(LocalEmbedder(folder), None, float("inf"))
    except Unavailable as failure:
        return _Attempt(None, failure.detail, retry_at)


def _cached() -> Path | None:
    """By the cache's documented layout, since the hub's own look-up loads its whole client."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE, f"models--{MODEL.replace('/', '--')}", "snapshots", REVISION)
    with suppress(OSError):
        return folder if all((folder / name).is_file() for name in (_TOKENIZER, _WEIGHTS)) else None
    return None


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    if not can_be_downloaded():  # the hub's client would retry for half a minute
        raise ConnectionError("The hub does not answer")
    hf_hub_download(MODEL, _WEIGHTS, revision=REVISION)
    return Path(hf_hub_download(MODEL, _TOKENIZER, revision=REVISION)).parent
