"""How a language spells its tests, assertions, skips and mocks.

Unless a field says otherwise it is a regular expression for the end of a dotted name, so `mark\\.skip` fits
`pytest.mark.skip`, and `^assert\\w*` fits only a bare name. Calls are left out of a name: `it.each([1])("a")`
is `it.each`. An empty pattern fits nothing.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

MATCHERS = {
    "==": r"(strict|deep|array|list|dict|set|tuple|sequence|multiline|iterable|json)*(eq|eql|equals?|same)"
    r"(to|as|values|strict)?|be|is|exactly|containsexactly",
    "!=": r"ne|not|strictnotsame",
    "<": r"less(than)?|below|lt",
    "<=": r"less(than)?(or)?equal(to)?|(at)?most|lte?",
    ">": r"greater(than)?|above|gt",
    ">=": r"greater(than)?(or)?equal(to)?|(at)?least|gte?",
    "near": r"almostequals?|arrayalmostequal|(all)?close(to)?|approximately|indelta|inepsilon",
    "true": r"true|truthy|ok|that|assert|",
    "false": r"false|falsy",
    "null": r"null|nil|none|undefined|noerror|iferror",
    "present": r"defined|exists?|error|present",
    "empty": r"empty|zero",
    "length": r"len|length(of)?|size|count",
    "in": r"in|oneof",
    "contains": r"contains?(equal|string)?|includes?|errorcontains",
    "matches": r"match(es)?|regexp?|(starts?|ends?)with|has(prefix|suffix)",
    "instanceof": r"instance(of)?|an?|type(of)?",
    "property": r"(deep|nested|own)*property(val)?",
    "fields": r"matchobject|like",
    "raises": r"(throws?|raises?|warns|rejects|panics?|thrownby)(error|regexp?|exactly|async|exception)?",
    "exact": r"(been)?(last|nth)?(called|awaited)(once|times|exactlyonce)?with|(been)?(called|awaited)"
    r"(once|times)|\w*snapshot\w*|equalerror|erroris|elementsmatch|countequal|message",
}
"""By relation, the name of a matcher in lower case, without `_`, `not` and words such as `assert` or `to`."""


class Tolerance(NamedTuple):
    """How a call that compares numbers roughly takes its margin."""

    positional: tuple[str, ...] = ("absolute",)
    """What its arguments after the values are: `absolute`, `relative`, or `digits` after the point."""
    absolute: float = 0.0
    relative: float = 0.0
    """These two hold unless an argument says otherwise."""


class Testing(NamedTuple):
    # What runs.
    files: str = ""
    """Searched for in a path: the files that runners collect. If empty, they collect any."""
    functions: str = ""
    """The name of a function that is a test."""
    classes: str = ""
    """The name that a class with no base needs for its tests to run. If empty, any will do."""
    marks: str = ""
    """A decorator, annotation or attribute that makes a function a test."""
    cases: str = ""
    """A call that takes a title and a function, and makes it a test."""
    groups: str = ""
    """The same for a group of tests."""
    hooks: str = ""
    """A function, a decorator on one, or a call that takes one, which runs around each test."""
    fixtures: str = ""
    """A decorator on a function whose result goes to each parameter of its name."""
    uses: str = ""
    """A decorator that names fixtures to run."""
    group_marks: str = ""
    """A variable that holds decorators for all the tests beside it."""
    setup_files: str = ""
    """Searched for in a path: files that the runner loads before the tests."""
    tables: str = ""
    """A decorator or call that takes rows of arguments for a test, perhaps after their names."""
    text_tables: str = ""
    """The same, where a row is a string of cells between commas."""
    rows: str = ""
    """A decorator that is one row."""
    lists: str = ""
    """A call that makes a list or a row of its arguments."""
    each: str = r"forEach|for_each|each|map"
    """A method that calls a function with each item."""
    adds: str = r"append|push|add"
    """A method that adds to a list."""

    # What stops it from running.
    skips: str = ""
    """A call, decorator, option or raised error that skips a test, or expects it to fail."""
    skips_if: str = ""
    """The same, if its first argument holds. A string there is a reason, and not a condition."""
    skips_unless: str = ""
    only: str = ""
    """A call or option that shuts out all other tests."""
    switches: str = ""
    """A variable or option that turns tests off when it is false."""
    skip_comments: str = ""
    """Searched for in the text: a comment that takes a file out of the run."""
    overrides: str = ""
    """In a setup file, what is called or assigned to drop tests or to overrule their results."""
    platforms: str = (
        r"(?i)platform|version|\bos\b(?!\.(getenv|environ))|windows|\bwin(32)?\b|darwin|linux|\barch|PY_?\d"
    )
    """Searched for in a condition: it asks where the test runs."""
    always: str = ""
    """Searched for in a condition: it holds wherever the project can run."""

    # What can fail.
    subjects: str = r"expect|assertThat\w*|verify"
    """A call that takes the subject, with the matcher chained after it."""
    should: str = ""
    """A member of the subject, with the matcher chained after it."""
    asserts: str = r"_?assert\w*|[Aa]ssert(ions)?(\.\w+)+"
    """A call whose last name is the matcher, and whose arguments are the subject and the expected value."""
    applies: str = ""
    """A call that takes the matcher as an argument: `expect(a).to eq(1)`, `Assert.That(a, Is.Null)`."""
    methods: str = ""
    """A matcher that is a method of its subject."""
    handles: str = ""
    """A first argument that is only the running test."""
    expected_first: bool = False
    fails: str = r"fail"
    """A call that fails the test, which makes an assertion of the condition around it."""
    matchers: Mapping[str, str] = MATCHERS
    tolerances: Mapping[str, Tolerance] = {}
    """By the name of the call or matcher."""
    wildcards: str = r"any\w*|ANY|\w+(Containing|Matching)"
    """In an expected value, what stands for many values."""
    failures: str = r"Throwable|AssertionError"
    """The types by which a handler catches a failed assertion. One that names no type catches all."""
    swallows: str = ""
    """A call or decorator that runs a function and hides its failure."""
    reporters: str = r"done|reject|callback|cb|set_exception|completeExceptionally"
    """A call by which a handler passes on what it caught."""
    counters: str = ""
    """Searched for in a test: it fails unless its assertions ran."""
    extenders: str = ""
    """A call whose result makes tests, as `cases` do."""
    lazy: str = ""
    """A call that runs nothing until its result is used. If any does, so do generators and coroutines."""
    conversions: str = ""
    """A call that gives its argument or its receiver in another type, and loses nothing."""

    # What stands in for the code.
    patches: str = ""
    """A call or decorator that replaces `"owner.name"`, or `owner, "name"`."""
    spies: str = ""
    """The same, but the original still runs unless a stub follows."""
    module_mocks: str = ""
    """A call that replaces the module at a path."""
    late_mocks: str = ""
    """Those of them that leave alone what the file has already imported."""
    stubs: str = ""
    """A method that sets what its receiver, or the call that its receiver was given, returns."""

    comment: str = "//"
    suppressions: str = r"NOLINT|NOSONAR"
    """Searched for in the text: what silences a linter or a type checker."""


@lru_cache(maxsize=1 << 16)
def fits(pattern: str, name: str) -> bool:
    return bool(pattern and re.search(rf"(?:^|\.)(?:{pattern})$", name))


def holds(pattern: str, text: str) -> bool:
    """For the fields that are searched for."""
    return bool(pattern and re.search(pattern, text))
