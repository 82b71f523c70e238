"""A root finder, since scipy.optimize takes a fifth of a second to import."""

from collections.abc import Callable


def bisect(falling: Callable[[float], float], goal: float, low: float, high: float) -> float:
    """Where a falling function reaches `goal`, or the nearer end if it never does."""
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if falling(middle) > goal else (low, middle)
    return low
