"""Lost, held, or neither."""

import importlib

import pytest

from tests.prove.bank import DISGUISED, HEADER, LOST, NEGATIVE, POLICY, PROJECT, PYTEST, VALID, WHOLE, WITNESS
from tieout.checking.places import Place
from tieout.checking.result import Result
from tieout.checking.run import check_trees
from tieout.evidence import Finding, Proof
from tieout.prove.change import Change
from tieout.prove.items import Items
from tieout.trees import Memory


def test_a_witness_proves_a_loss_and_is_offered_as_the_regression_test(prove, lost, repo):
    outcome = prove(witness=WITNESS)
    finding = outcome.findings[0]
    assert (outcome.status, finding["settled"], finding["severity"]) == (1, "lost", "error"), outcome.said
    proof = finding["proof"]
    assert (proof["test"], proof["cut"]) == ("test_witness.test_negative", "`amount <= 0` always false")
    assert "DID NOT RAISE" in proof["failure"]
    assert (proof["witness"], proof["witness_source"]) == ("test_witness.py", WITNESS)
    assert proof["runtime"].startswith("python 3.")
    assert "add test_witness.py as its regression test" in finding["advice"]
    assert repo.git("status", "--short", "--ignored") == "M bank.py"


def test_notes_elsewhere_cost_no_runs_once_the_witness_has_its_cause(prove, repo):
    fee = "def fee(amount):\n    if amount > 100:\n        return 2\n    return 1\n"
    repo.commit(
        PROJECT | {"fees.py": fee, "tieout.toml": 'version = 1\n[severity]\ncheck-changed = "note"\n'}
    )
    repo.write({"bank.py": LOST, "fees.py": fee.replace("100", "200")})
    lost, note = prove(witness=WITNESS).findings
    assert lost["settled"] == "lost"
    assert (note["before"]["path"], note["proof"]) == ("fees.py", None)


def test_the_projects_own_test_proves_a_loss_in_the_text_report(prove, repo):
    repo.commit(PROJECT | {"tests/test_bank.py": f"{HEADER}{VALID}\n\n{NEGATIVE}"})
    repo.write({"bank.py": LOST})
    printed = prove(format="text").out
    assert printed.startswith("error[check-dropped] lost:")
    assert "`tests.test_bank.test_negative` passes on the base" in printed
    assert "fails   Failed: DID NOT RAISE" in printed


@pytest.mark.parametrize("format", ["text", "markdown", "html", "sarif"])
def test_every_format_shows_the_proof(format):
    proof = Proof(
        summary="Lost: so.", failure="DID NOT RAISE", witness="w.py", witness_source="f(<b>)\x1b[2J"
    )
    finding = Finding(
        id="1", rule="check-dropped", severity="error", message="Gone", settled="lost", proof=proof
    )
    result = Result(
        verdict="fail",
        base="a",
        head="b",
        findings=(finding,),
        unread=(),
        ledger=(),
        examined=(),
        places=(Place(None, None, None),),
    )
    shown = importlib.import_module(f"tieout.reports.check.{format}").render(result)
    assert "Lost: so." in shown
    assert "DID NOT RAISE" in shown
    assert {"html": "f(&lt;b&gt;)", "sarif": ""}.get(format, "f(<b>)") in shown
    assert "\x1b" not in shown


def test_a_pass_on_the_head_lowers_the_alarm_and_keeps_it(prove, repo, cli):
    repo.commit(PROJECT)
    repo.write({"bank.py": DISGUISED, "policy.py": POLICY})
    assert cli("check", "HEAD", "--repo", repo.path).status == 1
    outcome = prove(witness=WITNESS)
    finding = outcome.findings[0]
    assert (outcome.status, finding["settled"], finding["severity"]) == (0, "held", "note")
    assert "only its input" in outcome.said


def test_a_witness_that_shows_the_loss_beats_a_test_that_holds(prove, repo):
    repo.commit(PROJECT | {"tests/test_bank.py": f"{HEADER}{VALID}\n\n{NEGATIVE}"})
    repo.write({"bank.py": DISGUISED, "policy.py": POLICY.replace("__ge__", "__gt__")})
    assert prove(witness=WITNESS.replace("-1", "0")).settled == ["lost"]


def test_a_test_of_one_operand_does_not_hold_the_whole_guard(prove, repo):
    repo.commit(PROJECT | {"bank.py": WHOLE.replace("amount <= 0", "amount <= 0 or amount == 7")})
    repo.write({"bank.py": DISGUISED, "policy.py": POLICY})
    outcome = prove(witness=WITNESS)
    assert (outcome.status, outcome.settled) == (1, [])
    assert "`amount == 7` always false" in outcome.said


