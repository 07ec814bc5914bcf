"""Grade a change with the contract that its base holds."""

import posixpath

from tieout.contract.formats import case_folder, contract_toml
from tieout.contract.formats.home import Home, require_inside
from tieout.contract.freeze import parse_lock, require_same
from tieout.contract.grading import grade
from tieout.contract.model import Case
from tieout.contract.result import Grade
from tieout.errors import TieoutError
from tieout.trees import Revision, Tree


def grade_change(base: Revision, head: Tree, path: str) -> Grade:
    """Grade `head` from `base`. The contract at `path` and its files are read from `base` too."""
    path = posixpath.normpath(path)
    if path != ".":
        require_inside(path, f"'contract' in the config of {base.label}")
    places = (posixpath.normpath(f"{path}/{name}") for name in (".", contract_toml.FILE, case_folder.FILE))
    found = next((place for place in places if place in base.entries()), None)
    if found is None:
        raise TieoutError(f"{base.label} holds no contract at '{path}'; commit it there before the change")
    folder, name = posixpath.split(found)
    home = Home(base.repository.root / folder, base, found.removesuffix(name))
    case = case_folder.read(home) if name == case_folder.FILE else contract_toml.read(home, name, base)
    _require_unchanged(case, base, folder)
    return grade(case, head)


def _require_unchanged(case: Case, base: Revision, folder: str) -> None:
    name = case_folder.LOCK if case.base is None else contract_toml.lock_name(case.path.name)
    steps = folder.split("/") if folder else []
    for cut in range(len(steps), max(len(steps) - 3, -1), -1):
        place = "/".join([*steps[:cut], name])
        prefix = "".join(f"{step}/" for step in steps[cut:])
        if (data := base.read(place)) is None:
            continue
        title = f"{place} in {base.label}"
        files = parse_lock(data, title).files
        frozen = {path.removeprefix(prefix): files[path] for path in files if path.startswith(prefix)}
        if frozen:
            frozen.pop(contract_toml.BASE, None)  # The change's own base stands in for it.
            require_same(frozen, case.digests, title)
            return
