"""New code around a guard is an alarm only if it can keep the guard from refusing."""

from textwrap import indent

import pytest

from tests.ledger.changes import alarms, open_items

BODY = """\
if not user.can_pay(order):
    raise PermissionError("denied")
receipt = charge(order)
record(receipt)
"""


def function(body):
    return {"a.py": "def pay(user, order):\n" + indent(body, "    ")}


def inside(head, tail="", depth=1):
    return function(f"{head}\n{indent(BODY, '    ' * depth)}{tail}\n")


@pytest.mark.parametrize(
    "after",
    [
        inside("with lock:"),
        inside("for attempt in range(3):"),
        inside("try:", "except Exception:\n    log.exception('failed')\n    raise"),
        inside("try:", "except Exception as error:\n    raise PaymentError() from error"),
        inside("try:", "except TimeoutError:\n    return None"),
        function(BODY.replace("(order):", "(order) or order.is_frozen:", 1)),
    ],
)
def test_a_guard_that_still_refuses_is_open_and_quiet(after):
    assert {status for status, _ in open_items(function(BODY), after)} == {"changed"}
    assert not alarms(function(BODY), after)


@pytest.mark.parametrize(
    "after",
    [
        inside("if STRICT:\n    with lock:", depth=2),
        inside("if STRICT:\n    try:", "    except Exception:\n        raise", depth=2),
        inside("try:", "except Exception:\n    if DEBUG:\n        raise"),
        inside("try:", "except OSError:\n    return None"),
        inside("try:", "except PermissionError:\n    pass\nexcept KeyError:\n    raise"),
        inside("try:", "except KeyError:\n    raise\nexcept PermissionError:\n    pass"),
    ],
)
def test_a_guard_that_may_not_refuse_is_bypassed(after):
    (alarm,) = alarms(function(BODY), after)
    assert (alarm.rule, alarm.before.line) == ("check-bypassed", 2)


def test_and_turned_into_or_is_not_taken_for_a_further_operand():
    before, after = (function(BODY.replace("if ", f"if order.total {word} ")) for word in ("and", "or"))
    assert alarms(before, after)


HANDLER = """\
function remove(req, res) {
  if (!req.user) {
    return res.status(401).json({ error: "sign in" });
  }
  store.remove(req.query.id);
}
"""


@pytest.mark.parametrize("edit", [("return res", "res"), ("!req.user", "!req.user && STRICT")])
def test_a_guard_that_answers_with_an_error_and_no_longer_stops_the_work_is_an_alarm(edit):
    found = alarms({"a.js": HANDLER}, {"a.js": HANDLER.replace(*edit)})
    assert [each.rule for each in found] == ["check-bypassed"]
