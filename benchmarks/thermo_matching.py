"""Matching as it is used: held-out crystals among their own melts, and among other studies'.

Run `python benchmarks/thermo_matching.py`. For each of five folds by study, a model is trained on
the other four and then used through `predict_thermo`, with water withheld.
"""

import numpy as np
import pandas as pd

from lithoml import predict_thermo, thermo_experiments, train_thermo
from lithoml.learning.splits import group_folds

TAGS = ("Cpx", "Amp", "Opx")


def trials(held: pd.DataFrame, model: object, rng: np.random.Generator) -> list[pd.DataFrame]:
    melts = held.dropna(subset="SiO2_Liq").filter(regex="^study|O.?t?_Liq").drop(columns="H2O_Liq")
    found = []
    for tag in TAGS:
        for study, runs in held.dropna(subset=[f"SiO2_{tag}", "SiO2_Liq"]).groupby("study"):
            is_own = melts["study"] == study
            other = rng.choice(melts["study"][~is_own].unique())
            offers = {
                "alone": {},
                "all other studies'": {"melts": melts[~is_own]},
                "one other study's": {"melts": melts[melts["study"] == other]},
                "its own among all": {"melts": melts},
                "its own study's": {"melts": melts[is_own]},
                "its own study's, trusted": {"melts": melts[is_own], "own_melts": True},
            }
            crystals = runs.filter(like=f"_{tag}").dropna(axis=1, how="all")
            for offer, options in offers.items():
                table = predict_thermo(crystals, model=model, any_rock=True, **options).table
                scores = {"phase": tag, "melts": offer, "matched": table["mode"].str.contains("-")}
                for name, column in (("P", "P_kbar"), ("T", "T_C")):
                    covered = runs[column].between(table[f"{name}_low"], table[f"{name}_high"])
                    scores[f"{name} error"] = (table[column] - runs[column]) ** 2
                    scores[f"{name} covers"] = covered.astype(float).where(table[column].notna())
                found.append(pd.DataFrame(scores)[table["T_C"].notna()])
    return found


def main() -> None:
    runs = thermo_experiments().table
    runs = runs.drop(columns=runs.filter(regex="_(Plag|Ol)$").columns)
    runs = runs.dropna(subset=[f"SiO2_{tag}" for tag in TAGS], how="all")
    folds = group_folds(runs["study"], 5, seed=1)
    rng = np.random.default_rng(0)
    found = []
    for fold in range(5):
        model = train_thermo(runs[folds != fold], methods="ensemble", jobs=1).model
        found += trials(runs[folds == fold], model, rng)
    means = pd.concat(found).groupby(["phase", "melts"], sort=False).mean()
    means[["P error", "T error"]] **= 0.5
    print(means.round(3).to_string())


if __name__ == "__main__":
    main()
