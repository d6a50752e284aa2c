"""Spaces of compositions, run through the materials tools in chunks."""
