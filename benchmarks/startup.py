"""Whole-process times: `lithoml --help` beside importing pandas, and Etna beside Thermobar.

Run `python benchmarks/startup.py [PYTHON]`, where PYTHON has Thermobar installed. Thermobar is
only ever run as a peer, in a process of its own.
"""

import sys
import tempfile
from pathlib import Path

from measure import run_measured

from lithoml import fetch_dataset

THERMOBAR = """
import sys, pandas as pd, Thermobar as pt
table = pd.read_excel(sys.argv[1], sheet_name="Python").dropna(subset="SiO2")
oxides = ["SiO2", "TiO2", "Al2O3", "FeOt", "MnO", "MgO", "CaO", "Na2O", "K2O", "Cr2O3"]
cpx = table[oxides].apply(pd.to_numeric, errors="coerce").fillna(0).add_suffix("_Cpx")
pt.calculate_cpx_only_press_temp(
    cpx_comps=cpx, equationP="P_Put2008_eq32a", equationT="T_Put2008_eq32d"
).to_csv(sys.argv[2])
"""


def quickest(*arguments: object, python: str = sys.executable) -> float:
    return min(run_measured(*arguments, python=python).wall for _ in range(5))


def main() -> None:
    ours, theirs = quickest("-m", "lithoml", "--help"), quickest("-c", "import pandas")
    print(f"--help: {ours:.2f} s; import pandas: {theirs:.2f} s; ratio {ours / theirs:.2f}")
    etna, peer = fetch_dataset("etna_cpx"), sys.argv[1] if sys.argv[1:] else sys.executable
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "etna.csv")
        ours = quickest("-m", "lithoml", "thermo", etna, "--sheet", "Python", "-o", output)
        theirs = quickest("-c", THERMOBAR, etna, output, python=peer)
    print(f"Etna to CSV: {ours:.2f} s; Thermobar: {theirs:.2f} s; ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
