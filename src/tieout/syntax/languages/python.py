"""Python."""

import builtins
import posixpath
from collections.abc import Iterator

from tree_sitter import Node

from tieout.syntax import rules
from tieout.syntax.language import Language, Lowering, Rule, parts, table
from tieout.syntax.linking import Linking, Project, Target, relative, submodules
from tieout.syntax.model import NOTHING, Code, Parts, dotted
from tieout.syntax.spelling import Spelling
from tieout.syntax.testing import Testing, Tolerance

_COMPARISONS = {"is": "===", "is not": "!==", "<>": "!="}


def _string(low: Lowering, node: Node) -> Code:
    opening, *pieces, _ = node.children
    prefix = low.text(opening).lower()
    lowered = (
        low(each) if each.type == "interpolation" else rules.quoted(low, each, low.text(each), "r" in prefix)
        for each in pieces
    )
    found = rules.template(low, node, lowered)
    return low.make("op", node, found, text="bytes") if "b" in prefix else found


def _interpolation(low: Lowering, node: Node) -> Code:
    value = node.child_by_field_name("expression")
    how = low.source[value.end_byte : node.end_byte - 1].decode(errors="replace") if value else ""
    return low.make("op", node, low(value), text=f"format{how}") if how.strip() else low(value)


def _statement(low: Lowering, node: Node) -> Code:
    inner = parts(node)
    if len(inner) > 1:
        return low.make("list", node, *low.each(inner), text="tuple")
    is_prose = inner[0].type in ("string", "concatenated_string", "ellipsis")
    return NOTHING if is_prose else low(inner[0])


def _comparison(low: Lowering, node: Node) -> Code:
    operands = low.inside(node)
    operators = [each.type for each in node.children_by_field_name("operators")]
    links = [
        Code("op", _COMPARISONS.get(operator, operator), (left, right), left.start, right.end)
        for left, operator, right in zip(operands, operators, operands[1:], strict=False)
    ]
    return links[0] if len(links) == 1 else low.make("and", node, *links)


def _call(low: Lowering, node: Node) -> Code:
    listed = node.child_by_field_name("arguments")
    callee = low.field(node, "function")
    arguments = low.inside(listed) if listed and listed.type == "argument_list" else (low(listed),)
    called = dotted(callee)
    if called in ("cast", "t.cast", "typing.cast") and len(arguments) == 2:
        return arguments[1]
    if called == "isinstance" and len(arguments) == 2:
        kinds = arguments[1].kids if arguments[1].kind == "list" and arguments[1].kids else arguments[1:]
        tests = [rules.equals(arguments[0], kind, "instanceof") for kind in kinds]
        return (
            low.make("or", node, *tests) if tests[1:] else low.make("op", node, *arguments, text="instanceof")
        )
    found = low.make("call", node, callee, *arguments)
    return low.make("raise", node, found) if called in ("sys.exit", "abort", "flask.abort") else found


def _assignment(low: Lowering, node: Node) -> Code:
    target, value = low.field(node, "left"), low.field(node, "right")
    if annotations := _annotations(low, node):
        value = low.make("other", node, *annotations, value, text="decorated")
    return low.make("assign", node, target, value)


def _annotations(low: Lowering, node: Node) -> tuple[Code, ...]:
    """A type does nothing, but a call in one does: `Annotated[User, Depends(admin)]`."""
    annotation = node.child_by_field_name("type")
    if annotation is None or "(" not in low.text(annotation):
        return ()
    return tuple(each for each in low(annotation).walk() if each.kind == "call")[:1]


def _if(low: Lowering, node: Node) -> Code:
    kids, otherwise = [low.field(node, "condition"), low.field(node, "consequence")], NOTHING
    if kids[0].text == "TYPE_CHECKING":
        kids[0] = low.make("literal", kids[0], text="false")
    for clause in node.children_by_field_name("alternative"):
        if clause.type == "elif_clause":
            kids += (low.field(clause, "condition"), low.field(clause, "consequence"))
        else:
            otherwise = low.field(clause, "body")
    return low.make("if", node, *kids, otherwise, text="if")


def _conditional(low: Lowering, node: Node) -> Code:
    yes, test, no = low.inside(node)
    return low.make("if", node, test, yes, no, text="choice")


def _loop(rule: Rule) -> Rule:
    def with_else(low: Lowering, node: Node) -> Code:
        loop, clause = rule(low, node), node.child_by_field_name("alternative")
        if clause is None:
            return loop
        finished = low.make("other", clause.children[0], text="no break")
        after = low.make("if", clause, finished, low.field(clause, "body"), NOTHING, text="if")
        return low.make("block", node, loop, after)

    return with_else


