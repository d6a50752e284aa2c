"""The whole reading of each real file: its layout, and a hash of its values.

After a change that is meant, run this file with Python and read the difference in the pins.
"""

import hashlib
import json
import os
from pathlib import Path

import pytest

from lithoml.io.tables import clean_table, read_table

pytestmark = pytest.mark.real_data

PINS = Path(__file__).with_name("pinned_readings.json")
PINNED = json.loads(PINS.read_text(encoding="utf-8"))


def reading_of(path):
    table = read_table(path)
    clean = clean_table(table)
    values = clean.to_csv(index=False, float_format="%.9g", lineterminator="\n")
    analytes = [column for column in table.columns if column.role == "analyte"]
    return {
        "sheet": table.sheet,
        "header row": table.layout.header_row,
        "samples in": "columns" if table.layout.transposed else "rows",
        "samples": len(table),
        "skipped": len(table.layout.skipped),
        "named by": table.id_column and table.id_column.name,
        "blocks": " ".join(f"{phase or '-'}:{block + 1}" for phase, block in table.analyses),
        "in wt%": sum(column.unit == "wt%" for column in analytes),
        "in other units": sum(column.unit != "wt%" for column in analytes),
        "columns written": clean.shape[1],
        "values": hashlib.sha256(values.encode()).hexdigest()[:16],
    }


@pytest.mark.parametrize("name", PINNED)
def test_the_reading_is_as_pinned(data_dir, name):
    assert reading_of(data_dir / name) == PINNED[name]


if __name__ == "__main__":
    readings = {name: reading_of(Path(os.environ["LITHOML_DATA"], name)) for name in PINNED}
    PINS.write_text(json.dumps(readings, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
