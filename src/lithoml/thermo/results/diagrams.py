"""The textbook diagrams of each phase: TAS, Rhodes, and those of the three mineral groups."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lithoml.chemistry import minerals
from lithoml.report.figure import Figure
from lithoml.report.flags import doubted
from lithoml.report.marks import Axis, Points, draw_scatter
from lithoml.thermo.about import FLAGS
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.phases.formulae import formula_table
from lithoml.thermo.phases.records import MELT
from lithoml.thermo.results.findings import Findings
from lithoml.thermo.results.validation import QUADRILATERAL_EDGES

if TYPE_CHECKING:
    from lithoml.report.style import Canvas

_FEWEST = 3
"""A diagram is drawn from this many analyses, if they are also this share of the table."""
_LEAST_SHARE = 0.01
_MOST_COLOURS = 24
_RHODES_KD = (0.27, 0.30, 0.33)  # Roeder and Emslie (1970)
Places = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Diagram:
    """Where the analyses of some phases plot, and the fields that are drawn behind them.

    `lines` are "x,y x,y ..." with a semicolon between lines, and `names` are "x,y words" likewise.
    A ternary diagram has no `axes`, and its x and y are the percentages of its right and its top
    corner.
    """

    name: str
    caption: str
    tags: tuple[str, ...]
    place: Callable[[np.ndarray], Places]
    lines: str
    names: str
    axes: Mapping[str, Any] = field(default_factory=dict)
    size: tuple[float, float] = (6.5, 4.2)

    def onto_page(self, x: Any, y: Any) -> tuple[Any, Any]:
        return (x, y) if self.axes else (x + y / 2, y * np.sqrt(3) / 2)


def _total_alkali_silica(glasses: np.ndarray) -> Places:
    silica, soda, potash = minerals.normalised(glasses)[
        :, minerals.positions(("SiO2", "Na2O", "K2O"))
    ].T
    return silica, soda + potash


def _calcic_amphibole(analyses: np.ndarray) -> Places:
    """Those with a full A site are drawn further right, as the diagram's second panel."""
    formula = formula_table(analyses, "amphibole")
    silicon = formula["Si"].where(formula["name"] != "amphibole")
    return (8 - silicon + 3 * (formula["NaK_A"] >= 0.5)).to_numpy(), formula["XMg"].to_numpy()


def _rhodes(pairs: np.ndarray) -> Places:
    olivine, melt = np.hsplit(pairs, 2)
    return minerals.mg_number(melt), minerals.mg_number(olivine)


def _rhodes_curve(kd: float) -> str:
    return " ".join(f"{x},{100 * x / (x + kd * (100 - x))}" for x in range(10, 86, 3))


_DIAGRAMS = (
    Diagram(
        "quadrilateral",
        "The pyroxenes in the quadrilateral, with the fields of Morimoto (1988), over the "
        "calibration experiments (grey; darker where there are more).",
        ("cpx", "opx"),
        lambda analyses: minerals.quadrilateral(analyses)[::-1],
        "0,0 100,0 50,50 0,50 0,0; 0,5 95,5; 0,20 80,20; 0,45 55,45; 50,0 47.5,5; 27.5,45 25,50",
        "2,-4 En; 102,-4 Fs; -4,53 Di; 51,53 Hd; 70,2.5 orthopyroxene; 65,12 pigeonite; 52,32 "
        "augite",
        size=(7.2, 3.1),
    ),
    Diagram(
        "feldspar_ternary",
        "The feldspars, as mol% albite, anorthite and orthoclase.",
        ("plag", "kspar"),
        minerals.feldspar_components,
        "0,0 100,0 0,100 0,0; 0,10 90,10; 10,0 10,90; 30,0 25,10; 50,0 45,10; 70,0 65,10; "
        "90,0 85,10; 0,37 10,37",
        "-2,-4 Ab; 106,-4 An; -2,104 Or; 22,-4 oligoclase; 42,-4 andesine; 62,-4 labradorite; "
        "82,-4 bytownite; -13,24 anorthoclase; -10,65 sanidine",
    ),
    Diagram(
        "amphibole_classification",
        "The calcic amphiboles, in the fields of Leake et al. (1997). The table of formulae tells "
        "pargasite from hastingsite and kaersutite.",
        ("amp",),
        _calcic_amphibole,
        "0,0 0,1 2.5,1 2.5,0; 0,0.5 2.5,0.5; 0,0.9 0.5,0.9; 0.5,0 0.5,1; 1.5,0 1.5,1; "
        "3.5,0 3.5,1 5.5,1 5.5,0; 3.5,0.5 5.5,0.5; 4.5,0 4.5,1",
        "1.25,1.05 (Na + K) on A under 0.5; 4.5,1.05 (Na + K) on A from 0.5; 0.25,0.95 trem.; "
        "0.25,0.55 actin.; 1,0.95 magnesio-\nhornblende; 2,0.95 tschermakite; "
        "1,0.1 ferro-\nhornblende; 2,0.1 ferro-\ntschermakite; 4,0.95 edenite; "
        "5,0.93 pargasite,\nMg-hastingsite; 4,0.1 ferro-\nedenite; 5,0.1 "
        "Fe-pargasite,\nhastingsite",
        {
            "xlabel": "Si (apfu)",
            "ylabel": "Mg / (Mg + Fe²⁺)",
            "xticks": (0.5, 1.5, 2.5, 3.5, 4.5, 5.5),
            "xticklabels": ("7.5", "6.5", "5.5") * 2,
            "ylim": (0, 1.1),
        },
        (7.2, 3.8),
    ),
    Diagram(
        "tas",
        "The glasses, without volatiles, in the fields of Le Bas et al. (1986).",
        (MELT,),
        _total_alkali_silica,
        "41,0 41,7 45,9.4 48.4,11.5 52.5,14; 41,3 45,3; 45,0 45,5 49.4,7.3 53,9.3 57.6,11.7 "
        "61,13.5; "
        "45,5 52,5 57,5.9 63,7 69,8; 52,0 52,5 49.4,7.3 45,9.4; 57,0 57,5.9 53,9.3 48.4,11.5; "
        "63,0 63,7 57.6,11.7 52.5,14; 77,0 69,8 69,13",
        "43,1.3 picro-\nbasalt; 48.5,1.3 basalt; 54.5,1.3 basaltic\nandesite; 60,1.3 andesite; "
        "68,1.3 dacite; 74.5,11 rhyolite; 64,11 trachyte; 57.6,8.7 trachy-\nandesite; "
        "53,7 bas. trachy-\nandesite; 49,5.7 trachy-\nbasalt; 44.3,7 tephrite,\nbasanite; "
        "49,9.4 phono-\ntephrite; 53,11.6 tephri-\nphonolite; 57,14 phonolite; 43,12 foidite",
        {"xlabel": "SiO₂ (wt%)", "ylabel": "Na₂O + K₂O (wt%)", "ylim": (0, 16)},
        (7.2, 4.4),
    ),
)
_RHODES = Diagram(
    "rhodes",
    "The Rhodes diagram, with all iron ferrous. The curves are for a Kd(Fe-Mg) of 0.27, 0.30 and "
    "0.33. An olivine that matches no melt is drawn at the nearest one.",
    ("ol",),
    _rhodes,
    ";".join(map(_rhodes_curve, _RHODES_KD)),
    "60,72 Kd = 0.30 ± 0.03",
    {"xlabel": "Mg# of the melt", "ylabel": "Fo of the olivine (mol%)"},
    (5.5, 3.8),
)


