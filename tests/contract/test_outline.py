import pytest
from hypothesis import given
from hypothesis import strategies as st

from tieout.contract.outline import COMPUTED, Value, outline

# One program in each language: a constant, a record, a guarded function and a nested method.
PROGRAMS = {
    "a.py": """
import os.path
LIMIT = -40
@dataclasses.dataclass(frozen=True)
class Box:
    width: int
    height: int
    def grow(self, by):
        log(by)
        if by > 1:
            pass
        elif by < 0:
            if by: pass
def area(box, scale=1):
    "Doc."
    if not box:  # remark
        return 0
    return util.clamp(box.width * 2.5, "cm")
""",
    "a.js": """
import { join } from "node:os";
export const LIMIT = -40;
class Box { width = 0; height; grow(by) { log(by); if (by > 1) {} else if (by < 0) { if (by) {} } } }
export const area = (box, scale = 1) => {
  "use strict";
  if (!box) return 0; // remark
  return util.clamp(box.width * 2.5, 'cm');
};
""",
    "a.ts": """
import type { T } from "os/path";
const LIMIT: number = -40 as const;
export class Box {
  constructor(private width: number, readonly height: number) {}
  grow(by: number): void { log(by); if (by > 1) {} else if (by < 0) { if (by) {} } }
}
export default async function area(box: Box, scale?: number) {
  if (!box) { /* remark */ throw new Error(); }
  return util?.clamp<number>(box.width * 2.5, `cm`);
}
""",
    "a.go": """
package a
import ( x "os" )
const (
    LIMIT, OTHER = -40, 2
)
type Box struct { width, height int }
func (b *Box) grow(by int) { log(by); if by > 1 {} else if by < 0 { if by == 0 {} } }
func area(box, scale int) int {
    // remark
    if box == 0 { panic(1) }
    return util.clamp(box * 2.5, "cm")
}
""",
    "a.rs": """
use os::{path, env};
use crate::util;
pub const LIMIT: i32 = -4_0i32;
#[derive(Debug)]
pub struct Box<T> { pub width: T, height: T }
impl<T> Box<T> { fn grow(&mut self, by: i32) { log(by); if by > 1 {} else if by < 0 { if by == 0 {} } } }
fn area(mut box: Box, scale: f64) -> f64 {
    // remark
    if box.is_empty() { return 0.0; }
    format!("{}", util::clamp(box.width * 2.5f64, "cm"))
}
""",
    "A.java": """
import static os.Paths.get;
class Box {
    static final long LIMIT = -40L;
    private int width, height;
    void grow(int by) { log(by); if (by > 1) {} else if (by < 0) { if (by == 0) {} } }
    static double area(Box box, final int scale) {
        // remark
        if (box == null) throw new IllegalStateException();
        return util.clamp(box.width * 2.5d, "cm");
    }
}
""",
}
each_language = pytest.mark.parametrize("path", PROGRAMS)


def read(path, source=None):
    return outline(path, (source or PROGRAMS[path]).encode())


def area(path):
    return "Box.area" if path.endswith(".java") else "area"


@each_language
def test_every_language_yields_the_same_facts(path):
    found = read(path)
    function, method = found.definitions[area(path)], found.definitions["Box.grow"]
    assert found.faults == ()
    assert list(found.imports) == ["os"]
    assert found.constants["LIMIT"] == Value.of(-40)
    assert found.definitions["Box"].fields == ("width", "height")
    assert (function.params, method.params[-1]) == (("box", "scale"), "by")
    assert (function.starts_with_guard, method.starts_with_guard) == (True, False)
    assert (function.if_depth, method.if_depth) == (1, 3)
    assert ("clamp" in function.calls, "log" in function.calls, "log" in found.calls) == (True, False, True)
    assert {Value.of(2.5), Value.of("cm")} <= function.literals.keys()
    assert {"scale", "clamp", "width"} <= found.names.keys()
    assert not {"remark", "cm"} & found.names.keys()


@each_language
@pytest.mark.parametrize(
    ("old", "new", "same"),
    [("remark", "other words", True), (" * ", "*", True), (" * ", " / ", False), ("cm", "mm", False)],
)
def test_a_fingerprint_ignores_comments_and_layout_only(path, old, new, same):
    edited = read(path, "\n\n" + PROGRAMS[path].replace(old, new))
    assert (edited.fingerprints[area(path)] == read(path).fingerprints[area(path)]) is same


