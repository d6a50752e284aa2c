"""The space of compositions that the benchmarks screen."""

# 10,000 distinct compositions for each value of y.
_TEMPLATE = (
    "{Ca|Sr|Ba|K|Na}{1-x}{La-Dy}{x}{Ti-Mn}{1-y}{Fe-Zn}{y}{O|F}3 (x = 0.05-0.09, y = 0.001-%g)"
)


def template(compositions: int) -> str:
    """A template of so many five-element compositions, a multiple of 10,000."""
    return _TEMPLATE % (0.001 + 0.01 * (compositions // 10_000 - 1))
