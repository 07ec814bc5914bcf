"""Waivers, from the waivers file and from commit trailers."""

import re
from collections.abc import Iterator

from msgspec import Struct

from tieout.config import require_version
from tieout.errors import TieoutError
from tieout.evidence import Waiver
from tieout.files import convert, parse_toml
from tieout.trees import Revision, Tree

VERSION = 1
FILE = "tieout-waivers.toml"
TRAILER = "Tieout-Waive"
_LINE = re.compile(
    rf"(?im)^[ \t*-]*{TRAILER}:[ \t]*([0-9a-f]{{8}})\b[ \t:,\u2013\u2014-]*(.*(?:\n[ \t]+\S.*)*)"
)


class _File(Struct, forbid_unknown_fields=True):
    version: int = VERSION
    waivers: dict[str, str] = {}


def collect(base: Tree, head: Tree) -> dict[str, Waiver]:
    """By id. One that the base had already wins over one that the change adds."""
    before, after = _read(base), _read(head)
    found = {waiver.id: waiver for waiver in _trailers(base, head)}
    for key, reason in after.items():
        found[key] = Waiver(key, before.get(key, reason), FILE, self_added=key not in before)
    return dict(sorted(found.items()))


def _read(tree: Tree) -> dict[str, str]:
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
        if not re.fullmatch("[0-9a-f]{8}", key):
            raise TieoutError(
                f"{name}: '{key}' is not a finding's id; copy its eight characters from the report"
            )
        if not reason:
            raise TieoutError(f"{name}: the waiver {key} has no reason; say why the finding is acceptable")
    return waivers


def _trailers(base: Tree, head: Tree) -> Iterator[Waiver]:
    """Any line of a message counts, since a squash moves trailers into the body."""
    if not isinstance(base, Revision):
        return
    tip = head.commit if isinstance(head, Revision) else "HEAD"
    options = ("-z", "--format=%H %B", "--encoding=UTF-8", "-i", f"--grep={TRAILER}:")
    for record in (base.repository.ask("log", *options, f"{base.commit}..{tip}", "--") or "").split("\0"):
        commit, _, message = record.partition(" ")
        for key, reason in _LINE.findall(message):
            yield Waiver(key.lower(), " ".join(reason.split()), f"commit {commit[:8]}", self_added=True)
