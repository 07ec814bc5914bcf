"""One edit that a rewrite could be mistaken for. Each must leave something open."""

import pytest

from tests.ledger.changes import edited, open_items

ROUTERS = (
    "from a import router as users\nfrom b import router as files\n\ndef mount(app):\n    app.add(users)\n"
)
MEMO = "function View({ id }) {\n const save = useCallback(() => { send(id); }, [id]);\n return save;\n}\n"
ARGUMENTS = """function read(args, found) {
  for (let i = 0; i < args.length; i++) {
    if (args[i] === "--mode") {
      const mode = args[++i];
      if (mode === "text" || mode === "json" || mode === "rpc") found.mode = mode;
    }
  }
}
"""
EDITS = {
    "what a comprehension goes through": (
        "a.py",
        "def names(cart):\n    return [each.name for each in cart.items]\n",
        "cart.items",
        "cart.gifts",
    ),
    "one of two imports of one name": ("a.py", ROUTERS, "add(users)", "add(files)"),
    "the object at the root of a chain": (
        "a.py",
        "def host(asked, sent):\n    name = asked.headers.host\n    return lookup(name, asked, sent)\n",
        "asked.headers",
        "sent.headers",
    ),
    "the condition of an empty default": (
        "a.py",
        "def add(members):\n    if not members:\n        members = []\n    return save(members)\n",
        "not members",
        "members",
    ),
    "one of two equal new objects": (
        "a.py",
        "def site():\n    inner = Node()\n    outer = Node()\n    outer.put(inner)\n    return outer\n",
        "outer = Node()",
        "outer = Leaf()",
    ),
    "one outer variable for another": (
        "a.py",
        "def f(user, admin):\n    log(user, admin)\n"
        "    def inner():\n        return check(user)\n    return inner\n",
        "check(user)",
        "check(admin)",
    ),
    "a test of a value that changed on the way": ("a.ts", ARGUMENTS, '"text" ||', '"text" &&'),
    "a bound beside a call with a capital": (
        "A.cs",
        "class A { void F(Job j) { var left = Size(j.A); if (left == Size(j.B) && left != 0) Pause(j);"
        " if (left != 0) Queue(j); } }",
        "left != 0",
        "left != 1",
    ),
    "the dependencies of a callback": ("a.tsx", MEMO, "[id]", "[]"),
    "the key of a callback": (
        "a.ts",
        "function ask(id) {\n  confirm({ onSuccess: () => { remove(id); } });\n}\n",
        "onSuccess",
        "onError",
    ),
    "the name of a hook": (
        "a.py",
        "class Lock:\n    def __exit__(self, *error):\n        self.file.close()\n",
        "__exit__",
        "__del__",
    ),
    "the name of a setting of a class": (
        "a.py",
        "class View(Base):\n    permission_classes = [IsAdmin]\n",
        "permission_classes",
        "permission_class",
    ),
    "a heredoc in a class": (
        "a.rb",
        "class Report\n  QUERY = <<~SQL\n    select 1 where owner = ?\n  SQL\nend\n",
        " where owner = ?",
        "",
    ),
    "a heredoc in a statement": (
        "a.rb",
        "class Cop\n  match :a, <<-P\n    (send _)\n  P\nend\n",
        "_)",
        "_ ...)",
    ),
    "the scope of a package": (
        "core.ts",
        'import { Client } from "@acme/core";\nexport const make = () => new Client();\n',
        "@acme",
        "@ours",
    ),
    "the package that a function loads": (
        "a.ts",
        'async function make() {\n  const { Client } = await import("acme");\n  return new Client();\n}\n',
        '"acme"',
        '"other"',
    ),
}


@pytest.mark.parametrize(("path", "source", "old", "new"), EDITS.values(), ids=EDITS)
def test_it_is_open(path, source, old, new):
    assert open_items({path: source}, {path: edited(source, old, new)})