def group_axis(findings: Findings, rows: pd.Index) -> Axis | None:
    """Return some rows' groups, if they are few enough to colour. Every figure colours alike."""
    groups = findings.rows.labels["group"]
    every = list(groups.unique())
    if not 1 < len(every) <= _MOST_COLOURS:
        return None
    return Axis("group", findings.rows.title, groups.to_numpy(object)[rows], labels=every)


def of_phases(findings: Findings, assemblage: Assemblage) -> Iterator[Figure]:
    """Yield the diagram of each phase that is present in numbers."""
    chosen = {tag for mode in findings.answerer.modes for tag in mode.subjects}
    if findings.phases:
        assemblage = assemblage.take(slice(None), chosen)
    for diagram in _DIAGRAMS:
        rows = [np.flatnonzero(assemblage.has(tag)) for tag in diagram.tags]
        analyses = [assemblage[tag][held] for tag, held in zip(diagram.tags, rows, strict=True)]
        yield from _figure(diagram, np.concatenate(rows), np.vstack(analyses), findings)
    melts = findings.answered.melts
    paired = np.flatnonzero(assemblage.has("ol") & np.isfinite(melts[:, 0]))
    yield from _figure(
        _RHODES, paired, np.hstack([assemblage["ol"][paired], melts[paired]]), findings
    )


def _figure(
    diagram: Diagram, rows: np.ndarray, analyses: np.ndarray, findings: Findings
) -> Iterator[Figure]:
    if len(rows) >= max(_FEWEST, _LEAST_SHARE * len(findings.columns)):
        x, y = (Axis("", "", each) for each in diagram.onto_page(*diagram.place(analyses)))
        points = Points(
            *(x, y, group_axis(findings, pd.Index(rows)), None),
            flagged=doubted(findings.columns["flags"].iloc[rows], FLAGS),
            names=findings.rows.labels["name"].to_numpy()[rows],
            rows=np.flatnonzero(x.present),
            table_rows=rows,
        )
        behind = _calibrated(findings) if diagram.name == "quadrilateral" else []
        draw = partial(_draw, diagram, points, behind)
        yield Figure(diagram.name, diagram.caption, draw, diagram.size)


def _calibrated(findings: Findings) -> list[np.ndarray]:
    """Return the counts, by Wo and Fs, of the pyroxenes that calibrated the modes in use."""
    answerer = findings.answerer
    held = (
        answerer.model.thermobarometer(answerer.method, m).fitted.arrays for m in findings.modes
    )
    return [arrays["quadrilateral"] for arrays in held if "quadrilateral" in arrays]


def _draw(diagram: Diagram, points: Points, behind: list[np.ndarray], canvas: Canvas) -> None:
    from lithoml.report.style import GREY

    axes = draw_scatter(points, canvas)
    if behind:
        corners = diagram.onto_page(*np.meshgrid(QUADRILATERAL_EDGES, QUADRILATERAL_EDGES))
        counts = np.ma.masked_equal(sum(behind), 0)
        axes.pcolormesh(
            *corners, counts, cmap="Greys", norm="log", vmin=0.1, vmax=1e6, rasterized=True
        )
        axes.set_ylim(-6, 50)
    for line in diagram.lines.split(";"):
        vertices = np.loadtxt(line.split(), delimiter=",")
        axes.plot(*diagram.onto_page(*vertices.T), color=GREY, linewidth=0.8)
    for name in diagram.names.split(";"):
        place, words = name.strip().split(" ", 1)
        x, y = diagram.onto_page(*map(float, place.split(",")))
        axes.text(x, y, words, ha="center", va="center", size=7, color="#5A6672")
    axes.set(**diagram.axes or {"aspect": "equal", "frame_on": False, "xticks": (), "yticks": ()})
