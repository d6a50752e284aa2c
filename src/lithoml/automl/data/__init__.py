"""From a table to rows, features, a target and groups."""
