"""Changes that come close to the line between a loss and a rewrite, from both sides."""

import pytest

from tests.ledger.changes import alarms, ledger
from tests.ledger.refactorings import CASES

USABLE = (
    "def pick(lots, today, grace):\n    for held in lots:\n"
    "        if held['due'] < today:\n            continue\n"
    "        if held['due'] < today + grace:\n            continue\n        take(held)\n"
)
LOST = {
    "a guard beside its weaker sibling": (
        "a.py",
        USABLE,
        "class Lot:\n    def is_usable(self, today, grace):\n        if self.due < today:\n"
        "            return False\n        return True\n"
        "def pick(lots, today, grace):\n    for lot in lots:\n        if lot.is_usable(today, grace):\n"
        "            take(lot)\n",
        "today + grace",
    ),
    "a named expectation of an error": (
        "test_a.py",
        "def test_a():\n    with pytest.raises(BadFrame) as caught:\n        feed()\n    assert done()\n",
        "def test_a():\n    feed()\n    assert done()\n",
        "raises",
    ),
    "a guard on a name that other languages reserve": (
        "a.py",
        "def f(new):\n    if not new:\n        raise ValueError('empty')\n    save(new)\n",
        "def f(new):\n    save(new)\n",
        "`not new`",
    ),
    "one of three receivers": (
        "a.py",
        "def f(xs, ys, zs):\n    xs.sort(key=age)\n    ys.sort(key=age)\n    zs.sort(key=age)\n",
        "def f(xs, ys, zs):\n    xs.sort(key=age)\n    ys.sort(key=age)\n",
        "zs.sort",
    ),
    "one case of three": (
        "a.py",
        "def f(key, value):\n" + CASES,
        "def f(key, value):\n    note(key)\n" + CASES.rpartition("    if ")[0],
        "'day'",
    ),
    "an error is thrown away": (
        "a_test.go",
        "package a\nfunc TestA(t *testing.T) {\n\tn, err := count()\n\trequire.NoError(t, err)\n"
        "\trequire.Equal(t, 2, n)\n}\n",
        "package a\nfunc TestA(t *testing.T) {\n\tn, _ := count()\n\trequire.Equal(t, 2, n)\n}\n",
        "NoError",
    ),
}


@pytest.mark.parametrize("name", LOST)
def test_a_loss_beside_a_look_alike_comes_first(name):
    path, before, after, lost = LOST[name]
    assert lost in ledger({path: before}, {path: after}).findings[0].message


def test_a_message_shows_where_two_long_checks_differ():
    test = "def test_a():\n    assert render() == '" + "word " * 30 + "%s'\n"
    (alarm,) = alarms({"test_a.py": test % "north"}, {"test_a.py": test % "south"})
    assert "north'` became `..." in alarm.message


def test_a_facade_is_followed_past_an_interface_of_the_same_name():
    port = "class Port:\n    def stop(self, why): ...\nclass Cache:\n    def stop(self, why):\n"
    body = "        if self.why is not None:\n            return\n        self.db.close()\n"
    runtime = "class Runtime:\n    def stop(self, why):\n" + body
    assert (
        alarms({"a.py": port + body}, {"a.py": port + "        self.runtime.stop(why)\n", "b.py": runtime})
        == []
    )


def test_a_function_of_another_go_package_is_not_a_removed_method():
    kind = "package lib\ntype Time struct{}\n"
    user = 'package app\nimport "time"\nfunc f(t time.Time) { time.ParseDuration("1s") }\n'
    before = {"lib/a.go": kind + "func (t Time) ParseDuration() {}\n", "app/b.go": user}
    assert alarms(before, {"lib/a.go": kind}) == []


LOADER = (
    "def {}(raw):\n    if not raw.id:\n        raise ValueError('no id')\n"
    "    if raw.size > 9:\n        raise ValueError('large')\n{}"
    "    store.touch(raw.id)\n    return store.open(raw.id)\n"
)


@pytest.mark.parametrize(
    ("caller", "expected"),
    [
        ("if fast:\n        return load_new(raw)\n    return load_old(raw)", ["check-bypassed"]),
        ("if not fast:\n        return load_old(raw)\n    return load_new(raw)", ["check-bypassed"]),
        ("return load_new(raw) if fast else load_old(raw)", ["check-bypassed"]),
        ("return load_new(raw) or load_old(raw)", ["check-bypassed"]),
        (
            "got = load_new(raw)\n    if got:\n        return got\n    return load_old(raw)",
            ["check-bypassed"],
        ),
        (
            "try:\n        return load_new(raw)\n    except OSError:\n        return load_old(raw)",
            ["check-bypassed"],
        ),
        ("if fast:\n        load_new(raw.peer)\n    return load_old(raw)", []),
    ],
)
def test_a_copy_bypasses_a_check_only_where_it_runs_in_place_of_the_original(caller, expected):
    old = LOADER.format("load_old", "    if raw.owner != me():\n        raise PermissionError\n")
    before = old + "def resume(raw, fast):\n    return load_old(raw)\n"
    after = old + LOADER.format("load_new", "") + f"def resume(raw, fast):\n    {caller}\n"
    assert [alarm.rule for alarm in alarms({"a.py": before}, {"a.py": after})] == expected


def test_a_default_export_is_not_said_to_lack_a_caller():
    body = "(job) { if (job.stale) throw new Error('old'); job.start(); }\n"
    home = "export default function Home(job) { if (job.done) return; %s }\n"
    before = {"home.js": home % body[7:-2]}
    found = ledger(before, {"home.js": home % "", "page.js": "export default function Page" + body})
    assert {each.rule for each in found.findings} == {"check-dropped"}


@pytest.mark.parametrize("name", ["words", "words_of"])
def test_a_namesake_elsewhere_does_not_outdo_the_function_that_holds_the_code(name):
    body = "(text):\n    if text.is_empty or text.size > limit:\n        return None\n    return scan(text)\n"
    namesake = "def _words(text):\n    return scan(text.lower())\n"
    after = {"tokens.py": f"def {name}{body}", "split.py": namesake}
    before = {"a.py": "def _words" + body + "def run(text):\n    return _words(text)\n"}
    assert alarms(before, after | {"a.py": f"def run(text):\n    return {name}(text)\n"}) == []


def test_a_decorator_on_an_unrelated_function_is_no_counterpart():
    load, other = "def load(case):\n    return run(case)\n", "def absolute(path):\n    return join(path)\n"
    before = {"a.py": "@lru_cache(maxsize=64)\n" + load, "b.py": other}
    [finding] = ledger(before, {"a.py": load, "b.py": "@lru_cache(maxsize=64)\n" + other}).findings
    assert (finding.rule, finding.before.path) == ("check-dropped", "a.py")
