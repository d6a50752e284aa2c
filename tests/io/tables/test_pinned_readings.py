"""The whole reading of each real file: its layout, and each column's count and sum.

After a change that is meant, run this file with Python and read the difference in the pins.
"""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

from lithoml.io.tables import clean_table, read_table

pytestmark = pytest.mark.real_data

PINS = Path(__file__).with_name("pinned_readings.json")
PINNED = json.loads(PINS.read_text(encoding="utf-8"))


def digest(cells):
    """How many numbers a column has, their sum, and how many different texts."""
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    texts = cells[numbers.isna()].replace("", None).nunique()
    return f"{numbers.count()} / {numbers.sum():.7g} / {texts}"


def reading_of(path):
    table = read_table(path)
    return {
        "sheet": table.sheet,
        "header row": table.layout.header_row,
        "samples in": "columns" if table.layout.transposed else "rows",
        "samples": len(table),
        "skipped": len(table.layout.skipped),
        "named by": table.id_column and table.id_column.name,
        "confirmed": table.confirmed,
        **{f"column {name}": digest(cells) for name, cells in clean_table(table).items()},
    }


@pytest.mark.parametrize("name", PINNED)
def test_the_reading_is_as_pinned(data_dir, name):
    assert reading_of(data_dir / name) == PINNED[name]


if __name__ == "__main__":
    readings = {name: reading_of(Path(os.environ["LITHOML_DATA"], name)) for name in PINNED}
    PINS.write_text(json.dumps(readings, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")
