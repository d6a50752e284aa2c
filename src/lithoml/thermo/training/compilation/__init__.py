"""The published experiments, merged from several compilations into one table of runs."""
