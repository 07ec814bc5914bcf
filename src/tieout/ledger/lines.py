"""Compare code by its lines, where there is no parser for it or the grammar could not read it."""

import json
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from tieout.filekinds import suffix
from tieout.ledger.account import Account, Place
from tieout.ledger.accounts import LOGGING
from tieout.syntax.source import TextFile
from tieout.syntax.words import dice, names_in, words

_STRING = rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_COMMENTS = {
    "#": rb"(?<![^\s;])#(?![!\[{])[^\n]*",
    "//": rb"(?<![:\\])//[^\n]*|/\*.*?\*/",
    "--": rb"--[^\n]*|/\*.*?\*/",
    "<": rb"<!--.*?-->|\{#.*?#\}|(?<![^\s;])//[^\n]*|(?<![^\s;{])/\*.*?\*/",
}
_STYLES = {
    **dict.fromkeys(
        ("", "sh", "bash", "zsh", "fish", "rb", "rake", "py", "pyx", "pl", "pm", "r", "jl", "ex", "exs"), "#"
    ),
    **dict.fromkeys(
        ("nim", "ps1", "psm1", "tf", "nix", "mk", "cmake", "txt", "func", "awk", "ipynb", "bzl"), "#"
    ),
    **dict.fromkeys(("sql", "lua", "hs", "elm"), "--"),
    **dict.fromkeys(
        ("html", "htm", "vue", "svelte", "astro", "j2", "jinja", "twig", "erb", "hbs", "xaml"), "<"
    ),
}
_TOKEN = re.compile(rb"%s|[\w$\x80-\xff]+|\S" % _STRING)
_CONTROL = re.compile(
    rb"(?i)[}\s]*(\{%-? *|\{#|#\s*|@)?(if(n?def)?|else ?if|elif|elsif|unless|else|while|until|for(each)?|"
    rb"case|when|switch|catch|rescue|except|finally|ensure|try|where|and|or|having|guard)\b"
)
_TESTS = re.compile(rb"\b(if|unless|elif|elsif|where|WHERE|assert\w*|require|guard)\b|&&|\|\|")
_LEAVES = re.compile(rb"\b(return|continue|break|next|goto)\b")
_REFUSES = re.compile(
    rb"(?i)\b(throw|raise|exit|die|abort|fail\w*|assert\w*|require|goto (err|fail)\w*|return -)"
)
_IMPORT = re.compile(rb"(#\s*include|import|using|use|require(_relative|_once)?|package|namespace)\b")
_CLOSERS = frozenset((b"end", b"fi", b"done", b"esac", b"do", b"then"))
_LONGEST_JOIN = 12
_LIKE = 0.5


class Line(NamedTuple):
    """One statement's lines, as far as open brackets show, without layout and comments."""

    key: tuple[bytes, ...]
    place: Place
    parent: "Line | None"
    """The nearest line above it that is less indented."""
    text: bytes


def read(file: TextFile) -> list[Line]:
    comments = re.compile(rb"(?s)(%s)|%s" % (_STRING, _COMMENTS[_STYLES.get(suffix(file.path), "//")]))
    physical = _cells(file) if suffix(file.path) == "ipynb" else None
    if physical is None:
        bare = comments.sub(lambda match: match[1] or re.sub(rb"[^\n]", b" ", match[0]), file.source)
        physical = [
            (at, at + len(text), text) for at, text in zip(file.line_starts, bare.split(b"\n"), strict=True)
        ]
    else:
        physical = [(a, b, comments.sub(lambda match: match[1] or b"", text)) for a, b, text in physical]
    found: list[Line] = []
    above: list[tuple[int, Line]] = []
    at = 0
    while at < len(physical):
        start, end, text = physical[at]
        at, last = at + 1, _statement_end(physical, at)
        if last >= at:
            text, end, at = (
                b" ".join(each[2] for each in physical[at - 1 : last + 1]),
                physical[last][1],
                last + 1,
            )
        tokens = [token for token in _TOKEN.findall(text) if token not in (b"{", b"}", b";", b"\\")]
        while tokens[-1:] == [b","]:
            tokens.pop()
        if not names_in(b" ".join(tokens)) or _CLOSERS.issuperset(tokens):
            continue
        indent = len(text) - len(text.lstrip())
        while above and above[-1][0] >= indent:
            above.pop()
        place = Place(file, min(start + indent, end), end, _function(above))
        found.append(Line(tuple(tokens), place, above[-1][1] if above else None, text.strip()))
        above.append((indent, found[-1]))
    return found


