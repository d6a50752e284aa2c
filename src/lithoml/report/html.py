"""The report: one HTML file that needs nothing else."""

from __future__ import annotations

import base64
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from lithoml.report.cells import numeric_columns, text_rows
from lithoml.version import __version__

if TYPE_CHECKING:
    from lithoml.report.result import Figure, Result

REPORT_ROWS = 2000
_NAMED_POINTS = 20_000


def render_report(result: Result) -> str:
    """Return the report for a result."""
    figures = [_embedded(figure) for figure in result.figures]
    return _template("report.html").render(result=result, figures=figures, limit=REPORT_ROWS)


def render_card(result: Result) -> str:
    """Return what a notebook shows: the answer, its table and figure, and the caveats."""
    figures = [_embedded(figure) for figure in result.figures[:1]]
    return _template("card.html").render(result=result, figures=figures, limit=10)


def _template(name: str) -> Template:
    templates = Environment(
        loader=PackageLoader("lithoml.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        text_rows=text_rows, numeric_columns=numeric_columns, version=__version__
    )
    return templates.get_template(name)


def _embedded(figure: Figure) -> dict[str, Any]:
    image, points = figure.drawing
    return {
        "caption": figure.caption,
        "source": f"data:image/svg+xml;base64,{base64.b64encode(image).decode()}",
        "points": [point[:3] for point in points[:_NAMED_POINTS]],
        "width": round(figure.size[0] * 110),
    }
