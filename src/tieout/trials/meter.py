"""What one trial has used, held against its limits and the study's cap before each request."""

import threading
import time
from typing import NamedTuple

from tieout.trials.budget import Budget, CapReached, Hold
from tieout.trials.records import Cause, Exclusion, Limit
from tieout.trials.study import Limits, Price

RETRIES = 5
POLL_SECONDS = 0.05
# Providers add tokens that the request does not hold, such as their instructions for tool use.
_HIDDEN_TOKENS = 1000


class LimitReached(Exception):
    """The trial stops here, and is graded as it stands."""

    def __init__(self, limit: Limit) -> None:
        super().__init__(f"the trial reached its limit of {limit}")
        self.limit = limit


class Excluded(Exception):
    """The trial stops here through no fault of its arm."""

    def __init__(self, cause: Cause, message: str, response: str = "") -> None:
        super().__init__(message)
        self.exclusion = Exclusion(cause, message, response)


def filtered(response: str) -> Excluded:
    """Neither the arm nor a limit ended the reply, so the trial says nothing about the arm."""
    return Excluded("provider-error", "the provider's content filter stopped the reply", response)


class Usage(NamedTuple):
    input: int = 0
    """Tokens neither read from a cache nor written to one."""
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


def cost_of(usage: Usage, price: Price) -> float:
    """Where a cache price is not given, the dearest in use is taken: the cap errs on the safe side."""
    read = price.input if price.cache_read is None else price.cache_read
    write = 2 * price.input if price.cache_write is None else price.cache_write
    rates = (price.input, price.output, read, write)
    return sum(tokens * rate for tokens, rate in zip(usage, rates, strict=True)) / 1e6


def worst_cost(sent: int, received: int, price: Price) -> float:
    ways = (Usage(input=sent), Usage(cache_read=sent), Usage(cache_write=sent))
    return max(cost_of(usage._replace(output=received), price) for usage in ways)


def most_tokens(request_bytes: int) -> int:
    """No tokeniser makes more than one token of a byte."""
    return request_bytes + _HIDDEN_TOKENS


def ceiling(limits: Limits, price: Price) -> float:
    """The most that the answered requests of one trial can cost."""
    received = min(limits.tokens, limits.requests * limits.reply_tokens)
    return max(worst_cost(limits.tokens - received, received, price), worst_cost(limits.tokens, 0, price))


def is_transient(status: int | None) -> bool:
    return status is None or status in (408, 409, 429) or status >= 500


def backoff(attempt: int, retry_after: str | None) -> float:
    try:
        return min(max(float(retry_after or ""), 0.0), 120.0)
    except ValueError:
        return 2.0**attempt


class Meter:
    def __init__(self, limits: Limits, price: Price | None, budget: Budget) -> None:
        self.limits = limits
        self.requests = self.tool_calls = self.tokens = 0
        self.cost: float | None = 0.0 if price else None
        self.waited = 0.0
        """Seconds lost to the provider's errors and to waiting for the cap, which are not the arm's."""
        self._price = price
        self._budget = budget
        self._started = time.monotonic()
        self._lock = threading.Lock()

    @property
    def seconds(self) -> float:
        return max(time.monotonic() - self._started - self.waited, 0.0)

    def seconds_left(self) -> float:
        if (left := self.limits.seconds - self.seconds) <= 0:
            raise LimitReached("seconds")
        return left

    def reserve(self, request_bytes: int) -> Hold | None:
        """Admit a request. On None, wait `POLL_SECONDS` and ask again."""
        sent, received = most_tokens(request_bytes), self.limits.reply_tokens
        with self._lock:
            if self.requests >= self.limits.requests:
                raise LimitReached("requests")
            if self.tokens + sent + received > self.limits.tokens:
                raise LimitReached("tokens")
            try:
                hold = self._budget.reserve(worst_cost(sent, received, self._price) if self._price else 0.0)
            except CapReached as reached:
                raise Excluded("spend-cap", str(reached)) from None
            if hold:
                self.requests += 1
            else:
                self.waited += POLL_SECONDS
            return hold

    def answered(self, hold: Hold, usage: Usage | None, billed: float | None = None) -> None:
        """`billed` is the provider's own figure. A reply that gives no usage costs its worst case."""
        if billed is None and self._price:
            billed = cost_of(usage, self._price) if usage else hold.dollars
        with self._lock:
            self.tokens += sum(usage or ())
            self._pay(hold, billed)

    def failed(self, hold: Hold, *, refused: bool) -> None:
        """A refusal is free. A request whose reply was lost may have been billed in full."""
        with self._lock:
            self.requests -= 1
            self._pay(hold, None if refused or not self._price else hold.dollars)

    def reported(self, dollars: float) -> None:
        """A CLI's own figure, for an arm that has no price and so is under no cap."""
        if hold := self._budget.reserve(0.0):
            self._pay(hold, dollars)

    def use_tools(self, calls: int) -> None:
        with self._lock:
            if self.tool_calls + calls > self.limits.tool_calls:
                raise LimitReached("tool-calls")
            self.tool_calls += calls

    def _pay(self, hold: Hold, dollars: float | None) -> None:
        self._budget.settle(hold, dollars or 0.0)
        if dollars is not None:
            self.cost = (self.cost or 0.0) + dollars
