"""The six tables on which `classify` is measured, cut as every benchmark uses them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.automl.data.features import isotope_name
from lithoml.automl.data.grouping import find_places
from lithoml.datasets.download import data_folder
from lithoml.io.tables import Role, read_table

TARGET = "class"


class Source(NamedTuple):
    file: str
    target: str
    group: str | None = None


TABLES = {
    "socal_granites": Source("socal_granites.csv", "block"),
    "vermeesch_train": Source("vermeesch_train.csv", "AFFINITY"),
    "ueki2018": Source("ueki2018.csv", "Class"),
    "geochemistrypi": Source("geochemistrypi.xlsx", "Label"),
    "andes_tephra": Source("andes_tephra.xlsx", "Volcán", "SampleID"),
    "georoc_settings": Source("georoc_settings.csv", "Setting", "Citation"),
}


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Return the analytes beside the class, and each row's group.

    A group is a sample or a paper; failing that, a 50 km map square; failing that, the row itself.

    Kept are rows with five values or more that are neither unknown nor flagged, classes of 20 rows
    or more, and analytes present in a tenth of the rows.
    """
    source = TABLES[name]
    table = read_table(data_folder() / "geochem" / source.file)
    analytes = [c.name for c in table.columns if c.role is Role.ANALYTE or isotope_name(c.name)]
    x = pd.DataFrame({column: table.numbers(column).values for column in analytes})
    y = pd.Series(table.text(source.target))
    kept = (x.notna().sum(axis=1) >= 5) & ~y.isin(["", "Unknown"])
    if "Flag" in table.frame:
        kept &= table.frame["Flag"].isna()
    kept &= y.map(y[kept].value_counts()) >= 20
    frame = x.loc[kept, x[kept].notna().mean() >= 0.1].assign(**{TARGET: y})
    groups = -1 - np.arange(len(table))
    if source.group:
        groups = pd.factorize(np.array(table.text(source.group)))[0]
    elif places := find_places(table):
        groups = np.where(places.squares(50) < 0, groups, places.squares(50))
    return frame, pd.Series(groups)[kept]
