"""Text from bytes, however the file was saved."""

import codecs
import re

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decoded(content: bytes) -> str | None:
    """The text, with plain line ends; None if the file is not text."""
    text = _decode(content).replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    text = _COLOUR_CODE.sub("", text).rstrip("\x00\x1a")
    sample = text[:4000]
    controls = sum(letter < " " and letter not in "\n\t\f" for letter in sample)
    return None if controls > len(sample) / 50 else text


def _decode(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return content.decode(encoding, "replace")
    for offset, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):  # with no mark, zeros show it
        if content[offset:200:2].count(0) > 0.4 * len(content[:200]):
            return content.decode(encoding, "replace")
    try:
        return content.decode()
    except UnicodeDecodeError:
        pass
    # Detection is unsure among Western code pages, so it is trusted only for other alphabets.
    if sum(byte > 127 for byte in content[:4000]) > len(content[:4000]) / 4:
        from charset_normalizer import from_bytes

        if best := from_bytes(content).best():
            return str(best)
    return content.decode("cp1252", "replace")
