"""Small files that would cost a careless reader far more memory or time than their size."""

import gzip
import io
import zipfile

MB = 1_000_000
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"
_HEADER = b"time,import_kwh,price,temperature_c"
_ROW = b"2024-01-13 00:00,1,1,1\n"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def xlsx(rows, shared_text=""):
    return zipped(
        {
            "_rels/.rels": f'<Relationships xmlns="{_PACKAGE}"><Relationship Id="r" '
            f'Type="{_LINKS}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
            "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}"><sheets>'
            '<sheet name="Sheet" sheetId="1" r:id="a"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_PACKAGE}"><Relationship '
            f'Id="a" Type="{_LINKS}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>',
            "xl/sharedStrings.xml": f'<sst xmlns="{_MAIN}"><si><t>{shared_text}</t></si></sst>',
            "xl/worksheets/sheet1.xml": f'<worksheet xmlns="{_MAIN}"><sheetData>{rows}</sheetData>'
            "</worksheet>",
        }
    )


def ones_at(*places):
    return xlsx("".join(f'<row><c r="{place}"><v>1</v></c></row>' for place in places))


def repeated_ods(rows, columns):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" '
    cell += 'office:value-type="float" office:value="1"/>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": '<office:document-content><table:table table:name="Sheet">'
            f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'
            "</table:table></office:document-content>",
        }
    )


def gzip_of(megabyte, count):
    return gzip.compress(megabyte) * count


def understated(archive):
    """Its directory says that the last member is of 100 bytes."""
    at = archive.rindex(b"PK\x01\x02") + 24
    return archive[:at] + (100).to_bytes(4, "little") + archive[at + 4 :]


def aliases(link):
    """Each line names the one before it nine times."""
    lines = [f"a{n + 1}: &a{n + 1} {link.format(', '.join([f'*a{n}'] * 9))}" for n in range(9)]
    return "\n".join(["a0: &a0 {x: 1}", *lines, "energy: *a9"]).encode()


ARCHIVES = {
    "gzip of 2 GB": lambda: gzip_of(b"0" * MB, 2000),
    "gzip of 400 MB": lambda: gzip_of(b"0" * MB, 400),
    "gzip in a gzip": lambda: gzip.compress(gzip_of(b"0" * MB, 400)),
    "gzip in a zip": lambda: zipped({"a.gz": gzip_of(b"0" * MB, 400)}),
    "gzip of empty parts": lambda: gzip.compress(gzip_of(b"", 700_000)),
    "zip of 40 MB": lambda: zipped({"a.csv": b"1," * 20 * MB}),
    "zip of many folders": lambda: zipped({f"{n}/": b"" for n in range(20_000)}),
    "bzip2 that understates": lambda: understated(zipped({"a": b"0" * 40 * MB}, zipfile.ZIP_BZIP2)),
}
WORKBOOKS = {
    "sparse xlsx": lambda: ones_at("A1", *(f"DXF{row}" for row in range(2, 20_000))),
    "xlsx with two far corners": lambda: ones_at("A1", "XFD1048576"),
    "xlsx with one far cell": lambda: ones_at("XFD4000"),
    "xlsx that repeats a long text": lambda: xlsx(
        '<row><c t="s"><v>0</v></c></row>' * 2000, "a" * MB
    ),
    "ods that repeats a cell": lambda: repeated_ods(4000, 16_000),
}
TABLES = {
    "one long line": lambda: b"a" * 15 * MB,
    "a million columns": lambda: (b"1," * MB + b"\n") * 7,
    "one wide row": lambda: (
        _HEADER + b",a" * 1400 + b"\n" + _ROW * 50_000 + _ROW[:-1] + b",1" * 1400
    ),
    "a long cell of digits": lambda: (
        _HEADER + b"\n" + _ROW + b"2024-01-13 " + b"1 " * 50_000 + b",1"
    ),
    "only line ends": lambda: b"a" + b"\n" * 15 * MB,
}
XML = {
    "XML of empty elements": lambda: b"<feed>" + b"<a/>" * 3 * MB + b"</feed>",
    "deep XML": lambda: b"<ReadingType>" * 20_000 + b"</ReadingType>" * 20_000,
    "XML with one long tag": lambda: b'<feed a="' + b"a" * 15 * MB + b'"/>',
}
YAML = {
    "YAML aliases": lambda: aliases("[{}]"),
    "YAML merges": lambda: aliases("{{<<: [{}]}}"),
}
JSON = {"JSON of empty lists": lambda: b"[" + b"[]," * 9 * MB + b"[]]"}
