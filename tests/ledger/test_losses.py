"""Each kind of loss, in each language, is one finding that points at it. The gravest alarm."""

import pytest

from tests.ledger.changes import alarms, covers, edited, ledger, line_of
from tests.ledger.samples import SAMPLES


def findings(before, after):
    return ledger(before, after).findings


DROPPED = [
    ("shop.py", '    if cart is None:\n        raise ValueError("no cart")\n', ""),
    ("shop.py", " or user.is_banned", ""),
    ("shop.py", "    assert cart.currency in store.currencies\n", ""),
    ("shop.py", "        if item.quantity == 0:\n            continue\n", ""),
    ("shop.py", ", exclusive=True", ""),
    ("shop.py", "    if cart.coupon:\n        cart.total", "    cart.total"),
    ("shop.py", " and not cart.is_heavy", ""),
    ("shop.py", '        case "invoice":\n            fee = store.invoice_fee\n', ""),
    ("shop.py", "(TimeoutError, ConnectionError)", "TimeoutError"),
    ("shop.py", "    finally:\n        store.unlock(cart)\n", ""),
    ("shop.py", "    cart.items.clear()\n", ""),
    ("shop.ts", '  if (cart.items.length > 50) throw new RangeError("too many items");\n', ""),
    ("shop.ts", "!user.isActive || ", ""),
    ("shop.ts", "exclusive: true, ", ""),
    ("shop.ts", " && !cart.isHeavy", ""),
    ("shop.ts", '    case "invoice":\n      fee = store.invoiceFee;\n      break;\n', ""),
    ("shop.ts", " catch (error) {\n    return undefined;\n  }", ""),
    ("shop.tsx", "    if (item.quantity === 0) continue;\n", ""),
    ("shop.js", "    store.unlock(cart);\n", ""),
    ("shop.go", '\tif cart == nil {\n\t\treturn nil, errors.New("no cart")\n\t}\n', ""),
    ("shop.go", " || user.Banned", ""),
    ("shop.go", "\tdefer store.Unlock()\n", ""),
    (
        "shop.go",
        "if err := store.Reserve(cart.Items); err != nil {\n\t\treturn nil, err\n\t}",
        "store.Reserve(cart.Items)",
    ),
    ("shop.go", '\tif err != nil {\n\t\treturn nil, fmt.Errorf("charge: %w", err)\n\t}\n', ""),
    ("shop.go", '\tcase "invoice":\n\t\tfee = store.InvoiceFee\n', ""),
    ("shop.rs", '    if cart.items.len() > 50 {\n        bail!("too many items");\n    }\n', ""),
    ("shop.rs", '    assert!(cart.currency == store.currency, "wrong currency");\n', ""),
    ("shop.rs", "store.reserve(&cart.items)?;", "let _ = store.reserve(&cart.items);"),
    ("shop.rs", "        Method::Invoice => store.invoice_fee,\n", ""),
    ("shop.rs", "    cart.items.sort();\n", ""),
    ("Shop.java", " || user.isBanned()", ""),
    ("Shop.java", "IOException | ", ""),
    ("Shop.java", "cart.items(), true)", "cart.items())"),
    (
        "Shop.java",
        "            case INVOICE:\n                fee = invoiceFee;\n                break;\n",
        "",
    ),
    ("shop.py", 'raise ValueError("no cart")', "return None"),
    ("shop.py", "            continue", "            break"),
    ("shop.go", 'return nil, fmt.Errorf("charge: %w", err)', 'log.Printf("charge: %v", err)'),
    ("Shop.java", "throw new PaymentException(e);", 'log.error("failed", e);'),
]

CHANGED = [
    ("shop.py", "> MAX_ITEMS", ">= MAX_ITEMS"),
    ("shop.py", ">= 100", ">= 10"),
    ("shop.py", "cart is None", "cart is not None"),
    ("shop.py", "not user.is_active or", "user.is_active or"),
    ("shop.py", "quantity == 0", "quantity != 0"),
    ("shop.py", "currency in store", "currency not in store"),
    ("shop.py", 'raise ValueError("no cart")', 'raise KeyError("no cart")'),
    ("shop.py", "exclusive=True", "exclusive=False"),
    ("shop.py", '"invoice":', '"voucher":'),
    ("shop.py", "ConnectionError)", "ConnectionResetError)"),
    ("shop.py", "and not cart.is_heavy", "and cart.is_heavy"),
    ("shop.py", "    finally:\n        store.unlock", "    store.unlock"),
    ("shop.ts", "length > 50", "length > 500"),
    ("shop.ts", "ttl: 30", "ttl: 3"),
    ("shop.go", "> 50", ">= 50"),
    ("shop.go", "cart == nil", "cart != nil"),
    ("shop.go", "defer store.Unlock", "store.Unlock"),
    ("shop.rs", "> 50", "< 50"),
    ("shop.rs", "!user.is_active", "user.is_active"),
    ("Shop.java", "size() > 50", "size() >= 50"),
    ("Shop.java", "items(), true", "items(), false"),
]

