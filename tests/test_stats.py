from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tieout.stats import holm, sign_flip_p, wilson


@pytest.mark.parametrize(
    ("successes", "trials", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (36, 36, (0.9036, 1))],
)
def test_wilson_matches_known_intervals(successes, trials, interval):
    assert wilson(successes, trials) == pytest.approx(interval, abs=5e-5)


def test_no_trials_have_no_interval():
    assert wilson(0, 0) is None


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=8))
def test_the_permutation_test_equals_trying_every_sign(thirds):
    sums = [
        sum(s * d for s, d in zip(signs, thirds, strict=True))
        for signs in product((1, -1), repeat=len(thirds))
    ]
    expected = sum(abs(total) >= abs(sum(thirds)) for total in sums) / len(sums)
    assert sign_flip_p([Fraction(third, 3) for third in thirds]) == pytest.approx(expected)


def test_holm_scales_by_rank_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
