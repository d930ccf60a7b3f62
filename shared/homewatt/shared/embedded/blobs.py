"""The Blobs port on files."""

import errno
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from homewatt.shared.errors import Unavailable
from homewatt.shared.ports.blobs import checked_key

HEADROOM_BYTES = 5_000_000
"""What blobs leave free, so that the database can go on: its write-ahead log reaches 4 MB."""


def write_atomically(path: Path, content: bytes) -> None:
    """Only the owner can read the file. The unfinished copy's name starts with a dot."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, unfinished = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        Path(unfinished).replace(path)
    finally:
        Path(unfinished).unlink(missing_ok=True)
    with suppress(OSError):  # Windows cannot open a folder, and needs no such step
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


class FileBlobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, key: str, content: bytes) -> None:
        path = self._folder / checked_key(key)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if shutil.disk_usage(self._folder).free - len(content) < HEADROOM_BYTES:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            write_atomically(path, content)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise Unavailable(
                    "Homewatt's disk has no room for that. Free some space, for instance by "
                    "undoing an import or deleting a document, and try again.",
                    code="STORAGE_FAILED",
                ) from error
            raise Unavailable(
                f"Could not write under {self._folder} ({error.strerror}). "
                "Check the folder's permissions.",
                code="STORAGE_FAILED",
            ) from error

    def get(self, key: str) -> bytes | None:
        try:
            return (self._folder / checked_key(key)).read_bytes()
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return None

    def delete(self, key: str) -> None:
        (self._folder / checked_key(key)).unlink(missing_ok=True)

    def keys(self, prefix: str) -> list[str]:
        parent = prefix.rpartition("/")[0]
        top = self._folder / checked_key(parent) if parent else self._folder
        found = (
            (Path(folder) / name).relative_to(self._folder).as_posix()
            for folder, _, names in os.walk(top)
            for name in names
            if not name.startswith(".")
        )
        return sorted(key for key in found if key.startswith(prefix))
