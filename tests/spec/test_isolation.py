"""What auditors and fixers can see, and what they can harm."""

import json
import random
import tarfile
from pathlib import Path

import pytest

from tieout.review import faults


def test_nothing_but_the_code_tells_the_copies_apart(bank):
    bank.change()
    bank.repo.write({"__pycache__/bank.pyc": "the code without faults", "a.txt": "new"})
    assert bank.run("verify", mode="snoop").status == 0
    first, second, *_ = calls = bank.calls()
    assert first["code"] != second["code"]
    assert all((call["prompt"], call["saw"]) == (first["prompt"], first["saw"]) for call in calls)
    seen = {path.removeprefix(str(Path(first["cwd"]).parent)) for path, _, _ in first["saw"]["files"]}
    files = {"/tree/bank.py", "/tree/README.md", "/tree/SPEC.md", "/tree/a.txt", "/before/bank.py"}
    assert seen == {"/tree", "/before", "/out", *files}
    assert not Path(first["cwd"]).exists()


def test_either_copy_may_come_first(bank, monkeypatch):
    monkeypatch.setattr(faults, "CHANCE", random.Random(1))
    bank.change(settings="clean-passes = 5")
    bank.run("verify")
    assert {call["code"]["bank.py"] == bank.GOOD for call in bank.calls()[::2]} == {True, False}


def test_an_auditor_changes_nothing_and_leaves_nothing_for_the_next(bank):
    bank.change()
    (bank.repo.path / "link.md").symlink_to(bank.repo.path / "README.md")
    bank.on("verify", "test ! -e ../mark && touch ../mark && echo ruined > link.md && rm bank.py SPEC.md")
    assert bank.run("verify").status == 0
    assert (bank.read(), bank.read("README.md"), bank.read("SPEC.md")) == (bank.GOOD, "A bank.\n", bank.SPEC)


def test_planted_faults_reach_neither_the_fixer_nor_the_work_tree(bank):
    bank.change(bank.BAD)
    bank.on("fix", "cp $HERE/good/bank.py .")
    done = bank.run("verify")
    [fix] = bank.calls("fix")
    assert fix["code"]["bank.py"] == bank.BAD
    assert fix["prompt"].count("differs") == 1
    stored = "".join(file.read_text() for file in bank.records.rglob("*") if file.is_file())
    planted = [call for each in done.json["runs"][0]["passes"] for call in each["calls"] if call["planted"]]
    answers = "".join(Path(call["answer"]).read_text() for call in planted)
    for giveaway in ("amount > 0", "is not target", "amount <= account.total"):
        assert giveaway not in stored
    assert "amount > 0" in answers


@pytest.mark.parametrize("wipe", ["git reset -q --hard; git clean -qfdx", "git stash -qu"])
def test_uncommitted_work_that_a_fixer_wipes_is_put_back(bank, wipe):
    bank.change(bank.BAD)
    bank.repo.write({"README.md": "Mine.\n", "notes/idea.txt": "Mine too.\n"})
    bank.on("fix", f"{wipe}; cp $HERE/good/bank.py .")
    done = bank.run("verify")
    assert (done.status, bank.read("README.md"), bank.read("notes/idea.txt")) == (0, "Mine.\n", "Mine too.\n")
    first = done.json["runs"][0]["passes"][0]
    assert first["restored"] == ["README.md", "SPEC.md", "notes/idea.txt"]
    with tarfile.open(first["saved"]) as saved:
        assert saved.extractfile("bank.py").read().decode() == bank.BAD


def test_a_flagged_file_that_is_wiped_with_the_whole_change_is_put_back(bank):
    bank.change(bank.BAD)
    bank.on("fix", "git checkout -q .")
    assert (bank.run("verify").json["reason"], bank.read()) == ("stalled", bank.BAD)


def test_a_fix_may_return_a_flagged_file_to_its_committed_state(bank):
    bank.change()
    bank.repo.commit()
    bank.repo.write({"bank.py": bank.BAD})
    bank.on("fix", "git checkout -q bank.py")
    assert (bank.run("verify").status, bank.read()) == (0, bank.GOOD)


def test_git_is_left_as_it_was(bank):
    bank.change()
    bank.repo.git("add", "bank.py")
    questions = (["ls-files", "--stage"], ["for-each-ref"], ["count-objects"], ["worktree", "list"])
    before = [bank.repo.git(*question) for question in questions]
    bank.run("verify")
    assert [bank.repo.git(*question) for question in questions] == before


def test_a_record_cannot_pull_another_file_into_the_report(bank):
    bank.change()
    bank.run("verify", mode="blind")
    state = json.loads(bank.read("SPEC.tieout/state.json"))
    state["runs"][0]["passes"][0]["calls"][0]["prompt"] = "../README.md"
    bank.repo.write({"SPEC.tieout/state.json": json.dumps(state)})
    done = bank.run("status", format="html")
    assert (done.status, done.out) == (2, "")
    assert "leads out of" in done.err
