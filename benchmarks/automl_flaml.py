"""`classify` beside FLAML with 30 s, on one 75/25 split, by whole groups, of each of six tables.

    pip install "flaml[automl]"
    python benchmarks/automl_flaml.py [--jobs N] [--split N] [--only lithoml|flaml] [TABLE...]

The tables must be in the folder `geochem` of LITHOML_DATA. Both tools get the same rows, columns,
groups and cores. lithoml's time includes its validation. CPU time is whole only with --jobs 1.
"""

import argparse
import time

import pandas as pd
from automl_tables import TABLES, TARGET, load
from sklearn.metrics import accuracy_score, f1_score

from lithoml.automl.classify import classify
from lithoml.automl.estimators import GroupFolds
from lithoml.automl.predict import predict

FLAML_SECONDS = 30


def with_lithoml(
    train: pd.DataFrame, test: pd.DataFrame, groups: pd.Series, jobs: int
) -> list[str]:
    model = classify(train.assign(group=groups), TARGET, group="group", jobs=jobs).model
    return predict(model, test).table["prediction"].fillna("").tolist()


def with_flaml(train: pd.DataFrame, test: pd.DataFrame, groups: pd.Series, jobs: int) -> list[str]:
    from flaml import AutoML

    search = AutoML(time_budget=FLAML_SECONDS, metric="macro_f1", n_jobs=jobs, seed=0, verbose=0)
    plain = {name: f"x{place}" for place, name in enumerate(test.columns)}
    x, y = train[test.columns].rename(columns=plain), train[TARGET].to_numpy(str)
    search.fit(x, y, task="classification", groups=groups.to_numpy(), split_type="group")
    return search.predict(test.rename(columns=plain)).tolist()


def main() -> None:
    tools = {"lithoml": with_lithoml, "flaml": with_flaml}
    parser = argparse.ArgumentParser()
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--split", type=int, default=0, help="the seed of the split")
    parser.add_argument("--only", choices=tools)
    options = parser.parse_args()
    rows = []
    for name in options.tables:
        frame, groups = load(name)
        split = next(GroupFolds(4, seed=options.split).split(frame, frame[TARGET], groups))
        train, test = (frame.iloc[part] for part in split)
        for tool in [options.only] if options.only else tools:
            wall, cpu = time.perf_counter(), time.process_time()
            predicted = tools[tool](
                train, test.drop(columns=TARGET), groups[train.index], options.jobs
            )
            figures = {
                "accuracy": accuracy_score(test[TARGET], predicted),
                "macro_f1": f1_score(test[TARGET], predicted, average="macro"),
                "seconds": time.perf_counter() - wall,
                "cpu_seconds": time.process_time() - cpu,
            }
            rows.append({"tool": tool, **figures})
            print(name, tool, *(f"{key} {value:.3f}" for key, value in figures.items()), flush=True)
    totals = {"accuracy": "mean", "macro_f1": "mean", "seconds": "sum", "cpu_seconds": "sum"}
    print(pd.DataFrame(rows).groupby("tool").agg(totals).round(3))


if __name__ == "__main__":
    main()
