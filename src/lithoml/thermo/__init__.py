"""Magma pressure and temperature from clinopyroxene."""
