"""Read tables as geochemists have them. `reader` shows the steps in order."""

from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.io.tables.checks import check_table
from lithoml.io.tables.clean import clean_table
from lithoml.io.tables.column import Column, Role
from lithoml.io.tables.measured import Measured
from lithoml.io.tables.notes import unreadable_cells
from lithoml.io.tables.sheets import Source, read_table, with_labels
from lithoml.io.tables.table import Table

__all__ = [
    "DEFAULT_READING",
    "Column",
    "Measured",
    "ReadOptions",
    "Role",
    "Source",
    "Table",
    "check_table",
    "clean_table",
    "read_table",
    "unreadable_cells",
    "with_labels",
]
