"""C#. Every arm of an `#if` is read, as code that runs under a condition."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from tieout.syntax import rules, values
from tieout.syntax.language import Language, Lowering, child, parts, table
from tieout.syntax.linking import BINDINGS, Linking
from tieout.syntax.model import NOTHING, Code, Parts, dotted
from tieout.syntax.spelling import Spelling
from tieout.syntax.testing import MATCHERS, Testing

_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(if|elif|else|endif)\b([^\n/]*).*")
# These speak to the compiler and to linters only.
_ADVICE = re.compile(
    r"(Unconditional)?SuppressMessage|Obsolete|MethodImpl|Pure|Debugger\w+|(Not|Maybe|CanBe)Null\w*"
)
_ACTING = ("async", "volatile", "override", "virtual")


def _prepare(source: bytes) -> bytes:
    """Blank the directives, or the grammar would skip each `#else`. Make a name of `this` as a value."""
    source = re.sub(rb"\bthis\b(?!\s*[(\[.]|\s+(?!(is|as|with|switch)\b)\w)", b"____", source)
    return re.sub(rb"(?m)^[ \t]*#[ \t]*[a-z]+\b.*", lambda match: b" " * len(match[0]), source)


@lru_cache(maxsize=8)
def _symbols(source: bytes) -> tuple[list[int], list[tuple[str, ...]]]:
    """Where each directive is, and the `#if`s that are open after it."""
    places, states = [], [tuple[str, ...]()]
    for match in _DIRECTIVE.finditer(source):
        now, said = states[-1], " ".join(f"#{(match[1] + match[2]).decode(errors='replace')}".split())
        own = () if match[1] == b"endif" else (said if match[1] == b"if" else " ".join((*now[-1:], said)),)
        places.append(match.start())
        states.append((*(now if match[1] == b"if" else now[:-1]), *own))
    return places, states


def _compiled(low: Lowering, node: Node | None) -> Iterator[tuple[Code, list[Code]]]:
    """Each child, with the `#if`s around it and, unless it has blocks to hold them, those inside it."""
    places, states = _symbols(low.source)
    around = states[bisect_right(places, node.start_byte)] if node and node.parent else ()
    for each in parts(node):
        if not (node and each == node.child_by_field_name("name")) and (code := low(each)) is not NOTHING:
            first, last = bisect_right(places, each.start_byte), bisect_right(places, each.end_byte)
            said = list(states[first][len(around) :])
            if first < last and not (code.kind == "function" or each.child_by_field_name("body")):
                said += dict.fromkeys(one for state in states[first + 1 : last + 1] for one in state[-1:])
            start = code.start
            yield code, [Code("other", one, (), start, start) for one in said]


def _block(low: Lowering, node: Node) -> Code:
    found = []
    for code, tests in _compiled(low, node):
        guarded = code
        for test in tests if code.kind != "import" else ():
            guarded = low.make("if", code, test, guarded, NOTHING, text="let")
        found.append(guarded)
    return low.make("block", node, *found)


def _members(low: Lowering, node: Node) -> Code:
    found: list[Code] = []
    for code, tests in _compiled(low, node):
        listed = code.kids if code.kind == "block" else (code,)
        found += [rules.decorated(each, tests) for each in listed] if tests else [code]
    return low.make("block", node, *found)


def _modifiers(low: Lowering, node: Node) -> tuple[Code, ...]:
    found: list[Code] = []
    for each in parts(node):
        if each.type == "attribute_list":
            listed = (one for one in parts(each) if one.type == "attribute")
            found += low.each(one for one in listed if not _ADVICE.fullmatch(low.name(one)))
        elif each.type == "modifier" and low.text(each) in _ACTING:
            found.append(low.make("other", each, text=low.text(each)))
    return tuple(found)


def _name(low: Lowering, node: Node) -> Code:
    text = low.text(node)
    return low.make("name", node, text="self" if text == "this" else text)


def _type_arguments(low: Lowering, name: Node | None) -> list[Code]:
    """`Get<A>()` is not `Get<B>()`. They are passed by name, so that no parameter takes them."""
    name = name and (name.child_by_field_name("name") or name)
    listed = child(name, "type_argument_list") if name else None
    if listed is None:
        return []
    types = [low.make("name", each, text="".join(low.text(each).split())) for each in parts(listed)]
    value = types[0] if len(types) == 1 else low.make("list", listed, *types)
    return [low.make("pair", listed, value, text="<>")]


def _member(low: Lowering, node: Node) -> Code:
    holder, name = low.field(node, "expression"), low.field(node, "name").text
    if holder.kind == "name" and holder.text == "self" and name[:1].isupper():
        return low.make("name", node, text=name)
    return low.make("attr", node, holder, text=name)


def _conditional_access(low: Lowering, node: Node) -> Code:
    """The grammar puts all of `.b.c()` to the right of `a?`, so `a` goes to the start of that chain."""
    holder = values.optional(low.field(node, "condition"))

    def joined(code: Code) -> Code:
        if code is NOTHING:
            return holder
        kids = (joined(code.kids[0]), *code.kids[1:]) if code.kids else (holder,)
        return Code(code.kind, code.text, kids, holder.start, code.end)

    return joined(rules.last(low, node))


def _argument(low: Lowering, node: Node) -> Code:
    value = rules.last(low, node)
    for keyword in rules.keywords(low, node, "out", "ref"):
        changed = low.make("op", node, value, text=keyword.text)
        is_declared = parts(node)[-1].type == "declaration_expression"
        value = changed if is_declared or value.kind != "name" else low.make("assign", node, value, changed)
    return low.make("pair", node, value, text=name) if (name := low.name(node)) else value


def _call(low: Lowering, node: Node) -> Code:
    callee, *arguments = rules.call()(low, node).kids
    called = dotted(callee)
    if called == "nameof" and arguments:
        return rules.quoted(low, node, arguments[0].text)
    if called in ("Debug.Assert", "Trace.Assert") and arguments:
        return rules.assertion(low, node, *arguments)
    if called == "ArgumentNullException.ThrowIfNull" and arguments:
        name = arguments[1:] or [rules.quoted(low, arguments[0], arguments[0].text)]
        refusal = low.make("raise", node, low.make("call", node, callee.kids[0], *name))
        return low.make("if", node, values.is_null(arguments[0]), refusal, NOTHING, text="let")
    found = low.make("call", node, callee, *arguments, *_type_arguments(low, node.children[0]))
    return low.make("raise", node, found) if called == "Environment.Exit" else found


def _declared_type(node: Node) -> Node | None:
    """What `new()` makes, where the declaration that it stands in says so."""
    holder = node.parent
    if holder and holder.type == "variable_declarator":
        holder = holder.parent
    is_declaration = holder and holder.type in ("variable_declaration", "property_declaration")
    return holder.child_by_field_name("type") if holder and is_declaration else None


def _creation(low: Lowering, node: Node) -> Code:
    kind = node.child_by_field_name("type") or _declared_type(node)
    callee = low.make("name", node.children[0], text=low(kind).text if kind else "new")
    types = (low.make("pair", callee, *each.kids, text="<>") for each in _type_arguments(low, kind))
    rest = low.inside(child(node, "argument_list")) + low.each(
        filter(None, [child(node, "initializer_expression")])
    )
    return low.make("call", node, callee, *rest, *types)


def _initializer(low: Lowering, node: Node) -> Code:
    kids = []
    for code, tests in _compiled(low, node):
        entry = low.make("other", code, *tests, code, text="decorated") if tests else code
        if entry.kind == "assign":
            key, value = entry.kids
            if key.kind == "name":
                entry = low.make("pair", entry, value, text=key.text)
            else:
                entry = rules.pair(low, entry, key.kids[-1] if key.kids else key, value)
        kids.append(entry)
    return low.make("record" if any(each.kind == "pair" for each in kids) else "list", node, *kids)


def _anonymous(low: Lowering, node: Node) -> Code:
    """In `new { A = 1, b }` the names and values are siblings."""
    kids, key = [], None
    for each in parts(node):
        if each.next_sibling and each.next_sibling.type == "=":
            key = each
        else:
            value, start = low(each), (key or each).start_byte
            kids.append(Code("pair", low.text(key) or value.text, (value,), start, each.end_byte))
            key = None
    return low.make("record", node, *kids)


def _interpolated(low: Lowering, node: Node) -> Code:
    pieces = []
    for each in parts(node):
        if each.type == "interpolation":
            value, *how = parts(each)[1:-1]
            spec = "".join(map(low.text, how))
            pieces.append(low.make("op", each, low(value), text=f"format{spec}") if how else low(value))
        elif not each.type.startswith("interpolation"):
            pieces.append(rules.quoted(low, each, low.text(each), raw="@" in low.text(node.children[0])))
    return rules.template(low, node, pieces)


def _test(low: Lowering, subject: Code, pattern: Node) -> Code:
    """A pattern as the condition that it sets."""
    kind, inner = pattern.type, parts(pattern)
    if kind == "constant_pattern":
        return rules.equals(subject, low(inner[0]))
    if kind == "relational_pattern":
        return low.make("op", pattern, subject, low(inner[0]), text=pattern.children[0].type)
    if kind in ("negated_pattern", "or_pattern", "and_pattern", "parenthesized_pattern"):
        tests = [_test(low, subject, each) for each in inner]
        if kind == "negated_pattern":
            return low.make("not", pattern, *tests)
        return low.make("or" if kind == "or_pattern" else "and", pattern, *tests) if tests[1:] else tests[0]
    if kind not in ("declaration_pattern", "recursive_pattern", "type_pattern"):
        return low.make("op", pattern, subject, low.whole(pattern), text="is")
    named, wanted = subject, pattern.child_by_field_name("type")
    if alias := pattern.child_by_field_name("name"):
        named = low.make("assign", pattern, low(alias), subject, text="let")
    if wanted:
        tests = [low.make("op", pattern, named, _type(low, wanted), text="instanceof")]
    else:
        tests = [low.make("not", pattern, values.is_null(named))]
    for clause in (each for each in inner if each.type.endswith("_clause")):
        for at, each in enumerate(parts(clause)):
            *key, part = parts(each)
            member = low.make("attr", each, subject, text=low.text(key[0]) if key else str(at))
            tests.append(_test(low, member, part))
    return low.make("and", pattern, *tests) if tests[1:] else tests[0]


def _type(low: Lowering, node: Node) -> Code:
    return low.make("name", node, text="".join(low.text(node).split()))


def _is(low: Lowering, node: Node) -> Code:
    subject, pattern = parts(node)
    if node.type == "is_expression":
        return low.make("op", node, low(subject), _type(low, pattern), text="instanceof")
    found = _test(low, low(subject), pattern)
    return low.make(found.kind, node, *found.kids, text=found.text)


def _label(low: Lowering, subject: Code, label: list[Node]) -> list[Code]:
    """The test of a case, from its pattern and its `when`. The default has none."""
    tests = [
        rules.first(low, each) if each.type == "when_clause" else _test(low, subject, each)
        for each in label
        if each.type != "discard"
    ]
    return [Code("and", "", tuple(tests), tests[0].start, tests[-1].end)] if tests[1:] else tests


def _switch(low: Lowering, node: Node) -> Code:
    subject, arms = low.field(node, "value"), []
    for section in parts(node.child_by_field_name("body")):
        colon = next((each.start_byte for each in section.children if each.type == ":"), 0)
        label = [each for each in parts(section) if each.start_byte < colon]
        arms.append((section, _label(low, subject, label), low.each(parts(section)[len(label) :])))
    return rules.falling_cases(low, node, arms)


def _switch_expression(low: Lowering, node: Node) -> Code:
    head, *arms = parts(node)
    subject = low(head)
    tests = (next(iter(_label(low, subject, parts(arm)[:-1])), None) for arm in arms)
    return rules.cases(low, node, zip(tests, (rules.last(low, arm) for arm in arms), strict=True))


def _postfix(low: Lowering, node: Node) -> Code:
    return rules.first(low, node) if node.children[-1].type == "!" else rules.step(low, node)


def _assignment(low: Lowering, node: Node) -> Code:
    found = rules.augmented(low, node)
    if parts(node)[0].type == "declaration_expression":
        return low.make("assign", node, *found.kids, text="let")
    return found.kids[1] if found.kids[0].text == "_" else found


def _variables(low: Lowering, node: Node) -> Code:
    modifiers, found = _modifiers(low, node), list[Code]()
    for each in parts(child(node, "variable_declaration") or node)[1:]:
        target, *rest = parts(each)
        value = low(rest[-1]) if rest else NOTHING
        if rules.keywords(low, node, "using"):
            value = low.make("op", value, value, text="using")
        variable = low.make("assign", each, low(target), value, text="let")
        found.append(rules.decorated(variable, modifiers, None if found else node.start_byte))
    return found[0] if len(found) == 1 else low.make("block", node, *found, text="flat")


def _try(low: Lowering, node: Node) -> Code:
    catches = []
    for clause in (each for each in parts(node) if each.type == "catch_clause"):
        caught, body = child(clause, "catch_declaration") or clause, low.field(clause, "body")
        if when := child(clause, "catch_filter_clause"):
            test = rules.first(low, when)
            body = low.make("if", clause, test, body, low.make("raise", test), text="let")
        kinds = low.each(caught.children_by_field_name("type"))
        catches.append(low.make("catch", clause, low.field(caught, "name"), body, *kinds))
    cleanup = child(node, "finally_clause")
    return low.make("try", node, low.field(node, "body"), *catches, low(cleanup))


def _parameters(low: Lowering, listed: Node | None) -> Iterator[Code]:
    if listed and listed.type == "implicit_parameter":
        yield low.make("parameter", listed, rules.name(low, listed), NOTHING)
    for each in (each for each in parts(listed) if each.type == "parameter"):
        default = rules.last(low, each) if rules.keywords(low, each, "=") else NOTHING
        yield low.make("parameter", each, low.field(each, "name"), default, *_modifiers(low, each))
    for each in listed.children_by_field_name("name") if listed else ():
        yield low.make("parameter", each, low.make("op", each, low(each), text="..."), NOTHING)


def _function(low: Lowering, node: Node, name: str = "", around: tuple[Code, ...] = ()) -> Code:
    def read() -> Parts:
        inner = node.child_by_field_name("body") or child(node, "block", "arrow_expression_clause")
        body = low(inner)
        if inner and inner.type != "block" and body.kind != "raise":
            is_void = node.type == "constructor_declaration" or "void" in (
                low.name(node, "returns"),
                low.name(node, "type"),
            )
            body = body if is_void or body.kind == "assign" else rules.returning(body)
        if first := child(node, "constructor_initializer"):
            callee = low.make("name", first, text=f"{first.children[1].type} constructor")
            call = low.make("call", first, callee, *low.inside(child(first, "argument_list")))
            body = low.make("block", body, call, body)
        parameters = tuple(_parameters(low, node.child_by_field_name("parameters")))
        return Parts(parameters, body, (*around, *_modifiers(low, node)))

    unnamed = "operator" if "operator" in node.type else "this" if "indexer" in node.type else ""
    return low.routine(node, name or low.name(node) or unnamed + low.name(node, "operator"), read)


def _property(low: Lowering, node: Node) -> Code:
    """One with no code is a variable. Otherwise its getter bears its name, and its setter is `set_Name`."""
    if child(node, "arrow_expression_clause"):
        return _function(low, node)
    name, found = low.name(node) or "this", list[Code]()
    for each in parts(node.child_by_field_name("accessors")):
        if each.child_by_field_name("body"):
            title = name if low.name(each) == "get" else f"{low.name(each)}_{name}"
            found.append(_function(low, each, title, () if found else _modifiers(low, node)))
    if (value := low.field(node, "value")) is not NOTHING or not found:
        variable = low.make("assign", node, low.make("name", node, text=name), value, text="let")
        found.append(rules.decorated(variable, _modifiers(low, node)))
    return low.make("block", node, *found, text="flat")


def _class(low: Lowering, node: Node) -> Code:
    components = (
        rules.decorated(low.make("assign", each, *each.kids[:2], text="let"), each.kids[2:])
        for each in _parameters(low, child(node, "parameter_list"))
    )
    body = low.make("block", node, *components, *low.field(node, "body").kids)
    header = (*_modifiers(low, node), *low.inside(child(node, "base_list")))
    return low.make("class", node, body, *header, text=low.name(node))


def _enum_member(low: Lowering, node: Node) -> Code:
    found = rules.fields("assign", "name", "value", text="let")(low, node)
    return rules.decorated(found, _modifiers(low, node))


def _using(low: Lowering, node: Node) -> Code:
    """Only an alias says which name it brings."""
    module, _, name = low.text(parts(node)[-1]).rpartition(".")
    return rules.imported(low, node, module, [(alias, name)]) if (alias := low.name(node)) else NOTHING


_TESTING = Testing(
    marks=r"\w*(Fact|Theory)|Test|TestCase(Source)?|(Data)?TestMethod",
    hooks=r"(OneTime)?(SetUp|TearDown)|(Test|Class)(Initialize|Cleanup)",
    rows=r"InlineData|TestCase|DataRow|Arguments",
    skips=r"^(Skip|Ignore|Explicit)|Assert\.(Ignore|Inconclusive|Skip|Pass)",
    skips_if=r"Skip\.If|Assert\.SkipWhen",
    skips_unless=r"Skip\.IfNot|Assert\.SkipUnless|Assume\.That",
    platforms=r"(?i)platform|OperatingSystem|windows|linux|\bmac|#if",
    should=r"Should",
    asserts=r"\w*Assert\.\w+|Should\.\w+",
    applies=r"That",
    methods=r"Should[A-Z]\w*",
    expected_first=True,
    fails=r"Assert\.Fail",
    matchers={**MATCHERS, "raises": r"throws?(any|exactly|exception)?(async)?"},
    wildcards=r"It\.IsAny|Arg\.Any",
    failures=r"Exception|AssertionException|XunitException|AssertFailedException",
    conversions=r"ToList|ToArray",
    suppressions=r"#pragma warning disable|SuppressMessage|#nullable disable|ReSharper disable|NOSONAR",
)

LANGUAGE = Language(
    name="csharp",
    grammars={"": "tree_sitter_c_sharp:language"},
    spelling=Spelling(
        fail=b'if (System.Environment.ProcessorCount > 0) throw new System.Exception("tieout canary");',
        fail_on_load=b"#error tieout canary",
        idle_handler=b"catch (System.Exception) when (false) { throw; }",
        unchecked=b"#pragma warning disable\n",
    ),
    implicit_self=True,
    folder_scope=True,
    constant=rb"[\w ]*\b(const|static readonly) ",
    prepare=_prepare,
    linking=Linking(
        targets=lambda code, importer, project: (),
        namespace=rb"(?m)^\s*namespace ([\w.]+)",
        bindings=(*BINDINGS, rb"[\w>\]?] (?<!return )(?<!new )(?<!await )(?<!=> )NAME\s*[(;{<,)]"),
    ),
    testing=_TESTING,
    rules=table(
        {
            "block": _block,
            "compilation_unit file_scoped_namespace_declaration declaration_list "
            "enum_member_declaration_list": _members,
            "empty_statement extern_alias_directive": rules.ignore,
            "parenthesized_expression global_statement generic_name nullable_type arrow_expression_clause "
            "finally_clause collection_element expression_element": rules.first,
            "expression_statement": lambda low, node: values.statement(rules.first(low, node)),
            "namespace_declaration labeled_statement qualified_name alias_qualified_name "
            "declaration_expression": rules.last,
            "cast_expression": lambda low, node: (
                low.whole(node) if low.name(node, "type").islower() else rules.last(low, node)
            ),
            "identifier this base predefined_type implicit_type": _name,
            "integer_literal real_literal": rules.number,
            "boolean_literal null_literal character_literal raw_string_literal": rules.verbatim,
            "string_literal": rules.string,
            "verbatim_string_literal": lambda low, node: rules.quoted(low, node, low.text(node)[2:-1], True),
            "interpolated_string_expression": _interpolated,
            "member_access_expression": _member,
            "member_binding_expression": lambda low, node: low.make(
                "attr", node, NOTHING, text=low.field(node, "name").text
            ),
            "element_binding_expression": lambda low, node: low.make(
                "index", node, NOTHING, *low.inside(node)
            ),
            "conditional_access_expression": _conditional_access,
            "element_access_expression": lambda low, node: low.make(
                "index", node, low.field(node, "expression"), *low.inside(parts(node)[-1])
            ),
            "invocation_expression": _call,
            "argument attribute_argument": _argument,
            "attribute": lambda low, node: low.make(
                "call", node, low.field(node, "name"), *low.inside(child(node, "attribute_argument_list"))
            ),
            "object_creation_expression implicit_object_creation_expression": _creation,
            "anonymous_object_creation_expression": _anonymous,
            "initializer_expression collection_expression": _initializer,
            "implicit_array_creation_expression": rules.last,
            "array_creation_expression": lambda low, node: (
                rules.last(low, node) if child(node, "initializer_expression") else low.whole(node)
            ),
            "tuple_expression tuple_pattern parenthesized_variable_designation": rules.of("list", "tuple"),
            "spread_element": rules.of("op", "..."),
            "binary_expression": values.operands,
            "prefix_unary_expression": lambda low, node: (
                rules.step if node.children[0].type in ("++", "--") else rules.unary
            )(low, node),
            "postfix_unary_expression": _postfix,
            "await_expression": rules.unary,
            "is_expression is_pattern_expression": _is,
            "conditional_expression": rules.ternary,
            "assignment_expression": _assignment,
            "local_declaration_statement field_declaration event_field_declaration "
            "variable_declaration": _variables,
            "if_statement": rules.branches,
            "switch_statement": _switch,
            "switch_expression": _switch_expression,
            "for_statement": rules.for_loop("initializer"),
            "foreach_statement": rules.fields("loop", "left", "right", "body", text="each"),
            "while_statement": rules.while_loop,
            "do_statement": rules.do_loop,
            "try_statement": _try,
            "using_statement lock_statement": rules.of("with"),
            "return_statement": rules.of("return"),
            "yield_statement": lambda low, node: (
                rules.of("op", "yield")(low, node) if parts(node) else low.make("return", node)
            ),
            "throw_statement throw_expression": rules.of("raise"),
            "break_statement": rules.of("break"),
            "continue_statement": rules.of("continue"),
            "method_declaration constructor_declaration destructor_declaration local_function_statement "
            "operator_declaration conversion_operator_declaration lambda_expression "
            "anonymous_method_expression": _function,
            "property_declaration indexer_declaration event_declaration": _property,
            "class_declaration struct_declaration interface_declaration record_declaration "
            "enum_declaration": _class,
            "enum_member_declaration": _enum_member,
            "delegate_declaration": rules.declared_type,
            "using_directive": _using,
        }
    ),
)
