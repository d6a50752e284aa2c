import textwrap

import openpyxl
import pytest

from lithoml.io.tables import ReadOptions, read_table


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file: `read("Sample,SiO2\\nA,50\\n", decimal=",")`."""

    def read(content, fits=None, **options):
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        path = tmp_path / "table.csv"
        path.write_bytes(content)
        return read_table(path, ReadOptions(**options), fits=fits)

    return read


@pytest.fixture
def workbook(tmp_path):
    """Write sheets, each a list of rows, and return the file's path."""

    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook
