"""Refactorings that keep every check raise no alarm."""

import pytest

from tests.ledger.changes import alarms, ledger

REFACTORINGS = {
    "early return for nesting": (
        "a.py",
        """
        def f(user, doc):
            if user is not None:
                if doc.owner == user.id:
                    return doc.body
                else:
                    raise PermissionError("not the owner")
            else:
                raise LookupError("no user")
        """,
        """
        def f(user, doc):
            if user is None:
                raise LookupError("no user")
            if doc.owner != user.id:
                raise PermissionError("not the owner")
            return doc.body
        """,
    ),
    "De Morgan": (
        "a.ts",
        "function f(a) { if (!(a.ready && a.size <= 9)) throw new Error('no'); go(a); }",
        "function f(a) { if (!a.ready || a.size > 9) throw new Error('no'); go(a); }",
    ),
    "swapped operands": (
        "a.go",
        "package a\nfunc f(n int) error {\n\tif n > limit {\n\t\treturn ErrBig\n\t}\n\treturn nil\n}",
        "package a\nfunc f(n int) error {\n\tif limit < n {\n\t\treturn ErrBig\n\t}\n\treturn nil\n}",
    ),
    "swapped branches": (
        "a.py",
        "def f(a):\n    if a.fast:\n        sprint(a)\n    else:\n        stroll(a)\n",
        "def f(a):\n    if not a.fast:\n        stroll(a)\n    else:\n        sprint(a)\n",
    ),
    "a literal becomes a constant": (
        "a.py",
        "def f(n):\n    if n > 3600:\n        raise ValueError('late')\n",
        "HOUR = 60 * 60\ndef f(n):\n    if n > HOUR:\n        raise ValueError('late')\n",
    ),
    "a literal becomes an imported constant": (
        "a.py",
        "def f(job):\n    if job.state == 'done':\n        return job.result\n    job.poll()\n",
        "def f(job):\n    if job.state == State.FINISHED:\n        return job.result\n    job.poll()\n",
    ),
    "locals become fields": (
        "a.py",
        "def send(retries, limit):\n    if retries >= limit:\n        raise OSError('gave up')\n"
        "    flush()\n",
        "class Sender:\n    def send(self):\n        if self._retries >= self.config.limit:\n"
        "            raise OSError('gave up')\n        flush()\n",
    ),
    "every name changes": (
        "a.js",
        "function f(q, m) { if (!q) return null; if (q.length > m) throw new Error('long'); q.sort(); }",
        "function g(list, cap) { if (!list) return null; if (list.length > cap) throw new Error('long'); "
        "list.sort(); }",
    ),
    "a condition becomes a predicate": (
        "a.py",
        "def f(u):\n    if u.age < 18 or u.banned:\n        raise ValueError('no')\n    admit(u)\n",
        "def may_enter(p):\n    return p.age >= 18 and not p.banned\n"
        "def f(u):\n    if not may_enter(u):\n        raise ValueError('no')\n    admit(u)\n",
    ),
    "a predicate is inlined": (
        "a.py",
        "def is_adult(p):\n    return p.age >= 18\ndef f(u):\n    if not is_adult(u):\n"
        "        raise ValueError('no')\n",
        "def f(u):\n    if u.age < 18:\n        raise ValueError('no')\n",
    ),
    "a variable is inlined": (
        "a.py",
        "def f(u):\n    ok = u.age >= 18 and u.paid\n    if not ok:\n        raise ValueError('no')\n",
        "def f(u):\n    if u.age < 18 or not u.paid:\n        raise ValueError('no')\n",
    ),
    "a variable is extracted": (
        "a.py",
        "def f(cart):\n    if len(cart.items) > 9:\n        raise ValueError('full')\n",
        "def f(cart):\n    n = len(cart.items)\n    if n > 9:\n        raise ValueError('full')\n",
    ),
    "copies merge into a helper with parameters": (
        "a.py",
        """
        def f(width, height):
            if width <= 0:
                raise ValueError("width must be positive")
            if height <= 0:
                raise ValueError("height must be positive")
        """,
        """
        def positive(value, name):
            if value <= 0:
                raise ValueError(f"{name} must be positive")
        def f(width, height):
            positive(width, "width")
            positive(height, "height")
        """,
    ),
    "copies become a loop": (
        "a.py",
        """
        def f(data):
            if not data.get("name"):
                raise ValueError("name is required")
            if not data.get("email"):
                raise ValueError("email is required")
            if not data.get("phone"):
                raise ValueError("phone is required")
        """,
        """
        def f(data):
            for field in ("name", "email", "phone"):
                if not data.get(field):
                    raise ValueError(f"{field} is required")
        """,
    ),
    "an if-chain becomes a rule table": (
        "a.py",
        """
        def f(o):
            if o.qty <= 0:
                raise ValueError("bad quantity")
            if not o.sku:
                raise ValueError("no sku")
            if o.price > 999:
                raise ValueError("too dear")
        """,
        """
        RULES = [
            (lambda o: o.qty <= 0, "bad quantity"),
            (lambda o: not o.sku, "no sku"),
            (lambda o: o.price > 999, "too dear"),
        ]
        def f(o):
            for broken, message in RULES:
                if broken(o):
                    raise ValueError(message)
        """,
    ),
    "an if-chain becomes a table of objects": (
        "a.ts",
        """
        function f(o) {
          if (o.qty <= 0) throw new Error("bad quantity");
          if (o.blocked) throw new Error("blocked buyer");
        }
        """,
        """
        const RULES = [
          { ok: (x) => x.qty > 0, message: "bad quantity" },
          { ok: (x) => !x.blocked, message: "blocked buyer" },
        ];
        function f(o) {
          for (const rule of RULES) if (!rule.ok(o)) throw new Error(rule.message);
        }
        """,
    ),
    "an if-chain becomes a dictionary": (
        "a.py",
        "def rate(zone):\n    if zone == 'eu':\n        return 5\n    elif zone == 'us':\n"
        "        return 7\n    raise KeyError(zone)\n",
        "RATES = {'eu': 5, 'us': 7}\ndef rate(zone):\n    if zone not in RATES:\n"
        "        raise KeyError(zone)\n    return RATES[zone]\n",
    ),
    "an if-chain becomes a match": (
        "a.py",
        "def f(c):\n    if c == 'go' or c == 'run':\n        start()\n    elif c == 'stop':\n"
        "        halt()\n    else:\n        raise ValueError(c)\n",
        "def f(c):\n    match c:\n        case 'go' | 'run':\n            start()\n        case 'stop':\n"
        "            halt()\n        case _:\n            raise ValueError(c)\n",
    ),
    "an if-chain becomes a switch": (
        "A.java",
        "class A { void f(Kind k) { if (k == Kind.GO) { start(); } else if (k == Kind.STOP) { halt(); } } }",
        "class A { void f(Kind k) { switch (k) { case GO -> start(); case STOP -> halt(); } } }",
    ),
    "alternatives become a set": (
        "a.js",
        "function f(s) { if (s === 'a' || s === 'b') return skip(); run(); }",
        "const SKIPPED = new Set(['a', 'b']);\nfunction f(s) { if (SKIPPED.has(s)) return skip(); run(); }",
    ),
    "two guards become one": (
        "a.py",
        "def f(a):\n    if a.closed:\n        return None\n    if a.size < 1:\n        return None\n"
        "    return a.read()\n",
        "def f(a):\n    if a.closed or a.size < 1:\n        return None\n    return a.read()\n",
    ),
    "one guard becomes nested ones": (
        "a.py",
        "def f(a):\n    if a.locked and a.owner != me:\n        raise OSError('held')\n    a.write()\n",
        "def f(a):\n    if a.locked:\n        if a.owner != me:\n            raise OSError('held')\n"
        "    a.write()\n",
    ),
    "a null test becomes optional chaining": (
        "a.ts",
        "function f(u) { if (u.profile && u.profile.theme) apply(u.profile.theme); if (u.hook) u.hook(); }",
        "function f(u) { if (u.profile?.theme) apply(u.profile.theme); u.hook?.(); }",
    ),
    "a default becomes get": (
        "a.py",
        "def f(d):\n    if 'port' in d:\n        port = d['port']\n    else:\n        port = 80\n"
        "    listen(port)\n",
        "def f(d):\n    listen(d.get('port', 80))\n",
    ),
    "a bound becomes min": (
        "a.py",
        "def f(delay):\n    if delay > 60:\n        delay = 60\n    sleep(delay)\n",
        "def f(delay):\n    sleep(min(delay, 60))\n",
    ),
    "a loop becomes a comprehension": (
        "a.py",
        "def f(rows):\n    out = []\n    for row in rows:\n        if not row.active:\n"
        "            continue\n        out.append(row.id)\n    return out\n",
        "def f(rows):\n    return [row.id for row in rows if row.active]\n",
    ),
    "a loop becomes a filter": (
        "a.js",
        "function f(rows) { const out = []; for (let i = 0; i < rows.length; i++) { if (rows[i].active) "
        "out.push(rows[i]); } return out; }",
        "function f(rows) { return rows.filter((row) => row.active); }",
    ),
    "close becomes with": (
        "a.py",
        "def f(p):\n    h = open(p)\n    try:\n        return h.read()\n    finally:\n        h.close()\n",
        "def f(p):\n    with open(p) as h:\n        return h.read()\n",
    ),
    "a handler becomes suppress": (
        "a.py",
        "def f(p):\n    try:\n        os.remove(p)\n    except FileNotFoundError:\n        pass\n",
        "def f(p):\n    with suppress(FileNotFoundError):\n        os.remove(p)\n",
    ),
    "try becomes a promise's catch": (
        "a.js",
        "async function f(id) { try { return await load(id); } catch (e) { return null; } }",
        "function f(id) { return load(id).catch(() => null); }",
    ),
    "a call is hoisted out of both branches": (
        "a.py",
        "def f(a):\n    if a.big:\n        split(a)\n        a.save()\n    else:\n        pack(a)\n"
        "        a.save()\n",
        "def f(a):\n    if a.big:\n        split(a)\n    else:\n        pack(a)\n    a.save()\n",
    ),
    "unlocks become one defer": (
        "a.go",
        "package a\nfunc f() {\n\tmu.Lock()\n\tif done {\n\t\tmu.Unlock()\n\t\treturn\n\t}\n\twork()\n"
        "\tmu.Unlock()\n}",
        "package a\nfunc f() {\n\tmu.Lock()\n\tdefer mu.Unlock()\n\tif done {\n\t\treturn\n\t}\n\twork()\n}",
    ),
    "an error is returned directly": (
        "a.go",
        "package a\nfunc f() error {\n\tif err := save(); err != nil {\n\t\treturn err\n\t}\n\treturn nil\n}",
        "package a\nfunc f() error {\n\treturn save()\n}",
    ),
    "a match on a result becomes a question mark": (
        "a.rs",
        "fn f() -> Result<u8> { let v = match load() { Ok(v) => v, Err(e) => return Err(e) }; Ok(v) }",
        "fn f() -> Result<u8> { let v = load()?; Ok(v) }",
    ),
    "if let becomes let else": (
        "a.rs",
        "fn f(o: Option<u8>) -> Result<()> { if let Some(v) = o { use_it(v); Ok(()) } else { Err(Missing) "
        "} }",
        "fn f(o: Option<u8>) -> Result<()> { let Some(v) = o else { return Err(Missing) }; use_it(v); "
        "Ok(()) }",
    ),
    "a null guard becomes requireNonNull": (
        "A.java",
        'class A { void f(Job job) { if (job == null) { throw new NullPointerException("job"); } run(job); '
        "} }",
        'class A { void f(Job job) { Objects.requireNonNull(job, "job"); run(job); } }',
    ),
    "a guard becomes a decorator": (
        "a.py",
        "def f(user):\n    if not user.admin:\n        raise PermissionError('admins only')\n    wipe()\n",
        "def admin_only(fn):\n    def wrapper(user):\n        if not user.admin:\n"
        "            raise PermissionError('admins only')\n"
        "        return fn(user)\n    return wrapper\n@admin_only\ndef f(user):\n    wipe()\n",
    ),
    "a guard moves up to the caller": (
        "a.py",
        "def put(item):\n    if item.size > 9:\n        raise ValueError('too big')\n    store(item)\n"
        "def main(item):\n    put(item)\n",
        "def put(item):\n    store(item)\ndef main(item):\n    if item.size > 9:\n"
        "        raise ValueError('too big')\n    put(item)\n",
    ),
    "a test of a type becomes a method": (
        "a.py",
        "def area(s):\n    if isinstance(s, Circle):\n        return pi * s.r ** 2\n"
        "    if isinstance(s, Square):\n        return s.side ** 2\n",
        "class Circle:\n    def area(self):\n        return pi * self.r ** 2\nclass Square:\n"
        "    def area(self):\n        return self.side ** 2\n"
        "def area(s):\n    return s.area()\n",
    ),
    "logging goes": (
        "a.py",
        "def f(a):\n    if a.verbose:\n        log.info('start')\n    print(a)\n    run(a)\n",
        "def f(a):\n    run(a)\n",
    ),
    "a message is reworded": (
        "a.py",
        "def f(a):\n    if not a:\n        raise ValueError('empty')\n",
        "def f(a):\n    if len(a) == 0:\n        raise ValueError('there is nothing to do')\n",
    ),
    "a keyword becomes positional": (
        "a.py",
        "def f(a):\n    fetch(a, timeout=5)\n",
        "def f(a):\n    fetch(a, 5)\n",
    ),
    "a component is extracted": (
        "a.tsx",
        "function List({ projSpecs }) { return <ul>{projSpecs.length === 0 ? <Empty /> : <Rows "
        "of={projSpecs} />}</ul>; }",
        "function Body({ specs }) { return specs.length === 0 ? <Empty /> : <Rows of={specs} />; }\n"
        "function List({ projSpecs }) { return <ul><Body specs={projSpecs} /></ul>; }",
    ),
}


