import pytest
from retry import Backoff, delay, is_worth_retrying, total_wait


def test_the_delay_grows_to_its_ceiling():
    backoff = Backoff(first=0.5, factor=3, ceiling=10)
    assert [delay(attempt, backoff) for attempt in (1, 2, 3, 4)] == [0.5, 1.5, 4.5, 10]


def test_there_is_no_wait_after_the_last_attempt():
    assert [total_wait(attempts, Backoff(1, 2, 60)) for attempts in (1, 4)] == [0, 7]


def test_attempts_count_from_one():
    with pytest.raises(ValueError):
        delay(0, Backoff(1, 2, 60))


def test_statuses():
    assert [is_worth_retrying(status) for status in (404, 429, 499, 500)] == [False, True, False, True]