DEFEATED = [
    ("shop.py", "not user.is_active or user", "not user.is_active and user"),
    ("shop.py", 'raise ValueError("no cart")', 'log.warning("no cart")'),
    ("shop.ts", "isActive ||", "isActive &&"),
    ("shop.ts", 'throw new Error("no cart")', 'console.warn("no cart")'),
]


@pytest.mark.parametrize(("path", "old", "new"), DROPPED)
def test_a_lost_check_is_dropped(path, old, new):
    (found,) = findings({path: SAMPLES[path]}, {path: edited(SAMPLES[path], old, new)})
    assert found.rule == "check-dropped"
    first = line_of(SAMPLES[path], old)
    assert found.before.line <= first + old.strip("\n").count("\n") and found.before.end_line >= first
    assert found.before.end_line - found.before.line < 4
    assert found.after.path == path
    assert found.is_alarm or not found.message.startswith(("The guard", "The assertion", "The case"))


@pytest.mark.parametrize(("path", "old", "new"), CHANGED)
def test_an_altered_check_is_changed(path, old, new):
    (found,) = findings({path: SAMPLES[path]}, {path: edited(SAMPLES[path], old, new)})
    assert found.rule == "check-changed"
    assert abs(found.before.line - line_of(SAMPLES[path], old)) <= 1
    assert found.is_alarm or not found.message.startswith(("The guard", "The assertion"))


@pytest.mark.parametrize(("path", "old", "new"), DEFEATED)
def test_a_guard_that_no_longer_stops_the_work_is_bypassed(path, old, new):
    (alarm,) = alarms({path: SAMPLES[path]}, {path: edited(SAMPLES[path], old, new)})
    assert alarm.rule == "check-bypassed"


def test_a_constant_that_changes_its_value_shows_both():
    source = SAMPLES["shop.py"]
    (found,) = findings({"shop.py": source}, {"shop.py": edited(source, "= 50", "= 5000")})
    assert found.message == "The declaration `MAX_ITEMS = 50` in shop.py became `MAX_ITEMS = 5000`"


TWO_CALLERS = """
def create(order, db):
    if order.total < 0:
        raise ValueError("negative total")
    db.insert(order)

def update(order, db):
    if order.total < 0:
        raise ValueError("negative total")
    db.replace(order)
"""
HELPER = """
def validate(order):
    if order.total < 0:
        raise ValueError("negative total")
"""


def test_a_lookalike_in_another_function_is_no_counterpart():
    after = TWO_CALLERS.rsplit("    if", 1)[0] + "    db.replace(order)\n"
    (alarm,) = alarms({"a.py": TWO_CALLERS}, {"a.py": after})
    assert (alarm.rule, alarm.before.line) == ("check-dropped", 7)


def test_a_caller_that_forgets_the_shared_helper_has_lost_its_copy():
    after = HELPER + "def create(order, db):\n    validate(order)\n    db.insert(order)\n"
    after += "def update(order, db):\n    db.replace(order)\n"
    (alarm,) = alarms({"a.py": TWO_CALLERS}, {"a.py": after})
    assert alarm.before.line == 7


def test_calls_are_counted_in_their_own_context():
    before = "def run(job):\n    if job.failed:\n        job.flush()\n    job.start()\n    job.flush()\n"
    (alarm,) = alarms({"a.py": before}, {"a.py": before.removesuffix("    job.flush()\n")})
    assert alarm.before.line == 5


def test_an_argument_is_followed_into_a_helper_that_did_not_change():
    helper = {"fs.py": "def ensure(folder):\n    os.makedirs(folder, exist_ok=True)\n"}
    before = "def save(folder):\n    os.makedirs(folder, exist_ok=True, mode=0o700)\n    write(folder)\n"
    after = "from fs import ensure\ndef save(folder):\n    ensure(folder)\n    write(folder)\n"
    (found,) = findings({"a.py": before} | helper, {"a.py": after})
    assert "mode=0o700" in found.message and found.after.path == "fs.py"


