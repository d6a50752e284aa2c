"""The version, which the package and its modules share."""

__version__ = "0.3.0"
