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
from lithoml.report.marks import Axis, Points, draw_scatter
from lithoml.thermo.answers import Answered, Answerer
from lithoml.thermo.phases.formulae import formula_table
from lithoml.thermo.results.minerals import OXIDES
from lithoml.thermo.results.rows import RowLabels
from lithoml.thermo.results.validation import QUADRILATERAL_EDGES

if TYPE_CHECKING:
    from lithoml.report.style import Canvas

_FEWEST = 3
"""A diagram is drawn from this many analyses, if they are also this share of the table."""
_LEAST_SHARE = 0.01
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
    phases: tuple[str, ...]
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
    silicon = formula["Si"].where(formula["mineral"] != "amphibole")
    return (8 - silicon + 3 * (formula["NaK_A"] >= 0.5)).to_numpy(), formula["XMg"].to_numpy()


def _rhodes(pairs: np.ndarray) -> Places:
    """Each row holds an olivine, and then its melt."""
    olivine, melt = np.hsplit(pairs, 2)
    return np.where(melt[:, 0] > 0, minerals.mg_number(melt), np.nan), minerals.mg_number(olivine)


def _rhodes_curve(kd: float) -> str:
    return " ".join(f"{x},{100 * x / (x + kd * (100 - x))}" for x in range(10, 86, 3))


_DIAGRAMS = (
    Diagram(
        "quadrilateral",
        "The pyroxenes in the quadrilateral, with the fields of Morimoto (1988), over the "
        "calibration experiments (grey; darker where there are more).",
        ("clinopyroxene", "orthopyroxene"),
        lambda analyses: minerals.quadrilateral(analyses)[::-1],
        "0,0 100,0 50,50 0,50 0,0; 0,5 95,5; 0,20 80,20; 0,45 55,45; 50,0 47.5,5; 27.5,45 25,50",
        "2,-4 En; 102,-4 Fs; -4,53 Di; 51,53 Hd; 70,2.5 orthopyroxene; 65,12 pigeonite; 52,32 "
        "augite",
        size=(7.2, 3.1),
    ),
    Diagram(
        "feldspar_ternary",
        "The feldspars, as mol% albite, anorthite and orthoclase.",
        ("plagioclase", "alkali_feldspar"),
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
        ("amphibole",),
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
        ("glass",),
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
    Diagram(
        "rhodes",
        "The Rhodes diagram, with all iron ferrous. The curves are for a Kd(Fe-Mg) of 0.27, 0.30 "
        "and 0.33. An olivine that matches no melt is drawn at the nearest one.",
        ("olivine",),
        _rhodes,
        ";".join(map(_rhodes_curve, _RHODES_KD)),
        "60,72 Kd = 0.30 ± 0.03",
        {"xlabel": "Mg# of the melt", "ylabel": "Fo of the olivine (mol%)"},
        (5.5, 3.8),
    ),
)


def of_phases(
    analyses: pd.DataFrame,
    answered: Answered,
    answerer: Answerer,
    rows: RowLabels,
    is_averaged: bool,
) -> Iterator[Figure]:
    """Yield the diagram of each phase that is present in numbers, from `every_analysis`.

    If the result `is_averaged`, the points are not rows of its table.
    """
    for diagram in _DIAGRAMS:
        some = analyses[analyses["phase"].isin(diagram.phases)]
        if some.empty:
            continue
        oxides = some[OXIDES].to_numpy()
        if diagram.name == "rhodes":
            oxides = np.hstack([oxides, answered.melts[some["row"]]])
        x, y = (Axis("", "", each) for each in diagram.onto_page(*diagram.place(oxides)))
        drawn = np.flatnonzero(x.present)
        if len(drawn) >= max(_FEWEST, _LEAST_SHARE * len(analyses)):
            row, flagged, names = (some[name].to_numpy() for name in ("row", "flagged", "name"))
            places = np.full(len(row), -1) if is_averaged else row
            points = Points(x, y, rows.colours(row), None, flagged, names, drawn, table_rows=places)
            behind = _calibrated(answered, answerer) if diagram.name == "quadrilateral" else []
            draw = partial(_draw, diagram, points, behind)
            yield Figure(diagram.name, diagram.caption, draw, diagram.size)


def _calibrated(answered: Answered, answerer: Answerer) -> list[np.ndarray]:
    """Return the counts, by Wo and Fs, of the pyroxenes that calibrated the modes in use."""
    used = set(answered.answers.columns["mode"])
    held = (answerer.arrays(mode) for mode in answerer.modes if mode.name in used)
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
