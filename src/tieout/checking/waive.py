"""Choose the findings that a user names, and write their waivers into the file."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import tomlkit
from tomlkit.items import InlineTable, KeyType, SingleKey

from tieout.checking import policy, waivers
from tieout.checking.result import Result
from tieout.errors import TieoutError, nearest
from tieout.evidence import Finding
from tieout.files import decode_text, read_bytes, write_atomic
from tieout.trees import Folder


class Choice(NamedTuple):
    findings: list[Finding]
    unseen: list[str]
    """Ids that this check did not report. Another may have, with other revisions or `--log`."""
    wider: list[Finding]
    """Findings that are left alone, since they also stand for code that was not named."""


class _Site(NamedTuple):
    path: str
    function: str = ""


def is_id(target: str) -> bool:
    return bool(re.fullmatch(waivers.ID, target, re.IGNORECASE))


def split(target: str) -> list[str]:
    """Ids may be pasted as a list with commas."""
    words = target.replace(",", " ").split()
    return words if words and all(map(is_id, words)) else [target]


def choose(result: Result, targets: Sequence[str], root: Path) -> Choice:
    """A target is an id, a rule, a file or folder, a function, or `FILE::FUNCTION`."""
    sites = _sites(result)
    ids = dict.fromkeys(target.lower() for target in targets if is_id(target))
    rules = {target for target in targets if target in policy.RULES}
    tests = {each: _test_for(each, root) for each in targets if not is_id(each) and each not in rules}
    everywhere = {site for found in sites.values() for site in found}
    for rule in rules - {finding.rule for finding in result.findings}:
        raise TieoutError(f"no finding since {result.base} has the rule '{rule}'; see `tieout check`")
    for target, test in tests.items():
        if not any(map(test, everywhere)):
            names = {name for site in everywhere for name in site if name}
            hint = nearest(target, names) if 0 < len(names) <= 20 else "see `tieout check`, or give --base"
            raise TieoutError(f"'{target}' is no id, and names no finding since {result.base}; {hint}")
    chosen, wider = [], []
    for finding in result.findings:
        named = [any(test(site) for test in tests.values()) for site in sites[finding.id]]
        if finding.id in ids:
            chosen.append(finding)
        elif finding.waiver:
            continue
        elif finding.rule in rules or (named and all(named)):
            chosen.append(finding)
        elif any(named):
            wider.append(finding)
    return Choice(chosen, [key for key in ids if key not in sites], wider)


def _sites(result: Result) -> dict[str, set[_Site]]:
    """By id, all the code that each finding stands for."""
    found: dict[str, set[_Site]] = {finding.id: set() for finding in result.findings}
    for entry in result.ledger:
        if entry.finding in found:
            found[entry.finding].add(_Site(entry.before.path, entry.function))
    for finding in result.findings:
        if not found[finding.id]:
            spans = (finding.before or finding.after, *finding.related)
            found[finding.id] = {_Site(span.path) for span in spans if span}
    return found


def _test_for(target: str, root: Path) -> Callable[[_Site], bool]:
    def is_in(site: _Site, typed: str) -> bool:
        # Reports give paths from the root, and the shell completes them from the current folder.
        here = Path(typed).resolve()
        places = [typed, *([here.relative_to(root).as_posix()] if here.is_relative_to(root) else [])]
        place = posixpath.normpath(places[-1] if here.exists() else typed)
        return place == "." or f"{site.path}/".startswith(f"{place}/")

    def is_named(site: _Site, name: str) -> bool:
        """`refund` and `Shop` both name `Shop.refund`."""
        return f".{name}." in f".{site.function}."

    path, colon, function = target.replace("::", ":").partition(":")
    return lambda site: (
        bool(target)
        and (
            is_in(site, target)
            or is_named(site, target)
            or bool(colon and is_in(site, path) and is_named(site, function.replace(":", ".")))
        )
    )


def stale(result: Result) -> Iterator[str]:
    """The ids in the waivers file that no finding has."""
    for waiver, why in result.ignored_waivers:
        if why.startswith(policy.UNMATCHED):
            yield waiver.id


def rewrite(root: Path, add: Mapping[str, tuple[str, str]], remove: Sequence[str]) -> dict[str, str]:
    """Add each id with its reason and a comment. Give the reasons of those that were removed."""
    file = root / waivers.FILE
    if file.is_symlink():
        raise TieoutError(f"{file} is a link, which `check` does not follow; make it a plain file")
    known = waivers.read(Folder(root))
    removed = {key: known[key] for key in remove if key in known and key not in add}
    if not (add or removed):
        return {}
    old = read_bytes(file) if file.exists() else f"version = {waivers.VERSION}\n".encode()
    document = tomlkit.parse(decode_text(old).rstrip("\n") + "\n")
    table = document.setdefault("waivers", tomlkit.table())
    spelled = {key.strip().lower(): key for key in table}
    for key in removed:
        del table[spelled[key]]
    for key, (reason, comment) in add.items():
        if key in spelled:
            table[spelled[key]] = reason
        else:
            value = tomlkit.string(reason)
            has_comment = comment and not isinstance(table, InlineTable)
            table[SingleKey(key, KeyType.Basic)] = value.comment(comment) if has_comment else value
    text = tomlkit.dumps(document)
    write_atomic(file, (text.replace("\n", "\r\n") if b"\r\n" in old else text).encode())
    return removed
