"""Code with no parser is compared by lines."""

import json

import pytest

from tests.ledger.changes import edited, ledger, open_items

GUARD = "    if (size > buffer->capacity) {\n        return -ENOSPC;\n    }\n"
COPY = "    memcpy(buffer->data, source, size);\n"
FILL = "int fill(struct buffer *buffer, char *source, int size)\n{\n" + GUARD + COPY + "    return 0;\n}\n"


@pytest.mark.parametrize(
    "after",
    [
        FILL.replace("    ", "\t").replace(" > ", ">"),
        "/* Copies. */\n" + FILL.replace("size);", "size);  // It fits."),
        FILL.replace("source, size)", "source,\n           size)"),
        FILL + "int empty(void)\n{\n    return 1;\n}\n",
    ],
    ids=["spacing", "comments", "wrapped", "new code"],
)
def test_layout_and_new_code_open_nothing(after):
    found = ledger({"a.c": FILL}, {"a.c": after})
    assert (found.findings, found.open_lines) == ((), {})
    assert list(found.by_lines) == ["a.c"]


def test_code_that_moved_to_another_file_is_closed():
    found = ledger({"a.c": FILL}, {"a.c": None, "b.c": FILL})
    assert {(entry.status, entry.after.path) for entry in found.entries} == {("moved", "b.c")}


def test_a_lost_guard_is_one_alarm_with_its_body():
    found = ledger({"a.c": FILL}, {"a.c": edited(FILL, GUARD, "")})
    (finding,) = found.findings
    assert (finding.rule, finding.before.line, finding.before.end_line) == ("check-dropped", 3, 4)
    assert finding.is_alarm and found.open_lines == {"a.c": {finding.id}}


def test_a_line_that_is_the_same_under_another_condition_is_open():
    after = edited(FILL, COPY, "    if (source) {\n    " + COPY + "    }\n")
    assert open_items({"a.c": FILL}, {"a.c": after}) == [("changed", COPY.strip())]


def test_a_guard_that_now_comes_too_late_is_open():
    assert open_items({"a.c": FILL}, {"a.c": edited(FILL, GUARD + COPY, COPY + GUARD)}) != []


def test_a_query_that_lost_its_condition_is_open():
    before = "DELETE FROM carts\nWHERE age > 30;\n-- Only old ones.\n"
    assert open_items({"a.sql": before}, {"a.sql": "DELETE FROM carts;\n"}) == [
        ("dropped", "WHERE age > 30;")
    ]


def notebook(*lines, count=1):
    cell = {"cell_type": "code", "execution_count": count, "source": lines, "outputs": [{"text": count}]}
    return {"a.ipynb": json.dumps({"cells": [cell]}, indent=1)}


def test_a_notebook_is_its_code_and_not_its_output():
    before = notebook("assert rows.size > 0\n", "train(rows)")
    assert open_items(before, notebook("assert rows.size > 0\n", "train(rows)", count=2)) == []
    assert open_items(before, notebook("train(rows)")) == [("dropped", "assert rows.size > 0")]
