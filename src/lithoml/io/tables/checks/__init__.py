"""Signs of trouble in a table that has been read. They change nothing."""