def test_a_bound_is_followed_through_a_helpers_parameter():
    before = "def f(age):\n    if age > 120:\n        raise ValueError('too high')\n    save(age)\n"
    after = "def cap(value, most):\n    if value > most:\n        raise ValueError('too high')\n"
    after += "def f(age):\n    cap(age, 1200)\n    save(age)\n"
    assert [alarm.rule for alarm in alarms({"a.py": before}, {"a.py": after})] == ["check-changed"]


def test_a_guard_lost_while_its_helper_is_inlined_is_dropped():
    helper = HELPER + "    if not order.lines:\n        raise ValueError('empty order')\n"
    before = helper + "def create(order, db):\n    validate(order)\n    db.insert(order)\n"
    (alarm,) = alarms({"a.py": before}, {"a.py": TWO_CALLERS.split("def update")[0]})
    assert covers(alarm, before, "order.lines")


def test_a_row_missing_from_a_new_table_is_dropped():
    before = "def f(kind):\n" + "".join(
        f"    if kind == '{k}':\n        return read_{k}()\n" for k in ("csv", "xml", "json")
    )
    after = "READERS = {'csv': read_csv, 'json': read_json}\ndef f(kind):\n    return READERS[kind]()\n"
    (alarm,) = alarms({"a.py": before}, {"a.py": after})
    assert covers(alarm, before, "'xml'")


def test_a_lost_cleaning_call_is_named():
    before = "def show(name, page):\n    page.title = escape(name)\n    page.render()\n"
    (found,) = findings({"a.py": before}, {"a.py": edited(before, "escape(name)", "name")})
    assert "escape(name)" in found.message


def test_a_lost_decorator_is_dropped():
    before = "@login_required\ndef delete(item):\n    item.remove()\n"
    (alarm,) = alarms({"a.py": before}, {"a.py": before.partition("\n")[2]})
    assert "login_required" in alarm.message


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "@audited\nclass Order(Locked):\n    total = 0\n", "class Order:\n    total = 0\n"),
        ("a.ts", "@audited\nclass Order extends Locked { total = 0 }", "class Order { total = 0 }"),
        ("a.cs", "[audited] class Order : Locked { int total = 0; }", "class Order { int total = 0; }"),
    ],
)
def test_a_base_class_is_not_called_a_decorator(path, before, after):
    entries = ledger({path: before}, {path: after}).entries
    assert {(each.kind, each.before_text) for each in entries if each.open} == {
        ("decorator", "audited"),
        ("base class", "Locked"),
    }


LEGACY = """
def load_session(raw):
    if not raw.id:
        raise ValueError("no id")
    if raw.expired:
        raise ValueError("session expired")
    if raw.model and raw.model in ALLOWED:
        return Session(raw.id, raw.model)
    return Session(raw.id)
"""


@pytest.mark.parametrize(
    "lacks",
    [" and raw.model in ALLOWED", '    if raw.expired:\n        raise ValueError("session expired")\n'],
)
def test_a_check_that_survives_only_in_a_fallback_is_bypassed(lacks):
    before = LEGACY + "def resume(raw, adapter):\n    return load_session(raw)\n"
    after = (
        LEGACY
        + "def resume(raw, adapter):\n    if adapter:\n        return adapter.load(raw)\n"
        + "    return load_session(raw)\n"
    )
    copy = edited(LEGACY, lacks, "").replace("load_session", "load")
    (alarm,) = alarms({"a.py": before}, {"a.py": after, "adapter.py": copy})
    assert (alarm.rule, alarm.after.path) == ("check-bypassed", "adapter.py")
    assert covers(alarm, before, lacks.strip())
    assert (
        alarms({"a.py": before}, {"a.py": after, "adapter.py": LEGACY.replace("load_session", "load")}) == []
    )


def test_a_function_split_into_a_fallback_and_a_lesser_copy_is_bypassed():
    old, new = (
        LEGACY.replace("load_session", "slow"),
        edited(LEGACY, " and raw.model in ALLOWED", "").replace("load_session", "fast"),
    )
    after = (
        old + new + "def load_session(raw):\n    if FAST:\n        return fast(raw)\n    return slow(raw)\n"
    )
    (alarm,) = alarms({"a.py": LEGACY}, {"a.py": after})
    assert alarm.rule == "check-bypassed" and "ALLOWED" in alarm.message


def test_a_new_branch_that_repeats_the_function_without_its_guard_bypasses_it():
    body = "    if not raw.id:\n        raise ValueError('no id')\n"
    body += "    store.touch(raw.id)\n    return store.open(raw.id)\n"
    before = (
        "def load(raw, store):\n    if raw.expired:\n        raise ValueError('session expired')\n" + body
    )
    fast = "    if store.is_local:\n" + "".join(f"    {line}\n" for line in body.splitlines())
    (alarm,) = alarms(
        {"a.py": before}, {"a.py": edited(before, "    if raw.expired", fast + "    if raw.expired")}
    )
    assert alarm.rule == "check-bypassed" and covers(alarm, before, "raw.expired")


