"""Small PDF, Word and Excel files."""

import io
import re

import docx
import xlsxwriter


def pdf(*pages):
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


def _drawn(number, line):
    size = 16 if line.startswith("# ") else 10
    cells = re.sub(r"([()\\])", r"\\\1", line.removeprefix("# ")).encode("cp1252").split(b"\t")
    return b"".join(
        b"BT /F %d Tf %d %d Td (%b) Tj ET " % (size, 40 + 135 * column, 800 - 18 * number, cell)
        for column, cell in enumerate(cells)
    )


def word(*blocks):
    """A block is a paragraph, `# ` and a heading, or a table's rows. None merges a cell upwards."""
    document, out = docx.Document(), io.BytesIO()
    for block in blocks:
        if isinstance(block, str):
            document.add_paragraph(
                block.removeprefix("# "), "Heading 1" if block[0] == "#" else None
            )
            continue
        table = document.add_table(len(block), len(block[0]))
        for y, row in enumerate(block):
            for x, text in enumerate(row):
                if text is None:
                    table.cell(y - 1, x).merge(table.cell(y, x))
                else:
                    table.cell(y, x).text = text
    document.save(out)
    return out.getvalue()


def excel(rows, merged=(), more=None):
    """`merged` are ranges such as "A1:C1", and `more` has further cells by their names."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for cells in merged:
            sheet.merge_range(cells, "")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        for name, value in (more or {}).items():
            sheet.write(name, value)
    return out.getvalue()
