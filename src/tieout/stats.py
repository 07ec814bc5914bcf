"""Intervals and tests for counts of successes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

_Z = 1.959963984540054


def wilson(successes: float, trials: int) -> tuple[float, float] | None:
    """The 95% Wilson score interval of a rate; None when nothing was tried."""
    if not trials:
        return None
    centre = (successes + _Z**2 / 2) / (trials + _Z**2)
    half = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4) / (trials + _Z**2)
    return (centre - half if successes else 0.0), (centre + half if successes < trials else 1.0)


def sign_flip_p(differences: Sequence[Fraction]) -> float:
    """The two-sided p-value of a paired permutation test: each difference could have had the other sign."""
    # Exclusions give cases unlike denominators. Rounding to 840ths, which is exact for up to eight
    # repeats, keeps the number of possible sums small.
    scale = min(math.lcm(*(difference.denominator for difference in differences)), 840)
    steps = [round(difference * scale) for difference in differences]
    chances: dict[int, float] = {0: 1.0}
    for step in filter(None, steps):
        spread: dict[int, float] = defaultdict(float)
        for total, chance in chances.items():
            spread[total + step] += chance / 2
            spread[total - step] += chance / 2
        chances = spread
    observed = abs(sum(steps))
    return min(1.0, sum(chance for total, chance in chances.items() if abs(total) >= observed))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values for being asked together, so that 0.05 bounds the chance of any false finding."""
    adjusted = [1.0] * len(p_values)
    floor = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = min(1.0, max(floor, p_values[index] * (len(p_values) - rank)))
    return adjusted
