"""Small Word and Excel files."""

import io

import docx
import xlsxwriter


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
