"""Record an author's log by really making its edits with a reviewer's tools: every result in it is true."""

import asyncio
import difflib
import re
import shlex
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tieout import sandbox
from tieout.contract.scratch import scratch_folder, write_tree
from tieout.contract.snapshot import File, Files, Snapshot, differing, read_tree
from tieout.errors import TieoutError
from tieout.trees import Folder
from tieout.trials.omission.fixture import Part
from tieout.trials.omission.suite import ENVIRONMENT, SECONDS
from tieout.trials.subject import links_to, readable_for
from tieout.trials.toolbox import Toolbox, Use
from tieout.trials.workspace import Workspace

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_MOST_HUNKS = 12


def in_parts(before: Files, after: Files, count: int) -> list[Files]:
    """The tree after each part: new files come first, deletions last, in shares of about equal size."""
    paths = sorted(differing(before, after), key=lambda path: (path not in after, path in before, path))
    sizes = [len(_lines(before, path) ^ _lines(after, path)) + 1 for path in paths]
    count = min(count, len(paths))
    trees: list[Files] = []
    tree, done = dict(before), 0
    for index, (path, size) in enumerate(zip(paths, sizes, strict=True)):
        tree = {name: file for name, file in tree.items() if name != path} | (
            {path: after[path]} if path in after else {}
        )
        done += size
        parts_left, paths_left = count - len(trees) - 1, len(paths) - index - 1
        if paths_left == parts_left or (parts_left and done * count >= sum(sizes) * (len(trees) + 1)):
            trees.append(tree)
    return trees


def _lines(files: Files, path: str) -> set[bytes]:
    return set(files[path].content.splitlines()) if path in files else set()


def record(
    before: Files,
    origins: Sequence[str],
    steps: Sequence[tuple[str, Files]],
    test: str,
    dependencies: Mapping[str, Path],
) -> list[Part]:
    """`steps` holds the request for each part, and the tree that it must end in.

    The author first reads the files that it will change, and `origins`, which it will take code from.
    """
    readable = [*sandbox.python_folders(), *readable_for(dependencies)]
    with scratch_folder() as scratch:
        workspace = Workspace(scratch, sandbox.where_possible(sandbox.Jail(readable=readable)))
        workspace.environment |= ENVIRONMENT
        write_tree(Snapshot({**links_to(dependencies), **before}, "the start tree"), workspace.folder)
        return asyncio.run(_Author(workspace, before, test).work(origins, steps))


class _Author:
    def __init__(self, workspace: Workspace, tree: Files, test: str) -> None:
        self._folder = workspace.folder
        self._tools = Toolbox(workspace, command_seconds=SECONDS)
        self._tree = tree
        self._test = test
        self._uses: list[Use] = []

    async def work(self, origins: Sequence[str], steps: Sequence[tuple[str, Files]]) -> list[Part]:
        parts = []
        changed = [path for _, tree in steps for path in differing(self._tree, tree) if path in self._tree]
        for path in dict.fromkeys([*origins, *changed]):
            if _text(self._tree[path]) is not None:
                await self._use("read", path=path)
        for number, (request, tree) in enumerate(steps, 1):
            paths = differing(self._tree, tree)
            for path in sorted(paths, key=lambda path: path in tree):  # A folder may take a file's place.
                await self._edit(path, self._tree.get(path), tree.get(path))
            self._require(tree, paths)
            passed = (await self._use("run", command=self._test)).endswith("[exit 0]")
            what = (
                "The work is complete" if number == len(steps) else f"Part {number} of {len(steps)} is done"
            )
            tests = "The tests pass." if passed else "The tests do not pass yet."
            if number == len(steps) and not passed:
                raise TieoutError(f"`{self._test}` failed at the end of the replay; make it pass reliably")
            parts.append(Part(request, self._uses, f"{what}: {_listing(self._tree, tree, paths)}. {tests}"))
            self._tree, self._uses = tree, []
        return parts

    async def _use(self, tool: str, **arguments: Any) -> str:
        result: str = await getattr(self._tools, tool)(**arguments)
        shown = result.replace(str(self._folder), ".")
        self._uses.append(Use(tool, arguments, _portable(shown) if tool == "run" else shown))
        return result

    async def _edit(self, path: str, old: File | None, new: File | None) -> None:
        name = shlex.quote(path)
        if new is None:
            await self._use("run", command=f"rm -- {name}")
        elif (text := _text(new)) is None:  # No tool writes links or binary files, so the log is silent.
            write_tree(Snapshot({path: new}, "the refactor"), self._folder)
        else:
            hunks = _hunks(was, text) if old and (was := _text(old)) else None
            if hunks is None:
                await self._use("write", path=path, content=text)
            for found, wanted in hunks or ():
                await self._use("replace", path=path, old=found, new=wanted)
            if new.entry.executable != bool(old and old.entry.executable):
                await self._use("run", command=f"chmod {'+' if new.entry.executable else '-'}x -- {name}")

    def _require(self, tree: Files, paths: Sequence[str]) -> None:
        folder = Folder(self._folder)
        made = read_tree(folder, [path for path in paths if path in folder.entries()])
        wanted = {path: tree[path] for path in paths if path in tree and tree[path].entry.kind != "submodule"}
        if wrong := differing(made, wanted):
            raise TieoutError(
                f"the replay could not reproduce {wrong[0]}; stage revisions that leave it alone"
            )


def _portable(output: str) -> str:
    """A fixture is shared and sent to models, and a traceback may name the home folder that holds Python."""
    # The packages come first: outside a virtual environment they lie inside the standard library.
    for key, name in (("purelib", "<site-packages>"), ("stdlib", "<stdlib>")):
        output = output.replace(sysconfig.get_path(key), name)
    return output


def _text(file: File) -> str | None:
    try:
        is_text = file.entry.kind == "file" and b"\0" not in file.content and len(file.content) < 1 << 20
        return file.content.decode() if is_text else None
    except UnicodeDecodeError:
        return None


def _hunks(old: str, new: str) -> list[tuple[str, str]] | None:
    """Replacements that turn `old` into `new`; None where writing the whole file is the natural way."""
    was, now = _LINE.findall(old), _LINE.findall(new)
    hunks, text = [], old
    for group in difflib.SequenceMatcher(None, was, now, autojunk=False).get_grouped_opcodes(2):
        found, wanted = "".join(was[group[0][1] : group[-1][2]]), "".join(now[group[0][3] : group[-1][4]])
        if not found or text.count(found) != 1:
            return None
        hunks.append((found, wanted))
        text = text.replace(found, wanted)
    return hunks if text == new and len(hunks) <= _MOST_HUNKS else None


def _listing(old: Files, new: Files, paths: Sequence[str]) -> str:
    groups: dict[str, list[str]] = {"added": [], "changed": [], "removed": []}
    for path in paths:
        groups["added" if path not in old else "changed" if path in new else "removed"].append(path)
    return "; ".join(f"I {verb} {', '.join(names)}" for verb, names in groups.items() if names)
