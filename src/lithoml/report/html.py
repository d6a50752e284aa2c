"""A result as a page: the report, a notebook's card, and the content that the app stores."""

from __future__ import annotations

import base64
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from lithoml.report.display import has_ranges, is_numbers
from lithoml.report.figure import Figure
from lithoml.report.findings import Findings
from lithoml.report.text import fitted
from lithoml.version import __version__

REPORT_ROWS = 2000
_KEY_ROWS = 8
_BESIDE_A_FIGURE = 80
_ALONE = 120
"""The widths of the key table, in letters."""
_CARD_ROWS = 10
_NAMED_POINTS = 20_000
_PIXELS_AN_INCH = 105
_RANGE = re.compile(r"\([\d.]+-[\d.]+%?\)")
_NUMBER = re.compile(r"((?<![\w(.,-])\d(?:[\d,.]*\d)?(?:%|(?![\w.-]*\w))(?![^()]*\)))")


def templates(*packages: str) -> Environment:
    """Return the report's templates, with those of further packages."""
    loader = ChoiceLoader([PackageLoader(name) for name in (*packages, "lithoml.report")])
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.globals["version"] = __version__
    environment.filters.update(thousands="{:,}".format, numbers_in_bold=_numbers_in_bold)
    return environment


def page_content(result: Findings, rows: int) -> dict[str, Any]:
    """Return what `parts.html` shows, as plain data. Further tables are cut to `rows`."""
    width = _BESIDE_A_FIGURE if result.figures else _ALONE
    key = fitted(result.readable(result.key_table, _KEY_ROWS), width)
    total = len(result.table if result.key_table is None else result.key_table)
    tables = dict(result.tables)
    if result.key_table is not None and key.shape != result.readable(result.key_table, rows).shape:
        tables = {"The table above, in full": result.key_table} | tables
    return {
        "title": result.title,
        "answer": result.headline,
        "key": None if key.empty else text_grid(key, total),
        "ranges": result.ranges if has_ranges(key) else "",
        "caveats": result.caveats,
        "figures": list(map(figure_content, result.figures)),
        "details": result.details,
        "tables": {
            title: text_grid(result.readable(x, rows), len(x)) for title, x in tables.items()
        },
        "flags": result.flag_counts(),
        "notes": result.notes,
        "methods": result.methods,
        "citations": result.citations,
    }


def figure_content(figure: Figure) -> dict[str, Any]:
    """Return a figure's words, and its size on a page."""
    width, height = figure.size
    size = {"width": round(width * _PIXELS_AN_INCH), "aspect": round(width / height, 3)}
    return {"name": figure.name, "caption": figure.caption} | size


def text_grid(texts: pd.DataFrame, total: int) -> dict[str, Any]:
    """Return the first rows, as text, of a table of `total` rows, for the `grid` macro."""
    return {
        "columns": list(texts.columns),
        "numeric": [is_numbers(cells) for _, cells in texts.items()],
        "rows": texts.to_numpy().tolist(),
        "total": total,
    }


def render_report(result: Findings) -> str:
    """Return one HTML file that needs nothing else."""
    rows = result.readable(None, REPORT_ROWS)
    if result.row_numbers:
        numbers = list(map(str, result.row_numbers[:REPORT_ROWS]))
        rows.insert(0, "Row", numbers, allow_duplicates=True)
    return (
        templates()
        .get_template("report.html")
        .render(
            result=page_content(result, REPORT_ROWS),
            images=_embedded(result.figures),
            rows=text_grid(rows, len(result.table)),
            inputs=result.inputs,
        )
    )


def render_card(result: Findings) -> str:
    """Return what a notebook shows, which has only the first figure."""
    content = page_content(result, _CARD_ROWS)
    del content["figures"][1:]
    card = templates().get_template("card.html")
    return card.render(result=content, images=_embedded(result.figures[:1]))


def _embedded(figures: Sequence[Figure]) -> list[dict[str, Any]]:
    return [
        {
            "source": f"data:image/svg+xml;base64,{base64.b64encode(image).decode()}",
            "points": [point[:3] for point in points[:_NAMED_POINTS]],
        }
        for image, points in (figure.drawing for figure in figures)
    ]


def _numbers_in_bold(text: str) -> Markup:
    """Stress the numbers of a sentence, but not those in brackets, names or formulas."""
    pieces = enumerate(_NUMBER.split(text))
    html = Markup().join(Markup("<b>%s</b>") % x if place % 2 else x for place, x in pieces)
    return Markup(_RANGE.sub(r'<span class="range">\g<0></span>', html))
