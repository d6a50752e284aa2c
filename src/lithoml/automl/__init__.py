"""Learning from any table: `classify`, `regress`, `pu`, `cluster` and `predict`."""
