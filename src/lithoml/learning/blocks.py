"""Asking a model about many rows, a block at a time."""

from collections.abc import Callable

import numpy as np

from lithoml.errors import ModelFileError
from lithoml.learning.model.steps import BLOCK_ROWS
from lithoml.progress import Progress

Columns = dict[str, np.ndarray]


def answer_in_blocks(
    answer: Callable[[np.ndarray], Columns], rows: np.ndarray, progress: Progress
) -> Columns:
    """Join the columns that `answer` gives for each block. A part that is missing is named."""
    blocks = []
    for start in range(0, max(len(rows), 1), BLOCK_ROWS):
        block = rows[start : start + BLOCK_ROWS]
        try:
            blocks.append(answer(block))
        except (LookupError, ValueError) as error:
            raise ModelFileError(
                f"The model is incomplete or damaged ({error}). Copy or train it again."
            ) from error
        progress("Predicting", start + len(block), len(rows))
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
