"""Writes a small PDF."""

import re


def pdf(*pages: list[str] | None) -> bytes:
    """A page is a list of lines, or None for a picture. A line is text, in which a tab starts the
    next column and `# ` makes a heading."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b""]
    objects.append(b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>")
    for lines in pages:
        stream = b"500 0 0 700 40 40 cm BI /W 1 /H 1 /CS /G /BPC 8 ID \x80 EI"
        if lines is not None:
            stream = b"".join(_drawn(number, line) for number, line in enumerate(lines))
        objects.append(b"<</Length %d>>\nstream\n%b\nendstream" % (len(stream), stream))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents %d 0 R"
            b"/Resources<</Font<</F 3 0 R>>>>>>" % len(objects)
        )
    kids = b" ".join(b"%d 0 R" % number for number in range(5, len(objects) + 1, 2))
    objects[1] = b"<</Type/Pages/Kids[%b]/Count %d>>" % (kids, len(pages))
    out, table = b"%PDF-1.4\n", b""
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(out)
        out += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = b"xref\n0 %d\n0000000000 65535 f \n%btrailer<</Size %d/Root 1 0 R>>" % (size, table, size)
    return out + end + b"\nstartxref\n%d\n%%%%EOF\n" % len(out)


def _drawn(number: int, line: str) -> bytes:
    size = 16 if line.startswith("# ") else 10
    cells = re.sub(r"([()\\])", r"\\\1", line.removeprefix("# ")).encode("cp1252").split(b"\t")
    return b"".join(
        b"BT /F %d Tf %d %d Td (%b) Tj ET " % (size, 40 + 135 * column, 800 - 18 * number, cell)
        for column, cell in enumerate(cells)
    )
