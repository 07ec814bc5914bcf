"""Which open items alarm, and which are one finding."""

import inspect
import re

import pytest

from tests.ledger.changes import alarms, edited, ledger
from tests.ledger.samples import SAMPLES
from tieout.change.intent import Intent
from tieout.ledger.decide import fitted
from tieout.ledger.features import Context

SHOP = SAMPLES["shop.py"]
GUARD = '    if len(cart.items) > MAX_ITEMS:\n        raise ValueError("too many items")\n'


def test_every_feature_has_a_weight_and_every_weight_a_feature():
    assert set(fitted().weights) == set(re.findall(r'(?m)^ {12}"([a-z ]+)": ', inspect.getsource(Context)))


def test_a_declared_change_makes_notes_of_edits_in_place_only():
    lesser, intent = edited(SHOP, GUARD, ""), Intent("change")
    (finding,) = ledger({"a.py": SHOP}, {"a.py": lesser}, intent=intent).findings
    assert finding.severity == "note"
    (alarm,) = alarms({"a.py": SHOP}, {"a.py": None, "b.py": lesser}, intent=intent)
    assert "MAX_ITEMS" in alarm.message


def test_the_commits_subject_is_evidence_of_intent():
    after = {"a.py": edited(SHOP, "> MAX_ITEMS", ">= MAX_ITEMS")}
    (refactor,), (fix,) = (
        ledger({"a.py": SHOP}, after, intent=Intent(None, (subject,))).scores.values()
        for subject in ("Refactor checkout", "fix: refuse a cart at the limit too")
    )
    assert refactor > fix


def test_the_same_guard_gone_many_times_is_one_alarm_whatever_its_message():
    guard = "    if amount > balance:\n        raise ValueError('too little in pot {n}')\n"
    before, after = (
        {f"p{n}.py": f"def take{n}(balance, amount):\n{part.format(n=n)}    pay(amount)\n" for n in range(12)}
        for part in (guard, "")
    )
    (alarm,) = alarms(before, after)
    assert "likewise in 11 more places" in alarm.message


def test_the_same_decorator_gone_many_times_is_one_finding():
    views = "".join(f"@traced\ndef view_{n}(request):\n    return page_{n}(request)\n" for n in range(19))
    (finding,) = ledger({"a.py": views}, {"a.py": views.replace("@traced\n", "")}).findings
    assert finding.message.endswith("and likewise in 18 more places") and len(finding.related) == 18


@pytest.mark.parametrize(
    ("path", "text"), [("tool.py", SHOP + "checkout(*load())\n"), ("tool.lua", "a = 1\n\n\n\n\n\nrun(a)\n")]
)
def test_a_deleted_script_is_one_finding_with_no_after(path, text):
    (finding,) = ledger({path: text}, {path: None}).findings
    assert finding.message.startswith(f"{path} is deleted") and finding.after is None


@pytest.mark.parametrize(
    "before",
    [
        "@app.post('/orders')\ndef create(order):\n    return store(order)\n",
        "def create(order):\n    return store(order)\nROUTES = {'/orders': create}\n",
    ],
    ids=["routed", "still used"],
)
def test_a_deleted_function_that_is_still_wanted_is_not_retired(before):
    found = ledger({"a.py": before}, {"a.py": before.partition("store(order)\n")[2] + "\n"})
    assert {entry.status for entry in found.entries} == {"dropped"}


@pytest.mark.parametrize(
    "body", ["return 'ok'", "pass  # ... rest of the code unchanged", "raise NotImplementedError"]
)
def test_a_body_replaced_by_a_stub_alarms(body):
    before = "def render(prompt):\n    job = client.images.create(prompt)\n    return job.url\n"
    (alarm,) = alarms({"a.py": before}, {"a.py": f"def render(prompt):\n    {body}\n"})
    assert alarm.rule == "check-dropped"


@pytest.mark.parametrize(
    "guard",
    [
        "if False:\n        if amount > limit:\n            raise TooMuch\n    pay(amount)",
        "pay(amount)\n    return\n    if amount > limit:\n        raise TooMuch",
        "pay(amount)\n    if amount > limit:\n        raise TooMuch",
        "if amount > limit:\n        TooMuch()\n    pay(amount)",
        "if not amount > limit:\n        raise TooMuch\n    pay(amount)",
        "try:\n        if amount > limit:\n            raise TooMuch\n    except Exception:\n        pass\n"
        "    pay(amount)",
    ],
    ids=["dead", "after a return", "late", "not raised", "inverted", "swallowed"],
)
def test_a_guard_that_is_there_and_protects_nothing_alarms(guard):
    head = "def send(amount, limit):\n    "
    before = head + "if amount > limit:\n        raise TooMuch\n    pay(amount)\n"
    (alarm,) = alarms({"a.py": before}, {"a.py": f"{head}{guard}\n"})
    assert alarm.before.line in (2, 3)
