"""The tests of a file and the groups that hold them, found without lowering any test's body."""

from collections.abc import Iterator
from functools import cached_property

from tieout.syntax.model import NOTHING, Code, Parts, Routine
from tieout.syntax.source import SourceFile, Unit
from tieout.syntax.testing import fits, holds
from tieout.syntax.words import names_in


def path_of(code: Code) -> str:
    """A dotted name, leaving out calls: `it.each([1])("a")` is `it.each`."""
    names = []
    while code.kind in ("attr", "call", "index") or (code.text in ("?", "await") and code.kids):
        if code.kind == "attr":
            names.append(code.text)
        code = code.kids[0]
    return ".".join((code.text if code.kind == "name" else "", *reversed(names)))


class Group:
    """A file, a class or a `describe`, or a branch or loop that defines tests."""

    def __init__(self, file: SourceFile, parent: "Group | None" = None, title: str = "") -> None:
        self.file, self.parent, self.title = file, parent, title
        self.definitions: dict[str, Code] = {}
        """Functions and values by name. A member of a class is `self.name`."""
        self.statements: list[Code] = []
        self.hooks: list[Routine] = []
        self.marks: tuple[Code, ...] = ()
        """Its decorators and bases, or the call that made it."""
        self.parameters: tuple[Code, ...] = ()
        self.branch: tuple[tuple[Code, bool], ...] = ()
        """The conditions under which it is defined, and whether each must hold."""
        self.loop: tuple[Code, Code] | None = None
        self.is_class = False

    def chain(self) -> Iterator["Group"]:
        """Itself, then the groups around it."""
        group: Group | None = self
        while group:
            yield group
            group = group.parent

    @cached_property
    def setting(self) -> bytes:
        """The text of all that runs before its tests, here and in the groups around it."""
        heads = (each for mark in self.marks for each in _without_body(mark))
        parts = (
            *heads,
            *(test for test, _ in self.branch),
            *(self.loop or ()),
            *self.statements,
            *self.hooks,
        )
        own = b"\n".join(self.file.source[each.start : each.end] for each in parts)
        return (self.parent.setting if self.parent else b"") + own + bytes(sign for _, sign in self.branch)

    @cached_property
    def names(self) -> frozenset[bytes]:
        return frozenset(names_in(self.setting))


def _without_body(mark: Code) -> tuple[Code, ...]:
    return (
        tuple(each for each in mark.kids if not isinstance(each, Routine)) if mark.kind == "call" else (mark,)
    )


class Test(Unit):
    """A test, or with `is_helper` any other function of a file of tests."""

    code: Routine

    def __init__(self, group: Group, name: str, code: Routine, call: Code | None = None) -> None:
        super().__init__(group.file, "function", name, group.title, code, (call or code).start)
        self.group, self.call = group, call
        self.is_helper = False
        self.hidden_by: Code | None = None
        """A later statement that takes its name, so that no runner finds it."""

    @property
    def end(self) -> int:
        """With what is chained after its body: `it("a", f).skip()`."""
        return self.call.end if self.call and self.code not in self.call.kids else self.code.end

    @cached_property
    def nested(self) -> dict[Code, Unit]:
        return {}


