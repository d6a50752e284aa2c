"""`lithoml cluster`: principal components, then k-means."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from lithoml import __version__
from lithoml.automl.data.features import analyte_mask, read_values
from lithoml.automl.data.grouping import Places, find_places
from lithoml.automl.data.selection import require_features, select_features
from lithoml.automl.models import kmeans
from lithoml.automl.models.kmeans import Clusters, Components
from lithoml.automl.models.preparation import fit_preparation
from lithoml.automl.results import answers, narrative, plots
from lithoml.automl.settings import ClusterSettings, split_names
from lithoml.errors import InputError
from lithoml.io.output import beside_input
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source, counted, listing, read_table
from lithoml.progress import Progress, silent
from lithoml.report.flags import join_flags
from lithoml.report.result import Figure, Result
from lithoml.report.style import Canvas

FEWEST_ROWS = 4
KEPT_VARIANCE = 0.9
STABLE, DISTINCT = 0.75, 0.25
_MOST_PLOTTED = 6
FLAGS = answers.FLAGS | {"dropped": "the row has gaps, and --impute drop left it out"}


def cluster(
    source: Source,
    *,
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
    **options: Any,
) -> Result:
    """Find the principal components and the clusters of a file or DataFrame.

    `options` are the fields of `ClusterSettings`, such as `k`, `components` and `transform`.
    """
    settings = ClusterSettings(**options)
    table = read_table(source, reading)
    selection = select_features(table, settings)
    require_features(selection)
    features, places = selection.features, find_places(table, settings.coordinates)
    values = read_values(table, features)
    raised = answers.value_flags(values)
    if settings.impute == "drop":
        raised["dropped"] = raised.pop("gaps")
    rows = np.flatnonzero(~(raised["no_values"] | raised.get("dropped", False)))
    x = pd.DataFrame(values.x[rows], rows, [feature.name for feature in features])
    if len(x.drop_duplicates()) < FEWEST_ROWS:
        raise InputError(f"Clustering needs {FEWEST_ROWS} different rows with values, or more.")
    preparation = fit_preparation(
        x.to_numpy(), analyte_mask(features), settings.transform, settings.impute, settings.seed
    )
    pca = Components.of(preparation.values(x.to_numpy()))
    used = min(settings.components or pca.needed_for(KEPT_VARIANCE), len(pca.shares))
    plotted = _plotted(settings.biplot, len(pca.shares))
    found = kmeans.find_clusters(
        pca.scores[:, :used],
        settings.k,
        choose_k=settings.choose_k,
        max_k=settings.max_k,
        seed=settings.seed,
        jobs=settings.jobs,
        progress=progress,
    )
    names = [f"PC{number + 1}" for number in range(max(used, plotted[-1] + 1))]
    scores = pd.DataFrame(pca.scores[:, : len(names)], rows, names)
    loadings = pd.DataFrame(pca.loadings[:, : len(names)], x.columns, names)
    loadings["group"] = kmeans.group_points(pca.loadings[:, :used], found.k, settings.seed)
    columns = scores.round(4)
    columns.insert(0, "cluster", pd.array(found.labels, dtype="Int64"))
    columns = columns.reindex(range(len(table))).assign(flags=join_flags(len(table), raised))
    output, ids = beside_input(table.frame, columns), np.array(table.ids)[rows].tolist()
    tables = _tables(pca, found, x, loadings)
    summary = _summary(pca, used, found, settings)
    return Result(
        title="Principal components and clusters",
        table=output,
        shown=answers.shown_columns(output, table),
        summary=summary,
        notes=[*table.notes, *values.notes, *selection.notes()],
        tables=tables,
        figures=[
            *(_biplot(pair, pca, found, loadings, ids) for pair in combinations(plotted, 2)),
            *([_map(places, rows, found, ids)] if places else []),
            *_curves(tables["Components"], used, found),
        ],
        flags=FLAGS,
        methods=_methods(x, used, settings, summary[0]),
        citations=narrative.CITATIONS,
        card={"k": found.k, "components": used, "eigenvalues": pca.eigenvalues.tolist()},
        inputs=[table.path] if table.path else [],
    )


def _plotted(typed: Sequence[str | int], available: int) -> list[int]:
    """Return the components to be plotted against each other, counting from 0."""
    texts = [text.upper().removeprefix("PC") for text in split_names(map(str, typed))]
    if not texts:
        return [0, 1][:available]
    known = {str(number + 1): number for number in range(available)}
    if not (2 <= len(set(texts)) <= _MOST_PLOTTED and set(texts) <= known.keys()):
        raise InputError(
            f"--biplot takes 2 to {_MOST_PLOTTED} components from 1 to {available}, such as 1,3."
        )
    return sorted({known[text] for text in texts})


def _tables(
    pca: Components, found: Clusters, x: pd.DataFrame, loadings: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    sizes = pd.DataFrame({"cluster": range(1, found.labels.max() + 1)})
    sizes["rows"] = np.bincount(found.labels)[1:]
    components = {
        "component": range(1, len(pca.shares) + 1),
        "eigenvalue": pca.eigenvalues,
        "variance_percent": 100 * pca.shares,
        "cumulative_percent": 100 * pca.shares.cumsum(),
    }
    return {
        "Cluster means": beside_input(sizes, answers.rounded(x.groupby(found.labels).mean(), 5)),
        "Choice of k": found.by_k.round(3),
        "Components": pd.DataFrame(components).round(3),
        "Loadings": loadings.round(3).reset_index(names="feature"),
    }


def _summary(pca: Components, used: int, found: Clusters, settings: ClusterSettings) -> list[str]:
    chosen, suggested = found.by_k.set_index("k").loc[found.k], kmeans.suggested_k(found.by_k)
    sizes = listing((f"{size:,}" for size in np.bincount(found.labels)[1:]), most=12)
    how = "as asked" if settings.k else f"chosen by the {settings.choose_k}"
    lines = [
        f"There are {found.k} clusters ({how}), of {sizes} rows. The silhouette is "
        f"{chosen['silhouette']:.2f} and the stability {chosen['stability']:.2f}.",
        f"They were found on {counted(used, 'component')}, with {pca.shares[:used].sum():.1%} of "
        f"the variance. The silhouette suggests k = {suggested['silhouette']}, and the elbow "
        f"k = {suggested['elbow']}.",
    ]
    if chosen["stability"] < STABLE:
        lines.append("The clusters are not stable: a few other samples would divide differently.")
    if chosen["silhouette"] < DISTINCT:
        lines.append("The clusters are not well apart, and may only be slices of one trend.")
    return lines


def _methods(x: pd.DataFrame, used: int, settings: ClusterSettings, headline: str) -> str:
    return (
        f"{len(x):,} rows were clustered with lithoml {__version__} (seed {settings.seed}) on "
        f"{counted(x.shape[1], 'feature')}: {listing(x.columns, most=60)}. "
        f"{narrative.preparation(settings)} The scores on the first "
        f"{counted(used, 'principal component')} were divided by k-means, the most typical "
        f"of the best of {kmeans.STARTS} starts. Stability is the mean adjusted Rand index between "
        f"these clusters and those of {kmeans.RESAMPLES} subsamples of "
        f"{kmeans.RESAMPLED_SHARE:.0%} of the rows. {headline}"
    )


def _biplot(
    pair: tuple[int, int], pca: Components, found: Clusters, loadings: pd.DataFrame, ids: list[str]
) -> Figure:
    def draw(canvas: Canvas) -> None:
        points = pd.DataFrame({f"PC{i + 1} ({pca.shares[i]:.1%})": pca.scores[:, i] for i in pair})
        axes = plots.clustered(canvas, points, found.labels, ids)
        plots.add_loadings(axes, loadings.iloc[:, list(pair)], loadings["group"])

    caption = "Samples by cluster, and loadings. Features of one colour load alike."
    return Figure(f"biplot_{pair[0] + 1}_{pair[1] + 1}", caption, draw, (7.5, 6))


def _map(places: Places, rows: np.ndarray, found: Clusters, ids: list[str]) -> Figure:
    def draw(canvas: Canvas) -> None:
        points = pd.DataFrame(np.c_[places.east, places.north][rows], columns=places.names)
        axes = plots.clustered(canvas, points, found.labels, ids)
        latitude = np.radians(np.nanmedian(places.north)) if places.in_degrees else 0
        axes.set_aspect(1 / max(np.cos(latitude), 0.1), adjustable="datalim")

    return Figure("map", "Where the samples of each cluster lie.", draw, (6.5, 5.5))


def _curves(components: pd.DataFrame, used: int, found: Clusters) -> list[Figure]:
    scree = components[["component", "eigenvalue", "cumulative_percent"]]
    return [
        Figure(
            "choice_of_k",
            "The elbow, the silhouette and the stability for each k. The line marks the k used.",
            partial(plots.curves, table=found.by_k, marked=found.k),
            (8, 3),
        ),
        Figure(
            "scree",
            "The variance that the components hold. The line marks the last one used.",
            partial(plots.curves, table=scree, marked=used),
            (7, 3),
        ),
    ]
