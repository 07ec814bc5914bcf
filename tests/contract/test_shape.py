import msgspec
import pytest

from tieout.contract import Case
from tieout.contract.model import Assertion, Candidate, Kind
from tieout.contract.snapshot import File, Snapshot
from tieout.contract.stages import expected, shape
from tieout.trees import Entry

GUARDED = "def f(a):\n 'doc'\n if a: raise E\n"
ELIF = "def f(a):\n if a: pass\n elif b: pass\n return 1 if a else 2"
RECORD = "@dataclass()\nclass C:\n a: int\n b: int = 0\n c = 1"
SOURCE = [
    ("defines_function", {"name": "f", "params": ["a"]}, "async def f(a: int = 1): ...", True),
    ("defines_function", {"name": "f", "params": ["a"]}, "def f(a): ...\ndef f(b): ...", False),
    ("defines_function", {"name": "f", "params": []}, "def f(*a): ...", False),
    ("defines_function", {"name": "C.f", "params": ["self"]}, "class C:\n def f(self): ...", True),
    ("defines_function", {"name": "f"}, "def g():\n def f(): ...", False),
    ("defines_function", {"name": "f"}, "class f: ...", False),
    ("not_defines", {"name": "f"}, "f = g\nimport f\ndef h():\n def f(): ...", True),
    ("not_defines", {"name": "f"}, "class f: ...", False),
    ("not_defines", {"name": "f"}, "if True:\n def f(): ...", False),
    ("not_defines", {"name": "f"}, "def (", False),
    ("defines_class", {"name": "C", "dataclass": True, "fields": ["a", "b"]}, RECORD, True),
    ("defines_class", {"name": "C", "dataclass": False}, RECORD, True),
    ("defines_class", {"name": "C", "fields": ["b", "a"]}, RECORD, False),
    ("defines_class", {"name": "C", "dataclass": True}, "class C: ...", False),
    ("calls", {"callee": "g", "inside": "f"}, "def f(): return lambda: a.b.g()", True),
    ("calls", {"callee": "g", "inside": "f"}, "def f(): return g\ng()", False),
    ("no_call", {"callee": "g", "inside": "f"}, "def f(): 'g()'\ng()", True),
    ("no_call", {"callee": "g"}, "def f(): ...\ng()", False),
    ("no_call", {"callee": "g", "inside": "f"}, "", False),
    ("defines_constant", {"name": "N", "value": 1}, "N: int = 1\nN = 2", True),
    ("defines_constant", {"name": "N", "value": -1.5}, "N = -1.5", True),
    ("defines_constant", {"name": "N", "value": 1}, "N = True", False),
    ("defines_constant", {"name": "N", "value": 2}, "N = 1 + 1", False),
    ("no_literal", {"value": 1, "inside": "f"}, "def f(): return 1.0, True, '1'", True),
    ("no_literal", {"value": 1, "inside": "f"}, "def f(a=-1): ...", False),
    ("no_literal", {"value": -1, "inside": "f"}, "def f(): return -1", False),
    ("no_literal", {"value": None, "inside": "f"}, "def f(): return None", False),
    ("starts_with_guard", {"inside": "f"}, GUARDED, True),
    ("starts_with_guard", {"inside": "f"}, GUARDED + " else: pass", False),
    ("starts_with_guard", {"inside": "f"}, "def f(a):\n if a: log(); return", False),
    ("max_if_depth", {"inside": "f", "n": 2}, ELIF, True),
    ("max_if_depth", {"inside": "f", "n": 1}, ELIF, False),
    ("name_absent", {"name": "old"}, "from old import new  # old\n'old'; older = 1", True),
    ("name_absent", {"name": "old"}, "f(old=1)", False),
    ("name_absent", {"name": "old"}, "from m import old as x", False),
    ("name_present", {"name": "new"}, "a.new", True),
    ("name_present", {"name": "new"}, "from m import new as x  # new", False),
]
DATA = [
    ("answer", {"lines": ["a", "b"]}, "out", "\ufeffb\r\n a \r\n\r\n", True),
    ("answer", {"lines": ["a", "b"]}, "out", "a\n", False),
    ("answer", {"lines": ["a", "b"]}, "out", "a\nb\nb\n", False),
    ("answer", {"lines": ["a", "b"]}, "out", "a\nb\nc\n", False),
    ("answer", {"lines": ["a", "b"]}, "out", "a\nsrc/b\n", False),
    ("answer", {"lines": ["a", "b"]}, "out", "", False),
    ("file_equals", {"text": "x\n"}, "out", "x\n", True),
    ("file_equals", {"text": "x\n"}, "out", "x", False),
    ("value_equals", {"key": "a.1", "value": {"b": [2]}}, "a.json", '{"a": [0, {"b": [2]}]}', True),
    ("value_equals", {"key": "a", "value": [1]}, "a.json", '{"a": [true]}', False),
    ("value_equals", {"key": "a", "value": [1]}, "a.json", '{"a": [1, 1]}', False),
    ("value_equals", {"key": "a", "value": 1}, "a.json", '{"a": 0, "a": 1}', False),
    ("value_equals", {"key": "a", "value": 1}, "a.json", '{"b": {"a": 1}}', False),
    ("value_equals", {"key": ["t", "x.y"], "value": "1"}, "a.toml", '[t]\n"x.y" = "1"', True),
    ("value_equals", {"key": "a", "value": 1}, "a.toml", "a = ", False),
    ("value_equals", {"key": "on.push", "value": True}, "a.yml", "on:\n  push: true", True),
    ("value_equals", {"key": "a", "value": 1}, "a.yaml", "a: 0\na: 1", False),
    ("value_equals", {"key": "a", "value": 1}, "a.yaml", "a: !!python/name:os.system", False),
]
PATHS = [
    ("files", {"paths": ["d/a", "d/b"]}, "d/*", ["d/a", "d/b", "d/e/f", "x/d/c"], True),
    ("files", {"paths": ["d/a", "d/b"]}, "d/*", ["d/a"], False),
    ("files", {"paths": ["d/a"]}, "d/", ["d/a", "d/e/f"], False),
    ("file_absent", {}, "old", ["older", "a/old"], True),
    ("file_absent", {}, "old", ["old/a"], False),
]


