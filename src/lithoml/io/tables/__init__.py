"""Read tables as geochemists have them. `reader` shows the steps in order."""

from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.io.tables.checks.findings import check_table
from lithoml.io.tables.clean import clean_table, converted_headers, folded_iron
from lithoml.io.tables.columns.measured import Measured
from lithoml.io.tables.files.sources import open_text
from lithoml.io.tables.files.workbook import sheet_names
from lithoml.io.tables.guesses import Guess
from lithoml.io.tables.notes import unreadable_cells
from lithoml.io.tables.sheets import Source, read_table, with_labels
from lithoml.io.tables.table import Table
from lithoml.io.tables.words.identifiers import id_rank, names_formulas
from lithoml.io.tables.words.meanings import InputColumn, Role
from lithoml.io.tables.words.species import species_named
from lithoml.io.tables.words.vocabulary import fold, split_words

__all__ = [
    "DEFAULT_READING",
    "Guess",
    "InputColumn",
    "Measured",
    "ReadOptions",
    "Role",
    "Source",
    "Table",
    "check_table",
    "clean_table",
    "converted_headers",
    "fold",
    "folded_iron",
    "id_rank",
    "names_formulas",
    "open_text",
    "read_table",
    "sheet_names",
    "species_named",
    "split_words",
    "unreadable_cells",
    "with_labels",
]
