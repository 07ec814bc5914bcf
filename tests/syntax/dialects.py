"""Spell one small program in each language. The programs are written in a subset of Python."""

import ast
from textwrap import indent
from typing import NamedTuple


class Dialect(NamedTuple):
    file: str = "%s"
    function: str = "function {name}({parameters}) {{\n{body}\n}}"
    parameter: str = "{name}"
    variable: str = "{name}"
    let: str = "const {name} = {value};"
    statement: str = "%s;"
    call: str = "{name}({arguments})"
    nested_call: str = "%s"
    comma: str = ", "
    branch: str = "if ({test}) {{\n{body}\n}}"
    choice: str = "if ({test}) {{\n{body}\n}} else {{\n{otherwise}\n}}"
    loop: str = "for (const {name} of {source}) {{\n{body}\n}}"
    handler: str = "try {{\n{body}\n}} catch (e) {{\n{otherwise}\n}}"
    refuse: str = 'throw new Error("bad");'
    leave: str = "return;"
    skip: str = "continue;"
    less: str = "%s < %s"
    at_least: str = "%s >= %s"
    negation: str = "!(%s)"
    both: str = " && "
    either: str = " || "
    comment: str = "// %s"


_SCRIPT = Dialect()
_JAVA = Dialect(
    file="class Pay {\n%s\n}",
    function="void {name}({parameters}) {{\n{body}\n}}",
    parameter="int {name}",
    let="var {name} = {value};",
    loop="for (var {name} : {source}) {{\n{body}\n}}",
    handler="try {{\n{body}\n}} catch (Exception e) {{\n{otherwise}\n}}",
)
_BARE = {"branch": "if {test} {{\n{body}\n}}", "choice": "if {test} {{\n{body}\n}} else {{\n{otherwise}\n}}"}
DIALECTS = {
    "py": Dialect(
        function="def {name}({parameters}):\n{body}",
        let="{name} = {value}",
        statement="%s",
        branch="if {test}:\n{body}",
        choice="if {test}:\n{body}\nelse:\n{otherwise}",
        loop="for {name} in {source}:\n{body}",
        handler="try:\n{body}\nexcept Exception:\n{otherwise}",
        refuse='raise Error("bad")',
        leave="return",
        skip="continue",
        negation="not (%s)",
        both=" and ",
        either=" or ",
        comment="# %s",
    ),
    "js": _SCRIPT,
    "ts": _SCRIPT._replace(parameter="{name}: number"),
    "vue": Dialect(file='<template>\n  <p>{{ a }}</p>\n</template>\n<script setup lang="ts">\n%s\n</script>'),
    "svelte": Dialect(file="<script>\n%s\n</script>\n<p>{a}</p>"),
    "astro": Dialect(file="---\n%s\n---\n<p>{a}</p>"),
    "go": Dialect(
        file="package pay\n%s",
        function="func {name}({parameters}) {{\n{body}\n}}",
        parameter="{name} int",
        let="{name} := {value}",
        loop="for _, {name} := range {source} {{\n{body}\n}}",
        handler="",
        refuse='panic("bad")',
        **_BARE,
    ),
    "rs": Dialect(
        function="fn {name}({parameters}) {{\n{body}\n}}",
        parameter="{name}: i32",
        let="let {name} = {value};",
        loop="for {name} in {source} {{\n{body}\n}}",
        handler="",
        refuse='panic!("bad");',
        **_BARE,
    ),
    "java": _JAVA,
    "cs": _JAVA._replace(
        file="namespace Shop;\nclass Pay {\n%s\n}", loop="foreach (var {name} in {source}) {{\n{body}\n}}"
    ),
    "kt": Dialect(
        function="fun {name}({parameters}) {{\n{body}\n}}",
        parameter="{name}: Int",
        let="val {name} = {value}",
        statement="%s",
        loop="for ({name} in {source}) {{\n{body}\n}}",
        handler="try {{\n{body}\n}} catch (e: Exception) {{\n{otherwise}\n}}",
        refuse='throw Error("bad")',
        leave="return",
        skip="continue",
    ),
    "rb": Dialect(
        file="class Pay\n%s\nend",
        function="def {name}({parameters})\n{body}\nend",
        let="{name} = {value}",
        statement="%s",
        branch="if {test}\n{body}\nend",
        choice="if {test}\n{body}\nelse\n{otherwise}\nend",
        loop="{source}.each do |{name}|\n{body}\nend",
        handler="begin\n{body}\nrescue Error\n{otherwise}\nend",
        refuse='raise Error, "bad"',
        leave="return",
        skip="next",
        comment="# %s",
    ),
    "php": Dialect(
        file="<?php\n%s",
        parameter="${name}",
        variable="${name}",
        let="${name} = {value};",
        loop="foreach ({source} as ${name}) {{\n{body}\n}}",
        handler="try {{\n{body}\n}} catch (Exception $e) {{\n{otherwise}\n}}",
    ),
    "sh": Dialect(
        function="{name}() {{\n  local {parameters}\n{body}\n}}",
        parameter='{name}="${position}"',
        variable='"${name}"',
        let="local {name}={value}",
        statement="%s",
        call="{name} {arguments}",
        nested_call='"$(%s)"',
        comma=" ",
        branch="if {test}; then\n{body}\nfi",
        choice="if {test}; then\n{body}\nelse\n{otherwise}\nfi",
        loop="for {name} in {source}; do\n{body}\ndone",
        handler="",
        refuse="exit 1",
        leave="return 0",
        skip="continue",
        less="[[ %s -lt %s ]]",
        at_least="[[ %s -ge %s ]]",
        negation="! { %s; }",
        comment="# %s",
    ),
}


def spell(suffix, program):
    """A string by itself is a comment."""
    to = DIALECTS[suffix]

    def block(statements):
        return indent("\n".join(map(statement, statements)), "  ")

    def statement(node):
        match node:
            case ast.FunctionDef(name=name, args=given, body=body):
                listed = (to.parameter.format(name=a.arg, position=n + 1) for n, a in enumerate(given.args))
                return to.function.format(name=name, parameters=to.comma.join(listed), body=block(body))
            case ast.If(test, body, otherwise):
                form = to.choice if otherwise else to.branch
                return form.format(test=value(test), body=block(body), otherwise=block(otherwise))
            case ast.For(target, source, body):
                return to.loop.format(name=target.id, source=value(source), body=block(body))
            case ast.Try(body, [handler]):
                return to.handler.format(body=block(body), otherwise=block(handler.body))
            case ast.Assign([target], given):
                return to.let.format(name=target.id, value=operand(given))
            case ast.Expr(ast.Constant(text)):
                return to.comment % text
            case ast.Expr(call):
                return to.statement % value(call)
        return {ast.Raise: to.refuse, ast.Return: to.leave, ast.Continue: to.skip}[type(node)]

    def operand(node):
        return to.nested_call % value(node) if isinstance(node, ast.Call) else value(node)

    def value(node):
        match node:
            case ast.Call(callee, arguments):
                return to.call.format(name=callee.id, arguments=to.comma.join(map(operand, arguments)))
            case ast.Compare(left, [operator], [right]):
                return (to.less if isinstance(operator, ast.Lt) else to.at_least) % (
                    value(left),
                    value(right),
                )
            case ast.BoolOp(operator, operands):
                return (to.both if isinstance(operator, ast.And) else to.either).join(map(value, operands))
            case ast.UnaryOp(_, inner):
                return to.negation % value(inner)
            case ast.Name(name):
                return to.variable.format(name=name)
        return str(node.value)

    return to.file % "\n".join(map(statement, ast.parse(program).body)) + "\n"