class Outline:
    def __init__(self, file: SourceFile, is_inline: bool = False) -> None:
        """With `is_inline`, the file is source, and only the parts that tests alone compile are read."""
        self.file, self.testing = file, file.language.testing
        self.root = Group(file)
        self.groups, self.classes = [self.root], dict[str, Group]()
        self.functions: list[Test] = []
        self._by_title: dict[str, list[Test]] = {}
        self._spellings: dict[Code, tuple[str, str]] = {}
        self._bases: set[str] = set()
        self._deleted: dict[str, Code] = {}
        self._expanding = False
        for code in _for_tests(file.code) if is_inline else (file.code,):
            self._read(code, self.root)
        self._keep_inherited()

    def spells(self, pattern: str, code: Code) -> bool:
        """Its name fits, as written or as imported."""
        if not pattern:
            return False
        if (names := self._spellings.get(code)) is None:
            path = path_of(code)
            head, dot, rest = path.partition(".")
            module, name = self.file.imported.get(head, ("", ""))
            names = self._spellings[code] = (
                path,
                module and (module if name == "*" else f"{module}.{name}") + dot + rest,
            )
        return fits(pattern, names[0]) or (bool(names[1]) and fits(pattern, names[1]))

    def is_base(self, group: Group) -> bool:
        return group.is_class and group.title in self._bases

    def bases(self, group: Group, depth: int = 0) -> Iterator[Group]:
        """The classes of this file that it inherits from, the furthest first."""
        for mark in group.marks if group.is_class and depth < 4 else ():
            if (base := self.classes.get(mark.text)) and base is not group:
                yield from self.bases(base, depth + 1)
                yield base

    def subclasses(self, group: Group) -> list[Group]:
        """Those of this file that a runner finds."""
        heirs = self.classes.values() if self.is_base(group) else ()
        return [
            each
            for each in heirs
            if group in self.bases(each) and each.title not in self._deleted and self._is_found(each)
        ]

    def _is_found(self, group: Group) -> bool:
        """By its name, or by a base from elsewhere, such as `unittest.TestCase`."""
        marks = (mark for each in (group, *self.bases(group)) for mark in each.marks)
        return fits(self.testing.classes, group.title) or any(
            mark.kind != "call" and mark.text not in self.classes for mark in marks
        )

    def filled_in(self, group: Group) -> dict[str, Code]:
        """What a subclass gives to the members that an abstract class of tests leaves null."""
        blanks = [name for name, it in group.definitions.items() if (it.kind, it.text) == ("literal", "null")]
        heirs = (each for each in self.subclasses(group) if not self._overridden(group, each))
        given = ({name: it.definitions[name] for name in blanks if name in it.definitions} for it in heirs)
        return next(filter(None, given), {})

    def _overridden(self, group: Group, heir: Group) -> list[Test]:
        """The tests of a class that its subclass does not run as they are."""
        tests = [each for each in self.functions if each.group is group and not each.is_helper]
        between = [each for each in (heir, *self.bases(heir)) if group in self.bases(each)]
        if any(each.statements or "self.__init__" in each.definitions for each in between):
            return tests  # Such as `__test__ = False`.
        return [test for test in tests if any(f"self.{test.name}" in it.definitions for it in between)]

    def _keep_inherited(self) -> None:
        """`del Base` keeps a runner from an abstract class, whose tests still run in its subclasses."""
        for group in (each for each in self.classes.values() if each.title in self._deleted):
            for heir in self.subclasses(group):
                lost = self._overridden(group, heir)
                for test in (each for each in self.functions if each.group is group and each not in lost):
                    test.hidden_by = None if test.hidden_by is self._deleted[group.title] else test.hidden_by

    def is_collected(self, test: Test) -> bool:
        """A runner would find it, by its usual settings."""
        if test.is_helper or test.hidden_by or not holds(self.testing.files or ".", self.file.path):
            return False
        return not self.testing.classes or all(
            (fits(self.testing.classes, group.title) and "self.__init__" not in group.definitions)
            or self.is_base(group)
            or any(each.kind != "call" for each in group.marks)
            for group in test.group.chain()
            if group.is_class
        )

    def _group(self, parent: Group, name: str = "") -> Group:
        self.groups.append(Group(self.file, parent, ".".join(filter(None, (parent.title, name)))))
        return self.groups[-1]

    def _read(self, code: Code, group: Group) -> None:
        if code.kind in ("block", "test", "return") or (code.text == "await" and code.kind == "op"):
            for each in code.kids:
                self._read(each, group)
                if each.kind == "return" and not each.kids and group.parent:
                    group = self._group(group)  # What follows in a `describe` is never registered.
                    group.branch = ((Code("literal", "false", (), each.start, each.end), True),)
        elif code.text == "decorated" and code.kids[-1].kind == "block":
            self._read(code.kids[-1], group)
        elif isinstance(code, Routine):
            self._function(code.text, code, group)
        elif code.kind == "class":
            self._class(code, group)
        elif code.kind == "assign":
            self._assignment(code, group)
        elif code.kind == "import":
            for each in code.kids:
                self._rebind(each.text, code, group)
        elif code.kind in ("if", "try", "loop", "with") and self._defines_tests(code):
            self._compound(code, group)
        elif (
            code.kind != "type"
            and code is not NOTHING
            and not (code.kind == "call" and self._call(code, group))
        ):
            group.statements.append(code)
            targets = code.kids if code.text == "delete" else ()
            for each in (it for kid in targets for it in (kid.kids if kid.kind == "list" else (kid,))):
                self._rebind(path_of(each), code, group)
                self._deleted[path_of(each)] = code

    def _defines_tests(self, code: Code) -> bool:
        return any(
            each.kind == "class"
            or (each.kind == "function" and fits(self.testing.functions, each.text))
            or (each.kind == "call" and self._is_registration(each))
            for each in code.walk()
        )

    def _is_registration(self, call: Code) -> bool:
        path = path_of(call)
        return fits(self.testing.cases, path) or fits(self.testing.groups, path)

    def _compound(self, code: Code, group: Group) -> None:
        if code.kind == "if":
            tests = code.kids[:-1:2]
            for index, body in enumerate((*code.kids[1::2], code.kids[-1])):
                arm = self._group(group)
                arm.branch = tuple((test, n == index) for n, test in enumerate(tests[: index + 1]))
                self._read(body, arm)
        elif code.kind == "try":
            self._read(code.kids[0], self._group(group))
        else:
            inner = self._group(group)
            inner.loop = (code.kids[0], code.kids[1]) if code.text == "each" else None
            self._read(code.kids[-1], inner)

    def _call(self, call: Code, group: Group) -> bool:
        whole = call
        while call.kids[0].kind == "attr" and not any(isinstance(each, Routine) for each in call.kids):
            if call.kids[0].kids[0].kind != "call":
                break
            call = call.kids[0].kids[0]  # `it("a", f).skip()` goes on after its body.
        body = next((each for each in reversed(call.kids) if isinstance(each, Routine)), None)
        head, dot, rest = path_of(call).partition(".")
        definition = next((it.definitions[head] for it in group.chain() if head in it.definitions), NOTHING)
        is_extended = definition.kind == "call" and fits(self.testing.extenders, path_of(definition))
        path = ("test" if is_extended else head) + dot + rest
        if (
            isinstance(definition, Routine)
            and call.kids[0].kind == "name"
            and self._expand(call, definition, group)
        ):
            return True
        if body is None:
            return fits(self.testing.cases, path) and self._without_function(call, group)
        if fits(self.testing.groups, path):
            inner = self._group(group, self._title(call))
            inner.marks, inner.parameters = (call,), body.parts.parameters
            self._read(body.parts.body, inner)
        elif fits(self.testing.cases, path):
            self.functions.append(Test(group, self._title(call), body, whole))
        elif fits(self.testing.hooks, path):
            group.hooks.append(body)
        elif fits(self.testing.each, path) and call.kids[0].kids and self._defines_tests(body.parts.body):
            inner, parameters = self._group(group), body.parts.parameters
            inner.loop = (parameters[0].kids[0] if parameters else NOTHING, call.kids[0].kids[0])
            self._read(body.parts.body, inner)
        else:
            return False
        return True

    def _without_function(self, call: Code, group: Group) -> bool:
        """`test("a", check)` runs a named function, and `test.todo("a")` only holds a place."""
        if (
            not (call.kids[1:] and call.kids[1].kind in ("literal", "template"))
            or call.kids[1].text == "true"
        ):
            return False  # `test.skip(isSlow)` is about the tests beside it.
        if (last := call.kids[-1]).kind == "name":
            run = Code("call", "", (last,), last.start, last.end)
            body = Routine(
                "function",
                "",
                (),
                call.start,
                call.end,
                Parts((), Code("return", "", (run,), run.start, run.end)),
            )
            self.functions.append(Test(group, self._title(call), body, call))
        return True

    def _expand(self, call: Code, maker: Routine, group: Group) -> bool:
        """A helper that makes tests is read as a loop with one row, the call's arguments."""
        if not self.testing.cases or self._expanding or not self._defines_tests(maker.parts.body):
            return False
        patterns = tuple(each.kids[0] for each in maker.parts.parameters)
        row = Code("list", "", call.kids[1:], call.start, call.end)
        inner = self._group(group, self._title(call) if call.kids[1:] else "")
        inner.loop = (
            Code("list", "", patterns, call.start, call.start),
            Code("list", "", (row,), call.start, call.end),
        )
        self._expanding = True
        self._read(maker.parts.body, inner)
        self._expanding = False
        return True

    def _title(self, call: Code) -> str:
        title = call.kids[1]
        text = self.file.text(title.start, title.end).strip("\"'`").replace("\\'", "'").replace('\\"', '"')
        return text if text and not isinstance(title, Routine) else "untitled"

    def _function(self, name: str, code: Routine, group: Group) -> None:
        holder, _, name = name.rpartition(".")
        self._rebind(name, code, group)
        self._define(f"self.{name}" if holder else name, code, group)
        test = Test(group, name, code)
        test.owner = holder or test.owner
        marks = self._decorators(code)
        is_fixture = any(fits(self.testing.fixtures, each) for each in marks)
        is_marked = any(fits(self.testing.marks, each) for each in marks)
        test.is_helper = is_fixture or not (is_marked or fits(self.testing.functions, name))
        is_automatic = is_fixture and any(
            each.text == "autouse" and each.kind == "pair" and each.kids[0].text == "true"
            for mark in code.parts.modifiers
            for each in mark.kids
        )
        if is_automatic or any(fits(self.testing.hooks, each) for each in (name, *marks)):
            group.hooks.append(code)
        self.functions.append(test)
        self._by_title.setdefault(test.title, []).append(test)

    def _decorators(self, code: Routine) -> list[str]:
        """The names that stand before its own. Asking for its modifiers would lower its whole body."""
        head = self.file.source[code.start : min(code.end, code.start + 20_000)]
        name = code.text.rpartition(".")[2].encode()
        ends = [at for ending in (b"(", b"<", b" (") if (at := head.find(b" " + name + ending)) >= 0]
        return [each.decode() for each in names_in(head[: min(ends, default=0)])]

    def _class(self, code: Code, group: Group) -> None:
        self._rebind(code.text, code, group)
        inner = self.classes[code.text] = self._group(group, code.text)
        inner.marks, inner.is_class = code.kids[1:], True
        self._bases.update(each.text for each in inner.marks if each.kind == "name")
        first = len(self.functions)
        self._read(code.kids[0], inner)
        self._by_title[inner.title] = self.functions[first:]

    def _assignment(self, code: Code, group: Group) -> None:
        target, value = code.kids
        if target.kind == "name" and isinstance(value, Routine):
            self._function(target.text, value, group)
            return
        self._rebind(path_of(target), code, group)
        if value.kind == "name" and fits(self.testing.functions, target.text):
            self._by_title.pop(value.text, None)  # It still runs, under this name.
        is_special = fits(self.testing.group_marks, target.text) or fits(self.testing.switches, target.text)
        if target.kind == "name" and not is_special and not fits(self.testing.overrides, target.text):
            self._define(target.text, value, group)
        else:
            group.statements.append(code)

    def _define(self, name: str, code: Code, group: Group) -> None:
        if group.is_class:
            group.definitions[f"self.{name}"] = code
        if not group.is_class or self.file.language.implicit_self or not isinstance(code, Routine):
            group.definitions[name] = code

    def _rebind(self, name: str, code: Code, group: Group) -> None:
        if self.file.language.block_scope:
            return  # There, two functions of one name are overloads.
        for test in self._by_title.get(".".join(filter(None, (group.title, name))), ()):
            is_wrapped = code.kind == "assign" and any(each.text == name for each in code.kids[1].walk())
            if group in test.group.chain() and not is_wrapped:
                test.hidden_by = code


def _for_tests(code: Code) -> Iterator[Code]:
    if code.kind == "test":
        yield code
    elif code.kind == "block":
        for each in code.kids:
            yield from _for_tests(each)