def _statement_end(physical: Sequence[tuple[int, int, bytes]], first: int) -> int:
    depth = 0
    for at in range(first, min(first + _LONGEST_JOIN, len(physical))):
        text = re.sub(_STRING, b"", physical[at][2]).rstrip()
        depth += text.count(b"(") - text.count(b")")
        if text.endswith(b"{") and depth > 0:
            break
        if depth <= 0 and not text.endswith((b"\\", b"&&", b"||")):
            return at
    return first


def _function(above: list[tuple[int, Line]]) -> str:
    for _, line in reversed(above):
        if not _CONTROL.match(line.text) and (
            named := re.search(rb"(?:def |function )([\w.?!]+)|(\w+) ?\(", line.text)
        ):
            return (named[1] or named[2]).decode(errors="replace")
    return ""


def _cells(file: TextFile) -> list[tuple[int, int, bytes]] | None:
    """The code of a notebook, each line with its place in the JSON."""
    try:
        cells = [cell["source"] for cell in json.loads(file.source)["cells"] if cell["cell_type"] == "code"]
        lines = [line for cell in cells for line in "".join(cell).split("\n")]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    found, at = [], 0
    for line in lines:
        spellings = (
            json.dumps(line, ensure_ascii=each)[1:-1].encode(errors="replace") for each in (False, True)
        )
        at, length = next(
            ((start, len(each)) for each in spellings if (start := file.source.find(each, at)) >= 0), (at, 0)
        )
        found.append((at, at + length, line.encode(errors="replace")))
    return found


def _conditions(line: Line) -> tuple[tuple[bytes, ...], ...]:
    """The tests that it is indented under."""
    parent = line.parent
    return (parent.key, *_conditions(parent)) if parent and _CONTROL.match(parent.text) else ()


def _edit(olds: list[Line], news: list[Line]) -> Iterator[tuple[list[Line], list[Line]]]:
    """The stretches that differ. Lines that each side has once anchor them, which keeps this linear."""
    before, after = ([(line.key, _conditions(line)) for line in side] for side in (olds, news))
    counts, places = Counter(before) + Counter(after), {key: at for at, key in enumerate(after)}
    anchors = _ascending(
        [(at, places[key]) for at, key in enumerate(before) if counts[key] == 2 and key in places]
    )
    for (a, b), (c, d) in zip([(-1, -1), *anchors], [*anchors, (len(olds), len(news))], strict=True):
        if before[a + 1 : c] != after[b + 1 : d]:
            for tag, i, j, k, m in SequenceMatcher(None, before[a + 1 : c], after[b + 1 : d]).get_opcodes():
                if tag != "equal":
                    yield olds[a + 1 + i : a + 1 + j], news[b + 1 + k : b + 1 + m]


