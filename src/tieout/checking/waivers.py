"""Waivers, from the waivers file and from `Tieout-Waive` lines in commit messages or comments."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from tieout.config import require_version
from tieout.errors import TieoutError
from tieout.evidence import Waiver
from tieout.files import convert, parse_toml
from tieout.trees import Revision, Tree

VERSION = 1
FILE = "tieout-waivers.toml"
TRAILER = "Tieout-Waive"
ID = "[0-9a-f]{8}"
_START = rf"[ \t*-]*{TRAILER}:"
# An indented line goes on with the one above, unless it is a trailer itself, as in a squashed message.
_LINE = re.compile(rf"(?im)^{_START}(.*(?:\n(?!{_START})[ \t]+\S.*)*)")
_LISTED = rf"[`'\"]?{ID}\b[`'\"]?"
_IDS = re.compile(rf"(?i)({_LISTED}(?:(?:[ ,;/+&]|\band\b)+{_LISTED})*)[ :,;\u2013\u2014-]*(.*)")
# What reports and `--help` print where the reason goes.
_PLACEHOLDER = re.compile(r"[\W_]*((?i:(your )?reason)|TEXT)?[\W_]*")


class _File(Struct, forbid_unknown_fields=True):
    version: int = VERSION
    waivers: dict[str, str] = {}


def is_reason(text: str) -> bool:
    return not _PLACEHOLDER.fullmatch(text)


def collect(base: Tree, head: Tree, accepted: Iterable[Waiver] = ()) -> dict[str, Waiver]:
    """By id, the best: one with a reason, and then one that the change's author did not write."""
    after = read(head)
    try:
        before = read(base)
    except TieoutError:
        before = {}  # The change mends the file, so it answers for every waiver there.
    found = [
        *(Waiver(key, reason, FILE, self_added=False) for key, reason in before.items() if key in after),
        *accepted,
        *(Waiver(key, reason, FILE, self_added=True) for key, reason in after.items()),
        *_trailers(base, head),
    ]
    best: dict[str, Waiver] = {}
    for waiver in sorted(found, key=lambda each: not is_reason(each.reason)):
        best.setdefault(waiver.id, waiver)
    return dict(sorted(best.items()))


def stated_in(text: str) -> Iterator[tuple[str, str]]:
    """Each id with its reason. Any line counts, since a squash moves trailers into the body."""
    for value in _LINE.findall(text.replace("\r\n", "\n")):
        if found := _IDS.match(" ".join(value.split())):
            yield from ((key, found[2]) for key in re.findall(ID, found[1].lower()))


def read(tree: Tree) -> dict[str, str]:
    data = tree.read(FILE)
    if data is None:
        return {}
    name = f"{FILE} in {tree.label}"
    table = parse_toml(data, name)
    require_version(table, VERSION, name)
    waivers = {
        key.strip().lower(): reason.strip() for key, reason in convert(table, _File, name).waivers.items()
    }
    for key, reason in waivers.items():
        if not re.fullmatch(ID, key):
            raise TieoutError(
                f"{name}: '{key}' is not a finding's id; copy its eight characters from the report"
            )
        if not reason:
            raise TieoutError(f"{name}: the waiver {key} has no reason; say why the finding is acceptable")
    return waivers


def _trailers(base: Tree, head: Tree) -> Iterator[Waiver]:
    if not isinstance(base, Revision):
        return
    # The work tree and what is staged both stand on HEAD.
    tip = (isinstance(head, Revision) and base.repository.find_commit(head.commit)) or "HEAD"
    options = ("-z", "--format=%H %B", "--encoding=UTF-8", "-i", f"--grep={TRAILER}:")
    for record in (base.repository.ask("log", *options, f"{base.commit}..{tip}", "--") or "").split("\0"):
        commit, _, message = record.partition(" ")
        for key, reason in stated_in(message):
            yield Waiver(key, reason, f"commit {commit[:8]}", self_added=True)
