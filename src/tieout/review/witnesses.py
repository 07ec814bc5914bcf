"""Run the witness that a reader gave for each finding."""

from collections.abc import Callable

import msgspec

from tieout.checking.result import Result
from tieout.prove.run import prove
from tieout.prove.witness import MOST_BYTES, Witness
from tieout.review.plan import Plan


class _Given(msgspec.Struct):
    path: str
    content: str


def run(plan: Plan, result: Result, command: str, progress: Callable[[str], None]) -> Result:
    given = result.review.witnesses if result.review else {}
    witnesses = {key: witness for key, value in given.items() if (witness := _witness(value))}
    return prove(result, plan.base, plan.head, command, written_for=witnesses, progress=progress)


def _witness(value: object) -> Witness | None:
    """A malformed one costs the reader its proof, and not its finding."""
    try:
        given = msgspec.convert(value, _Given)
        size = len(given.content.encode()) + len(given.path.encode())
    except (msgspec.ValidationError, UnicodeError):
        return None
    return Witness(given.path.removeprefix("./"), given.content) if size <= MOST_BYTES else None
