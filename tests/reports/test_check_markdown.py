"""The Markdown report, as a CommonMark parser with GitHub's tables reads it."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

import tieout
from tests.reports.samples import HOSTILE, multiplied
from tieout.reports.check.markdown import render

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# Mentions, issues, commits, emoji, links and mathematics, which GitHub finds in plain text.
LIVE = re.compile(r"[@#$<>\[]|GH-\d|\b[0-9a-f]{7,}\b|:\w+:|www\.|://")
OUR_HTML = re.compile(r"<details><summary>[\w ,]+</summary>\n|</details>\n")


def assert_inert(report):
    blocks = PARSER.parse(report)
    inline = [child for block in blocks for child in block.children or ()]
    assert {token.type for token in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert not LIVE.findall(" ".join(token.content for token in inline if token.type == "text"))
    assert all(OUR_HTML.fullmatch(block.content) for block in blocks if block.type == "html_block")
    assert any(token.content.startswith("Compared") for token in inline), "a block was left open"


def test_it_leads_with_the_verdict_and_shows_the_lost_code(dropped):
    report = render(dropped)
    assert report.startswith("## ❌ tieout FAIL: 1 alarm\n")
    for said in ("`bank.py:6`", "- if amount > balance:", "| claims | not examined |", dropped.alarms[0].id):
        assert said in report


@pytest.mark.parametrize(("intent", "offered"), [("change", 0), ("refactor", 5)])
def test_three_open_items_are_in_sight_and_a_refactor_is_offered_all_to_waive(repo, intent, offered):
    repo.commit({f"m{n}.py": f"LIMIT_{n} = {10 + n}\n" for n in range(5)})
    repo.write({f"m{n}.py": f"LIMIT_{n} = {20 + n}\n" for n in range(5)} | {"new.nim": "discard 1\n"})
    result = tieout.check(repo=repo.path, intent=intent)
    report = render(result)
    in_sight, _, folded = report.partition("<details><summary>2 more open items")
    assert [finding.id in in_sight for finding in result.findings] == [True] * 3 + [False] * 2
    assert (f"The intent is {intent}" in in_sight, "1 file compared by lines" in folded) == (True, True)
    assert len("".join(re.findall("Tieout-Waive: (.*) REASON", report)).split()) == offered
    assert_inert(report)


@pytest.mark.parametrize("everything", [False, True])
def test_nothing_from_the_change_is_live(hostile, everything):
    report = render(hostile, everything)
    assert_inert(report)
    assert HOSTILE in report


PIECES = [*"`@#*_[]()<>|\\&!~$:.\"' \n\r", "``", "a", "12", "GH-", "www.", "deadbeef", "<b>", "\ud800"]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_in_any_field_is_live(hostile, text):
    fields = dict.fromkeys(("message", "why", "advice", "before_source", "after_source"), text)
    alarm, waived = (replace(finding, **fields) for finding in hostile.findings)
    result = replace(
        hostile,
        base=text,
        findings=(alarm, replace(waived, waiver=replace(waived.waiver, reason=text))),
        ledger=(replace(hostile.ledger[0], before_text=text),),
        examined=(replace(hostile.examined[0], detail=text),),
    )
    assert_inert(render(result, everything=True))


def test_a_huge_result_fits_a_comment_and_counts_what_it_leaves_out(hostile):
    report = render(multiplied(hostile, 1000), everything=True)
    assert 50_000 < len(report.encode()) <= 65_536
    assert_inert(report)
    shown = len(re.findall(r"id `\w{7}0`", report))
    assert f"{1000 - shown:,} more alarms did not fit" in report
    assert "more waivers did not fit" in report and "more unread files did not fit" in report
