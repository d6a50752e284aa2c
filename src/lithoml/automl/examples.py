"""The synthetic tables behind `--example`, made by scripts/make_automl_examples.py."""

from pathlib import Path

ROCKS = Path(__file__).with_name("synthetic_rocks.csv")
"""Invented basalts: `Setting` is a class, `Depth_km` a number and `Site` the group."""

COMPOUNDS = Path(__file__).with_name("synthetic_compounds.csv")
"""Formulas with an invented `made` column, of 1 for a known positive and 0 for the rest."""
