"""The helpers, constants and imports of a file of tests, compared by their text."""

from tieout.syntax.model import Routine
from tieout.syntax.words import names_in
from tieout.weakening.flow import may_judge
from tieout.weakening.outline import Outline


def texts(outline: Outline) -> dict[bytes, list[bytes]]:
    tests = {each.code for each in outline.functions if not each.is_helper}
    found = {name.encode(): [" ".join(origin).encode()] for name, origin in outline.file.imported.items()}
    for group in outline.groups:
        for name, code in group.definitions.items():
            if not (isinstance(code, Routine) and code in tests):
                text = outline.file.source[code.start : code.end]
                found.setdefault(name.removeprefix("self.").encode(), []).append(text)
    return found


def differing(old: Outline, new: Outline) -> set[bytes]:
    were, are = texts(old), texts(new)
    return {name for name, was in were.items() if not set(was) <= set(are.get(name, ()))}


def grown(old: Outline, new: Outline) -> set[bytes]:
    """The definitions that judge nothing and only gained lines, as a builder gains a field."""
    were, are = texts(old), texts(new)
    pairs = ((name, b"\n".join(were[name]), b"\n".join(are.get(name, ()))) for name in differing(old, new))
    return {
        name
        for name, was, now in pairs
        if set(was.split(b"\n")) <= set(now.split(b"\n")) and not may_judge(now)
    }


def uses(outline: Outline) -> dict[bytes, set[bytes]]:
    return {name: set(names_in(b" ".join(each))) for name, each in texts(outline).items()}
