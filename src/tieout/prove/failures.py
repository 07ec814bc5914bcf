"""What a failure says: whether it is an assertion's, whether a name is missing, whether two are the same."""

import re
from collections.abc import Collection

from tieout.claims.runners import normalise
from tieout.claims.secrets import excerpt
from tieout.filekinds import role_of
from tieout.testresults import Result

_ASSERTION = re.compile(
    r"\A(?:Error: |error: )?(?:assert\b|expect\(|Failed: (?!Timeout)|Snapshot )"
    r"|\A[\w.]*(?:Assertion|Comparison|Expectation)\w*\b|\A\S+_test\.go:\d+:(?![\s\S]*^panic:)"
    r"|\Aassertion (?:`.*` )?failed|\Anote: (?:test did not panic|panic did not contain)",
    re.M,
)
_MISSING = re.compile(
    r"ImportError|ModuleNotFoundError|NameError|UnboundLocalError|ReferenceError|SyntaxError"
    r"|Cannot find module|(?:module|type object) '[\w.]+' has no attribute|does not have the attribute"
    r"|unexpected keyword argument|missing \d+ required|positional arguments? but"
    r"|NoClassDefFoundError|NoSuchMethodError|LoadError|command not found"
)
_MISSING_MEMBER = re.compile(
    r"(?<!NoneType)' object has no attribute '(\w+)'|(\w+)\)? is not a (?:function|constructor)"
)
_UNBOUND = re.compile(r"(?:NameError|UnboundLocalError|ReferenceError): (?:[a-z ]+')?(\w+)")
# Addresses, ids, temporary paths, ports, times and the lines of a stack differ from run to run.
_INCIDENTAL = re.compile(
    r"0x[0-9a-f]+|\b(?=[a-f-]*\d)[0-9a-f-]{12,}\b|/(?:tmp|var|private)/[^\s'\"]+"
    r"|(?<=:)\d+\b|\bid='\d+'|\b[\d.]+ ?m?s\b"
)
_FRAME = re.compile(r"([\w./@-]+\.[A-Za-z]+)(?::|\", line )(\d+)")


def is_assertion(failure: Result) -> bool:
    return bool(_ASSERTION.search(_message(failure))) and not lacks_a_name(failure)


def lacks_a_name(failure: Result, removed: str = "") -> bool:
    """A rename would fail the same way. `removed` is the text of a cut: `self.limit = 5` defines `limit`."""
    members = (first or second for first, second in _MISSING_MEMBER.findall(failure.message))
    return bool(_MISSING.search(failure.message)) or any(
        re.search(rf"\b{member}\s*(?::|=(?!=))", removed) for member in members
    )


def misses_what_was_cut(output: str, removed: str) -> bool:
    """A task or a handler may only log that a name is unbound, and the test then fails in some other way."""
    return any(re.search(rf"\b{name}\s*(?::|=(?!=))", removed) for name in _UNBOUND.findall(output))


def are_alike(one: Result, other: Result, witnesses: Collection[str] = ()) -> bool:
    """They say the same, and from the same lines of the tests."""
    messages = {" ".join(_INCIDENTAL.sub("", _message(each)).split()) for each in (one, other)}
    first, second = (set(frames(each, witnesses)) for each in (one, other))
    # Moved code may fail outside a callback of the test that it used to fail in.
    return len(messages) == 1 and (first <= second or second <= first)


def frames(failure: Result, witnesses: Collection[str] = ()) -> list[tuple[str, int]]:
    """The places in test files that the failure passed through."""
    found = dict.fromkeys(_FRAME.findall(failure.trace))
    return [
        (path, int(line))
        for path, line in found
        if path in witnesses or (role_of(path) == "test" and not path.startswith("/"))
    ]


def shown(failure: Result) -> str:
    return excerpt(" ".join(_message(failure).split()), 300) or "no message"


def _message(failure: Result) -> str:
    return normalise(failure.message).strip()
