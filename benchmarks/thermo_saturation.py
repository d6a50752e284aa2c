"""The saturation pressure beside MagmaSat and the models of VESIcal: error and speed.

Install VESIcal in an environment of its own, then run
`python benchmarks/thermo_saturation.py PATH_OF_THAT_PYTHON`.

Ours never saw a run's study. The others were calibrated on some of the runs, and are given the
temperature. MagmaSat's pressures are those that Hughes and Saper computed.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

MODELS = ("IaconoMarziano", "Dixon", "ShishkinaIdealMixing", "Liu")
OXIDES = ["SiO2", "TiO2", "Al2O3", "FeO", "MnO", "MgO", "CaO", "Na2O", "K2O", "P2O5"]
INCLUSIONS = 10_000


def vesical(folder: Path) -> None:
    """Runs in VESIcal's environment."""
    warnings.simplefilter("ignore")
    import VESIcal

    def bars(row: pd.Series, model: str) -> float:
        sample = VESIcal.Sample(row[[*OXIDES, "H2O", "CO2"]].to_dict())
        try:
            found = VESIcal.calculate_saturation_pressure(
                sample=sample, temperature=row["T_C"], model=model, silence_warnings=True
            )
        except Exception:  # any failure is a run without an answer
            return np.nan
        return float(np.real(found.result))

    runs = pd.read_csv(folder / "runs.csv")
    pd.DataFrame({m: runs.apply(bars, axis=1, model=m) for m in MODELS}).to_csv(folder / "bars.csv")
    many = pd.read_csv(folder / "many.csv")
    start = time.process_time()
    many.apply(bars, axis=1, model=MODELS[0])
    (folder / "seconds").write_text(str(time.process_time() - start))


def main(python: str) -> None:
    from measure import best_cpu_seconds

    from lithoml import fetch_dataset, predict_thermo
    from lithoml.thermo.estimate import ThermoModel
    from lithoml.thermo.training.saturation import cross_validate, solubility_runs

    raw = pd.read_csv(fetch_dataset("hughes_saper_solubility"))
    runs = raw.rename(columns=lambda name: name.removesuffix("_wt%").replace("FeOT", "FeO"))
    runs = runs.assign(CO2=raw["CO2_ppm"] / 1e4)[[*OXIDES, "H2O", "CO2", "T_C"]].fillna(0)
    fuego = pd.read_excel(fetch_dataset("fuego_inclusions"), engine="calamine")
    many = fuego[[*OXIDES, "H2O", "CO2"]].sample(INCLUSIONS, replace=True, random_state=0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        runs.to_csv(folder / "runs.csv", index=False)
        many.assign(T_C=1050).to_csv(folder / "many.csv", index=False)
        subprocess.run([python, __file__, "--vesical", name], check=True, capture_output=True)
        found = pd.read_csv(folder / "bars.csv", index_col=0)
        theirs = float((folder / "seconds").read_text())
    keys = ["Sample", "P_bar", "T_C", "H2O_wt%", "CO2_ppm"]
    magmasat = pd.read_csv(fetch_dataset("hughes_saper_magmasat")).drop_duplicates(keys)
    found["MagmaSat"] = raw[keys].merge(magmasat, how="left", on=keys)["P_bar model"]
    seeds = [
        1000 * cross_validate(solubility_runs(), seed)["P_kbar"][: len(raw)] for seed in range(3)
    ]
    unseen = raw["calib_MagmaSat"].astype(str).str.lower().isin(["no", "false", "n", "0"])
    print("Median and 90th percentile of the error, in % of P: all runs; those MagmaSat never saw")
    for model, versions in {"lithoml": seeds, **{m: [found[m]] for m in found}}.items():
        errors = [100 * (each / raw["P_bar"] - 1).abs() for each in versions]
        scores = np.mean(
            [[*x.quantile([0.5, 0.9]), *x[unseen].quantile([0.5, 0.9])] for x in errors], 0
        )
        print(f"{model} ({errors[0].count()} answered): {scores.round(1).tolist()}")
    model, _ = ThermoModel().saturation
    melts = np.resize(solubility_runs().assemblage["liq"], (INCLUSIONS, 12))
    alone = best_cpu_seconds(
        lambda: model.estimate(melts, many[["H2O", "CO2"]].to_numpy() * [1, 1e4])
    )
    whole = best_cpu_seconds(lambda: predict_thermo(many))
    print(
        f"{INCLUSIONS:,} inclusions: {MODELS[0]} {theirs:.1f} s; the pressures alone {alone:.3f} s "
        f"({theirs / alone:.0f} times as fast); all of predict_thermo {whole:.2f} s "
        f"({theirs / whole:.0f} times)"
    )


if __name__ == "__main__":
    if sys.argv[1] == "--vesical":
        vesical(Path(sys.argv[2]))
    else:
        main(sys.argv[1])