def _comprehension(built: str) -> Rule:
    def rule(low: Lowering, node: Node) -> Code:
        element, *clauses = parts(node)
        body = low.make("op", element, low(element), text="yield")
        for clause in reversed(clauses):
            if clause.type == "if_clause":
                body = low.make("if", clause, rules.first(low, clause), body, NOTHING, text="choice")
            else:
                source = low.field(clause, "right")
                body = low.make("loop", clause, low.field(clause, "left"), source, body, text="each")
        return low.make("collect", node, body, text=built)

    return rule


def _try(low: Lowering, node: Node) -> Code:
    catches, cleanup, after = [], NOTHING, []
    for clause in parts(node)[1:]:
        if clause.type == "finally_clause":
            cleanup = rules.last(low, clause)
        elif clause.type == "else_clause":
            succeeded = low.make("other", clause.children[0], text="no error")
            after.append(low.make("if", clause, succeeded, low.field(clause, "body"), NOTHING, text="if"))
        else:
            alias, kinds = NOTHING, list[Code]()
            for value in clause.children_by_field_name("value"):
                if value.type == "as_pattern":
                    alias = low.field(value, "alias")
                caught = rules.first(low, value) if value.type == "as_pattern" else low(value)
                kinds += caught.kids if caught.kind == "list" else (caught,)
            catches.append(low.make("catch", clause, alias, rules.last(low, clause), *kinds))
    found = low.make("try", node, low.field(node, "body"), *catches, cleanup)
    return low.make("block", node, found, *after) if after else found


def _with(low: Lowering, node: Node) -> Code:
    body = low.field(node, "body")
    for item in reversed(parts(parts(node)[0])):
        value = parts(item)[0]
        is_named = value.type == "as_pattern"
        held = rules.first(low, value) if is_named else low(value)
        if held.kind == "call" and dotted(held.kids[0]).endswith("suppress"):
            body = low.make(
                "try", node, body, low.make("catch", item, NOTHING, NOTHING, *held.kids[1:]), NOTHING
            )
        else:
            resource = low.make("assign", item, low.field(value, "alias"), held) if is_named else held
            body = low.make("with", node, resource, body)
    return body


def _match(low: Lowering, node: Node) -> Code:
    subjects, arms = low.each(node.children_by_field_name("subject")), []
    subject = subjects[0] if len(subjects) == 1 else low.make("list", node, *subjects, text="tuple")
    for clause in parts(node.child_by_field_name("body")):
        patterns = low.each(each for each in parts(clause) if each.type == "case_pattern")
        pattern = patterns[0] if len(patterns) == 1 else low.make("list", clause, *patterns, text="tuple")
        test = None if pattern.text == "_" else low.make("matches", pattern, subject, pattern)
        if guard := clause.child_by_field_name("guard"):
            test = Code(
                "and", "", (*filter(None, [test]), rules.first(low, guard)), pattern.start, guard.end_byte
            )
        arms.append((test, low.field(clause, "consequence")))
    return rules.cases(low, node, arms)


def _case_pattern(low: Lowering, node: Node) -> Code:
    if not parts(node):
        return low.make("name", node, text="_")
    return rules.unary(low, node) if node.children[0].type == "-" else rules.first(low, node)


def _dotted_name(low: Lowering, node: Node) -> Code:
    head, *rest = parts(node)
    found = low(head)
    for each in rest:
        found = low.make("attr", node, found, text=low.text(each))
    return found


def _parameter(low: Lowering, node: Node) -> Code:
    named = node if node.type != "typed_parameter" else parts(node)[0]
    pattern = low(named.child_by_field_name("name") or named)
    return low.make("parameter", node, pattern, low.field(node, "value"), *_annotations(low, node))


def _function(low: Lowering, node: Node) -> Code:
    def read() -> Parts:
        listed = [
            each for each in parts(node.child_by_field_name("parameters")) if "separator" not in each.type
        ]
        own = [_parameter(low, each) for each in listed]
        is_method = bool(own) and own[0].kids[0].text in ("self", "cls")
        body = low.field(node, "body")
        body = rules.returning(body) if node.type == "lambda" else body
        return Parts(tuple(own[is_method:]), body, rules.keywords(low, node, "async"))

    return low.routine(node, low.name(node), read, "cls")


