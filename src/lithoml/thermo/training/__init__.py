"""The published experiments, and the fitting, calibration and scoring of models."""
