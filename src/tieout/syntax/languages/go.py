"""Go. A call and the `if err != nil { return err }` after it become one checked call."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from tieout.syntax import literals, marks, rules
from tieout.syntax.language import Language, Lowering, parts, table
from tieout.syntax.linking import BINDINGS, Linking, Project, Target, relative, taken
from tieout.syntax.marks import MarkKind
from tieout.syntax.model import NOTHING, Code, Parts, dotted
from tieout.syntax.spelling import Spelling
from tieout.syntax.testing import Testing, Tolerance

_ERROR = re.compile(r"(.*\.)?(err|[Ee]rr[A-Z0-9]\w*|\w+Err|Errorf|Wrapf?|\w*Error)|errors\.\w+")
_FATAL = re.compile(r"panic|os\.Exit|log\.(Fatal|Panic)\w*")
_BUILT_INS = "min max clear any comparable len cap copy close delete print println"


def _values(low: Lowering, node: Node) -> Code:
    kids = low.inside(node)
    return kids[0] if len(kids) == 1 else low.make("list", node, *kids, text="tuple")


def _is_error(code: Code) -> bool:
    return bool(_ERROR.fullmatch(dotted(code.kids[0] if code.kind == "call" else code)))


def _return(low: Lowering, node: Node) -> Code:
    """`return x, nil` returns `x`, and `return zero, err` fails."""
    value = rules.first(low, node)
    *rest, error = value.kids if value.text == "tuple" else (value,)
    if _is_error(error):
        return low.make(
            "fail", node, error, *(each for each in rest if each.kind not in ("literal", "record"))
        )
    if error.text == "null" and error.kind == "literal" and _returns_error(low, node):
        value = low.make("list", value, *rest, text="tuple") if rest[1:] else next(iter(rest), NOTHING)
    return low.make("return", node, *([] if value is NOTHING else [value]))


def _returns_error(low: Lowering, node: Node | None) -> bool:
    while node and node.type not in ("function_declaration", "method_declaration", "func_literal"):
        node = node.parent
    return node is not None and low.name(node, "result").rstrip(") \n\t,").endswith("error")


def _join(statement: Code, follower: Code) -> Code | None:
    """The checked call that two statements make, if they do."""
    if statement.kind != "assign" or follower.kind != "if" or follower.kids[2:] != (NOTHING,):
        return None
    (target, call), (test, body, _) = statement.kids, follower.kids
    *kept, error = target.kids if target.text == "tuple" else (target,)
    is_tested = test.text == "!=" and [each.text for each in test.kids] == [error.text, "null"]
    if call.kind != "call" or not is_tested or [each.kind for each in body.kids] != ["fail"]:
        return None
    wrapped = body.kids[0].kids[0]
    given = (*(wrapped.kids if wrapped.kind == "call" else (wrapped,)), *body.kids[0].kids[1:])
    how = [each for each in given if each.text != error.text]
    checked = Code("checked", "", (call, *how), follower.start, follower.end)
    if all(each.text == "_" for each in kept):
        return checked
    target = Code("list", "tuple", tuple(kept), target.start, target.end) if kept[1:] else kept[0]
    return Code("assign", statement.text, (target, checked), statement.start, statement.end)


def _statements(low: Lowering, node: Node) -> list[Code]:
    found: list[Code] = []
    for listed in parts(node):
        for code in low.inside(listed) if listed.type == "statement_list" else ():
            if found and (joined := _join(found[-1], code)):
                found[-1] = joined
            else:
                found.append(code)
    return found


def _initialised(low: Lowering, node: Node, code: Code) -> Code:
    start = low.field(node, "initializer")
    if start is NOTHING:
        return code
    return _join(start, code) or low.make("block", node, start, code)


def _assignment(low: Lowering, node: Node) -> Code:
    found = rules.augmented(low, node)
    return found.kids[1] if found.kids[0].text == "_" else found


def _call(low: Lowering, node: Node) -> Code:
    found = rules.call()(low, node)
    return low.make("raise", node, found) if _FATAL.fullmatch(dotted(found.kids[0])) else found


def _composite(low: Lowering, node: Node) -> Code:
    kids = low.inside(node.child_by_field_name("body") or node)
    kind = re.sub(r"\w+\.|\s", "", low.name(node, "type"))
    is_list = kind.startswith("[") or any(each.kind != "pair" and each.text != ":" for each in kids)
    return low.make("list", node, *kids) if is_list else low.make("record", node, *kids, text=kind)


def _keyed(low: Lowering, node: Node) -> Code:
    key, value = low.inside(node)
    return (
        low.make("pair", node, value, text=key.text)
        if key.kind == "name"
        else rules.pair(low, node, key, value)
    )


def _for(low: Lowering, node: Node) -> Code:
    head = parts(node)[0]
    if head.type == "range_clause":
        target, source = low.field(head, "left"), low.field(head, "right")
        if target.text == "tuple" and target.kids[0].text == "_":
            target = target.kids[1]
        else:
            source = low.make("op", source, source, text="range")
        return low.make("loop", node, target, source, low.field(node, "body"), text="each")
    if head.type == "for_clause":
        return rules.counted_loop(
            low, node, *(low.field(head, each) for each in ("initializer", "condition", "update"))
        )
    return rules.counted_loop(low, node, NOTHING, NOTHING if head.type == "block" else low(head), NOTHING)


def _switch(low: Lowering, node: Node) -> Code:
    subject, arms = low.field(node, "value"), []
    for case in (each for each in parts(node) if each.type.endswith("_case")):
        tests = [
            rules.equals(subject, each, "instanceof")
            for each in low.each(case.children_by_field_name("type"))
        ]
        tests += low.each(case.children_by_field_name("communication"))
        for value in low.inside(case.child_by_field_name("value")):
            tests.append(value if subject is NOTHING else rules.equals(subject, value))
        arms.append(
            (rules.any_of(tests) if tests else None, low.make("block", case, *_statements(low, case)))
        )
    found = rules.cases(low, node, arms)
    if alias := node.child_by_field_name("alias"):
        found = low.make("block", node, low.make("assign", alias, low(alias), subject, text="let"), found)
    return _initialised(low, node, found)


def _receive(low: Lowering, node: Node) -> Code:
    target, value = low.field(node, "left"), low.field(node, "right")
    return value if target is NOTHING else low.make("assign", node, target, value, text="let")


def _specification(low: Lowering, node: Node) -> Code:
    names = low.each(each for each in node.children_by_field_name("name") if each.is_named)
    target = names[0] if len(names) == 1 else low.make("list", node, *names, text="tuple")
    return low.make("assign", node, target, low.field(node, "value"), text="let")


def _constants(low: Lowering, node: Node) -> Code:
    """A constant with no value repeats the one above it, with its own position as `iota`."""
    found, value = [], NOTHING
    for position, each in enumerate(low.inside(node)):
        if each.kind == "assign":
            value = value if each.kids[1] is NOTHING else each.kids[1]
            is_counted = any(part.text == "iota" for part in value.walk())
            own = low.make("op", each, value, text=f"at {position}") if is_counted else value
            found.append(low.make("assign", each, each.kids[0], own, text="let"))
    return low.make("block", node, *found, text="flat")


def _function(low: Lowering, node: Node) -> Code:
    def read() -> Parts:
        listed = parts(node.child_by_field_name("parameters"))
        names = (
            each for one in listed for each in one.children_by_field_name("name") or [one] if each.is_named
        )
        parameters = tuple(low.make("parameter", each, low(each), NOTHING) for each in names)
        return Parts(parameters, low.field(node, "body"))

    for receiver in parts(node.child_by_field_name("receiver")):
        owner = low.name(receiver, "type").lstrip("*").partition("[")[0]
        return low.routine(node, f"{owner}.{low.name(node)}", read, low.name(receiver))
    return low.routine(node, low.name(node), read)


def _type(low: Lowering, node: Node) -> Code:
    kind = node.child_by_field_name("type")
    if kind is None or kind.type != "struct_type":
        return rules.declared_type(low, node)
    members, embedded = [], []
    for each in parts(parts(kind)[0]):
        names = low.each(name for name in each.children_by_field_name("name") if name.is_named)
        members += [low.make("assign", each, name, low.field(each, "tag"), text="let") for name in names]
        embedded += [] if names else [low.field(each, "type")]
    return low.make("class", node, low.make("block", node, *members), *embedded, text=low.name(node))


def _import(low: Lowering, node: Node) -> Code:
    module = low.name(node, "path")[1:-1]
    local = low.name(node) or re.sub(r"[/.]v\d+$", "", module).rpartition("/")[2]
    return rules.imported(low, node, module, [] if local == "_" else [(local, "*")])


def _targets(code: Code, importer: str, project: Project) -> Iterator[Target]:
    """An import starts with the name that some go.mod of the tree gives its folder."""
    named = ((re.search(rb"(?m)^module (\S+)", data), path) for path, data in project.named("go.mod").items())
    manifests = {match[1].decode(errors="replace"): path for match, path in named if match}
    roots = (name for name in manifests if f"{code.text}/".startswith(f"{name}/"))
    if code.kind == "import" and (root := max(roots, key=len, default=None)):
        yield from taken(code, relative(manifests[root], "." + code.text.removeprefix(root)))


_TESTING = Testing(
    files=r"_test\.go$",
    functions=r"(Test|Fuzz)([^a-z]\w*)?",
    hooks=r"(Setup|TearDown)(Test|Suite)",
    skips=r"^(t|b|tb)\.Skip(f|Now)?|T\.Skipf?",
    skip_comments=r"(?m)^//go:build ignore",
    platforms=r"GOOS|GOARCH|testing\.Short",
    subjects=r"Expect",
    asserts=r"(assert|require|Assert|Require)\.\w+|^(assert|require)[A-Z]\w*"
    r"|^self\.((Not|No)?(Equal|Nil|Error|Empty|Contains)\w*|True|False|Len)",
    handles=r"t|b|tb|T",
    expected_first=True,
    fails=r"^(t|b|tb)\.(Error|Fatal|Fail)\w*|(assert|require)\.Fail\w*",
    tolerances={"InEpsilon": Tolerance(("relative",))},
    suppressions=r"//\s*(nolint|lint:ignore|#nosec)",
)


def _mark_type(node: Node) -> Iterator[tuple[MarkKind, str | None]]:
    kind = marks.field(node, "type")
    if kind and kind.type == "struct_type":
        yield "record", ""
        for member in (each for group in parts(kind) for each in parts(group)):
            names = [each for each in member.children_by_field_name("name") if each.is_named]
            names = names or member.children_by_field_name("type")
            yield from (("field", literals.text(each)) for each in names)


LANGUAGE = Language(
    name="go",
    spelling=Spelling(
        fail=b'if true { panic("tieout canary") }',
        fail_on_load=b'func init() { panic("tieout canary") }',
        null=b"nil",
    ),
    folder_scope=True,
    grammars={"": "tree_sitter_go:language"},
    linking=Linking(
        targets=_targets,
        spelled_modules=rb'(?m)^(?:import)?[ \t]+(?:\w+ )?"([\w.\-/]+)"',
        folder_is_module=True,
        shares_folder=True,
        built_ins=frozenset(_BUILT_INS.split()),
        # A method, and a line of a `const (..)` or of an interface.
        bindings=(*BINDINGS, rb"\) NAME[(\[]", rb"(?m)^\tNAME(?: +[\w*\[]|$|\(.*\) [\w(*\[])"),
        unlisted=rb'(?m)^(import |\t)\. "',
    ),
    testing=_TESTING,
    marks={
        "type_spec": _mark_type,
        "import_spec": lambda node: [("package", literals.text(marks.field(node, "path"))[1:-1])],
        # The grammar takes a generic call with one argument, `first[int](items)`, for a conversion.
        "type_conversion_expression": lambda node: [("callee", marks.last_name(marks.field(node, "type")))],
    },
    rules=table(
        {
            "source_file var_declaration var_spec_list type_declaration import_declaration "
            "import_spec_list": rules.of("block", "flat"),
            "block": lambda low, node: low.make("block", node, *_statements(low, node)),
            "package_clause empty_statement": rules.ignore,
            "parenthesized_expression expression_statement literal_element": rules.first,
            "labeled_statement": rules.last,
            "identifier field_identifier type_identifier package_identifier label_name iota": rules.name,
            "int_literal float_literal": rules.number,
            "true false rune_literal": rules.verbatim,
            "nil": rules.word("literal", "null"),
            "interpreted_string_literal": rules.string,
            "raw_string_literal": lambda low, node: rules.quoted(low, node, low.text(node)[1:-1], raw=True),
            "selector_expression": rules.member("operand", "field"),
            "qualified_type": rules.member("package", "name"),
            "index_expression": rules.fields("index", "operand", "index"),
            "call_expression": _call,
            "variadic_argument": rules.of("op", "..."),
            "composite_literal literal_value": _composite,
            "keyed_element": _keyed,
            "expression_list": _values,
            "binary_expression": rules.binary,
            "unary_expression": rules.unary,
            "inc_statement dec_statement": rules.step,
            "assignment_statement": _assignment,
            "short_var_declaration": rules.fields("assign", "left", "right", text="let"),
            "receive_statement": _receive,
            "var_spec const_spec": _specification,
            "const_declaration": _constants,
            "if_statement": lambda low, node: _initialised(low, node, rules.branches(low, node)),
            "expression_switch_statement type_switch_statement select_statement": _switch,
            "for_statement": _for,
            "defer_statement": rules.of("defer", "defer"),
            "go_statement": rules.of("defer", "go"),
            "return_statement": _return,
            "break_statement": rules.of("break"),
            "continue_statement": rules.of("continue"),
            "function_declaration method_declaration func_literal": _function,
            "type_spec type_alias": _type,
            "import_spec": _import,
        }
    ),
)
