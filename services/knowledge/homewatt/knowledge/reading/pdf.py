"""PDF files. PDFium gives their letters, which are gathered here into placed lines."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from ctypes import create_string_buffer
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from homewatt.knowledge.reading.blocks import (
    BULLET,
    SOFT_HYPHEN,
    Contents,
    date_in,
    tidy,
)
from homewatt.knowledge.reading.layout import Line, blocks_of
from homewatt.shared.errors import Invalid, TooLarge

MOST_PAGES = 1000
_CELL_GAP = 1.2  # in letter heights; even justified text has narrower spaces
_FILE_NAME_AS_TITLE = re.compile(r"untitled|^microsoft word|\.(docx?|pdf|indd|qxd|odt)$", re.I)

_pdfium = threading.Lock()  # PDFium crashes if two threads use it, even on different files


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float


def read_pdf(content: bytes, most_characters: int) -> Contents:
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(content)) as pdf:
            metadata = pdf.get_metadata_dict()
            pages = _pages(pdf, most_characters)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Invalid(
                "This PDF is locked with a password. Open it, save or print a copy without the "
                "password, and add that.",
                code="ENCRYPTED_DOCUMENT",
            ) from error
        raise Invalid(
            "This PDF is damaged or incomplete. Download or export it again.",
            code="BROKEN_DOCUMENT",
        ) from error
    lines = [line for page in pages for line in page]
    if sum(letter.isalpha() for line in lines[:200] for letter in line.text) < 10:
        raise Invalid(
            "This PDF has no text, only pictures: it is probably a scan. Run it through text "
            "recognition (OCR), such as ocrmypdf, and add the result.",
            code="SCANNED_DOCUMENT",
        )
    blank = sum(not page for page in pages)
    note = f"Blank or scanned pages, which are not searched: {blank} of {len(pages)}."
    title = tidy(metadata.get("Title", ""))
    return Contents(
        blocks=blocks_of(lines),
        title=None if _FILE_NAME_AS_TITLE.search(title) else title,
        date=date_in(metadata.get("CreationDate", "")),
        pages=len(pages),
        notes=(note,) if blank else (),
    )


def _pages(pdf: Any, most_characters: int) -> list[list[Line]]:
    too_long = TooLarge(
        f"This PDF is over the limit of {MOST_PAGES:,} pages or {most_characters:,} characters. "
        "Split it, or add only the part you need."
    )
    if len(pdf) > MOST_PAGES:
        raise too_long
    pages, characters = [], 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as letters:
            characters += letters.count_chars()
            if characters > most_characters:
                raise too_long
            pages.append(list(_lines(letters, number + 1, page.get_height())))
    return pages


def _lines(letters: Any, page: int, height: float) -> Iterator[Line]:
    handle, rectangle = letters.raw, raw.FS_RECTF()

    def box(index: int) -> _Box:
        raw.FPDFText_GetLooseCharBox(handle, index, rectangle)
        return _Box(rectangle.left, rectangle.bottom, rectangle.right)

    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(letters.count_chars()))
    # PDFium gives 2 or 0xFFFE for a hyphen at a line's end, and then starts no new line.
    text = "".join(SOFT_HYPHEN if c in (2, 0xFFFE) else chr(min(c, 0x10FFFF)) for c in codes)
    for line in re.finditer(r"[^\r\n]+", text):
        words = list(re.compile(r"\S+").finditer(text, *line.span()))
        if not words:
            continue
        longest = max(words, key=lambda word: len(word[0])).start()
        size = _font_size(handle, longest)
        first, last = box(words[0].start()), box(words[-1].end() - 1)
        joined, cell_left = words[0][0], first.left
        for before, word in pairwise(words):
            left = box(word.start()).left
            apart = left - box(before.end() - 1).right > _CELL_GAP * size
            if apart and not BULLET.fullmatch(joined + " "):
                joined, cell_left = f"{joined}\t{word[0]}", left
            else:
                joined += f" {word[0]}"
        yield Line(
            text=joined,
            page=page,
            size=size,
            bold=all(_is_bold(handle, word.start()) for word in (words[0], words[-1])),
            left=first.left,
            last_cell_left=cell_left,
            right=last.right,
            first_y=first.bottom,
            last_y=last.bottom,
            in_margin=not 0.09 * height < first.bottom < 0.91 * height,
        )


def _font_size(handle: Any, index: int) -> float:
    """Layout programs often set type at size 1, and scale it."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    scale = (matrix.c**2 + matrix.d**2) ** 0.5
    return round(float(raw.FPDFText_GetFontSize(handle, index) * scale), 1) or 10


def _is_bold(handle: Any, index: int) -> bool:
    name = create_string_buffer(128)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    return bool(re.search(rb"bold|black|heavy|medium|demi", name.value, re.I))
