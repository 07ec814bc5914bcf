"""What cannot be read is listed, and the rest is still checked."""

import pytest

from tests.ledger.changes import ledger

GUARDED = "def f(n):\n    if n < 0:\n        raise ValueError('n')\n    use(n)\n"
BARE = "def f(n):\n    use(n)\n"


def test_a_file_too_large_is_unread_and_hides_no_other():
    large = GUARDED + "# filler\n" * 250_000
    found = ledger({"b.py": GUARDED, "a.py": GUARDED}, {"b.py": large, "a.py": BARE})
    assert [(each.path, each.reason) for each in found.unread] == [("b.py", "larger than 2 MB")]
    assert [finding.before.path for finding in found.findings if finding.is_alarm] == ["a.py"]


@pytest.mark.parametrize(
    ("path", "before", "after", "reason"),
    [
        ("cart.lua", "a = 1\n", "a = 2\n", "there is no parser for .lua files"),
        ("b.py", GUARDED, GUARDED.replace("0:", "0"), "the grammar cannot read line 2"),
        ("b.py", GUARDED, GUARDED.replace("(n):", "(n:"), "the grammar cannot read line 1"),
        ("b.js", "f(1)", "f(" * 400 + ")" * 400, None),
    ],
    ids=["language", "syntax", "garbled", "depth"],
)
def test_what_cannot_be_parsed_is_open_and_hides_no_other_loss(path, before, after, reason):
    found = ledger({path: before, "a.py": GUARDED}, {path: after, "a.py": BARE})
    assert (found.unread, found.by_lines.get(path)) == ((), reason)
    is_alarm = {finding.before.path: finding.is_alarm for finding in found.findings}
    assert is_alarm.keys() == {"a.py", path} and is_alarm["a.py"]


def test_a_syntax_error_away_from_the_change_is_harmless():
    gap = "def g():\n    return 1 +* 2\n\n"
    found = ledger({"a.py": gap + GUARDED}, {"a.py": gap + BARE})
    assert (found.unread, len(found.findings)) == ((), 1)


def test_an_excluded_path_is_not_unread():
    assert ledger({"lib/cart.rb": "a = 1\n"}, {"lib/cart.rb": "a = 2\n"}, exclude=["*.rb"]).unread == ()


def test_files_that_are_no_code_are_not_unread():
    assert ledger({"a.md": "a", "b.png": b"\x89\0"}, {"a.md": "b", "b.png": b"\x88\0"}).unread == ()


def test_a_long_chain_is_not_deep():
    chain = "function f(n) {" + " else ".join(f"if (n === {i}) go{i}();" for i in range(300)) + "}"
    found = ledger({"a.js": chain}, {"a.js": chain.replace("if (n === 150) go150(); else ", "")})
    assert (found.unread, len(found.findings)) == ((), 1)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("latin-1"),
        lambda text: text.encode("utf-16"),
    ],
    ids=["BOM", "CRLF", "latin-1", "UTF-16"],
)
def test_encodings_change_no_result(save):
    before, after = ("# caf\xe9\n" + text for text in (GUARDED, BARE))
    expected = ledger({"a.py": before}, {"a.py": after}).findings
    assert len(expected) == 1
    assert ledger({"a.py": save(before)}, {"a.py": save(after)}).findings == expected
    assert ledger({"a.py": before}, {"a.py": save(before)}).entries == ()