def _class(low: Lowering, node: Node) -> Code:
    bases = low.inside(node.child_by_field_name("superclasses"))
    return low.make("class", node, low.field(node, "body"), *bases, text=low.name(node))


def _decorated(low: Lowering, node: Node) -> Code:
    *decorators, definition = parts(node)
    return rules.decorated(low(definition), [rules.first(low, each) for each in decorators], node.start_byte)


def _import(low: Lowering, node: Node) -> Code:
    names = [
        (low.name(each, "alias") or low.text(each), low.name(each) or low.text(each))
        for each in node.children_by_field_name("name")
    ]
    if node.type == "import_from_statement":
        return rules.imported(low, node, low.name(node, "module_name"), names or [("*", "*")])
    return low.make(
        "block", node, *(rules.imported(low, node, module, [(local, "*")]) for local, module in names)
    )


def _subscript(low: Lowering, node: Node) -> Code:
    return low.make(
        "index", node, low.field(node, "value"), *low.each(node.children_by_field_name("subscript"))
    )


def _keyword(low: Lowering, node: Node) -> Code:
    return low.make("pair", node, low.field(node, "value"), text=low.name(node))


def _yield(low: Lowering, node: Node) -> Code:
    return low.make(
        "op", node, *low.inside(node), text=" ".join(c.type for c in node.children if not c.is_named)
    )


def _is_docstring(node: Node) -> bool:
    holder = node.parent.parent if node.parent and "string" in node.type else None
    return holder is not None and holder.type == "expression_statement"


def _targets(code: Code, importer: str, project: Project) -> Iterator[Target]:
    def resolve(module: str) -> tuple[str, ...]:
        if "/" in module:
            return (module,)
        # `import json` does not mean some package's json.py.
        in_package = posixpath.join(posixpath.dirname(importer), "__init__.py") in project.tree.entries()
        beside = () if in_package else (relative(importer, module),)
        return (f"/{module}", f"/src/{module}", f"/lib/{module}", *beside)

    if code.kind == "import":
        module = code.text.lstrip(".").replace(".", "/")
        if dots := len(code.text) - len(module):
            module = relative(importer, "../" * (dots - 1) + module) or "/"
        yield from submodules(code, resolve, module)


def _still_importable(path: str, project: Project) -> bool:
    """A folder needs no `__init__.py`, and a package may put another module in this one's place."""
    module = path.removesuffix(".py").removesuffix("/__init__")
    if any(each.startswith(f"{module}/") and each.endswith(".py") for each in project.tree.entries()):
        return True
    return b"sys.modules[" in project.text(posixpath.join(posixpath.dirname(module), "__init__.py"))


_TESTING = Testing(
    files=r"^(?!(.*/)?\.[^/]+/)(.*/)?(test[^/]*|[^/]*_tests?)\.py$",
    functions=r"test\w*",
    classes=r"Test\w*",
    hooks=r"(async)?([sS]et[uU]p|[tT]ear[dD]own)(Class|Module|_\w+)?|pytest_\w+",
    fixtures=r"fixture",
    uses=r"usefixtures",
    group_marks=r"pytestmark",
    setup_files=r"(^|/)conftest\.py$",
    tables=r"parametrize|parameterized\.expand",
    lists=r"param",
    skips=r"(pytest|unittest|mark|py\.test)\.skip(\.Exception)?|pytest\.xfail|skipTest|SkipTest|expectedFailure",
    skips_if=r"skip[iI]f|mark\.xfail",
    skips_unless=r"skipUnless",
    switches=r"__test__",
    overrides=r"collect_ignore(_glob)?(\.\w+)?|^items(\.(remove|pop|clear))?|pytest_deselected|exitstatus"
    r"|testsfailed|\w+\.outcome|force_result|os\._exit|pytest\.exit|runtest|TestCase\.(assert\w+|fail|run)",
    always=r"version_info\S* >=? \[[23](, \d)?\]",
    subjects=r"expect|assert_that",
    asserts=r"_?assert\w*|pytest\.(raises|warns)",
    methods=r"assert_(not_|any_|has_)?(call|await)\w*",
    tolerances={
        "approx": Tolerance(("relative", "absolute"), 1e-12, 1e-6),
        r"math\.isclose": Tolerance((), 0, 1e-9),
        "isclose|allclose": Tolerance(("relative", "absolute"), 1e-8, 1e-5),
        "assert_allclose": Tolerance(("relative", "absolute"), 0, 1e-7),
        "assert_close": Tolerance((), 1e-5, 1.3e-6),
        r"assert(Not)?AlmostEquals?|assert_(array_)?almost_equal": Tolerance(("digits",), 5e-8),
    },
    failures=r"(Base)?Exception|AssertionError",
    conversions=r"^(list|tuple|dict|float|staticmethod)|tolist|Decimal",
    lazy=r"^(map|filter)|starmap|partial",
    patches=r"^patch(\.object)?|(mock|mocker)\.patch(\.object)?|setattr|monkeypatch\.setitem",
    comment="#",
    suppressions=r"#\s*(noqa|type:\s*ignore|(pyright|ty):\s*ignore|pylint:\s*disable|(ruff|flake8):\s*noqa"
    r"|mypy:\s*(ignore-errors|disable)|nosec|pragma:\s*no cover)",
)

