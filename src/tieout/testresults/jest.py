"""The JSON report of jest, which vitest writes too."""

import msgspec

from tieout.testresults.model import Result, before_stack, state_of


class _Test(msgspec.Struct, rename="camel"):
    full_name: str
    status: str
    failure_messages: list[str] | None = None


class _File(msgspec.Struct, rename="camel"):
    name: str
    assertion_results: list[_Test]
    message: str = ""


class _Report(msgspec.Struct, rename="camel"):
    test_results: list[_File]


def read(text: str) -> list[Result]:
    try:
        report = msgspec.json.decode(text, type=_Report)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return []
    results = []
    for file in report.test_results:
        if file.message and not file.assertion_results:
            results.append(
                Result(file.name, "failed", before_stack(file.message), file.message, is_group=True)
            )
        for test in file.assertion_results:
            trace = "\n".join(test.failure_messages or ())
            results.append(
                Result(test.full_name.strip(), state_of(test.status), before_stack(trace), trace, file.name)
            )
    return results
