"""The largest inputs that are read. Each is far above what a laboratory or database sends."""

from lithoml.errors import InputError

MAX_FILE_BYTES = 2_000_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_LINE_BYTES = 4_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000


def refuse_above(limit: int, amount: int, what: str) -> None:
    """Stop when `amount` of `what` ("rows", "bytes") is more than `limit`."""
    if amount > limit:
        raise InputError(
            f"The input has {amount:,} {what}, and the limit is {limit:,}. "
            "Remove what is not part of the table, or split it into several files."
        )


def check_shape(rows: int, columns: int) -> None:
    """Stop when a grid of this shape is too large to hold."""
    refuse_above(MAX_ROWS, rows, "rows")
    refuse_above(MAX_COLUMNS, columns, "columns")
    refuse_above(MAX_CELLS, rows * columns, "cells between its first and its last")
