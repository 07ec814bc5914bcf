"""Python, read by its own compiler: refactoring-oracle's assertions are defined on this tree."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from threading import Lock
from typing import TypeVar

from tieout.contract.outline.model import COMPUTED, Definition, Fault, Outline
from tieout.syntax.literals import Value

Key = TypeVar("Key")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_IMPORTERS = ("__import__", "import_module")
_DOORS = ("exec", "eval", "__builtins__")
_WARNINGS = Lock()  # catch_warnings swaps global state.


def read(source: bytes) -> Outline:
    try:
        with _WARNINGS, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # The parser alone accepts `return` outside a function.
            compile(source, "<source>", "exec", dont_inherit=True)
            module = ast.parse(source)
        return _outline(module)
    except SyntaxError as error:
        return Outline(faults=(Fault(error.lineno or 1, error.msg),))
    except ValueError as error:
        return Outline(faults=(Fault(1, str(error)),))
    except (RecursionError, MemoryError):
        return Outline(faults=(Fault(1, "nested too deeply"),))


def _outline(module: ast.Module) -> Outline:
    definitions = {}
    for node in module.body:
        if isinstance(node, _DEFINITIONS):
            definitions[node.name] = _definition(node)
        if isinstance(node, ast.ClassDef):
            methods = (member for member in node.body if isinstance(member, _FUNCTIONS))
            definitions |= {f"{node.name}.{method.name}": _definition(method) for method in methods}
    bindings = defaultdict(list)
    conditional = {}
    for name, binder in _bindings(module):
        bindings[name].append(ast.dump(binder))
        if isinstance(binder, _DEFINITIONS) and name not in definitions:
            conditional[name] = binder.lineno
    nodes = list(ast.walk(module))
    return Outline(
        definitions=definitions,
        conditional=conditional,
        fingerprints={name: _fingerprint(name, bindings) for name in definitions},
        constants=dict(reversed(list(_constants(module)))),
        calls=_calls(nodes),
        names=_first((name, node) for node in nodes for name in _names(node)),
        masked_names=_first((name, node) for node in nodes for name in _masked_names(node)),
        imports=_first(_imports(nodes)),
    )


def _first(found: Iterable[tuple[Key, ast.AST]]) -> dict[Key, int]:
    lines: dict[Key, int] = {}
    for key, node in found:
        line = getattr(node, "lineno", 1)
        lines[key] = min(line, lines.get(key, line))
    return lines


def _definition(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> Definition:
    if isinstance(node, ast.ClassDef):
        targets = (member.target for member in node.body if isinstance(member, ast.AnnAssign))
        decorators = (item.func if isinstance(item, ast.Call) else item for item in node.decorator_list)
        return Definition(
            kind="class",
            line=node.lineno,
            fields=tuple(target.id for target in targets if isinstance(target, ast.Name)),
            is_record="dataclass" in map(_last_name, decorators),
        )
    nodes = list(ast.walk(node))
    return Definition(
        kind="function",
        line=node.lineno,
        params=tuple(_params(node.args)),
        calls=_calls(nodes),
        literals=_first((value, item) for item in nodes if (value := _literal(item))),
        starts_with_guard=_starts_with_guard(node.body),
        if_depth=_if_depth(node),
    )


def _params(arguments: ast.arguments) -> Iterator[str]:
    yield from (item.arg for item in (*arguments.posonlyargs, *arguments.args))
    if arguments.vararg:
        yield f"*{arguments.vararg.arg}"
    yield from (item.arg for item in arguments.kwonlyargs)
    if arguments.kwarg:
        yield f"**{arguments.kwarg.arg}"


def _last_name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _calls(nodes: list[ast.AST]) -> dict[str, int]:
    return _first((_last_name(node.func), node) for node in nodes if isinstance(node, ast.Call))


def _literal(node: ast.AST | None) -> Value | None:
    match node:
        case ast.Constant(value):
            return Value.of(value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return Value.of(-number)
    return None


def _starts_with_guard(body: list[ast.stmt]) -> bool:
    for statement in body:
        match statement:
            case ast.Expr(ast.Constant(str())):
                continue
            case ast.If(body=[ast.Return() | ast.Raise()], orelse=[]):
                return True
        break
    return False


def _if_depth(function: ast.AST) -> int:
    deepest, pending = 0, [(function, 0)]
    while pending:
        node, depth = pending.pop()
        deepest = max(deepest, depth)
        pending += [(child, depth + isinstance(child, ast.If)) for child in ast.iter_child_nodes(node)]
    return deepest


def _constants(module: ast.Module) -> Iterator[tuple[str, Value | None]]:
    for node in module.body:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            yield from (
                (target.id, _literal(node.value)) for target in targets if isinstance(target, ast.Name)
            )


def _bindings(scope: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.AST]]:
    """Whatever binds a name of the module or of one of its classes, in source order."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, _DEFINITIONS):
            yield prefix + node.name, node
            if isinstance(node, ast.ClassDef) and not prefix:
                yield from _bindings(node, f"{node.name}.")
        elif isinstance(node, ast.alias):
            yield prefix + (node.asname or node.name), node
        elif isinstance(node, ast.Name | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            yield prefix + ast.unparse(node), scope
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            yield from _bindings(node, prefix)


def _fingerprint(name: str, bindings: dict[str, list[str]]) -> str:
    # `total = other` or `total.__code__ = ...` further down changes `total` as much as an edit does.
    related = sorted(key for key in bindings if key == name or key.startswith(f"{name}."))
    owner = name.rpartition(".")[0]
    return repr(([bindings[key] for key in related], len(bindings.get(owner, ()))))


def _names(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.arg(name) | ast.keyword(str(name)):
            return [name]
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.alias(name, alias):
            return [alias or name]
    return []


def _masked_names(node: ast.AST) -> list[str]:
    match node:
        case ast.alias(name):
            return [name, *name.split(".")]
        case ast.Global(names) | ast.Nonlocal(names) | ast.MatchClass(kwd_attrs=names):
            return names
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
            return [name]
    return []


def _imports(nodes: list[ast.AST]) -> Iterator[tuple[str, ast.AST]]:
    own = {node.name for node in nodes if isinstance(node, _DEFINITIONS)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    spelled_out = set()
    for node in nodes:  # A call comes before the name that it calls.
        match node:
            case ast.Import(aliases):
                yield from ((alias.name.partition(".")[0], node) for alias in aliases)
            case ast.ImportFrom(module=str(module), level=0):
                yield module.partition(".")[0], node
            case ast.Call(callee, [ast.Constant(str(module)), *_]) if _last_name(callee) in _IMPORTERS:
                spelled_out.add(callee)
                if not module.startswith("."):
                    yield module.partition(".")[0], node
            case ast.Name(name) if name in _DOORS and name not in own:
                yield COMPUTED, node
            case _ if _last_name(node) in _IMPORTERS and node not in spelled_out:
                if _last_name(node) not in own:
                    yield COMPUTED, node
