"""The process that runs the embedding model: pickled texts come in, and their vectors go out.

A library cannot be unloaded, so only a process that ends gives all of its memory back. This file
is run by its path, imports nothing of Homewatt's, and ends when its input is closed.
"""

import os
import pickle
import sys
from contextlib import suppress

import numpy as np


def serve(weights_path: str, tokenizer_path: str, most_tokens: int) -> None:
    # Before the import, or the library makes a device id and reports its start to its maker.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(2, os.cpu_count() or 1)
    # By default idle threads spin, which takes cores from the server.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(
        weights_path, options, providers=["CPUExecutionProvider"]
    )
    tokenizer = Tokenizer.from_file(tokenizer_path)
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    while True:
        batch = [tokenizer.encode(text).ids for text in pickle.load(sys.stdin.buffer)]
        ids = np.zeros((len(batch), max(map(len, batch))), np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = np.einsum("btd,bt->bd", session.run(None, inputs)[0], mask.astype(np.float32))
        pickle.dump(sums / np.linalg.norm(sums, axis=1, keepdims=True), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    with suppress(EOFError):
        serve(sys.argv[1], sys.argv[2], int(sys.argv[3]))
