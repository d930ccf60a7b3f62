"""Text from bytes, however the file was saved."""

import re
import time

import chardet
import chardet.models

from homewatt.shared.runtime import idle

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
# Figures and a few accents are too little to tell all the world's code pages apart by.
_USUAL = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman")


class _DetectorTables:
    """chardet unpacks 23 MB of tables at first use, and would keep them for good."""

    used_s: float | None = None

    def release(self, unused_since_s: float) -> bool:
        if self.used_s is None or self.used_s >= unused_since_s:
            return False
        self.used_s = None
        for loader in vars(chardet.models).values():
            if hasattr(loader, "cache_clear"):
                loader.cache_clear()
        return True


_tables = _DetectorTables()
idle.watch(_tables)


def decoded(content: bytes, *, is_prose: bool = False) -> str | None:
    """The text, with plain line ends; None if the file is not text."""
    encoding = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=None if is_prose else _USUAL
    )["encoding"]
    _tables.used_s = time.monotonic()
    if encoding is None:
        return None
    text = content.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
    return _COLOUR_CODE.sub("", text).lstrip("\ufeff").rstrip("\x00\x1a")