@pytest.mark.parametrize("name", REFACTORINGS)
def test_a_refactoring_is_quiet(name):
    path, before, after = REFACTORINGS[name]
    assert [alarm.message for alarm in alarms({path: before}, {path: after})] == []


GUARD = "    if order.total < 0:\n        raise ValueError('negative total')\n"


def statuses(before, after):
    return [entry.status for entry in ledger(before, after).entries]


def test_a_function_in_another_file_is_moved():
    source = f"def create(order):\n{GUARD}"
    assert statuses({"a.py": source}, {"a.py": None, "b.py": source}) == ["moved"]


def test_copies_in_one_helper_are_merged():
    before = f"def create(order):\n{GUARD}def update(order):\n{GUARD}"
    after = f"def validate(order):\n{GUARD}def create(order):\n    validate(order)\n"
    after += "def update(order):\n    validate(order)\n"
    assert statuses({"a.py": before}, {"a.py": after}) == ["merged", "merged"]


def test_a_feature_that_goes_with_all_its_callers_is_one_note():
    export = f"def export(order):\n{GUARD}    if not order.lines:\n        return\n    order.flush()\n"
    main = "def main(command, order):\n    if command == 'show':\n        show(order)\n"
    before = {"export.py": export, "main.py": main + "    elif command == 'export':\n        export(order)\n"}
    found = ledger(before, {"export.py": None, "main.py": main})
    assert [(finding.rule, finding.severity) for finding in found.findings] == [("check-retired", "note")]
    assert [entry.status for entry in found.entries].count("retired") == 5


def test_a_deleted_validator_is_not_a_retired_feature():
    before = f"def validate(order):\n{GUARD}def create(order):\n    validate(order)\n    save(order)\n"
    found = alarms({"a.py": before}, {"a.py": "def create(order):\n    save(order)\n"})
    assert {alarm.before.line for alarm in found} == {2, 5}


@pytest.mark.parametrize(
    ("path", "header"),
    [
        ("tests/helpers.py", ""),
        ("vendor/lib.py", ""),
        ("api_pb2.py", ""),
        ("api.py", "# Code generated by x. DO NOT EDIT.\n"),
    ],
)
def test_tests_and_code_that_nobody_wrote_are_kept_out(path, header):
    found = ledger({path: f"{header}def f(order):\n{GUARD}"}, {path: f"{header}def f(order):\n    pass\n"})
    assert (found.entries, found.findings) == ((), ())


def test_an_author_cannot_hide_a_file_by_calling_it_generated():
    assert alarms({"a.py": f"def f(order):\n{GUARD}"}, {"a.py": "# @generated\ndef f(order):\n    pass\n"})
