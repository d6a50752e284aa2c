"""The hornblendes of 24 plutons, which no model learned from, against their published conditions.

Run `python benchmarks/thermo_granites.py`.
"""

import pandas as pd

from lithoml import fetch_dataset, predict_thermo


def main() -> None:
    every = pd.read_csv(fetch_dataset("mutch2016_amphibole"))
    plutons = every[every["Reference"].str.contains("Ague|Zen")]
    for method, name, column in (
        ("ensemble", "T", "T_C"),
        ("ensemble", "P", "P_kbar"),
        ("mutch", "P", "P_kbar"),
    ):
        found = predict_thermo(plutons.filter(regex=r"O\d?t?_Amp$"), method=method).table
        errors = (found[column] - plutons[column]).dropna()
        covered = plutons[column].between(found[f"{name}_low"], found[f"{name}_high"]).sum()
        print(
            f"{method}, {column}: {len(errors)} of {len(plutons)} answered, {covered} covered; "
            f"bias {errors.mean():+.1f}, RMSE {(errors**2).mean() ** 0.5:.1f}"
        )


if __name__ == "__main__":
    main()
