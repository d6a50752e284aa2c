"""Scores beside the targets that the project sets for them, as every `validate` prints them."""

import math


def against_target(
    value: float, least: float | None = None, most: float | None = None
) -> dict[str, object]:
    """Return the columns `value`, `target` and `met`; the last two are empty with no bounds.

    >>> against_target(0.9214, least=0.87, most=0.94)
    {'value': 0.921, 'target': 'at least 0.87, at most 0.94', 'met': True}
    """
    bounds = [
        f"{word} {x:g}" for word, x in (("at least", least), ("at most", most)) if x is not None
    ]
    met = (-math.inf if least is None else least) <= value <= (math.inf if most is None else most)
    return {
        "value": round(float(value), 3),
        "target": ", ".join(bounds),
        "met": bool(met) if bounds else None,
    }
