"""The files that a step of a command writes, moves or restores."""

from tieout.claims.logs.events import Edit, Place
from tieout.claims.paths import absolute, name
from tieout.claims.shell import Step
from tieout.filekinds import suffix, toolchain_of


def written_by(step: Step) -> list[str]:
    """The files that take a step's output."""
    if not (step.stdout or step.filters or step.words[0] == "tee"):
        return []
    teed = [
        word
        for words in (step.words, *step.filters)
        if words[:1] == ["tee"]
        for word in words[1:]
        if not word.startswith("-")
    ]
    return [absolute(word, step.cwd) for word in teed] + ([step.stdout] if step.stdout else [])


def redirected(at: Place, step: Step, target: str) -> Edit:
    program = step.words[0]
    text = " ".join(step.words[1:]).replace("\\n", "\n") if program in ("echo", "printf") else step.stdin
    if text is None or program not in ("echo", "printf", "cat", "tee"):
        return Edit(at, "", target, None, "change" if step.appends else "write")
    return Edit(at, "", target, [("", text)], "change" if step.appends or "-a" in step.words else "write")


def operands(words: list[str], cwd: str) -> list[str]:
    return [absolute(word, cwd) for word in words[1:] if not word.startswith("-") and " " not in name(word)]


def sources_and_targets(words: list[str], cwd: str) -> list[tuple[str, str]]:
    """`mv a.py b.py lib` gives (a.py, lib/a.py) and (b.py, lib/b.py)."""
    if len(paths := operands(words, cwd)) < 2:
        return []
    target = paths.pop(0 if words[1] == "-t" else -1)
    return [
        (source, f"{target}/{name(source)}" if suffix(source) and not suffix(target) else target)
        for source in paths
    ]


def restored_files(arguments: list[str]) -> list[str]:
    if "--" in arguments:
        return arguments[arguments.index("--") + 1 :]
    return [word for word in arguments if word == "." or toolchain_of(word)]
