"""JavaScript and TypeScript, with or without JSX, and the scripts of Vue, Svelte and Astro components."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from tieout.syntax import literals, marks, rules
from tieout.syntax.language import Language, Lowering, Script, parts, table
from tieout.syntax.linking import Linking, Project, Target, relative, taken
from tieout.syntax.marks import MarkKind
from tieout.syntax.model import NOTHING, Code, Parts, Routine, dotted
from tieout.syntax.spelling import Spelling
from tieout.syntax.testing import Testing, Tolerance

_INLINE_IMPORT = re.compile(rb"""import\(["'][^"'\n]*["']\)(?=[.>])(?!\.(then|catch|finally)\()""")
# A function that is handed to one of these is still called by the name of the variable.
_MEMOS = ("useCallback", "memo", "forwardRef")
_COMPONENTS = ("vue", "svelte", "astro")
_FRONT_MATTER = re.compile(rb"(?ms)\s*^---[ \t]*$(.*?)^---")
_SCRIPT = re.compile(
    rb"(?ms)<!--.*?(?:-->|\Z)"
    rb"""|^[ \t]*<script\b((?:"[^"]*"|'[^']*'|[^>"'])*+)(?<!/)>(.*?)(?:</script\s*>|\Z)"""
)
_BUILT_INS = "fetch structuredClone btoa atob URL AbortController TextEncoder TextDecoder isNaN"


def _prepare(source: bytes) -> bytes:
    """Blank the TypeScript that the grammar lacks."""
    source = source.replace(b"export type * ", b"export      * ")
    return _INLINE_IMPORT.sub(lambda match: b"_" * len(match[0]), source)


def _scripts(suffix: str, source: bytes) -> list[Script] | None:
    if suffix not in _COMPONENTS:
        return None
    front = _FRONT_MATTER.match(source) if suffix == "astro" else None
    found = [Script(*front.span(1), "ts")] if front else []
    for match in _SCRIPT.finditer(source, front.end() if front else 0):
        if match[2] is not None and not re.search(rb"json|text/(?!javascript|typescript)|coffee", match[1]):
            found.append(Script(*match.span(2), "tsx" if re.search(rb"lang=.[jt]sx", match[1]) else "ts"))
    return found


def _statement(low: Lowering, node: Node) -> Code:
    """`ready && start()` is an `if`."""
    code = rules.first(low, node)
    if code.kind != "and":
        return code
    *tests, action = code.kids
    test = Code("and", "", tuple(tests), tests[0].start, tests[-1].end) if tests[1:] else tests[0]
    return low.make("if", node, test, action, NOTHING, text="if")


def _template(low: Lowering, node: Node) -> Code:
    pieces = (
        rules.first(low, each)
        if each.type == "template_substitution"
        else rules.quoted(low, each, low.text(each))
        for each in node.named_children
    )
    return rules.template(low, node, pieces)


def _holder(low: Lowering, node: Node, field: str) -> Code:
    """What stands before a `.`, `[` or `(`, with its `?.` if it has one."""
    holder = low.field(node, field)
    is_optional = node.child_count > 2 and node.children[1].type in ("optional_chain", "?.")
    return low.make("op", holder, holder, text="?") if is_optional else holder


def _member(low: Lowering, node: Node) -> Code:
    return low.make("attr", node, _holder(low, node, "object"), text=low.name(node, "property"))


def _call(low: Lowering, node: Node) -> Code:
    callee, listed = _holder(low, node, "function"), node.child_by_field_name("arguments")
    arguments = low.inside(listed) if listed and listed.type == "arguments" else (low(listed),)
    if callee.text == "assert" and arguments:
        return rules.assertion(low, node, *arguments)
    found = low.make("call", node, callee, *arguments)
    return (
        low.make("raise", node, found)
        if callee.text == "exit" and dotted(callee) == "process.exit"
        else found
    )


def _unary(low: Lowering, node: Node) -> Code:
    return rules.last(low, node) if node.children[0].type == "void" else rules.unary(low, node)


def _pair(low: Lowering, node: Node) -> Code:
    key, value = node.child_by_field_name("key"), low.field(node, "value")
    if key and key.type == "property_identifier":
        return low.make("pair", node, value, text=low.text(key))
    return rules.pair(low, node, low(key), value)


def _shorthand(low: Lowering, node: Node) -> Code:
    return low.make("pair", node, rules.name(low, node), text=low.text(node))


def _shorthand_default(low: Lowering, node: Node) -> Code:
    left = low.field(node, "left")
    pattern = left.kids[0] if left.kind == "pair" else left
    return low.make(
        "pair", node, low.make("default", node, pattern, low.field(node, "right")), text=left.text
    )


def _object(low: Lowering, node: Node) -> Code:
    kids = (
        low.make("pair", each, each, text=each.text) if each.kind == "function" else each
        for each in low.inside(node)
    )
    return low.make("record", node, *kids)


def _declarator(low: Lowering, node: Node) -> Code:
    target, value = low.field(node, "name"), low.field(node, "value")
    loaded = value.kids[0] if value.text == "await" and value.kids else value
    if loaded.kind == "call" and len(loaded.kids) > 1:
        callee, argument, *rest = loaded.kids
        if callee.text in ("require", "import") and rules.is_string(argument):
            names = [(each.kids[0].text, each.text) for each in target.kids if each.kind == "pair"]
            return rules.imported(low, node, argument.text[1:], names or [(target.text, "*")])
        if callee.text in _MEMOS and isinstance(argument, Routine):
            memo = Code(
                "call",
                "",
                (callee, *rest),
                rest[0].start if rest else callee.start,
                value.end if rest else callee.end,
            )
            end, value = value.end, rules.decorated(argument, [memo])
            value.end = end  # Its list of dependencies is part of its text.
    return low.make("assign", node, target, value, text="let")


def _declaration(low: Lowering, node: Node) -> Code:
    kids = low.inside(node)
    return (
        rules.decorated(kids[0], (), node.start_byte)
        if len(kids) == 1
        else low.make("block", node, *kids, text="flat")
    )


def _for(low: Lowering, node: Node) -> Code:
    start, test, then = (low.field(node, each) for each in ("initializer", "condition", "increment"))
    return rules.counted_loop(low, node, start, test, then)


def _for_each(low: Lowering, node: Node) -> Code:
    source = low.field(node, "right")
    for keyword in rules.keywords(low, node, "in", "await"):
        source = low.make("op", source, source, text=keyword.text)
    return low.make("loop", node, low.field(node, "left"), source, low.field(node, "body"), text="each")


def _switch(low: Lowering, node: Node) -> Code:
    subject, arms = low.field(node, "value"), []
    for case in parts(node.child_by_field_name("body")):
        values = low.each(case.children_by_field_name("value"))
        tests = [each if subject.text == "true" else rules.equals(subject, each, "===") for each in values]
        arms.append((case, tests, low.each(each for each in case.children_by_field_name("body"))))
    return rules.falling_cases(low, node, arms)


def _try(low: Lowering, node: Node) -> Code:
    catches = low.each(node.children_by_field_name("handler"))
    return low.make("try", node, low.field(node, "body"), *catches, low.field(node, "finalizer"))


def _parameter(low: Lowering, node: Node) -> Code:
    if node.type == "assignment_pattern":
        return low.make("parameter", node, low.field(node, "left"), low.field(node, "right"))
    pattern = low(node.child_by_field_name("pattern") or node)
    decorators = low.each(node.children_by_field_name("decorator"))
    return low.make("parameter", node, pattern, low.field(node, "value"), *decorators)


def _function(low: Lowering, node: Node) -> Code:
    def read() -> Parts:
        listed = node.children_by_field_name("parameter") or parts(node.child_by_field_name("parameters"))
        inner = node.child_by_field_name("body")
        body = low(inner) if inner is None or inner.type == "statement_block" else rules.returning(low(inner))
        modifiers = (
            *low.each(node.children_by_field_name("decorator")),
            *rules.keywords(low, node, "async", "get", "set"),
        )
        return Parts(tuple(_parameter(low, each) for each in listed), body, modifiers)

    return low.routine(node, low.name(node), read)


def _class(low: Lowering, node: Node) -> Code:
    header = [low(each) for each in node.children_by_field_name("decorator")]
    for clause in (each for part in parts(node) if part.type == "class_heritage" for each in parts(part)):
        if clause.type != "implements_clause":
            header.append(low(clause.child_by_field_name("value") or clause))
    return low.make("class", node, low.field(node, "body"), *header, text=low.name(node))


def _class_body(low: Lowering, node: Node) -> Code:
    members, decorators = [], []
    for each in parts(node):  # TypeScript's grammar puts a decorator beside its method.
        if each.type == "decorator":
            decorators.append(low(each))
        elif (code := low(each)) is not NOTHING:
            members.append(rules.decorated(code, decorators) if decorators else code)
            decorators = []
    return low.make("block", node, *members)


def _field(low: Lowering, node: Node) -> Code:
    target = low.make("name", node, text=low.name(node) or low.name(node, "property"))
    found = low.make("assign", node, target, low.field(node, "value"), text="let")
    return rules.decorated(found, low.each(node.children_by_field_name("decorator")))


def _enum_body(low: Lowering, node: Node) -> Code:
    members = (
        low.make(
            "assign",
            each,
            low.make("name", each, text=low.name(each) or low.text(each)),
            low.field(each, "value"),
        )
        for each in parts(node)
    )
    return low.make("block", node, *members)


def _export(low: Lowering, node: Node) -> Code:
    if node.child_by_field_name("source"):
        return _import(low, node)
    if declaration := node.child_by_field_name("declaration"):
        code = low(declaration)
        decorators = low.each(node.children_by_field_name("decorator"))
        return code if code is NOTHING else rules.decorated(code, decorators, node.start_byte)
    value = low.field(node, "value")
    if value is NOTHING:
        return NOTHING
    return low.make("assign", node, low.make("name", node, text="default"), value, text="let")


def _import(low: Lowering, node: Node) -> Code:
    names, pending = [], parts(node)
    while pending:
        each = pending.pop()
        if each.type.endswith("_specifier"):
            names.append((low.name(each, "alias") or low.name(each), low.name(each)))
        elif each.type == "identifier":
            is_default = each.parent is not None and each.parent.type == "import_clause"
            names.append((low.text(each), "default" if is_default else "*"))
        elif each.type != "string":
            pending += parts(each)
    is_export = node.type == "export_statement"
    module = low.name(node, "source")[1:-1]
    return rules.imported(low, node, module, names[::-1] or ([("*", "*")] if is_export else []))


def _element(low: Lowering, node: Node) -> Code:
    """`<A b={c}>d</A>` is `A({b: c, children: [d]})`."""
    tag = node.child_by_field_name("open_tag") or node
    properties = list(low.each(tag.children_by_field_name("attribute")))
    inside = low.each(parts(node)[1:-1]) if tag != node else ()
    children = (
        Code("list", "", inside, inside[0].start, inside[-1].end)
        if len(inside) > 1
        else next(iter(inside), None)
    )
    callee = low.field(tag, "name")
    if callee is NOTHING:
        return children or low.make("list", node)
    if callee.kind == "name" and callee.text[:1].islower():
        callee = rules.quoted(low, callee, callee.text)
    properties += [low.make("pair", children, children, text="children")] if children else []
    return low.make("call", node, callee, low.make("record", node, *properties), text="markup")


def _attribute(low: Lowering, node: Node) -> Code:
    key, *value = parts(node)
    return low.make(
        "pair", node, low(value[0]) if value else low.make("literal", node, text="true"), text=low.text(key)
    )


def _text(low: Lowering, node: Node) -> Code:
    words = low.text(node).split()
    return rules.quoted(low, node, " ".join(words)) if words else NOTHING


def _targets(code: Code, importer: str, project: Project) -> Iterator[Target]:
    if code.kind == "call":
        if dotted(code.kids[0]) not in ("require", "import"):
            return
        code = Code("import", code.kids[1].text[1:], (), code.start, code.end)
    spec = re.sub(r"(/index)?(\.[cm]?[jt]sx?)?$", "", code.text)
    if spec.startswith((".", "@/", "~/")):
        module = relative(importer, spec) if spec.startswith(".") else spec[2:]
        stem, _, ending = module.rpartition(".")  # `./a.svelte` is that file, or `a.svelte.ts`.
        yield from taken(code, module, *([stem] if ending in _COMPONENTS else []))


_TESTING = Testing(
    files=r"[._-](test|spec|test-d|e2e(-spec)?|cy)\.\w+$|(^|/)(__tests__|test)/|(^|/)test(-[^/]*)?\.\w+$",
    cases=r"^[xf]?(it|test|specify)(\.(?!describe|step|before|after|extend|use)\w+)*|^(t|tap|Deno)\.test",
    groups=r"^(test\.)?[xf]?(describe|suite|context)(\.\w+)*",
    hooks=r"(before|after)(Each|All)?",
    setup_files=r"(?i)(^|/)((jest|vitest|tests?)[.-]setup|setup[.-]?(tests?|env|jest|vitest)"
    r"|tests?/setup)\.\w+$",
    extenders=r"^(it|test|base\w*)\.extend",
    counters=r"expect\.(assertions\([1-9]|hasAssertions)|\bt\.plan\([1-9]",
    tables=r"each|for",
    skips=r"^x(it|test|describe|context|specify)(\.\w+)*"
    r"|^(it|test|describe|suite|context|self|t|ctx)(\.\w+)*\.(skip|todo|fixme|failing|fails)(\.\w+)*"
    r"|^(skip|todo)",
    skips_if=r"skipIf",
    skips_unless=r"runIf",
    only=r"^f(it|describe)(\.\w+)*|only(\.\w+)*",
    subjects=r"expect(\.(soft|poll))?|expectTypeOf",
    should=r"should",
    asserts=r"assert\w*(\.\w+)*|^should(\.\w+)+"
    r"|^t\.(is|not|ok|notOk|true|false|truthy|falsy|\w*([eE]qual|[sS]ame|[tT]hrows)\w*"
    r"|match|regex|like|rejects)",
    tolerances={"toBeCloseTo": Tolerance(("digits",), 0.005)},
    conversions=r"Number|Array\.from",
    patches=r"replaceProperty|mock\.method|sinon\.(stub|replace)",
    spies=r"spyOn",
    module_mocks=r"(vi|jest)\.(mock|doMock|unstable_mockModule)|mock\.module",
    late_mocks=r"doMock|unstable_mockModule|t\.mock\.module",
    stubs=r"mock(Return|Resolved|Rejected)Value(Once)?|mockImplementation(Once)?",
    suppressions=r"@ts-(ignore|nocheck|expect-error)|(es|ox)lint-disable"
    r"|biome-ignore|(istanbul|[cv]8) ignore",
)


def _mark_type(node: Node) -> Iterator[tuple[MarkKind, str | None]]:
    body = marks.field(node, "body", "value")
    if body and body.type in ("interface_body", "object_type"):
        yield "record", ""
        members = (each for each in parts(body) if each.type == "property_signature")
        yield from (("field", literals.text(marks.field(each, "name"))) for each in members)


def _mark_fields(node: Node) -> Iterator[tuple[MarkKind, str | None]]:
    for member in parts(node):
        value = marks.field(member, "value")
        if member.type.endswith("field_definition") and not (value and "function" in value.type):
            yield "field", literals.text(marks.field(member, "name", "property"))
        for each in parts(marks.field(member, "parameters")):
            if any(child.type in ("accessibility_modifier", "readonly") for child in each.children):
                yield "field", literals.text(marks.field(each, "pattern"))


def _mark_import(node: Node) -> Iterator[tuple[MarkKind, str | None]]:
    source, callee = marks.field(node, "source"), literals.text(marks.field(node, "function"))
    if callee in ("require", "import"):
        source = next(iter(parts(marks.field(node, "arguments"))), None)
    elif not source and callee != "eval":
        return
    if (module := literals.literal(source) if source else None) is None:
        yield "package", None
    elif not (path := str(module.value).removeprefix("node:")).startswith("."):
        yield "package", "/".join(path.split("/")[: 2 if path.startswith("@") else 1])


LANGUAGE = Language(
    name="javascript",
    spelling=Spelling(
        fail=b'if (Date.now()) throw new Error("tieout canary");',
        fail_on_load=b';if (Date.now()) throw new Error("tieout canary");',
        idle_handler=b"catch (passed) { throw passed; }",
        unchecked=b"// @ts-nocheck\n",
    ),
    grammars={
        "": "tree_sitter_javascript:language",
        "tsx": "tree_sitter_typescript:language_tsx",
        **dict.fromkeys(("ts", "mts", "cts"), "tree_sitter_typescript:language_typescript"),
    },
    constructors=("constructor",),
    prepare=_prepare,
    scripts=_scripts,
    is_prose=lambda node: node.type == "jsx_text",
    linking=Linking(
        targets=_targets,
        spelled_modules=rb"""["']((?:\.|[@~]/)[^"'\n]*)["']""",
        inner_imports=rb"import\(|require\(",
        indexes=("index",),
        built_ins=frozenset(_BUILT_INS.split()),
        exports=(
            rb"export\s+(?:\w+\*?\s+|\* )*NAME\b",
            rb"export\s+(?:type |const )?[{\[][^}]*\bNAME\b",
            rb"exports\b[^;]*\bNAME\b",
        ),
        unlisted=rb"\.\.\.require|exports = require",
    ),
    testing=_TESTING,
    marks={
        **dict.fromkeys(("interface_declaration", "type_alias_declaration"), _mark_type),
        **dict.fromkeys(
            ("import_statement", "export_statement", "import_require_clause", "call_expression"), _mark_import
        ),
        "class_body": _mark_fields,
        "function_signature": marks.named("signature", "name"),
    },
    rules=table(
        {
            "program statement_block sequence_expression": rules.of("block"),
            "empty_statement hash_bang_line type_annotation type_arguments type_parameters "
            "ambient_declaration function_signature method_signature abstract_method_signature "
            "index_signature": rules.ignore,
            "parenthesized_expression non_null_expression as_expression satisfies_expression jsx_expression "
            "decorator finally_clause computed_property_name instantiation_expression": rules.first,
            "type_assertion labeled_statement class_static_block": rules.last,
            "expression_statement": _statement,
            "identifier super import statement_identifier": rules.name,
            "this": rules.word("name", "self"),
            "number": rules.number,
            "true false null undefined regex": rules.verbatim,
            "string": rules.string,
            "template_string": _template,
            "member_expression": _member,
            "subscript_expression": lambda low, node: low.make(
                "index", node, _holder(low, node, "object"), low.field(node, "index")
            ),
            "call_expression": _call,
            "new_expression": rules.call("constructor"),
            "spread_element rest_pattern": rules.of("op", "..."),
            "pair pair_pattern": _pair,
            "shorthand_property_identifier shorthand_property_identifier_pattern": _shorthand,
            "object_assignment_pattern": _shorthand_default,
            "assignment_pattern": rules.fields("default", "left", "right"),
            "object object_pattern": _object,
            "array array_pattern": rules.of("list"),
            "binary_expression": rules.binary,
            "unary_expression await_expression": _unary,
            "ternary_expression": rules.ternary,
            "update_expression": rules.step,
            "assignment_expression": rules.fields("assign", "left", "right"),
            "augmented_assignment_expression": rules.augmented,
            "variable_declarator": _declarator,
            "lexical_declaration variable_declaration": _declaration,
            "if_statement": rules.branches,
            "switch_statement": _switch,
            "for_statement": _for,
            "for_in_statement": _for_each,
            "while_statement": rules.while_loop,
            "do_statement": rules.do_loop,
            "try_statement": _try,
            "catch_clause": rules.fields("catch", "parameter", "body"),
            "return_statement": rules.of("return"),
            "throw_statement": rules.of("raise"),
            "break_statement": rules.of("break"),
            "continue_statement": rules.of("continue"),
            "function_declaration generator_function_declaration method_definition function_expression "
            "generator_function arrow_function": _function,
            "class_declaration abstract_class_declaration class internal_module enum_declaration": _class,
            "class_body": _class_body,
            "enum_body": _enum_body,
            "public_field_definition field_definition": _field,
            "interface_declaration type_alias_declaration": rules.declared_type,
            "export_statement": _export,
            "import_statement": _import,
            "jsx_element jsx_self_closing_element": _element,
            "jsx_attribute": _attribute,
            "jsx_text": _text,
        }
    ),
)
