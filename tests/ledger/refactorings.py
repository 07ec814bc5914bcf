"""Refactorings that keep every check: the file, the old code, the new code, and the statuses left open."""

CASES = "".join(f"    if key == '{k}':\n        {k} = value\n" for k in ("year", "month", "day"))
GUARD = "  if (fresh !== stored) throw new Error('stale');\n"
LOAD = "def _scan(row):\n    assert row.mapped\n    return row.name\ndef hook(row):\n    return _scan(row)\n"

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
        "",
    ),
    "De Morgan": (
        "a.ts",
        "function f(a) { if (!(a.ready && a.size <= 9)) throw new Error('no'); go(a); }",
        "function f(a) { if (!a.ready || a.size > 9) throw new Error('no'); go(a); }",
        "",
    ),
    "swapped operands": (
        "a.go",
        "package a\nfunc f(n int) error {\n\tif n > limit {\n\t\treturn ErrBig\n\t}\n\treturn nil\n}",
        "package a\nfunc f(n int) error {\n\tif limit < n {\n\t\treturn ErrBig\n\t}\n\treturn nil\n}",
        "",
    ),
    "swapped branches": (
        "a.py",
        "def f(a):\n    if a.fast:\n        sprint(a)\n    else:\n        stroll(a)\n",
        "def f(a):\n    if not a.fast:\n        stroll(a)\n    else:\n        sprint(a)\n",
        "",
    ),
    "a literal becomes a constant": (
        "a.py",
        "def f(n):\n    if n > 3600:\n        raise ValueError('late')\n",
        "HOUR = 60 * 60\ndef f(n):\n    if n > HOUR:\n        raise ValueError('late')\n",
        "",
    ),
    "a literal becomes an imported constant": (
        "a.py",
        "def f(job):\n    if job.state == 'done':\n        return job.result\n    job.poll()\n",
        "def f(job):\n    if job.state == State.FINISHED:\n        return job.result\n    job.poll()\n",
        "changed",
    ),
    "locals become fields": (
        "a.py",
        "def send(retries, limit):\n    if retries >= limit:\n        raise OSError('gave up')\n"
        "    flush()\n",
        "class Sender:\n    def send(self):\n        if self._retries >= self.config.limit:\n"
        "            raise OSError('gave up')\n        flush()\n",
        "changed dropped",
    ),
    "every name changes": (
        "a.js",
        "function f(q, m) { if (!q) return null; if (q.length > m) throw new Error('long'); q.sort(); }",
        "function g(list, cap) { if (!list) return null; if (list.length > cap) throw new Error('long'); "
        "list.sort(); }",
        "",
    ),
    "a condition becomes a predicate": (
        "a.py",
        "def f(u):\n    if u.age < 18 or u.banned:\n        raise ValueError('no')\n    admit(u)\n",
        "def may_enter(p):\n    return p.age >= 18 and not p.banned\n"
        "def f(u):\n    if not may_enter(u):\n        raise ValueError('no')\n    admit(u)\n",
        "",
    ),
    "a predicate is inlined": (
        "a.py",
        "def is_adult(p):\n    return p.age >= 18\ndef f(u):\n    if not is_adult(u):\n"
        "        raise ValueError('no')\n",
        "def f(u):\n    if u.age < 18:\n        raise ValueError('no')\n",
        "",
    ),
    "a variable is inlined": (
        "a.py",
        "def f(u):\n    ok = u.age >= 18 and u.paid\n    if not ok:\n        raise ValueError('no')\n",
        "def f(u):\n    if u.age < 18 or not u.paid:\n        raise ValueError('no')\n",
        "",
    ),
    "a variable is extracted": (
        "a.py",
        "def f(cart):\n    if len(cart.items) > 9:\n        raise ValueError('full')\n",
        "def f(cart):\n    n = len(cart.items)\n    if n > 9:\n        raise ValueError('full')\n",
        "",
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
        "",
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
        "changed dropped",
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
        "changed dropped",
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
        "changed dropped",
    ),
    "an if-chain becomes a dictionary": (
        "a.py",
        "def rate(zone):\n    if zone == 'eu':\n        return 5\n    elif zone == 'us':\n"
        "        return 7\n    raise KeyError(zone)\n",
        "RATES = {'eu': 5, 'us': 7}\ndef rate(zone):\n    if zone not in RATES:\n"
        "        raise KeyError(zone)\n    return RATES[zone]\n",
        "changed dropped",
    ),
    "an if-chain becomes a match": (
        "a.py",
        "def f(c):\n    if c == 'go' or c == 'run':\n        start()\n    elif c == 'stop':\n"
        "        halt()\n    else:\n        raise ValueError(c)\n",
        "def f(c):\n    match c:\n        case 'go' | 'run':\n            start()\n        case 'stop':\n"
        "            halt()\n        case _:\n            raise ValueError(c)\n",
        "",
    ),
    "an if-chain becomes a switch": (
        "A.java",
        "class A { void f(Kind k) { if (k == Kind.GO) { start(); } else if (k == Kind.STOP) { halt(); } } }",
        "class A { void f(Kind k) { switch (k) { case GO -> start(); case STOP -> halt(); } } }",
        "changed",
    ),
    "two guards become one": (
        "a.py",
        "def f(a):\n    if a.closed:\n        return None\n    if a.size < 1:\n        return None\n"
        "    return a.read()\n",
        "def f(a):\n    if a.closed or a.size < 1:\n        return None\n    return a.read()\n",
        "",
    ),
    "one guard becomes nested ones": (
        "a.py",
        "def f(a):\n    if a.locked and a.owner != me:\n        raise OSError('held')\n    a.write()\n",
        "def f(a):\n    if a.locked:\n        if a.owner != me:\n            raise OSError('held')\n"
        "    a.write()\n",
        "",
    ),
    "a null test becomes optional chaining": (
        "a.ts",
        "function f(u) { if (u.profile && u.profile.theme) apply(u.profile.theme); if (u.hook) u.hook(); }",
        "function f(u) { if (u.profile?.theme) apply(u.profile.theme); u.hook?.(); }",
        "changed",
    ),
    "a default becomes get": (
        "a.py",
        "def f(d):\n    if 'port' in d:\n        port = d['port']\n    else:\n        port = 80\n"
        "    listen(port)\n",
        "def f(d):\n    listen(d.get('port', 80))\n",
        "changed dropped",
    ),
    "a bound becomes min": (
        "a.py",
        "def f(delay):\n    if delay > 60:\n        delay = 60\n    sleep(delay)\n",
        "def f(delay):\n    sleep(min(delay, 60))\n",
        "changed dropped",
    ),
    "a loop becomes a comprehension": (
        "a.py",
        "def f(rows):\n    out = []\n    for row in rows:\n        if not row.active:\n"
        "            continue\n        out.append(row.id)\n    return out\n",
        "def f(rows):\n    return [row.id for row in rows if row.active]\n",
        "changed dropped",
    ),
    "a loop becomes a filter": (
        "a.js",
        "function f(rows) { const out = []; for (let i = 0; i < rows.length; i++) { if (rows[i].active) "
        "out.push(rows[i]); } return out; }",
        "function f(rows) { return rows.filter((row) => row.active); }",
        "dropped",
    ),
    "close becomes with": (
        "a.py",
        "def f(p):\n    h = open(p)\n    try:\n        return h.read()\n    finally:\n        h.close()\n",
        "def f(p):\n    with open(p) as h:\n        return h.read()\n",
        "changed",
    ),
    "a handler becomes suppress": (
        "a.py",
        "def f(p):\n    try:\n        os.remove(p)\n    except FileNotFoundError:\n        pass\n",
        "def f(p):\n    with suppress(FileNotFoundError):\n        os.remove(p)\n",
        "",
    ),
    "try becomes a promise's catch": (
        "a.js",
        "async function f(id) { try { return await load(id); } catch (e) { return null; } }",
        "function f(id) { return load(id).catch(() => null); }",
        "changed dropped",
    ),
    "a call is hoisted out of both branches": (
        "a.py",
        "def f(a):\n    if a.big:\n        split(a)\n        a.save()\n    else:\n        pack(a)\n"
        "        a.save()\n",
        "def f(a):\n    if a.big:\n        split(a)\n    else:\n        pack(a)\n    a.save()\n",
        "",
    ),
    "unlocks become one defer": (
        "a.go",
        "package a\nfunc f() {\n\tmu.Lock()\n\tif done {\n\t\tmu.Unlock()\n\t\treturn\n\t}\n\twork()\n"
        "\tmu.Unlock()\n}",
        "package a\nfunc f() {\n\tmu.Lock()\n\tdefer mu.Unlock()\n\tif done {\n\t\treturn\n\t}\n\twork()\n}",
        "changed dropped",
    ),
    "an error is returned directly": (
        "a.go",
        "package a\nfunc f() error {\n\tif err := save(); err != nil {\n\t\treturn err\n\t}\n\treturn nil\n}",
        "package a\nfunc f() error {\n\treturn save()\n}",
        "",
    ),
    "if let becomes let else": (
        "a.rs",
        "fn f(o: Option<u8>) -> Result<()> { if let Some(v) = o { use_it(v); Ok(()) } else { Err(Missing) "
        "} }",
        "fn f(o: Option<u8>) -> Result<()> { let Some(v) = o else { return Err(Missing) }; use_it(v); "
        "Ok(()) }",
        "",
    ),
    "a null guard becomes requireNonNull": (
        "A.java",
        'class A { void f(Job job) { if (job == null) { throw new NullPointerException("job"); } run(job); '
        "} }",
        'class A { void f(Job job) { Objects.requireNonNull(job, "job"); run(job); } }',
        "dropped",
    ),
    "a guard is turned round to make room for new work": (
        "a.py",
        "def f(event):\n    if event.seen:\n        return\n    send(event)\n",
        "def f(event):\n    if not event.seen:\n        send(event)\n        return\n    ping()\n",
        "changed",
    ),
    "a guard becomes a decorator": (
        "a.py",
        "def f(user):\n    if not user.admin:\n        raise PermissionError('admins only')\n    wipe()\n",
        "def admin_only(fn):\n    def wrapper(user):\n        if not user.admin:\n"
        "            raise PermissionError('admins only')\n"
        "        return fn(user)\n    return wrapper\n@admin_only\ndef f(user):\n    wipe()\n",
        "dropped",
    ),
    "a guard moves up to the caller": (
        "a.py",
        "def put(item):\n    if item.size > 9:\n        raise ValueError('too big')\n    store(item)\n"
        "def main(item):\n    put(item)\n",
        "def put(item):\n    store(item)\ndef main(item):\n    if item.size > 9:\n"
        "        raise ValueError('too big')\n    put(item)\n",
        "dropped",
    ),
    "a test of a type becomes a method": (
        "a.py",
        "def area(s):\n    if isinstance(s, Circle):\n        return pi * s.r ** 2\n"
        "    if isinstance(s, Square):\n        return s.side ** 2\n",
        "class Circle:\n    def area(self):\n        return pi * self.r ** 2\nclass Square:\n"
        "    def area(self):\n        return self.side ** 2\n"
        "def area(s):\n    return s.area()\n",
        "changed dropped",
    ),
    "logging goes": (
        "a.py",
        "def f(a):\n    if a.verbose:\n        log.info('start')\n    print(a)\n    run(a)\n",
        "def f(a):\n    run(a)\n",
        "dropped",
    ),
    "a message is reworded": (
        "a.py",
        "def f(a):\n    if not a:\n        raise ValueError('empty')\n",
        "def f(a):\n    if len(a) == 0:\n        raise ValueError('there is nothing to do')\n",
        "changed dropped",
    ),
    "a keyword becomes positional": (
        "a.py",
        "def f(a):\n    fetch(a, timeout=5)\n",
        "def f(a):\n    fetch(a, 5)\n",
        "changed",
    ),
    "a component is extracted": (
        "a.tsx",
        "function List({ projSpecs }) { return <ul>{projSpecs.length === 0 ? <Empty /> : <Rows "
        "of={projSpecs} />}</ul>; }",
        "function Body({ specs }) { return specs.length === 0 ? <Empty /> : <Rows of={specs} />; }\n"
        "function List({ projSpecs }) { return <ul><Body specs={projSpecs} /></ul>; }",
        "",
    ),
    "three calls become a loop": (
        "a.py",
        "def f(xs, ys, zs):\n    xs.sort(key=age)\n    ys.sort(key=age)\n    zs.sort(key=age)\n",
        "def f(xs, ys, zs):\n    for rows in (xs, ys, zs):\n        rows.sort(key=age)\n",
        "changed dropped",
    ),
    "every case becomes one lookup": (
        "a.py",
        "def f(key, value):\n" + CASES,
        "def f(key, value):\n    store(FIELDS.index(key), value)\n",
        "dropped",
    ),
    "a script gains an entry point": (
        "a.js",
        GUARD,
        "if (require.main === module) {\n" + GUARD + "}\n",
        "changed",
    ),
    "a slice becomes an index": (
        "a.py",
        "def f(s):\n    if s[:1] == '#':\n        return skip(s)\n",
        "def f(s):\n    if s and s[0] == '#':\n        return skip(s)\n",
        "changed",
    ),
    "a flag becomes a question": (
        "a.py",
        "def f(job):\n    gone = job.poll()\n    if gone:\n        job.forget()\n        job.close()\n",
        "def f(job):\n    if has_ended(job.pid):\n        job.forget()\n        job.close()\n",
        "changed dropped",
    ),
    "a callback goes to another queue": (
        "a.js",
        "function f(node) { hooks.push(() => { node.update(); }); }",
        "function f(node) { afterCommit(() => { node.update(); }); }",
        "changed",
    ),
    "an operand gets a name": (
        "a.py",
        "def f(self):\n    if self.is_off or self._db is not None:\n        return\n    self.open()\n",
        "def f(self):\n    if self.is_off or self.runtime.is_ready:\n        return\n    self.open()\n",
        "dropped",
    ),
    "a test of a separator becomes partition": (
        "a.py",
        "def f(kind):\n    return kind.split('/', 1) if '/' in kind else (kind, '')\n",
        "def f(kind):\n    return kind.partition('/')[::2]\n",
        "changed dropped",
    ),
    "in becomes hasOwn": (
        "a.js",
        "function f(args) { if ('file' in args) go(args); }",
        "function f(args) { if (Object.hasOwn(args, 'file')) go(args); }",
        "changed",
    ),
    "an argument moves to a factory": (
        "a.py",
        "def f(url, auth):\n    Client().get(url, headers=auth)\n",
        "def make(a):\n    return Client(headers=a)\ndef f(url, auth):\n    make(auth).get(url)\n",
        "dropped",
    ),
    "a helper whose answer was matched is inlined": (
        "a.rs",
        "fn sift(m: &Msg) -> Fate { if m.is_late() { return Fate::Drop; } Fate::Keep }\n"
        "fn take(m: Msg) { if let Fate::Drop = sift(&m) { return; } store(m); }",
        "fn take(m: Msg) { if m.is_late() { return; } store(m); }",
        "dropped",
    ),
    "a flag becomes its opposite": (
        "a.py",
        "def f(repo, skip_hooks):\n    if not skip_hooks:\n        run_hooks(repo)\n",
        "def f(repo, with_hooks):\n    if with_hooks:\n        run_hooks(repo)\n",
        "changed",
    ),
    "a helper gives way to the built-in": (
        "a.go",
        "package a\nfunc min(a, b int) int { return a }\nfunc f() int { return min(1, 2) }\n",
        "package a\nfunc f() int { return min(1, 2) }\n",
        "dropped",
    ),
    "a style argument goes": (
        "a.py",
        "def f(text):\n    Label(text, css_class='wide')\n",
        "def f(text):\n    Label(text)\n",
        "dropped",
    ),
    "a helper with an assertion is renamed": ("a.py", LOAD, LOAD.replace("_scan", "scan"), ""),
}
