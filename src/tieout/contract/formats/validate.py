"""What both formats must get right. A slip here would otherwise pass or fail every candidate in silence."""

from msgspec import UNSET

from tieout.contract.formats.home import require_inside
from tieout.contract.model import Assertion, Case
from tieout.contract.snapshot import Files
from tieout.contract.stages import expected, shape
from tieout.contract.stages.source import outline_of
from tieout.errors import TieoutError, nearest
from tieout.filekinds import OUTLINED, is_outlined, suffix


def validate(case: Case, title: str) -> Case:
    for index, assertion in enumerate(case.shape):
        _assertion(assertion, title, f"shape[{index}]", is_strict=case.base is not None)
    for index, path in enumerate(case.allowed_files):
        bare = path.removesuffix("/") if case.base else path
        require_inside(bare, f"{title}, 'allowed_files[{index}]'")
    for index, protected in enumerate(case.protected):
        _protected(case.start.files, protected, f"{title}, 'protected[{index}]'")
    return case


def require_plain_files(files: Files, where: str) -> None:
    for path, file in files.items():
        if file.entry.kind != "file":
            raise TieoutError(
                f"{where}: '{path}' is a {file.entry.kind}, which may leave the case; use a copy"
            )


def _assertion(it: Assertion, title: str, place: str, *, is_strict: bool) -> None:
    rule = shape.RULES.get(it.kind) or expected.RULES[it.kind]
    require_inside(it.in_file, f"{title}, '{place}.in_file'")
    given = {key for key in it.__struct_fields__ if getattr(it, key) not in (None, UNSET)}
    given |= {"value"} if it.value is None else set()
    if missing := [key for key in rule.required if key not in given]:
        raise TieoutError(f"{title}: the key '{missing[0]}' is missing in '{place}'; {it.kind} needs it")
    takes = {"in_file", *rule.required, *rule.optional}
    # refactoring-oracle ignores a key of another kind, so a case folder may hold one.
    if is_strict and (extra := sorted(given - takes - {"kind"})):
        raise TieoutError(
            f"{title}: {it.kind} has no key '{extra[0]}' in '{place}'; {nearest(extra[0], takes)}"
        )
    endings = expected.PARSERS if it.kind == "value_equals" else OUTLINED if it.kind in shape.RULES else None
    if endings and suffix(it.in_file) not in endings:
        raise TieoutError(
            f"{title}: {it.kind} cannot read '{it.in_file}' in '{place}.in_file'; "
            f"it reads .{', .'.join(endings)}"
        )
    is_literal = it.value is None or isinstance(it.value, str | int | float)
    if it.kind in shape.RULES and "value" in rule.required and not is_literal:
        raise TieoutError(f"{title}: '{place}.value' is no literal; give a string, a number or a boolean")


def _protected(start: Files, protected: str, where: str) -> None:
    path, _, name = protected.partition("::")
    require_inside(path, where)
    if not name:
        raise TieoutError(f"{where}: '{protected}' names no definition; write it as file::name")
    found = outline_of(start, path)
    if found is None:
        sources = [known for known in start if is_outlined(known)]
        hint = nearest(path, sources) if len(sources) < 20 else "check the path"
        raise TieoutError(f"{where}: '{path}' is no source file of the starting tree; {hint}")
    if name not in found.definitions and not found.faults:
        raise TieoutError(f"{where}: {path} does not define '{name}'; {nearest(name, found.definitions)}")
