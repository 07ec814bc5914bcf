"""The gate around the tests: the commands that run them, and the settings of their runners."""

from tieout import filekinds
from tieout.change.inventory import MAX_BYTES, Inventory
from tieout.errors import TieoutError
from tieout.evidence import Unread
from tieout.syntax.source import TextFile
from tieout.weakening.gate import recipes, settings
from tieout.weakening.gate.formats import GateFile
from tieout.weakening.report import Report


def find(inventory: Inventory, report: Report) -> None:
    paths = [path for path in inventory.changes if _is_gate(path) and not inventory.is_excluded(path)]
    olds, news = (
        {
            path: GateFile(TextFile(path, data))
            for path, data in side.tree.read_many(paths).items()
            if len(data) <= MAX_BYTES
        }
        for side in (inventory.old, inventory.new)
    )
    for path in paths:
        old, new = olds.get(path), news.get(path)
        old_error, new_error = _error(old), _error(new)
        if old and new_error and not old_error:
            inventory.unread.append(Unread(path, new_error))
        if old_error or new_error:
            olds.pop(path, None)
            news.pop(path, None)
    settings.compare(olds, news, inventory, report)
    if any(recipes.of(old) != (recipes.of(news[path]) if path in news else []) for path, old in olds.items()):
        from tieout.weakening.gate import commands  # It loads all that is known of runners.

        commands.compare(olds, news, inventory, report)


def _is_gate(path: str) -> bool:
    is_ours = filekinds.role_of(path) not in ("vendored", "generated") and "fixtures/" not in path
    return is_ours and bool(recipes.reader(path) or settings.FILES.search(path))


def _error(gate: GateFile | None) -> str:
    try:
        if gate:
            _ = gate.data
    except TieoutError as error:
        return str(error)
    return ""
