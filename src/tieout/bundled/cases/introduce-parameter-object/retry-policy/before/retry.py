"""How long to wait between tries, in seconds."""


def delay(attempt, first, factor, ceiling):
    if attempt < 1:
        raise ValueError("attempts count from 1")
    return min(first * factor ** (attempt - 1), ceiling)


def total_wait(attempts, first, factor, ceiling):
    return sum(delay(attempt, first, factor, ceiling) for attempt in range(1, attempts))


def is_worth_retrying(status):
    return status == 429 or status >= 500
