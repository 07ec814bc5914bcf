"""Code that is still on the old contract."""

import pytest

from tieout import leftovers
from tieout.change.inventory import Inventory
from tieout.change.search import Search
from tieout.change.successors import Successors
from tieout.trees import Memory


def findings(before, after, retire=()):
    """`after` holds only what differs; None deletes a file."""
    base, head = (
        Memory({path: text.encode() for path, text in files.items() if text is not None})
        for files in (before, before | after)
    )
    inventory = Inventory(base, head)
    successors = Successors(inventory.old.units(), inventory.new.units())
    return tuple(each.finding for each in leftovers.find(inventory, successors, Search(inventory), retire))


def alarms(before, after, retire=()):
    return [finding for finding in findings(before, after, retire) if finding.is_alarm]


PRICE = "def unit_price(item):\n    return item.cost * 2\n"
RENAMED = PRICE.replace("unit_price", "price_of")
GO_MOD = {"go.mod": "module example.com/shop\n"}

STALE = {
    "a deleted module is one finding, whatever was used from it": (
        {
            "a.ts": "export class Cart { addItem() {} }\n",
            "b.ts": "import { Cart } from './a';\nnew Cart().addItem();\n",
        },
        {"a.ts": None},
        "b.ts",
        1,
    ),
    "a module taken from its package": (
        {"shop/price.py": PRICE, "shop/__init__.py": "", "shop/cart.py": "from . import price\n"},
        {"shop/price.py": None},
        "shop/cart.py",
        1,
    ),
    "an import inside a function": (
        {"a.ts": "export const n = 1;\n", "b.ts": "function f() {\n  return import('./a');\n}\n"},
        {"a.ts": None},
        "b.ts",
        2,
    ),
    "a nested rust use": (
        {"src/price.rs": "pub fn total() {}\n", "src/app.rs": "use crate::{price::{total}, other};\n"},
        {"src/price.rs": "pub fn sum() {}\n"},
        "src/app.rs",
        1,
    ),
    "a rust module": (
        {"src/price.rs": "pub fn total() {}\n", "src/lib.rs": "pub mod price;\n"},
        {"src/price.rs": None},
        "src/lib.rs",
        1,
    ),
    "a static java import": (
        {
            "shop/Cart.java": "class Cart { static void sum() {} }\n",
            "app/App.java": "import static shop.Cart.sum;\nclass App {}\n",
        },
        {"shop/Cart.java": "class Cart { static void add() {} }\n"},
        "app/App.java",
        1,
    ),
    "python import": (
        {"shop/price.py": PRICE, "app.py": "from shop.price import unit_price\n"},
        {"shop/price.py": RENAMED},
        "app.py",
        1,
    ),
    "python attribute": (
        {"shop/price.py": PRICE, "app.py": "from shop import price\n\nprice.unit_price(1)\n"},
        {"shop/price.py": RENAMED},
        "app.py",
        3,
    ),
    "python relative import in a function": (
        {"shop/price.py": PRICE, "shop/cart.py": "def f():\n    from .price import unit_price\n"},
        {"shop/price.py": RENAMED},
        "shop/cart.py",
        2,
    ),
    "python moved": (
        {"price.py": PRICE, "app.py": "from price import unit_price\n"},
        {"price.py": "X = 1\n", "cost.py": PRICE},
        "app.py",
        1,
    ),
    "python module": (
        {"shop/price.py": PRICE, "app.py": "import shop.price\n"},
        {"shop/price.py": None, "shop/cost.py": PRICE},
        "app.py",
        1,
    ),
    "python same file": (
        {"a.py": PRICE + "def g():\n    return unit_price(1)\n"},
        {"a.py": RENAMED + "def g():\n    return unit_price(1)\n"},
        "a.py",
        4,
    ),
    "python class": (
        {"a.py": "class Cart:\n    pass\n", "b.py": "from a import Cart\n"},
        {"a.py": "class Basket:\n    pass\n"},
        "b.py",
        1,
    ),
    "python method": (
        {
            "a.py": "class Cart:\n    def add_item(self):\n        pass\n",
            "b.py": "from a import Cart\nCart().add_item()\n",
        },
        {"a.py": "class Cart:\n    def put(self):\n        pass\n"},
        "b.py",
        2,
    ),
    "python test": (
        {"price.py": PRICE, "tests/test_a.py": "from price import unit_price\n"},
        {"price.py": RENAMED},
        "tests/test_a.py",
        1,
    ),
    "typescript import": (
        {
            "src/price.ts": "export function total() {}\n",
            "src/app.ts": "import { total } from './price.js';\n",
        },
        {"src/price.ts": "export function sum() {}\n"},
        "src/app.ts",
        1,
    ),
    "typescript export": (
        {"price.ts": "export const RATE = 2;\n", "app.tsx": "import { RATE } from './price';\n"},
        {"price.ts": "const RATE = 2;\n"},
        "app.tsx",
        1,
    ),
    "typescript barrel": (
        {
            "lib/price.ts": "export function unitPrice() {}\n",
            "lib/index.ts": "export * from './price';\n",
            "app.ts": "import { unitPrice } from './lib';\n",
        },
        {"lib/price.ts": "export function priceOf() {}\n"},
        "app.ts",
        1,
    ),
    "javascript module": (
        {"lib/a.js": "module.exports = 1;\n", "b.js": "const a = require('./lib/a');\n"},
        {"lib/a.js": None},
        "b.js",
        1,
    ),
    "go package": (
        {"a.go": "package shop\nfunc total() {}\n", "b.go": "package shop\nfunc f() {\n\ttotal()\n}\n"},
        {"a.go": "package shop\nfunc sum() {}\n"},
        "b.go",
        3,
    ),
    "go import": (
        GO_MOD
        | {
            "price/a.go": "package price\nfunc Total() {}\n",
            "b.go": 'package main\nimport "example.com/shop/price"\nfunc f() { price.Total() }\n',
        },
        {"price/a.go": "package price\nfunc Sum() {}\n"},
        "b.go",
        3,
    ),
    "rust use": (
        {"src/price.rs": "pub fn total() {}\n", "src/app.rs": "use crate::price::total;\n"},
        {"src/price.rs": "pub fn sum() {}\n"},
        "src/app.rs",
        1,
    ),
    "rust path": (
        {"src/price.rs": "pub fn total() {}\n", "src/main.rs": "mod price;\nfn main() { price::total(); }\n"},
        {"src/price.rs": "pub fn sum() {}\n"},
        "src/main.rs",
        2,
    ),
    "java class": (
        {
            "src/shop/Cart.java": "package shop;\nclass Cart {}\n",
            "src/app/App.java": "package app;\nimport shop.Cart;\nclass App {}\n",
        },
        {"src/shop/Cart.java": None, "src/shop/Basket.java": "package shop;\nclass Basket {}\n"},
        "src/app/App.java",
        2,
    ),
    "java method": (
        {
            "Cart.java": "class Cart { void addItem() {} }\n",
            "App.java": "class App {\n  void f(Cart c) { c.addItem(); }\n}\n",
        },
        {"Cart.java": "class Cart { void put() {} }\n"},
        "App.java",
        2,
    ),
}

