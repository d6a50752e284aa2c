"""Preparing values, and fitting, tuning and validating models."""
