"""Functions that lost their last caller."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from tieout.change.identity import Ids
from tieout.change.inventory import Inventory
from tieout.change.ranked import Ranked
from tieout.change.search import Search, present
from tieout.change.successors import Successors
from tieout.evidence import Finding
from tieout.filekinds import is_parsed, role_of, suffix
from tieout.leftovers.text import Text
from tieout.syntax.languages import language_for
from tieout.syntax.model import walk_all
from tieout.syntax.source import SourceFile, Unit
from tieout.syntax.words import names_in

_MOST = 300
"""Of the called names whose definition is looked for outside the change."""
_NEIGHBOURS = 80
"""Of the files in which it is looked for, for each calling file."""


def find(inventory: Inventory, successors: Successors, search: Search) -> Iterator[Ranked]:
    new, lost, ids = inventory.new, _lost_names(inventory, successors), Ids()

    def was_called(name: str) -> bool:
        return any(_calls(unit, name) for unit in lost[name])

    here = {name: new.by_name[name][0].file for name in lost if new.count(name) and was_called(name)}
    callers = (
        (name, unit.file)
        for name in lost
        if not new.count(name)
        for unit in lost[name]
        if _seems_to_call(unit, name)
    )
    there = _definers(inventory, search, dict(islice(dict(callers).items(), _MOST)))
    for name in sorted(search.unused([*here, *filter(was_called, there)])):
        function = next(iter((here.get(name) or there[name].file).by_name.get(name, ())), None)
        if function is None or function.kind != "function":
            continue
        header = function.text.partition(function.name.encode())[0]
        if b"@" in header:  # A decorator may be what calls it.
            continue
        span = function.file.span(function.start + len(header), function.start + len(header) + 1)
        finding = Finding(
            id=ids("unused", function.file.path, function.title),
            rule="leftover-unused",
            severity="note",
            message=f"`{function.title}` lost its last caller outside tests",
            after=span,
            advice="Delete it, or call it again.",
            after_source=function.file.excerpt(span),
        )
        yield Ranked(0.15, finding)


def _lost_names(inventory: Inventory, successors: Successors) -> dict[str, list[Unit]]:
    """Names that the changed files now hold at most in a definition, with the old units that held them."""
    holders, mentions = defaultdict(list), inventory.new.mentions
    for unit in successors.old:
        for name in unit.names:
            if len(name) > 3 and mentions.get(name, 0) < 2:
                holders[name.decode()].append(unit)
    return {name: holders[name] for name in sorted(holders) if _is_left(name, inventory)}


def _calls(unit: Unit, name: str) -> bool:
    calls = (code for code in walk_all(unit.code) if code.kind == "call" and code.kids)
    return unit.kind != "class" and any(code.kids[0].text == name for code in calls)


def _seems_to_call(unit: Unit, name: str) -> bool:
    return f"{name}(".encode() in unit.text or name in unit.file.imported


def _is_left(name: str, inventory: Inventory) -> bool:
    """Its definition was not deleted along with its calls. If one was, the calls may have meant that one."""
    before, after = (len(side.by_name.get(name, ())) for side in (inventory.old, inventory.new))
    return before <= after == inventory.new.count(name)


def _definers(inventory: Inventory, search: Search, callers: dict[str, SourceFile]) -> dict[str, Text]:
    """For each name, the one unchanged file near its caller that holds it, if that seems to define it."""
    if not callers:
        return {}
    by_word = defaultdict(list)
    for path in search.paths:
        if is_parsed(path) and path not in inventory.changes:
            folder, name = posixpath.split(path)
            for key in (f"{folder}/", _stem(name), _stem(posixpath.basename(folder))):
                by_word[key].append(path)
    near = {path for file in dict.fromkeys(callers.values()) for path in _neighbours(file, by_word)}
    holders = defaultdict(list)
    for path, data in search.read(near.__contains__):
        for name in present(data, callers):
            holders[name].append((path, data))
    sole = {name: Text(*listed[0]) for name, listed in holders.items() if len(listed) == 1}
    return {name: text for name, text in sole.items() if text.seems_to_bind(name)}


def _neighbours(file: SourceFile, by_word: dict[str, list[str]]) -> Iterator[str]:
    """The source that lies beside a file, or that it seems to import."""
    imported = b" ".join(
        file.source[code.start : code.end] + b" " + code.text.encode() for code in file.imports
    )
    words = map(bytes.decode, names_in(imported.replace(b"-", b"_")))
    keys = dict.fromkeys((f"{posixpath.dirname(file.path)}/", *words))
    groups = sorted((by_word.get(key, []) for key in keys), key=len)
    listed = dict.fromkeys(path for group in groups for path in group[:_NEIGHBOURS])
    usable = (path for path in listed if language_for(suffix(path)) is file.language)
    return islice((path for path in usable if role_of(path) == "source"), _NEIGHBOURS)


def _stem(name: str) -> str:
    return name.partition(".")[0].replace("-", "_")
