"""The public data sets: where they live, and how they get onto this machine."""