@pytest.mark.parametrize(
    ("path", "name", "old", "new"),
    [
        ("a.py", "f", "def f(): 'a'", "def f(): 'b'"),
        ("a.py", "f", "def f(): pass", "def f(): pass\nf = print"),
        ("a.py", "f", "def f(): pass", "def f(): pass\nif True:\n  def f(): return 1"),
        ("a.py", "f", "def f(): pass", "def f(): pass\nf.__code__ = g.__code__"),
        ("a.py", "A.f", "class A:\n def f(s): pass", "class A:\n def f(s): pass\nA.f = g"),
        ("a.py", "A.f", "class A:\n def f(s): 1\n def f(s): 2", "class A:\n def f(s): 3\n def f(s): 2"),
        ("a.js", "f", "function f() {}", "function f() {}\nf = g;"),
        ("a.js", "f", "function f([a]) {}", "function f([, a]) {}"),
        ("a.ts", "A.f", "class A { @auth f() {} }", "class A { f() {} }"),
        ("a.js", "A.f", "class A { f() {} }", "class A { f() {} }\nA.prototype.f = g;"),
        ("a.ts", "f", "function f(a: A);\nfunction f(a) {}", "function f(a: B);\nfunction f(a) {}"),
        ("a.rs", "f", "fn f() {}", "#[cfg(test)]\nfn f() {}"),
        ("A.java", "A.f", "class A { void f(int a) {} void f() {} }", "class A { void f() {} }"),
    ],
)
def test_a_fingerprint_sees_a_definition_changed_from_outside(path, name, old, new):
    assert read(path, old).fingerprints[name] != read(path, new).fingerprints[name]


@pytest.mark.parametrize(
    ("path", "source", "imports"),
    [
        ("a.py", "def f():\n try:\n  from a.b import c\n finally: from . import d", {"a"}),
        ("a.py", "__import__('os.path'); importlib.import_module('re')", {"os", "re"}),
        ("a.py", "load = __import__", {COMPUTED}),
        ("a.py", "exec('import os')", {COMPUTED}),
        ("a.py", "def eval(x): return eval(x)", set()),
        ("a.js", "function f() { require('@a/b/c'); import(x); require('./d') }", {"@a/b", COMPUTED}),
        ("a.ts", "export * from 'a'; import b = require('b');", {"a", "b"}),
        ("a.rs", "mod m; use m::x; fn f() { use {a::b, c as d}; use Kind::*; } extern crate e;", set("ace")),
        ("A.java", "import java.util.*; import java.io.File;", {"java.util", "java.io"}),
    ],
)
def test_imports_are_found_at_any_depth(path, source, imports):
    assert read(path, source).imports.keys() == imports


@pytest.mark.parametrize(
    ("path", "source", "params"),
    [
        ("a.py", "async def f(a, /, b, *c, d=1, **e): pass", ("a", "b", "*c", "d", "**e")),
        ("a.js", "exports.f = function ({a, b: c, d = 1}, ...e) {}", ("{a, b, d}", "...e")),
        ("a.tsx", "const f = a => <b/>", ("a",)),
        ("a.go", "package a\nfunc f(a int, b ...int) {}", ("a", "...b")),
    ],
)
def test_parameters_keep_their_marks(path, source, params):
    assert read(path, source).definitions["f"].params == params


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "@dataclass\nclass P:\n x: int\n y: int\n z = 1"),
        ("a.ts", "interface P { x: number; y?: number; z(): void }"),
        ("a.ts", "export type P = { x: number; y: number }"),
        ("P.java", "record P(int x, int y) {}"),
    ],
)
def test_each_language_has_its_kind_of_dataclass(path, source):
    found = read(path, source).definitions["P"]
    assert (found.is_record, found.fields) == (True, ("x", "y"))


def test_what_lowering_drops_is_still_outlined():
    found = read("a.rs", "mod m { fn g() {} }\nfn f(a: A) -> B { assert!(a.clone()); Ok(a) }")
    assert found.definitions.keys() == {"f"}
    assert (found.calls.keys(), found.definitions["f"].if_depth) == ({"assert", "clone", "Ok"}, 0)
    assert {"A", "B"} <= found.names.keys()


def test_a_formatters_semicolon_leaves_a_fingerprint_alone():
    assert read("a.js", "const f = () => 1").fingerprints == read("a.js", "const f = () => 1;\n").fingerprints


@each_language
def test_a_syntax_error_is_a_fault(path):
    assert read(path, PROGRAMS[path] + "\n)(").faults


@pytest.mark.parametrize("source", ["return 1", "x = 1\0", "x = " + "(" * 5000 + ")" * 5000])
def test_python_that_does_not_compile_is_a_fault(source):
    assert read("a.py", source).faults


def test_an_unsupported_language_has_no_outline():
    assert outline("a.lua", b"def f; end") is None


@each_language
@given(start=st.integers(0, 400), length=st.integers(0, 60))
def test_a_damaged_file_is_still_outlined(path, start, length):
    source = PROGRAMS[path][:start] + PROGRAMS[path][start + length :]
    assert all(fault.line >= 1 for fault in read(path, source).faults)