LANGUAGE = Language(
    name="python",
    spelling=Spelling(
        fail=b'raise RuntimeError("tieout canary")',
        fail_on_load=b'raise RuntimeError("tieout canary")',
        never=b"(False and (%s))",
        always=b"(True or (%s))",
        skip=b"if False: %s",
        both=b" and ",
        either=b" or ",
        null=b"None",
        idle_handler=b"except (): raise",
        inert=(b"r'''", b"'''"),
    ),
    grammars={"": "tree_sitter_python:language"},
    constructors=("__init__", "__post_init__"),
    block_scope=False,
    negation="not ",
    empty_statement="pass",
    is_prose=_is_docstring,
    linking=Linking(
        targets=_targets,
        optional=rb"(try:|raises\(.*:|suppress\(.*:)\s*$",
        inner_imports=rb"import ",
        indexes=("__init__",),
        stand_ins=("pyi", "pyx"),
        still_importable=_still_importable,
        built_ins=frozenset(dir(builtins)),
        unlisted=rb"__getattr__",
    ),
    testing=_TESTING,
    void="null",
    rules=table(
        {
            "module block": rules.of("block"),
            "pass_statement future_import_statement type_alias_statement": rules.ignore,
            "global_statement nonlocal_statement": rules.of("op", "global"),
            "parenthesized_expression as_pattern_target type": rules.first,
            "expression_statement": _statement,
            "identifier": rules.name,
            "integer float": rules.number,
            "true": rules.word("literal", "true"),
            "false": rules.word("literal", "false"),
            "none": rules.word("literal", "null"),
            "string": _string,
            "interpolation": _interpolation,
            "concatenated_string": lambda low, node: rules.template(low, node, low.inside(node)),
            "attribute": rules.member("object", "attribute"),
            "subscript": _subscript,
            "call": _call,
            "keyword_argument": _keyword,
            "list_splat list_splat_pattern": rules.of("op", "..."),
            "dictionary_splat dictionary_splat_pattern": rules.of("op", "**"),
            "pair": lambda low, node: rules.pair(low, node, low.field(node, "key"), low.field(node, "value")),
            "dictionary": rules.of("record"),
            "list list_pattern": rules.of("list"),
            "tuple tuple_pattern pattern_list expression_list": rules.of("list", "tuple"),
            "set": rules.of("list", "set"),
            "list_comprehension": _comprehension("list"),
            "set_comprehension": _comprehension("set"),
            "dictionary_comprehension": _comprehension("record"),
            "generator_expression": _comprehension("generator"),
            "binary_operator boolean_operator": rules.binary,
            "not_operator unary_operator await": rules.unary,
            "comparison_operator": _comparison,
            "conditional_expression": _conditional,
            "yield": _yield,
            "assignment": _assignment,
            "named_expression": rules.fields("assign", "name", "value"),
            "augmented_assignment": rules.augmented,
            "delete_statement": rules.of("op", "delete"),
            "if_statement": _if,
            "assert_statement": lambda low, node: rules.assertion(low, node, *low.inside(node)),
            "for_statement": _loop(rules.fields("loop", "left", "right", "body", text="each")),
            "while_statement": _loop(rules.while_loop),
            "try_statement": _try,
            "with_statement": _with,
            "match_statement": _match,
            "case_pattern": _case_pattern,
            "union_pattern": rules.of("or"),
            "class_pattern": rules.of("call"),
            "dotted_name": _dotted_name,
            "return_statement": rules.of("return"),
            "raise_statement": rules.of("raise"),
            "break_statement": rules.of("break"),
            "continue_statement": rules.of("continue"),
            "function_definition lambda": _function,
            "class_definition": _class,
            "decorated_definition": _decorated,
            "import_statement import_from_statement": _import,
        }
    ),
)
