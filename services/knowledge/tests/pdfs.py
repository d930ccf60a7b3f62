"""Small PDF files, written by hand."""

from dataclasses import dataclass


@dataclass
class Text:
    words: str
    y: float
    x: float = 72
    size: float = 10


def lines(*texts, top=700):
    return [Text(text, top - 12 * number) for number, text in enumerate(texts)]


def pdf(*pages, title="", created="", locked=False):
    """A page is a list of Text. One with none holds only a drawing, as a scan does."""
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} "
        f"/Kids [{' '.join(f'{6 + 2 * n} 0 R' for n in range(len(pages)))}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        f"<< /Title ({title}) /CreationDate (D:{created}) >>",
        f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>",
    ]
    for page in pages:
        drawn = [f"BT /F {t.size} Tf {t.x} {t.y} Td ({t.words}) Tj ET" for t in page]
        stream = "\n".join(drawn) or "72 72 400 600 re f"
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] "
            f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    file, offsets = "%PDF-1.4\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(len(file))
        file += f"{number} 0 obj\n{body}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    lock = "/Encrypt 5 0 R /ID [<01> <01>]" if locked else ""
    file += (
        f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{table}"
        f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {lock} >>\n"
        f"startxref\n{len(file)}\n%%EOF\n"
    )
    return file.encode("cp1252")
