"""A seeded generator that dresses a known, synthetic table as laboratories do."""

import csv
import random
from dataclasses import dataclass, field

import numpy as np
import openpyxl

MAJORS = {
    "SiO2": (49, 71), "TiO2": (1.6, 0.3), "Al2O3": (16, 14.5), "FeOt": (10.5, 2.6),
    "MnO": (0.18, 0.06), "MgO": (8, 0.8), "CaO": (11, 2.4), "Na2O": (2.7, 4.2), "K2O": (0.6, 3.8),
    "P2O5": (0.25, 0.1),
}  # fmt: skip
TRACES = {"Rb": 20, "Sr": 400, "Zr": 140, "Nb": 9, "Ba": 300, "La": 15, "Ni": 60, "U": 0.9}


@dataclass
class Column:
    name: str
    cells: list
    unit: str = ""
    heading: str = ""
    holds: str = ""
    """The analyte whose concentration it is, if it is one."""


@dataclass
class Sheet:
    """The truth, and what is done to it."""

    rng: random.Random
    names: list
    truth: dict
    columns: list
    above: list = field(default_factory=list)
    below: list = field(default_factory=list)
    after_each: object = None
    sheets_before: dict = field(default_factory=dict)
    units_in: str = ""
    is_turned: bool = False
    comma: bool = False

    @property
    def analytes(self):
        return [column for column in self.columns if column.holds]

    def rows(self):
        names = [c.name for c in self.columns]
        if self.units_in not in ("", "row"):
            names = [
                self.units_in.format(c.name, c.unit) if c.unit else c.name for c in self.columns
            ]
        head = [names, [c.unit for c in self.columns]] if self.units_in == "row" else [names]
        if any(c.heading for c in self.columns):
            head.insert(0, [c.heading for c in self.columns])
        body = []
        for row in zip(*(c.cells for c in self.columns), strict=True):
            body += [list(row), self.after_each(row)] if self.after_each else [list(row)]
        table = head + body + [row(self.columns) for row in self.below]
        return self.above + (
            [list(x) for x in zip(*table, strict=True)] if self.is_turned else table
        )

    def save(self, folder):
        if self.sheets_before:
            book = openpyxl.Workbook()
            book.remove(book.active)
            for title, rows in (self.sheets_before | {"Data": self.rows()}).items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(folder / "dressed.xlsx")
            return folder / "dressed.xlsx"
        with (folder / "dressed.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=";" if self.comma else ",").writerows(
                [
                    str(x).replace(".", ",") if self.comma and isinstance(x, float) else x
                    for x in row
                ]
                for row in self.rows()
            )
        return folder / "dressed.csv"


def plain(seed):
    rng, draws = random.Random(seed), np.random.default_rng(seed)
    count = rng.randint(3, 25)
    mix = draws.uniform(size=(count, 1))
    ends = np.array(list(MAJORS.values()))
    majors = (ends[:, 0] * mix + ends[:, 1] * (1 - mix)) * draws.lognormal(0, 0.03, (count, 10))
    majors *= draws.normal(99.3, 0.6, (count, 1)) / majors.sum(axis=1, keepdims=True)
    parts = rng.choice(["majors", "both", "both", "traces"])
    truth = dict(zip(MAJORS, majors.T.round(2), strict=True)) if parts != "traces" else {}
    for name, usual in TRACES.items() if parts != "majors" else ():
        truth[name] = (usual * draws.lognormal(0, 0.4, count)).round(2)
    names = [f"KL-{number + 11}" for number in range(count)]
    columns = [
        Column(n, v.tolist(), "wt%" if n in MAJORS else "ppm", holds=n) for n, v in truth.items()
    ]
    sheet = Sheet(rng, names, truth, [Column("Sample", names), *columns])
    if parts == "traces" or rng.random() < 0.5:
        sheet.units_in = rng.choice(["{} ({})", "{}_{}", "{} {}", "{} [{}]", "row"])
    return sheet


def scaled(column, factor):
    return [round(cell * factor, 4) for cell in column.cells]


def title(sheet):
    texts = ["Table 2. Whole-rock analyses", "Report 2291, 14 March", "Client: Survey", ""]
    sheet.above += [[text] for text in sheet.rng.sample(texts, 2)]


def footnotes(sheet):
    note = "Note: total iron is given as FeO; analyses are by XRF."
    sheet.below += [lambda cs: [""] * len(cs), lambda cs: [note] + [""] * (len(cs) - 1)]


def tiers(sheet):
    for unit, heading in (("wt%", "Major elements"), ("ppm", "Trace elements")):
        for column in [c for c in sheet.analytes if c.unit == unit][:1]:
            column.heading = heading


def suffixes(sheet):
    form = sheet.rng.choice(["{}_XRF", "{} mean", "{}_WR", "{} norm", "{}n", "{}_lab7"])
    for column in sheet.analytes:
        column.name = form.format(column.name) if column.holds in MAJORS else column.name


def capitals(sheet):
    for column in sheet.columns:
        column.name = column.name.upper()


def other_units(sheet):
    sheet.units_in = sheet.units_in or "{} ({})"
    column = sheet.analytes[-1]
    column.unit, factor = ("ppb", 1e3) if column.unit == "ppm" else ("ppm", 1e4)
    column.cells = scaled(column, factor)


def sigmas(sheet):
    form = sheet.rng.choice(["{} 1σ", "{}_2SE", "{} err", "±", "SD"])
    for column in sheet.analytes:
        error = Column(form.format(column.holds), scaled(column, 0.02))
        sheet.columns.insert(sheet.columns.index(column) + 1, error)


