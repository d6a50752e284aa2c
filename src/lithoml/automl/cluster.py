"""`lithoml cluster`: principal components, then k-means."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from lithoml.automl import options
from lithoml.automl.data.closure import Closure
from lithoml.automl.data.features import Feature, analyte_mask
from lithoml.automl.data.grouping import Coordinates, find_places
from lithoml.automl.data.samples import closed_values
from lithoml.automl.data.selection import select_features
from lithoml.automl.data.targets import labels_of, with_classes
from lithoml.automl.models import kmeans
from lithoml.automl.models.kmeans import Clusters, Components
from lithoml.automl.models.preparation import fit_preparation
from lithoml.automl.results import answers, narrative, plots
from lithoml.automl.settings import Settings, split_names
from lithoml.errors import InputError
from lithoml.io.output import beside_input
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source, read_table
from lithoml.options import PLOT, Listed, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.columns import Column, oxide_text
from lithoml.report.flags import Remark, join_flags
from lithoml.report.result import Figure, Result
from lithoml.report.style import Canvas
from lithoml.version import __version__
from lithoml.wording import counted, listing

FEWEST_ROWS = 4
KEPT_VARIANCE = 0.9
DISTINCT = 0.25
_MOST_PLOTTED = 6
_TELLING_FEATURES = 4
FLAGS = answers.FLAGS | {"dropped": Remark("The row has gaps, and `impute='drop'` left it out.")}


@takes(*options.CLUSTER, PLOT)
def cluster(
    source: Source,
    *,
    features: Listed = (),
    exclude: Listed = (),
    all_numbers: bool = False,
    column: str | None = None,
    coordinates: Listed = (),
    close: bool = True,
    impute: str = "regression",
    transform: str = "log",
    components: int | None = None,
    k: int | None = None,
    choose_k: str = "silhouette",
    max_k: int = 10,
    biplot: str | Sequence[str | int] = (),
    label: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Find the principal components of a table of analyses, and its clusters by k-means.

    k-means always finds clusters, so each k is tested on subsamples, and a stable one is chosen.

    Parameters
    ----------
    source : path or DataFrame
        The table.
    reading : ReadOptions, optional
        Overrides for the table reader.
    progress : callable, optional
        Is told each task's name, how much of it is done, and its size.

    Returns
    -------
    Result
        Its table holds each row's `cluster` and its scores `PC1`, `PC2` and so on.

    Examples
    --------
    >>> from lithoml.automl.examples import ROCKS
    >>> result = cluster(ROCKS, k=3, max_k=3, label="Setting", jobs=1)
    >>> result.tables["Clusters by Setting"].shape
    (3, 4)
    """
    close = close and transform != "none"  # Plain z-scores, as published studies take them.
    settings = Settings.of(locals(), options.CLUSTER)
    table = read_table(source, reading)
    table = with_classes(table, table.column(label), source, reading) if label else table
    selection = select_features(table, settings, group=label)
    values, closures = closed_values(table, selection, settings)
    used_features, places = selection.features, find_places(table, settings.coordinates)
    raised = answers.value_flags(values)
    if settings.impute == "drop":
        raised["dropped"] = raised.pop("gaps")
    rows = np.flatnonzero(~(raised["no_values"] | raised.get("dropped", False)))
    x = pd.DataFrame(values.x[rows], rows, [feature.name for feature in used_features])
    if len(x.drop_duplicates()) < FEWEST_ROWS:
        raise InputError(f"Clustering needs {FEWEST_ROWS} different rows with values, or more.")
    preparation = fit_preparation(
        x.to_numpy(),
        analyte_mask(used_features),
        settings.transform,
        settings.impute,
        settings.seed,
    )
    pca = Components.of(preparation.values(x.to_numpy()))
    used = min(components or pca.needed_for(KEPT_VARIANCE), len(pca.shares))
    plotted = _plotted(biplot, len(pca.shares))
    found = kmeans.find_clusters(
        pca.scores[:, :used],
        k,
        choose_k=choose_k,
        max_k=max_k,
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
    ids = np.array(table.ids)[rows].tolist()
    scatter = partial(plots.clustered, clusters=found.labels, names=ids, rows=rows)
    tables = _tables(pca, found, x, used_features, loadings)
    summary = _summary(pca, used, found, "" if k else choose_k)
    telling = loadings.iloc[:, :used].abs().idxmax().unique()[:_TELLING_FEATURES]
    sizes = listing(f"{size:,}" for size in np.bincount(found.labels)[1:])
    answer = [f"The rows fall into {found.k} clusters, of {sizes} rows."]
    places_told = [0, 1, *(2 + x.columns.get_indexer(telling))]
    if label:
        known = table.column(label)
        counts, line = _against(labels_of(table, known).iloc[rows].rename(known.name), found.labels)
        tables = {f"Clusters by {known.name}": counts, **tables}
        answer.append(line)
    return Result(
        title="Principal components and clusters",
        **answers.rows_of(table, columns),
        answer=answer,
        key_table=answers.rounded(tables["Cluster means"].iloc[:, places_told]),
        doubts=[*table.doubts, *_doubts(found)],
        summary=summary,
        notes=[*table.notes, *values.notes, *selection.notes()],
        tables=tables,
        figures=[
            *(_biplot(pair, pca, loadings, scatter) for pair in combinations(plotted, 2)),
            *([_map(places, rows, scatter)] if places else []),
            *_curves(tables["Components"], used, found),
        ],
        flags=FLAGS,
        methods=_methods(x, used, settings, closures, summary[0]),
        citations=narrative.citations(settings, searched=False),
        card={"k": found.k, "components": used, "eigenvalues": pca.eigenvalues.tolist()},
        inputs=[table.path] if table.path else [],
        columns=[
            Column("cluster", "Cluster"),
            Column("rows", "Rows"),
            *(
                Column(n, n, f"{share:.1%} of variance")
                for n, share in zip(names, pca.shares, strict=False)
            ),
        ],
    ).with_plots(plot)


def _against(labels: pd.Series, clusters: np.ndarray) -> tuple[pd.DataFrame, str]:
    """Count each label's rows in each cluster, and say how far the two agree."""
    given = (labels != "").to_numpy()
    if not given.any():
        raise InputError(f"{labels.name!r} is empty.", option="label")
    counts = pd.crosstab(labels[given], clusters[given]).add_prefix("cluster ")
    line = (
        f"The adjusted Rand index between the clusters and {labels.name!r} is "
        f"{adjusted_rand_score(labels[given], clusters[given]):.2f} (0 by chance, 1 if they agree)."
    )
    return counts.rename_axis(columns=None).reset_index(), line


def _plotted(typed: Sequence[str | int], available: int) -> list[int]:
    """Return the components to be plotted against each other, counting from 0."""
    texts = [text.upper().removeprefix("PC") for text in split_names(map(str, typed))]
    if not texts:
        return [0, 1][:available]
    known = {str(number + 1): number for number in range(available)}
    if not (2 <= len(set(texts)) <= _MOST_PLOTTED and set(texts) <= known.keys()):
        raise InputError(
            f"`biplot=` takes 2 to {_MOST_PLOTTED} components from 1 to {available}, such as 1,3."
        )
    return sorted({known[text] for text in texts})


def _tables(
    pca: Components,
    found: Clusters,
    x: pd.DataFrame,
    features: Sequence[Feature],
    loadings: pd.DataFrame,
) -> dict[str, pd.DataFrame]:
    sizes = pd.DataFrame({"cluster": range(1, found.labels.max() + 1)})
    sizes["rows"] = np.bincount(found.labels)[1:]
    means = answers.rounded(x.groupby(found.labels).mean(), 5)
    means.columns = [f"{f.name} ({f.unit})" if f.unit else f.name for f in features]
    components = {
        "component": range(1, len(pca.shares) + 1),
        "eigenvalue": pca.eigenvalues,
        "variance_percent": 100 * pca.shares,
        "cumulative_percent": 100 * pca.shares.cumsum(),
    }
    return {
        "Cluster means": beside_input(sizes, means),
        "Choice of k": found.by_k.round(3),
        "Components": pd.DataFrame(components).round(3),
        "Loadings": loadings.round(3).reset_index(names="feature"),
    }


def _summary(pca: Components, used: int, found: Clusters, chosen_by: str) -> list[str]:
    chosen, suggested = found.by_k.set_index("k").loc[found.k], kmeans.suggested_k(found.by_k)
    sizes = listing((f"{size:,}" for size in np.bincount(found.labels)[1:]), most=12)
    how = f"chosen by the {chosen_by} among the most stable" if chosen_by else "as asked"
    return [
        f"There are {found.k} clusters ({how}), of {sizes} rows. The silhouette is "
        f"{chosen['silhouette']:.2f} and the stability {chosen['stability']:.2f}.",
        f"They were found on {counted(used, 'component')}, with {pca.shares[:used].sum():.1%} of "
        f"the variance. Among the most stable, the silhouette suggests "
        f"k = {suggested['silhouette']}, and the elbow "
        f"k = {suggested['elbow']}.",
    ]


def _doubts(found: Clusters) -> Iterator[str]:
    chosen = found.by_k.set_index("k").loc[found.k]
    if chosen["stability"] < kmeans.STABLE:
        yield "The clusters are not stable: other samples would differ. Try another `k=`."
    if chosen["silhouette"] < DISTINCT:
        yield "The clusters are not well apart, and may be slices of one trend. See the figure."


def _methods(
    x: pd.DataFrame, used: int, settings: Settings, closures: Sequence[Closure], headline: str
) -> str:
    return (
        f"{len(x):,} rows were clustered with lithoml {__version__} (seed {settings.seed}) on "
        f"{counted(x.shape[1], 'feature')}: {listing(x.columns, most=60)}. "
        f"{narrative.preparation(settings, closures)} The scores on the first "
        f"{counted(used, 'principal component')} were divided by k-means, the most typical "
        f"of the best of {kmeans.STARTS} starts. Stability is the mean adjusted Rand index between "
        f"these clusters and those of {kmeans.RESAMPLES} subsamples of "
        f"{kmeans.RESAMPLED_SHARE:.0%} of the rows; {kmeans.STABLE} or more counts as stable. "
        f"{headline}"
    )


def _biplot(
    pair: tuple[int, int], pca: Components, loadings: pd.DataFrame, scatter: Callable[..., Any]
) -> Figure:
    def draw(canvas: Canvas) -> None:
        left, right = canvas.subplots(1, 2)
        points = pd.DataFrame({f"PC{i + 1} ({pca.shares[i]:.1%})": pca.scores[:, i] for i in pair})
        scatter(canvas, points, axes=left)
        named = loadings.rename(oxide_text)
        plots.loadings(right, named.iloc[:, list(pair)], named["group"])

    caption = "Samples by cluster, and the features' loadings. Features of one colour load alike."
    return Figure(f"biplot_{pair[0] + 1}_{pair[1] + 1}", caption, draw, (7.5, 4))


def _map(places: Coordinates, rows: np.ndarray, scatter: Callable[..., Any]) -> Figure:
    names = (
        ["Longitude (°E)", "Latitude (°N)"]
        if places.in_degrees
        else ["Easting (m)", "Northing (m)"]
    )

    def draw(canvas: Canvas) -> None:
        points = pd.DataFrame(np.c_[places.east, places.north][rows], columns=names)
        axes = scatter(canvas, points)
        latitude = np.radians(np.nanmedian(places.north)) if places.in_degrees else 0
        axes.set_aspect(1 / max(np.cos(latitude), 0.1), adjustable="datalim")

    return Figure("map", "Where the samples of each cluster lie.", draw, (4.5, 4.5))


def _curves(components: pd.DataFrame, used: int, found: Clusters) -> list[Figure]:
    scree = components[["component", "eigenvalue", "cumulative_percent"]]
    return [
        Figure(
            "choice_of_k",
            "The elbow, the silhouette and the stability for each k. The line marks the k used.",
            partial(plots.curves, table=found.by_k, marked=found.k),
            (7, 2.4),
        ),
        Figure(
            "scree",
            "The variance that the components hold. The line marks the last one used.",
            partial(plots.curves, table=scree, marked=used),
            (5.5, 2.4),
        ),
    ]
