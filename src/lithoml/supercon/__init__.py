"""Superconductors: from a formula to a probability and a critical temperature."""