def counts(sheet):
    form = sheet.rng.choice(["{}_cps", "{} counts", "{} net"])
    sheet.columns += [Column(form.format(c.holds), scaled(c, 311)) for c in sheet.analytes]


def statistics(sheet):
    def row(name, how):
        return lambda cs: (
            [name]
            + [
                round(float(how(c.cells)), 3) if isinstance(c.cells[0], float) else ""
                for c in cs[1:]
            ]
        )

    sheet.below[:0] = [row("Mean", np.mean), row(sheet.rng.choice(["SD", "1σ"]), np.std)]


def totals(sheet):
    oxides = [column for column in sheet.analytes if column.holds in MAJORS]
    if oxides:
        sums = np.sum([sheet.truth[column.holds] for column in oxides], axis=0).round(2)
        sheet.columns.insert(sheet.columns.index(oxides[-1]) + 1, Column("Total", sums.tolist()))


def descriptions(sheet):
    count = len(sheet.names)
    sheet.columns[1:1] = [Column("Rock", ["lava"] * count), Column("Depth (m)", [1.5] * count)]


def side_calculation(sheet):
    first = sheet.analytes[0]
    ratios = [Column(name, scaled(first, 0.013)) for name in ("Mg#", "Sr/Y", "A/CNK")]
    sheet.columns += [Column("", [""] * len(sheet.names)), *ratios]


def turned(sheet):
    sheet.is_turned = True


def decimal_commas(sheet):
    sheet.comma = True


def methods_sheet(sheet):
    names = [column.holds for column in sheet.analytes]
    sheet.sheets_before["Methods"] = [["Item", *names], ["Method number", *[1] * len(names)]]


def misspelt(sheet):
    column = sheet.rng.choice(sheet.analytes)
    column.name = column.name.replace("O", "0") if "O" in column.name else f"{column.name} leach"


def limits_row(sheet):
    label = sheet.rng.choice(["Detection limit", "LOD", "Lower limit", "Reporting limit"])
    sheet.below[:0] = [lambda cs: [label] + [0.01 if c.holds else "" for c in cs[1:]]]


def errors_under_each(sheet):
    label = sheet.rng.choice(["", "1σ", "±", "s.d."])
    sheet.after_each = lambda row: (
        [label] + [round(0.02 * cell, 3) if isinstance(cell, float) else "" for cell in row[1:]]
    )


def standards_sheet(sheet):
    names = [f"{column.holds} ({column.unit})" for column in sheet.analytes]
    values = [float(column.cells[0]) * 1.01 for column in sheet.analytes]
    sheet.sheets_before["Standards"] = [["Standard", *names], ["BHVO-2", *values]]


def normalised_block(sheet):
    oxides = [column for column in sheet.analytes if column.holds in MAJORS]
    sheet.columns += [Column(f"{c.holds} (anhydrous)", scaled(c, 1.007)) for c in oxides]


def chondrite_block(sheet):
    traces = [column for column in sheet.analytes if column.holds in TRACES]
    block = [Column(c.holds, scaled(c, sheet.rng.uniform(0.2, 9))) for c in traces]
    for column in block[:1]:
        column.heading = sheet.rng.choice(["Chondrite-normalised", "Relative to PM", "C1"])
    sheet.columns += block


def unit_in_the_title(sheet):
    traces = [column for column in sheet.analytes if column.holds in TRACES]
    if all(column.unit == "ppm" for column in traces) and not sheet.units_in:
        sheet.above.append([sheet.rng.choice(["Trace elements in ppb", "Traces (ng/g)"])])
        for column in traces:
            column.cells = scaled(column, 1e3)


def names_in_words(sheet):
    words = {
        "SiO2": "Silica",
        "Al2O3": "Alumina",
        "CaO": "Lime",
        "Sr": "Strontium",
        "K2O": "Potash",
    }
    column = sheet.rng.choice([c for c in sheet.analytes if c.holds in words])
    column.name = words[column.holds]


def footnote_letters(sheet):
    for column in sheet.rng.sample(sheet.analytes, 2):
        column.name += sheet.rng.choice(["a", " b", " (c)", "†"])


# In the order in which they can be put on.
DRESSES = [
    *(other_units, misspelt, suffixes, tiers, totals, sigmas, counts, descriptions),
    *(side_calculation, capitals, statistics, footnotes, title, turned, decimal_commas),
    methods_sheet,
]
LATER_DRESSES = [
    *(names_in_words, footnote_letters, unit_in_the_title, normalised_block, chondrite_block),
    *(limits_row, errors_under_each, standards_sheet),
]


def dressed(seed, wardrobe):
    """Return a table in about three dresses of a wardrobe, and their names."""
    sheet = plain(seed)
    worn = [dress for dress in wardrobe if sheet.rng.random() < 3 / len(wardrobe)]
    for dress in worn:
        dress(sheet)
    return sheet, [dress.__name__ for dress in worn]


def is_right(table, sheet):
    """Whether the samples, the analytes and all their values are the true ones, and no others."""
    phase = table.phases[0] if len(table.phases) == 1 else "several"
    if table.ids != sheet.names or set(table.analytes(phase)) != set(sheet.truth):
        return False
    return all(
        np.allclose(table.analyte(x, phase).values, sheet.truth[x], 1e-3) for x in sheet.truth
    )