QUIET = {
    "a namesake is imported under another name": (
        {"a.py": "from b import UnitPrice as Base\nclass UnitPrice(Base): pass\n"},
        {"a.py": "from b import UnitPrice as Base\n"},
    ),
    "bound by a pattern": (
        {"a.ts": "function unitPrice() {}\nfunction f() { return unitPrice(); }\n"},
        {"a.ts": "function f() { const { unitPrice } = prices(); return unitPrice(); }\n"},
    ),
    "bound by unpacking": (
        {"a.py": "MAX_ITEMS = 1\nprint(MAX_ITEMS)\n"},
        {"a.py": "MAX_ITEMS, MIN_ITEMS = limits()\nprint(MAX_ITEMS)\n"},
    ),
    "a member of a default import": (
        {"a.ts": "export function load() {}\n", "b.ts": "import store from './a';\nstore.load();\n"},
        {"a.ts": "export default makeStore();\n"},
    ),
    "the package provides the module's name": (
        {"shop/price.py": PRICE, "shop/__init__.py": "", "app.py": "from shop import price\n"},
        {"shop/price.py": None, "shop/cost.py": PRICE, "shop/__init__.py": "from . import cost as price\n"},
    ),
    "an impl is no definition": (
        {"src/a.rs": "impl Priced for String {}\nfn f(s: String) {}\n"},
        {"src/a.rs": "fn f(s: String) {}\n"},
    ),
    "a rust module became inline": (
        {"src/a.rs": "pub fn f() {}\n", "src/lib.rs": "mod a;\n", "src/b.rs": "use crate::a::f;\n"},
        {"src/a.rs": None, "src/lib.rs": "mod a { pub fn f() {} }\n"},
    ),
    "an annotation writes the method": (
        {
            "Cart.java": "class Cart { int getItemCount() {} }\n",
            "A.java": "class A { int n = new Cart().getItemCount(); }",
        },
        {"Cart.java": "@Getter class Cart { int itemCount; }\n"},
    ),
    "java became kotlin": (
        {"shop/Cart.java": "class Cart {}\n", "app/App.java": "import shop.Cart;\nclass App {}\n"},
        {"shop/Cart.java": None, "shop/Cart.kt": "class Cart\n"},
    ),
    "a module is aliased": (
        {"shop/price.py": PRICE, "shop/__init__.py": "", "app.py": "import shop.price\n"},
        {
            "shop/price.py": None,
            "shop/cost.py": PRICE,
            "shop/__init__.py": "sys.modules['shop.price'] = cost\n",
        },
    ),
    "re-exported": (
        {"price.py": PRICE, "app.py": "from price import unit_price\n"},
        {"price.py": "from cost import unit_price\n", "cost.py": PRICE},
    ),
    "aliased": (
        {"price.py": PRICE, "app.py": "from price import unit_price\n"},
        {"price.py": RENAMED + "unit_price = price_of\n"},
    ),
    "another module's": (
        {"price.py": PRICE, "other.py": PRICE, "app.py": "from other import unit_price\n"},
        {"price.py": RENAMED},
    ),
    "a local of that name": (
        {"price.py": PRICE, "app.py": "def f(unit_price):\n    return unit_price\n"},
        {"price.py": RENAMED},
    ),
    "a module became a package": (
        {"price.py": PRICE, "app.py": "from price import unit_price\n"},
        {"price.py": None, "price/__init__.py": PRICE},
    ),
    "the standard library's": (
        {"shop/json.py": PRICE, "shop/__init__.py": "", "shop/a.py": "import json\n"},
        {"shop/json.py": None},
    ),
    "optional": (
        {"price.py": PRICE, "app.py": "try:\n    import price\nexcept ImportError:\n    pass\n"},
        {"price.py": None},
    ),
    "pulled up": (
        {
            "a.py": "class Cart(Base):\n    def add_item(self):\n        pass\n",
            "b.py": "from a import Cart\nCart().add_item()\n",
        },
        {
            "a.py": "class Cart(Base):\n    pass\n",
            "base.py": "class Base:\n    def add_item(self):\n        pass\n",
        },
    ),
    "moved within a go package": (
        {"a.go": "package shop\nfunc total() {}\n", "b.go": "package shop\nfunc f() {\n\ttotal()\n}\n"},
        {"a.go": None, "c.go": "package shop\nfunc total() {}\n"},
    ),
    "javascript became typescript": (
        {"a.js": "export const n = 1;\n", "b.js": "import { n } from './a';\n"},
        {"a.js": None, "a.ts": "export const n = 1;\n"},
    ),
}


