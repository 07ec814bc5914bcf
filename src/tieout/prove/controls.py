"""Edits that show whether a test runs the copy's code, or only reads it."""

from collections.abc import Iterator, Mapping

from tieout.syntax.model import Code, Routine, walk_all
from tieout.syntax.source import SourceFile, parse


def failing_on_load(path: str, data: bytes) -> bytes:
    """The file with all its text, and an ending that fails whatever loads or compiles it."""
    file = parse(path, data)
    ending = file.language.spelling.fail_on_load if file else b"tieout canary )("
    return _appended(file, file.source, ending) if file else b"%s\n%s\n" % (data, ending)


def _appended(file: SourceFile, source: bytes, code: bytes) -> bytes:
    """`source` is the file with edits to its code. What is added goes inside any last script."""
    end = len(source) - (len(file.source) - file.scripts[-1].end if file.scripts else 0)
    return b"%s\n%s\n%s" % (source[:end], code, source[end:])


def failing_at(path: str, data: bytes, offset: int) -> bytes:
    """The file with a failure at the start of the function around `offset`, or else on loading it."""
    file = parse(path, data)
    function = file and _function_at(file, offset)
    if not (file and function):
        return failing_on_load(path, data)
    return without_type_checks(file, _insert(file, {function: file.language.spelling.fail}))


def without_type_checks(file: SourceFile, source: bytes) -> bytes:
    start = file.scripts[0].start if file.scripts else source.find(b"\n") + 1 if source[:2] == b"#!" else 0
    return source[:start] + b"\n" * bool(file.scripts) + file.language.spelling.unchecked + source[start:]


def keeping_text(path: str, original: bytes, edited: bytes, offset: int) -> bytes:
    """`edited`, with the original text of the function around `offset` kept inside it where it does nothing.

    A test that looks for `if n < 0` in the source then still finds it.
    """
    old, new = parse(path, original), parse(path, edited)
    if old is None or new is None:
        return edited
    before = _function_at(old, offset)
    after = before and next((each for each in _functions(new) if each.start == before.start), None)
    if before and after:
        return _insert(new, {after: _inert(old, before.start, before.end)})
    return _appended(new, new.source, _inert(old, 0, len(old.source)))


def keeping_old_text(path: str, old_data: bytes, new_data: bytes) -> bytes:
    """The new file, holding the text of the old one, and each function that of its old self."""
    old, new = parse(path, old_data), parse(path, new_data)
    if old is None or new is None:
        return new_data
    olds = {unit.title: unit for unit in old.units}
    texts = {
        unit.code: _inert(old, olds[unit.title].start, olds[unit.title].end)
        for unit in new.units
        if unit.title in olds and unit.text != olds[unit.title].text and _has_block(new, unit.code)
    }
    return _appended(new, _insert(new, texts), _inert(old, 0, len(old.source)))


def _inert(file: SourceFile, start: int, end: int) -> bytes:
    opening, closing = file.language.spelling.inert
    text = file.source[start:end]
    for mark in (closing, opening):  # Rust's comments nest, so an opening mark counts too.
        text = text.replace(mark, b" ".join(bytes([byte]) for byte in mark))
    return b"%s\n%s\n%s" % (opening, text, closing)


def _functions(file: SourceFile) -> Iterator[Code]:
    return (code for code in walk_all(file.code) if _has_block(file, code))


def _has_block(file: SourceFile, code: Code) -> bool:
    return isinstance(code, Routine) and _opening(file, code) is not None


def _function_at(file: SourceFile, offset: int) -> Code | None:
    """The innermost one. A parameter's default counts as inside it."""
    around = [each for each in _functions(file) if each.start <= offset < each.end]
    return max(around, key=lambda each: each.start, default=None)


def _opening(file: SourceFile, function: Code) -> tuple[int, bytes] | None:
    """Where a new first statement can go, and what must follow it."""
    assert isinstance(function, Routine)
    body = function.parts.body
    if body.kind != "block":
        return None
    if file.source[body.start : body.start + 1] == b"{":
        return body.start + 1, b"\n"
    if not body.kids:
        return None
    # The body is marked by indentation. Its first statement is the first after any docstring.
    line = file.source[file.line_starts[file.line(body.kids[0].start) - 1] : body.kids[0].start]
    return body.kids[0].start, b"; " if line.strip() else b"\n" + line


def _insert(file: SourceFile, statements: Mapping[Code, bytes]) -> bytes:
    source = file.source
    for function in sorted(statements, key=lambda each: -each.start):
        if opening := _opening(file, function):
            offset, separator = opening
            source = source[:offset] + statements[function] + separator + source[offset:]
    return source
