"""Machine learning for rocks, minerals and materials."""

__version__ = "0.1.0"
