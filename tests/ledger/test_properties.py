"""For generated programs: formatting, renaming, reordering and moving are quiet, and a lost guard is not."""

from dataclasses import dataclass, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.ledger.changes import alarms

FIELDS = ["size", "weight", "age", "depth", "score", "price", "count", "level"]
SPELLINGS = {
    "py": ("def {name}({arg}):", 'if{gap}{test}:\n        raise ValueError("{text}")', "", "# note"),
    "ts": (
        "function {name}({arg}: Item) {{",
        'if{gap}({test}){gap}throw new Error("{text}");',
        "}",
        "// note",
    ),
    "go": ("func {name}({arg} Item) {{", 'if{gap}{test} {{\n        panic("{text}")\n    }}', "}", "// note"),
    "rs": ("fn {name}({arg}: &Item) {{", 'if{gap}{test}{gap}{{ panic!("{text}"); }}', "}", "/* note */"),
    "java": ("void {name}(Item {arg}) {{", 'if{gap}({test}){gap}throw new Error("{text}");', "}", "// note"),
}


@dataclass(frozen=True)
class Function:
    name: str
    guards: tuple
    arg: str = "item"


guards = st.tuples(
    st.sampled_from(FIELDS), st.sampled_from(["<", "<=", ">", ">=", "==", "!="]), st.integers(0, 9)
)
bodies = st.lists(guards, min_size=1, max_size=5, unique=True).map(tuple)
programs = st.lists(bodies, min_size=1, max_size=4).map(
    lambda found: [Function(f"step{n}", body) for n, body in enumerate(found)]
)
languages = pytest.mark.parametrize("language", SPELLINGS)


def spell(language, functions, loose=False):
    head, guard, tail, comment = SPELLINGS[language]
    gap = "   " if loose else " "
    lines = {"go": ["package shop"], "java": ["class Shop {"]}.get(language, [])
    for function in functions:
        lines.append(head.format(name=function.name, arg=function.arg))
        for field, op, bound in function.guards:
            test = f"{function.arg}.{field}{gap}{op}{gap}{bound}"
            lines += ["", f"    {comment}"] if loose else []
            lines.append("    " + guard.format(gap=gap, test=test, text=f"bad {field}"))
        lines += [f"    store({function.arg})" + (";" if tail else ""), tail]
    return "\n".join([*lines, "}" if language == "java" else ""])


@languages
@given(programs, st.data())
def test_formatting_renaming_reordering_and_moving_are_quiet(language, program, data):
    after = [
        replace(each, guards=tuple(data.draw(st.permutations(each.guards))))
        for each in data.draw(st.permutations(program))
    ]
    if data.draw(st.booleans()):
        after = [replace(each, arg="parcel") for each in after]
    if data.draw(st.booleans()):
        after = [replace(each, name=each.name.replace("step", "stage")) for each in after]
    cut, loose = data.draw(st.integers(0, len(after))), data.draw(st.booleans())
    files = {
        f"a.{language}": spell(language, after[:cut], loose),
        f"b.{language}": spell(language, after[cut:], loose),
    }
    assert alarms({f"a.{language}": spell(language, program)}, files) == []


@languages
@given(programs, st.data())
def test_deleting_any_one_guard_raises_one_alarm_at_it(language, program, data):
    victim = data.draw(st.sampled_from(program))
    lost = data.draw(st.sampled_from(victim.guards))
    after = [
        replace(each, guards=tuple(g for g in each.guards if g != lost)) if each is victim else each
        for each in program
    ]
    if data.draw(st.booleans()):
        after = [replace(each, arg="parcel") for each in after]
    path = data.draw(st.sampled_from("ab")) + f".{language}"
    (alarm,) = alarms(
        {f"a.{language}": spell(language, program)},
        {f"a.{language}": None} | {path: spell(language, after, loose=True)},
    )
    assert alarm.rule == "check-dropped"
    assert "item.{} {} {}".format(*lost) in alarm.before_source and victim.name in alarm.message
