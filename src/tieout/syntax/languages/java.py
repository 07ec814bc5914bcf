"""Java."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from tieout.syntax import literals, marks, rules
from tieout.syntax.language import Language, Lowering, parts, table
from tieout.syntax.linking import BINDINGS, Linking
from tieout.syntax.marks import MarkKind
from tieout.syntax.model import NOTHING, Code, Parts
from tieout.syntax.spelling import Spelling
from tieout.syntax.testing import Testing

# These speak to the compiler and to linters only.
_ADVICE = ("Override", "SuppressWarnings", "Nullable", "NonNull", "Nonnull", "Deprecated", "SafeVarargs")


def _modifiers(low: Lowering, node: Node) -> tuple[Code, ...]:
    listed = node.children[0] if node.child_count else node
    if listed.type != "modifiers":
        return ()
    annotations = (each for each in parts(listed) if low.name(each) not in _ADVICE)
    return (*low.each(annotations), *rules.keywords(low, listed, "synchronized", "volatile", "transient"))


def _call(low: Lowering, node: Node) -> Code:
    holder, name = low.field(node, "object"), low.field(node, "name")
    callee = name if holder is NOTHING else Code("attr", name.text, (holder,), holder.start, name.end)
    return low.make("call", node, callee, *low.inside(node.child_by_field_name("arguments")))


def _creation(low: Lowering, node: Node) -> Code:
    members = (each for part in parts(node) if part.type == "class_body" for each in low(part).kids)
    return low.make("call", node, *rules.call("type")(low, node).kids, *members)


def _reference(low: Lowering, node: Node) -> Code:
    return low.make("attr", node, rules.first(low, node), text=low.text(node.children[-1]))


def _instanceof(low: Lowering, node: Node) -> Code:
    subject, kind = low.field(node, "left"), node.child_by_field_name("right") or parts(node)[-1]
    if alias := node.child_by_field_name("name"):
        subject = low.make("assign", node, low(alias), subject, text="let")
    return low.make("op", node, subject, low(kind), text="instanceof")


def _variables(low: Lowering, node: Node) -> Code:
    modifiers, found = _modifiers(low, node), list[Code]()
    for each in node.children_by_field_name("declarator"):
        variable = low.make("assign", each, low.field(each, "name"), low.field(each, "value"), text="let")
        found.append(rules.decorated(variable, modifiers, None if found else node.start_byte))
    return found[0] if len(found) == 1 else low.make("block", node, *found, text="flat")


def _switch(low: Lowering, node: Node) -> Code:
    subject, arms = low.field(node, "condition"), []
    groups = parts(node.child_by_field_name("body"))
    for group in groups:
        values = [
            each for label in parts(group) if label.type == "switch_label" for each in low.inside(label)
        ]
        body = low.each(each for each in parts(group) if each.type != "switch_label")
        arms.append((group, [rules.equals(subject, each) for each in values], body))
    if groups and groups[0].type == "switch_rule":
        return rules.cases(
            low, node, [(rules.any_of(tests) if tests else None, body[0]) for _, tests, body in arms]
        )
    return rules.falling_cases(low, node, arms)


def _try(low: Lowering, node: Node) -> Code:
    body, catches, cleanup = low.field(node, "body"), [], NOTHING
    for each in reversed(parts(node.child_by_field_name("resources"))):
        is_named = each.child_by_field_name("value") is not None
        held = (
            rules.fields("assign", "name", "value", text="let")(low, each)
            if is_named
            else rules.first(low, each)
        )
        body = low.make("with", node, held, body)
    for clause in parts(node):
        if clause.type == "catch_clause":
            caught = parts(clause)[0]
            kinds = (kind for each in parts(caught) if each.type == "catch_type" for kind in low.inside(each))
            catches.append(
                low.make("catch", clause, low.field(caught, "name"), low.field(clause, "body"), *kinds)
            )
        elif clause.type == "finally_clause":
            cleanup = rules.last(low, clause)
    return low.make("try", node, body, *catches, cleanup)


def _parameter(low: Lowering, node: Node) -> Code:
    named = parts(node)[-1] if node.type == "spread_parameter" else node
    return low.make(
        "parameter", node, low(named.child_by_field_name("name") or named), NOTHING, *_modifiers(low, node)
    )


def _function(low: Lowering, node: Node) -> Code:
    def read() -> Parts:
        listed, inner = node.child_by_field_name("parameters"), node.child_by_field_name("body")
        own = [listed] if listed and listed.type == "identifier" else parts(listed)
        body = (
            low(inner)
            if inner is None or inner.type in ("block", "constructor_body")
            else rules.returning(low(inner))
        )
        return Parts(tuple(_parameter(low, each) for each in own), body, _modifiers(low, node))

    return low.routine(node, low.name(node), read)


def _class(low: Lowering, node: Node) -> Code:
    header = [*_modifiers(low, node), *low.inside(node.child_by_field_name("superclass"))]
    for listed in parts(node.child_by_field_name("interfaces")):
        header += low.inside(listed)
    components = (
        low.make("assign", each, low.field(each, "name"), NOTHING, text="let")
        for each in parts(node.child_by_field_name("parameters"))
    )
    body = low.make("block", node, *components, *low.field(node, "body").kids)
    return low.make("class", node, body, *header, text=low.name(node))


def _constant(low: Lowering, node: Node) -> Code:
    value = low.make(
        "list", node, *low.inside(node.child_by_field_name("arguments")), *low.field(node, "body").kids
    )
    return low.make("assign", node, low.field(node, "name"), value if value.kids else NOTHING, text="let")


def _import(low: Lowering, node: Node) -> Code:
    module, _, name = ".".join(map(low.text, parts(node))).rpartition(".")
    return rules.imported(low, node, module, [(name, name)])


_TESTING = Testing(
    functions=r"test\w*",
    marks=r"\w*Test|TestFactory",
    hooks=r"(Before|After)(Each|All|Class|Method)?|setUp|tearDown",
    tables=r"ValueSource|MethodSource",
    text_tables=r"CsvSource",
    lists=r"(Stream|List|Arguments)\.of|asList|arguments",
    skips=r"Disabled|Ignore|Assumptions\.abort",
    skips_if=r"assumeFalse|Disabled\w+",
    skips_unless=r"assumeTrue|Enabled\w+",
    switches=r"enabled",
    platforms=r"(?i)\bos\b|jre|windows|linux|\bmac\b|version",
    expected_first=True,
    failures=r"Throwable|Error|Assertion(Failed)?Error",
    stubs=r"then(Return|Answer)|willReturn",
    suppressions=r"@Suppress(FB)?Warnings|NOSONAR|NOPMD|CHECKSTYLE:\s*OFF",
)


def _mark_fields(node: Node) -> Iterator[tuple[MarkKind, str | None]]:
    words = (word.type for part in parts(node) if part.type == "modifiers" for word in part.children)
    is_named_class = (
        node.parent and node.parent.parent and node.parent.parent.type.endswith(("declaration", "body"))
    )
    if "static" not in words and is_named_class:
        yield from (("field", marks.last_name(each)) for each in node.children_by_field_name("declarator"))


def _mark_record(node: Node) -> Iterator[tuple[MarkKind, str | None]]:
    yield "record", ""
    yield from (("field", marks.last_name(each)) for each in parts(marks.field(node, "parameters")))


def _mark_import(node: Node) -> Iterator[tuple[MarkKind, str | None]]:
    for path in parts(node)[:1]:
        yield "package", re.split(r"\.[A-Z]", literals.text(path))[0]


LANGUAGE = Language(
    name="java",
    spelling=Spelling(
        fail=b'if (true) throw new Error("tieout canary");',
        fail_on_load=b"final class Unloadable { TieoutCanary field; }",
        idle_handler=b"catch (VirtualMachineError passed) { throw passed; }",
    ),
    folder_scope=True,
    grammars={"": "tree_sitter_java:language"},
    implicit_self=True,
    linking=Linking(
        spelled_modules=rb"(?m)^import (?:static )?([a-z_\d.]+\.\w+)",
        stand_ins=("kt", "scala", "groovy"),
        shares_folder=True,
        bindings=(*BINDINGS, rb"[\w>\]] (?<!return )(?<!new )(?<!-> )NAME[(;]"),
    ),
    testing=_TESTING,
    marks={
        "field_declaration": _mark_fields,
        "record_declaration": _mark_record,
        "import_declaration": _mark_import,
        "method_reference": lambda node: [("callee", literals.text(node.children[-1]))],
    },
    rules=table(
        {
            "program block constructor_body class_body interface_body enum_body "
            "enum_body_declarations": rules.of("block"),
            "package_declaration type_arguments module_declaration": rules.ignore,
            "parenthesized_expression expression_statement generic_type": rules.first,
            "labeled_statement static_initializer scoped_type_identifier": rules.last,
            "cast_expression": lambda low, node: (
                low.whole(node) if low.name(node, "type").islower() else rules.last(low, node)
            ),
            "identifier type_identifier super": rules.name,
            "this": rules.word("name", "self"),
            "decimal_integer_literal hex_integer_literal decimal_floating_point_literal": rules.number,
            "true false null_literal character_literal": rules.verbatim,
            "string_literal": rules.string,
            "field_access": rules.member("object", "field"),
            "method_reference": _reference,
            "array_access": rules.fields("index", "array", "index"),
            "method_invocation": _call,
            "object_creation_expression": _creation,
            "explicit_constructor_invocation": rules.call("constructor"),
            "annotation marker_annotation": rules.call("name"),
            "element_value_pair": lambda low, node: low.make(
                "pair", node, low.field(node, "value"), text=low.name(node, "key")
            ),
            "array_initializer element_value_array_initializer": rules.of("list"),
            "binary_expression": rules.binary,
            "unary_expression": rules.unary,
            "instanceof_expression": _instanceof,
            "ternary_expression": rules.ternary,
            "update_expression": rules.step,
            "assignment_expression": rules.augmented,
            "local_variable_declaration field_declaration constant_declaration": _variables,
            "if_statement": rules.branches,
            "assert_statement": lambda low, node: rules.assertion(low, node, *low.inside(node)),
            "switch_expression": _switch,
            "for_statement": rules.for_loop("init"),
            "enhanced_for_statement": rules.fields("loop", "name", "value", "body", text="each"),
            "while_statement": rules.while_loop,
            "do_statement": rules.do_loop,
            "try_statement try_with_resources_statement": _try,
            "synchronized_statement": rules.of("with"),
            "return_statement": rules.of("return"),
            "throw_statement": rules.of("raise"),
            "break_statement": rules.of("break"),
            "continue_statement": rules.of("continue"),
            "method_declaration constructor_declaration compact_constructor_declaration "
            "lambda_expression": _function,
            "class_declaration interface_declaration enum_declaration record_declaration": _class,
            "enum_constant": _constant,
            "annotation_type_declaration": rules.declared_type,
            "import_declaration": _import,
        }
    ),
)
