"""The local embedding model: all-MiniLM-L6-v2 (Apache-2.0), on onnxruntime."""

import os
import threading
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from homewatt.shared.errors import Unavailable
from homewatt.shared.runtime.idle import kept_while_used
from homewatt.shared.settings import Settings, load

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
# Stored vectors are known by the embedder's name, so other weights would need another name too.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384
_WEIGHTS, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_MOST_TOKENS = 256  # the length that the model was published for
_TOKENS_A_BATCH = 1024  # larger batches are no faster on a CPU, and hold on to memory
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


@kept_while_used(most=1)
def _opened(folder: Path) -> tuple["InferenceSession", "Tokenizer"]:
    # Before the import, or the library makes a device id and reports its start to its maker.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(2, os.cpu_count() or 1)
        options.log_severity_level = 3
        # By default idle threads spin, which takes cores from the rest of the process.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        session = onnxruntime.InferenceSession(
            str(folder / _WEIGHTS), options, providers=["CPUExecutionProvider"]
        )
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
    except Exception as error:  # onnxruntime and tokenizers raise bare Exceptions
        raise Unavailable(
            f"The embedding model in {folder} could not be loaded. That folder must hold "
            f"{_WEIGHTS} and {_TOKENIZER} from {MODEL}; fetch them again."
        ) from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    return session, tokenizer


class LocalEmbedder:
    """An idle server lets go of the weights, and the next text loads them again."""

    name = MODEL

    def __init__(self, folder: Path) -> None:
        _opened(folder)
        self._folder = folder

    def embed(self, texts: Sequence[str]) -> Vectors:
        session, tokenizer = _opened(self._folder)
        tokens = [tokenizer.encode(_encodable(text)).ids for text in texts]
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        longest_first = sorted(range(len(texts)), key=lambda index: -len(tokens[index]))
        while longest_first:  # texts of like length share a batch, so little is padding
            size = _TOKENS_A_BATCH // len(tokens[longest_first[0]])
            batch, longest_first = longest_first[:size], longest_first[size:]
            vectors[batch] = self._run(session, [tokens[index] for index in batch])
        return vectors

    def _run(self, session: "InferenceSession", batch: list[list[int]]) -> Vectors:
        ids = np.zeros((len(batch), len(batch[0])), np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = session.run(None, inputs)[0]
        sums = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)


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
    from huggingface_hub import try_to_load_from_cache

    names = (_TOKENIZER, _WEIGHTS)
    paths = [try_to_load_from_cache(MODEL, name, revision=REVISION) for name in names]
    return Path(paths[0]).parent if all(isinstance(path, str) for path in paths) else None


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    if not can_be_downloaded():  # the hub's client would retry for half a minute
        raise ConnectionError("The hub does not answer")
    hf_hub_download(MODEL, _WEIGHTS, revision=REVISION)
    return Path(hf_hub_download(MODEL, _TOKENIZER, revision=REVISION)).parent
