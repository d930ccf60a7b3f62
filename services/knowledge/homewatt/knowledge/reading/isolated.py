"""Reading a risky file in a process of its own, whose time and memory are limited.

A small PDF can unpack to gigabytes or crash PDFium, and a long file of markup takes hundreds of
times its size to parse. Neither may stall or swell the server.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from homewatt.knowledge.reading.blocks import Contents
from homewatt.knowledge.reading.files import Kind, is_pdf, read_document
from homewatt.knowledge.reading.passages import Passage, passages_of
from homewatt.shared.errors import Invalid, TooLarge

MOST_SECONDS = 120
MOST_MEMORY_BYTES = 500_000_000
_MOST_BYTES_IN_PROCESS = 50_000

_one_at_a_time = threading.Lock()  # so that the limit on memory holds for all uploads together


class ReadFile(NamedTuple):
    kind: Kind
    contents: Contents
    """Without its blocks, which the passages replace."""
    passages: list[Passage]


def read_within_limits(name: str, content: bytes) -> ReadFile:
    if len(content) <= _MOST_BYTES_IN_PROCESS and not is_pdf(name, content):
        return _read(name, content)
    try:
        with _one_at_a_time:
            child = subprocess.run(
                [
                    sys.executable,
                    "-P",
                    "-c",
                    f"import {__name__} as reader; reader._answer_parent()",
                ],
                input=pickle.dumps((name, content, MOST_MEMORY_BYTES)),
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdout=subprocess.PIPE,
                timeout=MOST_SECONDS,
                check=True,
            )
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError) as error:
        raise TooLarge(
            "This file takes too much time or memory to read. Split it, or print the part you "
            "need to a new PDF."
        ) from error
    outcome: ReadFile | Invalid | TooLarge = pickle.loads(child.stdout)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _read(name: str, content: bytes) -> ReadFile:
    kind, contents = read_document(name, content)
    return ReadFile(kind, replace(contents, blocks=[]), passages_of(contents.blocks))


def _answer_parent() -> None:
    name, content, most_memory_bytes = pickle.load(sys.stdin.buffer)
    with suppress(ImportError, ValueError):  # only Linux holds a process to this
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (most_memory_bytes, most_memory_bytes))
    try:
        pickle.dump(_read(name, content), sys.stdout.buffer)
    except (Invalid, TooLarge) as refusal:
        pickle.dump(refusal, sys.stdout.buffer)
    except MemoryError:
        sys.exit(1)
