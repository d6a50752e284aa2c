"""Which rows are samples."""