@pytest.mark.parametrize("name", STALE)
def test_a_reference_to_what_is_gone_is_an_alarm(name):
    before, after, path, line = STALE[name]
    found = [(alarm.rule, alarm.after.path, alarm.after.line) for alarm in alarms(before, after)]
    assert found == [("leftover-reference", path, line)]


@pytest.mark.parametrize("name", QUIET)
def test_a_reference_that_still_resolves_is_quiet(name):
    assert alarms(*QUIET[name]) == []


def test_mentions_in_comments_and_documents_are_one_note():
    before = {
        "price.py": PRICE,
        "app.py": "# See unit_price.\n",
        "docs/a.md": "Call `unit_price`.\n",
        "CHANGELOG.md": "unit_price\n",
    }
    (finding,) = findings(before, {"price.py": RENAMED})
    assert (finding.rule, finding.severity) == ("leftover-mention", "note")
    assert "1 more place" in finding.message


def test_code_that_lost_its_last_caller_is_a_note():
    before = {
        "price.py": PRICE,
        "app.py": "from price import unit_price\ndef f(i):\n    return unit_price(i)\n",
    }
    after = {"app.py": "def f(i):\n    return i.cost * 2\n"}
    (finding,) = findings(before, after)
    assert (finding.rule, finding.severity, finding.after.path) == ("leftover-unused", "note", "price.py")
    assert findings(before | {"other.py": "import price\nprice.unit_price(1)\n"}, after) == ()


def test_a_retired_name_is_found_in_every_convention():
    files = {
        "a.py": "fetch_user(1)\nprefetch_users()\n# fetch_user is slow\n",
        "b.ts": "FETCH_USER;\nfetchUser();\nrefetchUser();\n",
        "c.yaml": "job: fetch-user\n",
        "d.md": "FetchUser\n",
        "vendor/e.go": "FetchUser()\n",
        "tieout.toml": 'retire = ["fetchUser"]\n',
    }
    found = findings(files, {}, retire=["fetchUser"])
    assert sorted((f.after.path, f.after.line, f.is_alarm) for f in found) == [
        ("a.py", 1, True),
        ("a.py", 3, False),
        ("b.ts", 1, True),
        ("b.ts", 2, True),
        ("c.yaml", 1, True),
        ("d.md", 1, False),
    ]


def test_a_retired_route_is_matched_whole():
    files = {"a.js": "get('/api/v1/users');\nget('/api/v1/users-old2');\nget('/api/v10/users');\n"}
    assert [alarm.after.line for alarm in alarms(files, {}, retire=["/api/v1/"])] == [1, 2]
