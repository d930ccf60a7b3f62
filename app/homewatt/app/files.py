"""The files that a command is told to read or write."""

from pathlib import Path

from homewatt.shared.errors import Invalid


def read_file(path: Path) -> tuple[str, bytes]:
    """A file's name and content, as an upload takes them."""
    try:
        return path.name.encode(errors="replace").decode(), path.read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot read {path} ({error.strerror}). Check the path.") from error


def write_file(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise Invalid(f"Cannot write {path} ({error.strerror}). Choose another path.") from error