@pytest.mark.parametrize(
    ("old", "new", "needed", "uncut"),
    [
        ("send(to, retries=3, wait=5)", "send(to, wait=5)", ["`retries=3` left out"], ""),
        ("send(to, urgent, body)", "send(to, body)", [], "urgent"),
        (
            "if not to or not body:\n        raise E",
            "if not to:\n        raise E",
            ["`not body` always false", "`raise E` skipped"],
            "",
        ),
    ],
)
def test_only_a_cut_of_the_item_itself_can_hold_it(old, new, needed, uncut):
    texts = (f"def mail(to, urgent, body):\n    {each}\n    return to\n" for each in (old, new))
    base, head = (Memory({"mail.py": text.encode()}) for text in texts)
    result = check_trees(base, head)
    items, (finding,) = Items(Change(base, head), result), result.findings
    assert [each.description for each in items.variants(finding) if each.is_needed] == needed
    assert items.uncut(finding) == uncut


def test_an_alarm_that_no_test_notices_stays_an_alarm(prove, lost):
    outcome = prove()
    assert (outcome.status, outcome.findings[0]["settled"]) == (1, None)
    assert (
        "no test fails on the base with `amount <= 0` always false; give one with --witness" in outcome.said
    )


def test_a_command_may_name_the_witness(prove, lost):
    assert prove(witness=WITNESS, test=f"{PYTEST} test_witness.py").settled == ["lost"]


def test_a_witness_in_the_work_tree_keeps_its_place_whatever_its_name(prove, lost, repo):
    repo.write({"checks/negative.py": WITNESS})
    proof = prove("--witness", repo.path / "checks/negative.py").findings[0]["proof"]
    assert (proof["summary"][:4], proof["witness"]) == ("Lost", "checks/negative.py")


def test_a_witness_that_the_command_does_not_collect_is_named_to_it(prove, lost):
    proof = prove(witness=WITNESS, test=f"{PYTEST} tests").findings[0]["proof"]
    assert proof["command"].endswith("tests ./test_witness.py")
    assert proof["summary"].startswith("Lost")


def test_a_witness_saved_on_windows_goes_where_the_user_says(prove, lost):
    saved = WITNESS.replace("\n", "\r\n").encode("utf-16")
    proof = prove(witness=saved, place="tests").findings[0]["proof"]
    assert (proof["witness"], proof["witness_source"]) == ("tests/test_witness.py", WITNESS)


def test_a_failure_that_no_finding_explains_does_not_pass(prove, repo):
    repo.commit(
        PROJECT
        | {"fee.txt": "1", "test_fee.py": "def test_fee():\n    assert open('fee.txt').read() == '1'\n"}
    )
    repo.write({"fee.txt": "2"})
    outcome = prove()
    assert outcome.status == 3
    assert "`test_fee.test_fee` passes on the base and fails on the head" in outcome.runs["detail"]


def test_a_finding_of_several_items_names_the_one_that_is_lost(prove, repo):
    start = "def name(url):\n    url = url.strip()\n    found = url.partition('#')[2]\n"
    gone = (
        "    try:\n        options = dict(each.split('=') for each in url.split('&')[1:])\n"
        "    except Exception:\n        raise ValueError('bad options')\n"
        "    if not options:\n        found = url.rpartition('/')[2]\n"
    )
    repo.commit({"urls.py": f"{start}{gone}    return found\n"})
    repo.write({"urls.py": f"{start}    return found\n"})
    witness = "from urls import name\n\n\ndef test_fallback():\n    assert name('a/b') == 'b'\n"
    lost = prove(witness=witness).findings[0]
    assert lost["settled"] == "lost"
    assert lost["message"].endswith("what is lost is the condition `options` on line 8")


def test_a_cut_that_leaves_a_name_unbound_holds_nothing_though_the_error_is_only_logged(prove, repo):
    old = (
        "import logging\n\n\ndef greet(user, sent):\n    try:\n        title = [user]\n"
        "        sent += title\n        sent += title\n"
        "    except Exception:\n        logging.exception('failed')\n    return sent\n"
    )
    repo.commit({"mail.py": old})
    repo.write({"mail.py": old.replace("[user]", "user.split()")})
    witness = "from mail import greet\n\n\ndef test_greets():\n    assert greet('al', []) == ['al', 'al']\n"
    outcome = prove(witness=witness)
    assert outcome.settled == []
    assert "lacks a name that it uses" in outcome.said
