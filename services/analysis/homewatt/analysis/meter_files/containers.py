"""Unpacking zip and gzip in memory, within limits, and telling what kind of file is inside."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from homewatt.analysis.meter_files import limits
from homewatt.analysis.meter_files.findings import Findings
from homewatt.analysis.meter_files.options import no_readings
from homewatt.shared.domain.file_refusals import unreadable, within
from homewatt.shared.domain.tables import DELIMITERS, Grid, text_grid, workbook_grids
from homewatt.shared.domain.text_files import decoded
from homewatt.shared.domain.workbook_process import Allowance
from homewatt.shared.domain.workbooks import is_workbook
from homewatt.shared.errors import TooLarge

_NOT_METER_FILES = {
    b"%PDF": "a PDF. Download your usage from the utility as CSV or Green Button XML",
    b"\x89PNG": "a picture. Download your usage as CSV or Green Button XML",
    b"\xff\xd8\xff": "a picture. Download your usage as CSV or Green Button XML",
    b"7z\xbc\xaf": "a 7-Zip archive. Unpack it first",
    b"Rar!": "a RAR archive. Unpack it first",
}
_GZIP, _ZIP_ENTRY = b"\x1f\x8b\x08", b"PK\x01\x02"
_UNUSUAL = "It is locked or packed in an unusual way. Unpack it first."
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError)


class Unpacker:
    """One request's budget of unpacked bytes and files."""

    def __init__(self, uploaded_bytes: int) -> None:
        self._bytes = self._files = 0
        self._most_bytes = limits.SMALL_UNPACKED_BYTES + limits.MAX_PACKING_RATIO * uploaded_bytes

    def unpack(self, name: str, content: bytes, depth: int = 0) -> Iterator[tuple[str, bytes]]:
        """The plain files and workbooks within."""
        within(depth, limits.MAX_NESTING, "archives inside each other")
        try:
            if content.startswith(_GZIP):
                yield from self.unpack(name.removesuffix(".gz"), self._gunzip(content), depth + 1)
            elif content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                yield from self._unzip(name, content, depth)
            else:
                yield self._counted(name, content)
        except RuntimeError as error:  # how zipfile reports a password
            raise unreadable(_UNUSUAL) from error
        except _DAMAGE as error:
            raise unreadable("It is a damaged archive. Download it again.") from error

    def _gunzip(self, content: bytes) -> bytes:
        """A gzip states no size that can be trusted, so it is measured before any of it is kept."""
        within(content.count(_GZIP), limits.MAX_ARCHIVE_ENTRIES, "parts")
        with gzip.open(io.BytesIO(content)) as packed:
            while piece := packed.read(1_000_000):
                self._spend(len(piece))
            size = packed.tell()
            packed.seek(0)
            return packed.read(size)

    def _unzip(self, name: str, content: bytes, depth: int) -> Iterator[tuple[str, bytes]]:
        within(content.count(_ZIP_ENTRY), limits.MAX_ARCHIVE_ENTRIES, "parts")
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()):
                yield self._counted(name, content)
                return
            self._spend(sum(member.file_size for member in archive.infolist()))
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                # zipfile unpacks the other methods whole, whatever size the member states.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise unreadable(_UNUSUAL)
                base = member.filename.replace("\\", "/").rpartition("/")[2]
                if base and not base.startswith("."):
                    with archive.open(member) as packed:
                        inner = packed.read(member.file_size)
                    yield from self.unpack(base[-200:], inner, depth + 1)

    def _spend(self, size: int) -> None:
        self._bytes += size
        within(self._bytes, limits.MAX_UNPACKED_BYTES, "bytes when unpacked")
        if self._bytes > self._most_bytes:
            raise TooLarge(
                f"It unpacks to over {limits.MAX_PACKING_RATIO} times its size, which is unlike "
                "a meter file. Unpack it, and send the file that is inside."
            )

    def _counted(self, name: str, content: bytes) -> tuple[str, bytes]:
        self._files += 1
        within(self._files, limits.MAX_FILES, "files")
        return name, content


def grids_or_xml(content: bytes, findings: Findings, allowance: Allowance) -> list[Grid] | str:
    if not content.strip():
        raise no_readings("It is empty. Download it again.")
    for magic, advice in _NOT_METER_FILES.items():
        if content.startswith(magic):
            raise no_readings(f"It is {advice}.")
    if is_workbook(content):
        findings.format = "Workbook"
        return workbook_grids(content, allowance)
    if (text := decoded(content)) is None:
        raise unreadable("It is not text. Import a CSV, xlsx, Green Button XML or NEM12 file.")
    if re.match(r"(?i)\s*<(!doctype html|html|table)", text):
        raise no_readings(
            "It is a web page. If it shows a table, open it in a spreadsheet and save it as CSV; "
            "otherwise sign in and download your usage again."
        )
    if re.match(r"\s*<[?!\w]", text):
        return text.lstrip()
    if re.match(r'\s*(\{|\[\s*[\[{"])', text):
        raise no_readings("It is JSON. Download your usage as CSV or Green Button XML.")
    grid = text_grid(text)
    findings.format, findings.read_as["delimiter"] = "Table", DELIMITERS[grid.delimiter]
    return [grid]
