"""The local embedding model: all-MiniLM-L6-v2 (Apache-2.0), on onnxruntime."""

import os
import threading
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from homewatt.shared.settings import Settings, load

MODEL = "Xenova/all-MiniLM-L6-v2"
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


class LocalEmbedder:
    name = MODEL

    def __init__(self, folder: Path) -> None:
        # Before the import, or the library makes a device id and reports its start to its maker.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(2, os.cpu_count() or 1)
        options.log_severity_level = 3
        # By default idle threads spin, which takes cores from the rest of the process.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            str(folder / _WEIGHTS), options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)

    def embed(self, texts: Sequence[str]) -> Vectors:
        tokens = [self._tokenizer.encode(_encodable(text)).ids for text in texts]
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        longest_first = sorted(range(len(texts)), key=lambda index: -len(tokens[index]))
        while longest_first:  # texts of like length share a batch, so little is padding
            size = _TOKENS_A_BATCH // len(tokens[longest_first[0]])
            batch, longest_first = longest_first[:size], longest_first[size:]
            vectors[batch] = self._run([tokens[index] for index in batch])
        return vectors

    def _run(self, batch: list[list[int]]) -> Vectors:
        ids = np.zeros((len(batch), len(batch[0])), np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, inputs)[0]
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
    except Exception:  # onnxruntime and tokenizers raise bare Exceptions
        problem = (
            f"The embedding model in {folder} could not be loaded. That folder must hold "
            f"{_WEIGHTS} and {_TOKENIZER} from {MODEL}; fetch them again."
        )
        return _Attempt(None, problem, retry_at)


def _cached() -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(MODEL, name) for name in (_TOKENIZER, _WEIGHTS)]
    return Path(paths[0]).parent if all(isinstance(path, str) for path in paths) else None


def _download() -> Path:
    import httpx2
    from huggingface_hub import constants, hf_hub_download, hf_hub_url

    if constants.HF_HUB_OFFLINE:
        raise ConnectionError("HF_HUB_OFFLINE is set")
    # The hub's client retries for half a minute, so first see whether anything answers at all.
    httpx2.head(hf_hub_url(MODEL, _TOKENIZER), timeout=_PROBE_TIMEOUT_S)
    hf_hub_download(MODEL, _WEIGHTS)
    return Path(hf_hub_download(MODEL, _TOKENIZER)).parent