def _ascending(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of pairs whose second numbers ascend."""
    tails: list[int] = []
    lengths = []
    for _, place in pairs:
        lengths.append(at := bisect_left(tails, place))
        tails[at : at + 1] = [place]
    found, wanted = [], len(tails) - 1
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == wanted:
            found.append(pair)
            wanted -= 1
    return found[::-1]


def compare(pairs: Iterable[tuple[list[Line], list[Line]]]) -> list[Account]:
    """Each pair is the old and the new lines of one file, or of a stretch of it."""
    hunks = [hunk for olds, news in pairs for hunk in _edit(olds, news)]
    added: dict[tuple[bytes, ...], list[Line]] = defaultdict(list)
    for line in (line for _, news in hunks for line in news):
        added[line.key].append(line)
    removed = {line for olds, _ in hunks for line in olds}
    copies = {old: _copy(old, added.get(old.key, []), olds, added) for olds, _ in hunks for old in olds}
    taken = set(copies.values())
    found: list[Account] = []
    for olds, news in hunks:
        spare = [new for new in news if new not in taken]
        for at, old in enumerate(olds):
            if not _IMPORT.match(old.text) or "(" in old.place.text:
                found.append(_account(old, copies[old], spare, olds[at + 1 : at + 4], removed))
                found[-1].holder = old.place.file, old.place.function
                found[-1].near = news[0].place if news else None
    return found


def _copy(
    old: Line, same: list[Line], hunk: list[Line], added: dict[tuple[bytes, ...], list[Line]]
) -> Line | None:
    """A line is the same elsewhere only if it went there with a neighbour, or says enough by itself."""
    conditions, folder = _conditions(old), old.place.file.path
    ranked = sorted(
        same[:50],
        key=lambda new: (
            _conditions(new) != conditions,
            new.place.function != old.place.function,
            new.place.file.path != folder,
        ),
    )
    is_telling = len(names_in(old.text)) > 2 or (
        len(hunk) > 1 and sum(line.key in added for line in hunk[:50]) > 1
    )
    return ranked[0] if ranked and (is_telling or ranked[0].place.function == old.place.function) else None


def _account(
    old: Line, copy: Line | None, spare: list[Line], below: list[Line], removed: set[Line]
) -> Account:
    if copy and _conditions(copy) == _conditions(old):
        is_home = (copy.place.file.path, copy.place.function) == (old.place.file.path, old.place.function)
        if not is_home:
            return Account("line", old.place, "moved", copy.place)
    account = Account("line", old.place, "dropped", cause=old.place, signs={"by lines"})
    body = b" ".join(line.text for line in (old, *below) if line is old or line.parent is old)
    is_test = bool(_TESTS.search(old.text))
    account.signs |= {"condition"} if is_test else set()
    account.signs |= {"guard"} if is_test and (_LEAVES.search(body) or _REFUSES.search(body)) else set()
    account.signs |= {"refuses"} if is_test and _REFUSES.search(body) else set()
    account.signs |= {"logging"} if LOGGING.match(old.text) else set()
    if copy:
        is_in_order = _conditions(copy) == _conditions(old)
        account.status, account.after = "changed", copy.place
        account.setting = tuple(b"".join(key).decode(errors="replace") for key in _conditions(copy))
        account.reason = "It stands in another order" if is_in_order else "It stands under other conditions"
        account.signs |= (
            {"reordered"}
            if is_in_order
            else {"widened", "inherited part"}
            if old.parent in removed
            else {"narrowed"}
        )
        account.cause = old.parent.place if old.parent and not is_in_order else account.cause
        return account
    own = frozenset(old.key)
    scored = [
        (
            dice(own, frozenset(new.key)) / 2
            + dice(words(names_in(old.text)), words(names_in(new.text))) / 2,
            at,
        )
        for at, new in enumerate(spare[:200])
    ]
    score, at = max(scored, key=lambda each: each[0], default=(0.0, 0))
    if score < _LIKE:
        account.signs |= {"dropped", *(["replaced"] if spare else [])}
        wording, fresh = (
            words(names_in(old.text)),
            words(names_in(b" ".join(new.text for new in spare[:200]))),
        )
        account.restated = len(wording & fresh) / (len(wording) or 1)
        return account
    new = spare.pop(at)
    account.status, account.after = "changed", new.place
    lost, gained = Counter(old.key) - Counter(new.key), Counter(new.key) - Counter(old.key)
    is_prose = all(b" " in token for token in (*lost, *gained))
    edit = (
        "added"
        if not lost and gained
        else "removed"
        if lost and not gained
        else "message"
        if is_prose and lost
        else "replaced"
    )
    account.signs |= {"altered", f"{edit} part"} | (
        {"one difference"} if max(lost.total(), gained.total()) <= 1 else set()
    )
    account.signs |= {"operand"} if lost[b"&"] > 1 or lost[b"|"] > 1 else set()
    return account
