"""Thermobar's best classical equation for each mode on the wet arc runs, beside the ensemble.

Install Thermobar in an environment of its own, then run
`python benchmarks/thermo_thermobar.py PATH_OF_THAT_PYTHON`.

Thermobar is favoured throughout. It is given the measured water; each barometer the measured
temperature, and each thermometer the measured pressure; the best equation is chosen on these very
runs, among those that answer 80% of them; and many were calibrated on some of the runs. The
ensemble is given the water alone, never saw a run's study, and is scored on the runs that the
equation answered.
"""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

PUT = "Put2008_eq"
# For each mode and target, Thermobar's function and its equations
EQUATIONS = {
    ("cpx", "P"): ("cpx_only_press", f"{PUT}32a {PUT}32b Wang2021_eq1"),
    ("cpx", "T"): ("cpx_only_temp", f"{PUT}32d {PUT}32d_subsol Wang2021_eq2"),
    ("cpx-liquid", "P"): ("cpx_liq_press", f"{PUT}30 {PUT}31 {PUT}32c Put2003 Neave2017"),
    ("cpx-liquid", "T"): ("cpx_liq_temp", f"{PUT}33 {PUT}34_cpx_sat Put2003 Put1999 Brug2019"),
    ("opx-liquid", "P"): ("opx_liq_press", f"{PUT}29a {PUT}29b Put_Global_Opx Put_Felsic_Opx"),
    ("opx-liquid", "T"): ("opx_liq_temp", f"{PUT}28a {PUT}28b_opx_sat Beatt1993_opx"),
    ("cpx-opx", "P"): ("cpx_opx_press", f"{PUT}38 {PUT}39"),
    ("cpx-opx", "T"): ("cpx_opx_temp", f"{PUT}36 {PUT}37 Brey1990 Wells1977 Wood1973"),
    ("amp", "P"): ("amp_only_press", "Ridolfi2021 Ridolfi2010 Mutch2016 Schmidt1992 Johnson1989"),
    ("amp", "T"): ("amp_only_temp", "Put2016_eq5 Put2016_eq6 Put2016_eq8 Ridolfi2012"),
    ("amp-liquid", "P"): ("amp_liq_press", "Put2016_eq7a Put2016_eq7b Put2016_eq7c"),
    ("amp-liquid", "T"): ("amp_liq_temp", "Put2016_eq4a_amp_sat Put2016_eq4b Put2016_eq9"),
    ("plag-liquid", "T"): ("fspar_liq_temp", f"{PUT}23 {PUT}24a"),
    ("plag-liquid", "H"): ("fspar_liq_hygr", f"Waters2015 {PUT}25b Put2005_eqH"),
    ("ol-liquid", "T"): ("ol_liq_temp", f"{PUT}21 {PUT}22 Beatt93_ol Sisson1992 Pu2017"),
    ("liquid", "T"): ("liq_only_temp", f"{PUT}13 {PUT}14 {PUT}15 {PUT}16 {PUT}22_BeattDMg"),
}
KELVIN = 273.15


def thermobar(folder: Path) -> None:
    """Run in Thermobar's environment: write every equation's answers beside each mode's runs."""
    import Thermobar

    warnings.simplefilter("ignore")
    for (mode, target), (function, equations) in EQUATIONS.items():
        runs, answers = pd.read_csv(folder / f"{mode}.csv"), {}
        for equation in equations.split():
            arguments = {f"equation{target}": f"{target}_{equation}"}
            for tag in mode.replace("liquid", "liq").split("-"):
                arguments[f"{tag}_comps"] = runs.filter(regex=f"_{tag.capitalize()}$").copy()
            arguments |= {"T": runs["T_C"] + KELVIN} if target != "T" else {}
            arguments |= {"P": runs["P_kbar"]} if target != "P" else {}
            arguments |= {"H2O_Liq": runs["H2O_Liq"]} if mode == "cpx" else {}
            try:
                found = getattr(Thermobar, f"calculate_{function}")(**arguments)
            except Exception as error:  # a peer's fault costs only its own equation
                print(f"{mode} {equation}: {error!r}"[:200], file=sys.stderr)
                continue
            if isinstance(found, pd.DataFrame):
                found = found.filter(regex="^(P_kbar|T_K|H2O)_calc").iloc[:, 0]
            answers[equation] = np.asarray(found, float) - KELVIN * (target == "T")
        pd.DataFrame(answers).to_csv(folder / f"{mode} {target}.csv", index=False)


def main(python: str) -> None:
    from lithoml.chemistry.minerals import PROBE_OXIDES
    from lithoml.learning.intervals import rmse
    from lithoml.thermo.modes import MODES
    from lithoml.thermo.targets import TARGETS
    from lithoml.thermo.training.compilation.runs import published
    from lithoml.thermo.training.fit import FitSettings
    from lithoml.thermo.training.holdout import cross_predict

    with tempfile.TemporaryDirectory() as name:
        folder, ours = Path(name), {}
        for mode in (MODES[each] for each in dict.fromkeys(mode for mode, _ in EQUATIONS)):
            data = published().in_mode(mode)
            wet_arc = data.runs.facts["wet_arc"].to_numpy()
            held = cross_predict(data, "ensemble", mode, FitSettings()).given[wet_arc]
            runs = data.runs[wet_arc]
            truth = np.column_stack([runs.truth(target) for target in TARGETS])
            ours[mode.name] = held.reindex(columns=list(TARGETS)).to_numpy(), truth
            columns = dict(zip(("P_kbar", "T_C", "H2O_Liq"), truth.T, strict=True))
            for tag in mode.phases:
                headers = (f"{oxide}_{tag.capitalize()}" for oxide in PROBE_OXIDES)
                columns |= dict(zip(headers, runs.assemblage[tag].T, strict=True))
            pd.DataFrame(columns).assign(Fe3Fet_Liq=0.0, CoO_Liq=0.0, CO2_Liq=0.0).assign(
                F_Amp=0.0, Cl_Amp=0.0
            ).to_csv(folder / f"{mode.name}.csv", index=False)
        subprocess.run(
            [python, __file__, "--thermobar", name], check=True, stdout=subprocess.DEVNULL
        )
        print(
            "| Mode | Of | Best equation | Runs | Its RMSE | Ensemble |\n|---|---|---|---|---|---|"
        )
        for mode, target in EQUATIONS:
            value, truth = (each[:, "PTH".index(target)] for each in ours[mode])
            errors = pd.read_csv(folder / f"{mode} {target}.csv").sub(truth, axis=0)
            errors = errors.where(np.isfinite(errors)).dropna(axis=1, thresh=int(0.8 * len(truth)))
            best = (errors**2).mean().idxmin()
            rows = errors[best].notna().to_numpy()
            scores = (f"{rmse(x[rows]):.3g}" for x in (errors[best].to_numpy(), value - truth))
            print(f"| `{mode}` | {target} | {best} | {rows.sum()} | {' | '.join(scores)} |")


if __name__ == "__main__":
    if sys.argv[1] == "--thermobar":
        thermobar(Path(sys.argv[2]))
    else:
        main(sys.argv[1])
