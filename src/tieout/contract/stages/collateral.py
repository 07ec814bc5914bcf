"""Stage 4: nothing else was touched."""

import os
import posixpath
from collections.abc import Iterator

from tieout.contract.model import Candidate, Case
from tieout.contract.outline import COMPUTED
from tieout.contract.paths import name_of
from tieout.contract.result import Check
from tieout.contract.runners.pytest_runner import HOOK_FILES
from tieout.contract.snapshot import Files, describe_change, differing
from tieout.contract.stages import committed
from tieout.contract.stages.source import is_unreadable_code, new_faults, outline_of
from tieout.filekinds import is_outlined


def check(case: Case, candidate: Candidate) -> list[Check]:
    files = candidate.files
    changed = differing(case.start.files, files)
    allowed = [path for path in changed if case.allows(path) and path in files]
    strays = [Check(False, reason, path) for path in changed if (reason := _stray(case, files, path))]
    imports = [found for path in allowed for found in _new_imports(case, files, path)]
    return [
        *(strays or [Check(True, "only allowed files changed")]),
        *(_protected(case, files, name) for name in case.protected),
        *(imports or [Check(True, "no import is new but the allowed ones")]),
        *([committed.check(case, candidate)] if case.committed else []),
    ]


def _stray(case: Case, files: Files, path: str) -> str | None:
    old, new = case.start.files.get(path), files.get(path)
    if path in case.own_files:
        return "changed, and it is part of the contract"
    if not case.allows(path):
        return f"{describe_change(old, new)}, and not among the allowed files"
    if new is None:
        return None
    if old is None and name_of(path) in HOOK_FILES and path not in case.allowed_files:
        return "added, and it can steer the tests; a glob does not allow that"
    if new.entry.kind == "special":
        return "it is a pipe, socket or device"
    if new.entry.kind == "symlink":
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(new.content)))
        if target.partition("/")[0] in ("", ".."):
            return "it is a link that leaves the tree"
        if is_outlined(path) and not is_outlined(target):
            return "it is a link that passes another kind of file off as source"
    return None


def _protected(case: Case, files: Files, protected: str) -> Check:
    path, _, name = protected.partition("::")
    old, new = outline_of(case.start.files, path), outline_of(files, path)
    if files.get(path) == case.start.files.get(path):
        return Check(True, f"the protected {name} is unchanged", path)
    if old is None or name not in old.definitions or (new and new_faults(case.start.files, path, new)):
        return Check(None, f"the protected {name} cannot be compared: the file cannot be parsed", path)
    if new is None or name not in new.definitions:
        return Check(False, f"the protected {name} is gone", path)
    is_same = old.fingerprints[name] == new.fingerprints[name]
    message = f"the protected {name} {'is unchanged' if is_same else 'changed'}"
    return Check(is_same, message, path, new.definitions[name].line)


def _new_imports(case: Case, files: Files, path: str) -> Iterator[Check]:
    if "*" in case.allowed_imports:
        return
    old, new = outline_of(case.start.files, path), outline_of(files, path)
    if case.base is None and not path.endswith(".py"):
        return  # A case folder's rule is about Python alone.
    if is_unreadable_code(path) or (new and new_faults(case.start.files, path, new)):
        yield Check(None, 'its imports cannot be read; set allowed_imports = ["*"] to accept any', path)
        return
    for module, line in new.imports.items() if new else ():
        if not ((old and module in old.imports) or _is_allowed(module, case.allowed_imports)):
            message = f"it now imports {module}, which is not among the allowed imports"
            yield Check(
                False,
                "it now imports or runs code named at run time" if module == COMPUTED else message,
                path,
                line,
            )


def _is_allowed(module: str, allowed: tuple[str, ...]) -> bool:
    names = (name.removeprefix("node:") for name in allowed)
    return any(module == name or module.startswith((f"{name}.", f"{name}/")) for name in names)
