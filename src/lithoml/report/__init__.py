"""The result object and the ways to present it."""
