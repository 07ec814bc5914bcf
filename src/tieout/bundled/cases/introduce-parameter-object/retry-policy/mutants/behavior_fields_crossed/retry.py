"""How long to wait between tries, in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Backoff:
    first: float
    factor: float
    ceiling: float


def delay(attempt, backoff):
    if attempt < 1:
        raise ValueError("attempts count from 1")
    return min(backoff.factor * backoff.first ** (attempt - 1), backoff.ceiling)


def total_wait(attempts, backoff):
    return sum(delay(attempt, backoff) for attempt in range(1, attempts))


def is_worth_retrying(status):
    return status == 429 or status >= 500
