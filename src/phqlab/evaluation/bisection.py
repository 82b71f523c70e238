"""A root finder. Importing `scipy.optimize` would add 0.1 s to every `score`, `evaluate` and `track`."""

from collections.abc import Callable


def bisect(
    falling: Callable[[float], float], goal: float, low: float, high: float, n_steps: int = 30
) -> float:
    """Where a falling function reaches `goal`, or the nearer end if it never does."""
    for _ in range(n_steps):
        middle = (low + high) / 2
        low, high = (middle, high) if falling(middle) > goal else (low, middle)
    return low
