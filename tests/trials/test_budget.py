from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tieout.trials.budget import Budget, CapReached
from tieout.trials.meter import LimitReached, Meter, Usage, ceiling, cost_of, most_tokens
from tieout.trials.study import Limits, Price


def test_a_request_waits_for_open_ones_and_is_refused_only_when_it_can_never_fit(tmp_path):
    budget = Budget(1.0, tmp_path / "spend")
    first = budget.reserve(0.6)
    assert budget.reserve(0.6) is None
    budget.settle(first, 0.1)
    budget.settle(budget.reserve(0.6), 0.5)
    with pytest.raises(CapReached, match=r"\$0.4000 is left"):
        budget.reserve(0.6)


def test_a_request_left_open_by_a_kill_counts_at_its_worst_even_after_a_torn_line(tmp_path):
    killed = Budget(1.0, tmp_path / "spend")
    killed.settle(killed.reserve(0.5), 0.125)
    killed.reserve(0.5)
    with (tmp_path / "spend").open("a") as journal:
        journal.write('\n{"request": "a", "dol')
    Budget(1.0, tmp_path / "spend").reserve(0.25)
    assert Budget(1.0, tmp_path / "spend").spent == 0.875


def test_cached_tokens_have_their_own_prices_and_the_dearest_by_default():
    usage = Usage(1_000_000, 1_000_000, 1_000_000, 1_000_000)
    assert cost_of(usage, Price(input=1, output=10, cache_read=0.1, cache_write=1.25)) == pytest.approx(12.35)
    assert cost_of(usage, Price(input=1, output=10)) == pytest.approx(14)


@given(st.lists(st.tuples(st.integers(0, 9000), st.integers(0, 500), st.integers(0, 2)), max_size=8))
def test_no_trial_passes_its_token_limit_or_the_dry_runs_ceiling(tmp_path_factory, requests):
    limits, price = Limits(requests=5, tokens=20_000, reply_tokens=500), Price(input=3, output=15)
    meter = Meter(limits, price, Budget(None, tmp_path_factory.mktemp("spend") / "spend"))
    with suppress(LimitReached):
        for size, received, way in requests:
            sent = {("input", "cache_read", "cache_write")[way]: most_tokens(size)}
            hold = meter.reserve(size)
            usage = Usage(output=received, **sent)
            assert cost_of(usage, price) <= hold.dollars
            meter.answered(hold, usage)
    assert meter.tokens <= limits.tokens
    assert meter.cost <= ceiling(limits, price)
