"""Finding the rows of several files that are one run, and the citations that are one study."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from lithoml.chemistry.minerals import normalised, positions, zeroed
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.phases.records import MELT

_MAJORS = positions(("SiO2", "TiO2", "Al2O3", "FeOt", "MgO", "CaO", "Na2O", "K2O"))
_SAME_ANALYSIS = {"ol": 0.03, MELT: 0.12}  # wt% of every major oxide; 0.08 for the other phases
_ANOTHER_MELT = 1.5  # wt% of any major oxide
_NEIGHBOURING_INDICES = 10


def find_runs(rows: pd.DataFrame, analyses: Assemblage) -> np.ndarray:
    """Number the rows so that those of one run share a number: that of its first row.

    Rows are one run if their conditions agree and they share a LEPR index, a study and run name,
    or an analysis. What one file lists as two runs stays two.
    """
    names = rows["run"].str.lower().str.replace(r"[\W_]", "", regex=True)
    melts = pd.DataFrame(normalised(analyses[MELT][:, _MAJORS]).round(2))
    identity = names.where(names != "", melts.groupby(list(melts)).ngroup().astype(str))
    listed = [{dataset: name} for dataset, name in zip(rows["dataset"], identity, strict=True)]
    runs = DisjointSet(range(len(rows)))
    for first, second in _links(rows, names, analyses):
        ours = listed[runs[first]]
        theirs = listed[runs[second]]
        if all(theirs.get(dataset, name) == name for dataset, name in ours.items()):
            runs.merge(first, second)
            listed[runs[first]] = ours | theirs
    roots = pd.Series([runs[row] for row in range(len(rows))])
    return roots.index.to_series().groupby(roots).transform("min").to_numpy()


def _links(rows: pd.DataFrame, names: pd.Series, analyses: Assemblage) -> Iterator[list[int]]:
    """Yield the pairs of rows that look like one run, the surest first."""
    kbar, celsius = rows[["P", "T"]].to_numpy().T
    majors = {tag: normalised(each[:, _MAJORS]) for tag, each in analyses.phases.items()}
    melts = normalised(zeroed(analyses[MELT], ["FeOt"])[:, _MAJORS])  # some files omit the Fe2O3

    def agreeing(pairs: np.ndarray) -> np.ndarray:
        a, b = pairs.T
        same_pressure = np.abs(kbar[a] - kbar[b]) <= 0.1 + 0.03 * kbar[a]
        return same_pressure.astype(int) + (np.abs(celsius[a] - celsius[b]) <= 5)

    def apart(oxides: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        return np.abs(oxides[pairs[:, 0]] - oxides[pairs[:, 1]]).max(axis=1)

    def may_share_melt(pairs: np.ndarray) -> np.ndarray:
        return (apart(melts, pairs) <= _ANOTHER_MELT) | ~analyses.has(MELT)[pairs].all(axis=1)

    named = (rows["study"] + "/" + names).where((names != "") & (rows["study"] != ""))
    for key in (rows["lepr_index"], named):
        members = key.groupby(key).indices.values()
        pairs = np.array([pair for each in members for pair in combinations(each, 2)], dtype=int)
        pairs = pairs.reshape(-1, 2)
        yield from pairs[(agreeing(pairs) == 2) & may_share_melt(pairs)].tolist()
    twins = []
    for tag, each in majors.items():
        held = np.flatnonzero(analyses.has(tag))
        near = KDTree(each[held]).query_pairs(
            _SAME_ANALYSIS.get(tag, 0.08), p=np.inf, output_type="ndarray"
        )
        pairs = held[near]
        pairs = pairs[may_share_melt(pairs)]
        twins.append((tag, pairs[np.lexsort((*pairs.T, apart(each, pairs)))]))
        yield from twins[-1][1][agreeing(twins[-1][1]) == 2].tolist()
    # Files copy a pressure or a temperature wrongly here and there. A whole analysis that
    # recurs in another file, to its last digit, is still the same run.
    dataset = rows["dataset"].to_numpy()
    for tag, pairs in twins:
        copied = (apart(majors[tag], pairs) <= 0.02) & (
            dataset[pairs[:, 0]] != dataset[pairs[:, 1]]
        )
        yield from pairs[copied & (agreeing(pairs) == 1) & (tag != "ol")].tolist()


def find_studies(rows: pd.DataFrame, run: np.ndarray) -> pd.Series:
    """Return the study of each run, or "". Two citations that share two runs are one study."""
    cited = rows[rows["study"] != ""]["study"]
    citations = cited.groupby(run[cited.index]).unique()
    shared = Counter(pair for each in citations for pair in combinations(sorted(each), 2))
    studies = DisjointSet(cited.unique())
    rows_of = cited.value_counts()
    for pair, count in shared.items():
        if count >= 2:
            studies.merge(*pair)
    name = {c: max(sorted(studies.subset(c)), key=rows_of.__getitem__) for c in cited.unique()}
    study = citations.map(lambda each: name[each[0]]).reindex(np.unique(run))
    index = rows["lepr_index"].groupby(run).first().dropna().sort_values()
    study = study.fillna(_by_neighbours(index, study[index.index]))
    fallback = rows["uncited"].where(rows["uncited"] != "").groupby(run).first()
    return study.fillna(fallback).fillna("")


def _by_neighbours(index: pd.Series, study: pd.Series) -> pd.Series:
    """Name uncited runs by their LEPR index, in which a study's runs are numbered together."""
    between = study.ffill().where(study.ffill() == study.bfill())
    orphans = index[between.isna()]
    block = (orphans.diff() > _NEIGHBOURING_INDICES).cumsum()
    return between.fillna(orphans.groupby(block).transform("min").map("lepr index {:.0f}".format))