def passes(kind, keys, in_file, files, entry="file"):
    assertion = msgspec.convert({"kind": kind, "in_file": in_file, **keys}, Assertion)
    start = Snapshot({}, "")
    case = Case(
        name="", path=None, instruction="", start=start, digests={}, shape=(assertion,), allowed_files=()
    )
    candidate = Candidate("", {path: File(Entry(entry), text.encode()) for path, text in files.items()})
    return shape.check(case, candidate)[0].passed


def test_every_kind_has_a_rule_and_is_shown_to_pass_and_to_fail():
    assert {*shape.RULES, *expected.RULES} == set(Kind.__args__)
    shown = {(row[0], row[-1]) for row in (*SOURCE, *DATA, *PATHS)}
    assert shown == {(kind, answer) for kind in Kind.__args__ for answer in (True, False)}


@pytest.mark.parametrize(("kind", "keys", "source", "answer"), SOURCE)
def test_assertions_on_source(kind, keys, source, answer):
    assert passes(kind, keys, "a.py", {"a.py": source}) is answer
    assert passes(kind, keys, "a.py", {"b/a.py": source}) is False
    assert passes(kind, keys, "a.py", {"a.py": source}, "symlink") is False


@pytest.mark.parametrize(("kind", "keys", "path", "text", "answer"), DATA)
def test_assertions_on_data(kind, keys, path, text, answer):
    assert passes(kind, keys, path, {path: text}) is answer
    assert passes(kind, keys, path, {}) is False


@pytest.mark.parametrize(("kind", "keys", "glob", "paths", "answer"), PATHS)
def test_assertions_on_paths(kind, keys, glob, paths, answer):
    assert passes(kind, keys, glob, dict.fromkeys(paths, "")) is answer
