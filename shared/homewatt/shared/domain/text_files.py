"""Text from bytes, however the file was saved."""

import re

import chardet

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
# Figures and a few accents are too little to tell all the world's code pages apart by.
_USUAL = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman")


def decoded(content: bytes, *, is_prose: bool = False) -> str | None:
    """The text, with plain line ends; None if the file is not text."""
    encoding = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=None if is_prose else _USUAL
    )["encoding"]
    if encoding is None:
        return None
    text = content.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
    return _COLOUR_CODE.sub("", text).lstrip("\ufeff").rstrip("\x00\x1a")
