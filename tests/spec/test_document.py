"""Specs as people write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tieout.spec.document import parse

FILES = ["src/cart.py", "src/tax.py", "docs/api.md", "Makefile", "tests/test_cart.py", "pages/[id].tsx"]


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("## Files in scope\n- `src/cart.py`: totals\n- src/new.go (new)", ["src/cart.py", "src/new.go"]),
        ("1. As `src/tax.py` does.\n\n## Scope\n* src/cart.py\n## Notes\ndocs/api.md", ["src/cart.py"]),
        ("Scope\n-----\n`src`, tests/ and **docs/api.md**.", ["src/", "tests/", "docs/api.md"]),
        ("Files: cart.py, Makefile\n1. Work like src/tax.py does.", ["src/cart.py", "Makefile"]),
        ("**In scope:** src/cart.py\n**Out of scope:** src/tax.py", ["src/cart.py"]),
        ("# Scope\n## Code\nsrc/**/*.py\n## Not in scope\nMakefile", ["src/**/*.py"]),
        ("FILES:\n```\nsrc\\cart.py\n*.md\n```", ["src/cart.py", "**/*.md"]),
        ("## Files\n| [the cart](src/cart.py) | `pages/[id].tsx` |", ["src/cart.py", "pages/[id].tsx"]),
        (
            "---\nscope:\n  - src/cart.py\n  - src/tax.py\n---\n1. Keep docs/api.md as is.",
            ["src/cart.py", "src/tax.py"],
        ),
        ("# Reject large files\nChange `src/cart.py:12`, e.g. with tests.", ["src/cart.py"]),
        ("Change ./src/cart.py.\n## Non-goals\nsrc/tax.py", ["src/cart.py"]),
        ("Call `cart.total()` and/or see https://example.com/a.py for 1.5 s.", []),
    ],
)
def test_the_scope_is_read_from_any_usual_layout(text, scope):
    assert list(parse(text, FILES).scope) == scope


@pytest.mark.parametrize(
    ("text", "requirements"),
    [
        ("1. a\n2) b\n   wrapped\n(3) c", 3),
        ("- **R1** a\n- R2: b\n### REQ-3 c\n| FR-4 | d |", 4),
        ("R1: Reject files that are large.\nR2: b", 2),
        ("## Requirements\n- a\n- b\n## Files\n- src/cart.py", 2),
        ("1. a\n```\n2. code\n```\n## Files\n1. src/cart.py", 1),
        ("Just prose, from 2024.", 0),
    ],
)
def test_requirements_are_counted_in_any_usual_numbering(text, requirements):
    assert parse(text, FILES).requirements == requirements


def test_a_scope_covers_folders_and_globs_but_no_lookalikes():
    document = parse("Files: `src/`, docs/*.md, Makefile", FILES)
    paths = ["src/a/b.py", "docs/new.md", "Makefile", "src2/a.py", "docs/a/b.md", "a/Makefile"]
    assert [document.covers(path) for path in paths] == [True] * 3 + [False] * 3


@given(st.text("#*`-:/.[]()\\ \nFilesapy1="))
def test_any_text_is_a_spec_whose_scope_can_be_matched(text):
    document = parse(text, FILES)
    assert all(document.scope)
    assert not document.covers("")
