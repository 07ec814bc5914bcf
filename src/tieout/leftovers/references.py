"""References to a definition or a module that the change removed or renamed."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from tieout.change.identity import Ids
from tieout.change.inventory import Inventory
from tieout.change.ranked import Ranked
from tieout.change.search import Search, present
from tieout.change.successors import Successors
from tieout.evidence import Finding
from tieout.filekinds import role_of
from tieout.leftovers.modules import Imports
from tieout.leftovers.removals import Removals, Removed, Use
from tieout.leftovers.text import Text
from tieout.syntax.model import dotted


def find(inventory: Inventory, successors: Successors, search: Search) -> Iterator[Ranked]:
    removals = Removals(inventory, search)
    imports = Imports(inventory, removals)
    stale: dict[tuple[str, str], list[Use]] = defaultdict(list)
    mentions: dict[str, list[Use]] = defaultdict(list)
    for path, text in removals.texts.items():
        if text.language and role_of(path) != "generated":
            imported = list(imports.stale(text))
            # The import of a deleted module is the one cause of every use of what it held.
            deleted = {use.removed.file for use in imported if use.removed.unit is None}
            direct = (use for use in _direct_uses(removals, text) if use.removed.file not in deleted)
            for use in (*imported, *direct):
                stale[path, use.removed.name].append(use)
        for removed in (removals.names[name][0] for name in removals.found[path]):
            if removed.is_distinctive and not removals.is_defined(removed.name):
                mentions[removed.name] += [
                    Use(removed, text, at) for at in text.places(removed.name, "comment")
                ]
    ids = Ids()
    yield from (Ranked(0.85, _stale(uses, successors.renamed, ids)) for uses in stale.values())
    yield from (Ranked(0.1, _mention(uses, ids)) for uses in mentions.values() if uses)


def _direct_uses(removals: Removals, text: Text) -> Iterator[Use]:
    """Uses that need no import: in the same file or package, or of a method."""
    for name in removals.found[text.path]:
        near = (each for each in removals.names[name] if _is_in_reach(each, text))
        if (removed := next(near, None)) and _is_unbound(removals, removed, text):
            places = _method_calls(removed, text) if _is_member(removed) else _bare_uses(removed, text)
            yield from (Use(removed, text, at) for at in places)


def _is_member(removed: Removed) -> bool:
    """Where there are namespaces, a class inside a class or module is named as one outside them is."""
    is_class = removed.unit is not None and removed.unit.kind == "class"
    return bool(removed.owner) and not (is_class and removed.file.language.linking.namespace is not None)


def _is_in_reach(removed: Removed, text: Text) -> bool:
    if removed.file.language is not text.language:
        return False
    same_file = removed.file.path == text.path
    if not _is_member(removed):
        if text.linking.namespace is not None and (removed.is_distinctive or same_file):
            return text.linking.namespace_of(removed.file.source) in text.source
        beside = posixpath.dirname(removed.file.path) == posixpath.dirname(text.path)
        return same_file or (beside and text.linking.shares_folder)
    if not (
        same_file or (removed.is_distinctive and present(text.source, [removed.owner.rpartition(".")[2]]))
    ):
        return False
    method = removed.unit
    return method is not None and not re.search(rb"(?i)override|\bsuper\b", method.text)


def _is_unbound(removals: Removals, removed: Removed, text: Text) -> bool:
    name = removed.name
    is_shared = text.linking.shares_folder or text.linking.namespace is not None
    if (removed.owner or is_shared) and removals.is_defined(name):
        return False
    if _is_member(removed):
        return not removals.may_be_inherited(removed) and not text.binds(name)
    if text.linking.namespace is not None:  # An import binds it only by taking it from another namespace.
        home = text.linking.namespace_of(removed.file.source).decode(errors="replace")
        return text.file.imported.get(name, (home,))[0] == home
    return not (name in text.linking.built_ins or text.binds(name) or text.is_open)


def _bare_uses(removed: Removed, text: Text) -> Iterator[int]:
    """By text, since `Code` leaves out types. A member of that name is another thing, as is `name!`."""
    is_plain = removed.is_distinctive or removed.name[0].isupper()
    for at in text.places(removed.name, "code"):
        end = at + len(removed.name.encode())
        is_member, follows = text.source.endswith((b".", b"::", b"->"), 0, at), text.source[end : end + 1]
        if not is_member and follows != b"!" and (follows == b"(" or is_plain):
            yield at


def _method_calls(removed: Removed, text: Text) -> Iterator[int]:
    """With no types to go by, a common name counts only where the receiver is `self`."""
    modules = {local for local, (_, taken) in text.file.imported.items() if taken == "*"}
    for code in text.code_near([removed.name]):
        if code.kind != "call" or not code.kids or (callee := code.kids[0]).text != removed.name:
            continue
        if callee.kind == "attr":
            receiver = dotted(callee.kids[0])
            if receiver == "self" or (removed.is_distinctive and receiver not in modules):
                yield callee.end - 1
        elif callee.kind == "name" and text.file.language.implicit_self and removed.is_distinctive:
            yield callee.start


def _stale(uses: list[Use], renamed: dict[str, str], ids: Ids) -> Finding:
    removed, text, _ = uses[0]
    (after, source), *others = sorted(dict(text.locate(use.offset) for use in uses).items())
    start = removed.unit.start if removed.unit else 0
    before = removed.file.span(start, start + 1)
    fate = (
        f"renamed to {renamed[removed.name]}"
        if removed.name in renamed
        else f"removed from {removed.file.path}"
    )
    also = (
        f" It is also used at line {', '.join(str(span.line) for span, _ in others[:8])}." if others else ""
    )
    return Finding(
        id=ids("leftover", text.path, removed.name),
        rule="leftover-reference",
        severity="error",
        message=f"{text.path} still refers to `{removed.name}`, which the change "
        + ("deleted" if removed.unit is None else fate),
        before=before,
        after=after,
        why=f"Nothing there defines it any more.{also}",
        advice="Move this use to the new code, or keep the old name.",
        before_source=removed.file.excerpt(before),
        after_source=source,
    )


def _mention(uses: list[Use], ids: Ids) -> Finding:
    span, line = uses[0].text.locate(uses[0].offset)
    more = f", and in {len(uses) - 1} more place{'s' if uses[2:] else ''}" if uses[1:] else ""
    return Finding(
        id=ids("mention", uses[0].removed.name),
        rule="leftover-mention",
        severity="note",
        message=f"`{uses[0].removed.name}` is gone, and still mentioned here{more}",
        after=span,
        advice="Bring the text up to date.",
        after_source=line,
    )
