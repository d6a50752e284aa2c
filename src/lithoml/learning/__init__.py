"""Models as plain arrays, and the statistics that keep their scores honest."""