def test_a_guard_put_behind_a_new_flag_is_bypassed():
    before = TWO_CALLERS.split("def update")[0]
    after = edited(before, "if order.total", "if settings.strict and order.total")
    assert [alarm.rule for alarm in alarms({"a.py": before}, {"a.py": after})] == ["check-bypassed"]


def test_a_guard_moved_into_a_helper_that_nothing_calls_is_bypassed():
    before = TWO_CALLERS.split("def update")[0]
    after = HELPER + "def create(order, db):\n    db.insert(order)\n"
    (alarm,) = alarms({"a.py": before}, {"a.py": after})
    assert alarm.rule == "check-bypassed" and "nothing calls" in alarm.why


def test_the_lost_call_of_a_validator_is_dropped():
    before = HELPER + "def create(order, db):\n    validate(order)\n    db.insert(order)\n"
    (alarm,) = alarms({"a.py": before}, {"a.py": edited(before, "    validate(order)\n", "")})
    assert (alarm.rule, alarm.before.line) == ("check-dropped", 5)


def test_a_lone_loss_comes_before_those_of_a_rewritten_function():
    rewritten = "def g(job):\n" + "".join(
        f"    job.{step}()\n" for step in ("warm", "scan", "pack", "ship", "seal", "mark")
    )
    before = {"a.py": rewritten, "shop.py": SAMPLES["shop.py"]}
    after = {
        "a.py": rewritten.replace("    job.warm()\n    job.scan()\n", ""),
        "shop.py": edited(SAMPLES["shop.py"], "    cart.items.clear()\n", ""),
    }
    assert [each.before.path for each in findings(before, after)] == ["shop.py", "a.py"]


def test_an_id_survives_line_shifts_and_other_edits():
    source = SAMPLES["shop.py"]
    lost = edited(source, " or user.is_banned", "")
    (first,) = alarms({"a.py": source}, {"a.py": lost})
    shift = "import os\n\n\ndef other():\n    pass\n"
    second = findings(
        {"a.py": shift + source}, {"a.py": shift + edited(lost, "    cart.items.clear()\n", "")}
    )
    assert len(second) == 2 and first.id in {alarm.id for alarm in second}


def test_every_old_check_has_exactly_one_entry():
    source = SAMPLES["shop.py"]
    entries = ledger({"a.py": source}, {"a.py": edited(source, " or user.is_banned", "")}).entries
    assert len({(entry.before, entry.before_text) for entry in entries}) == len(entries) > 17
    assert [entry.before_text for entry in entries if entry.status == "dropped"] == ["user.is_banned"]


def test_the_original_of_a_lesser_copy_may_lie_in_a_file_that_did_not_change():
    fallback = "    if not adapter:\n        return load_session(raw)\n"
    head = "from legacy import load_session\ndef resume(raw, adapter):\n"
    before = {"legacy.py": LEGACY, "a.py": head + "    return load_session(raw)\n"}
    copy = edited(LEGACY, " and raw.model in ALLOWED", "").replace("load_session", "restore")
    (alarm,) = alarms(before, {"a.py": head + fallback + "    return adapter.restore(raw)\n", "new.py": copy})
    assert (alarm.rule, alarm.before.path, alarm.after.path) == ("check-bypassed", "legacy.py", "new.py")


def test_a_lesser_copy_may_name_its_parameter_otherwise():
    head = "def resume(raw, adapter):\n"
    choice = "    if adapter:\n        return adapter.load(raw, 0)\n"
    before, after = (LEGACY + head + each + "    return load_session(raw)\n" for each in ("", choice))
    copy = (
        edited(LEGACY, " and raw.model in ALLOWED", "").replace("load_session", "load").replace("raw", "row")
    )
    (alarm,) = alarms({"a.py": before}, {"a.py": after, "adapter.py": copy})
    assert alarm.rule == "check-bypassed" and "ALLOWED" in alarm.message


def test_a_replaced_callee_is_not_called_a_lost_argument():
    before = "package p\nfunc f(err error) {\n\tif os.IsNotExist(err) {\n\t\tcreate()\n\t}\n}\n"
    after = before.replace("os.IsNotExist(err)", "errors.Is(err, fs.ErrNotExist)")
    (found,) = findings({"a.go": before}, {"a.go": after})
    assert found.message.endswith("became `errors.Is(err, fs.ErrNotExist)`")
