"""`draft`, `refine` and `build`."""

import subprocess
from pathlib import Path

import pytest

OPTIONS = '{"options": [{"title": "A", "summary": "a"}, {"title": "B", "summary": "b"}], "recommended": 2}'
FINDING = '{"findings": [{"path": "README.md", "line": 1, "message": "also affected"}]}'


@pytest.fixture
def blank(bank):
    bank.spec.rename(bank.folder / "SPEC.md")
    bank.on("options", f"echo '{OPTIONS}' > $TIEOUT_OUT")
    bank.on("draft", "cp $HERE/SPEC.md $TIEOUT_OUT; rm bank.py")
    return bank


def test_a_draft_follows_the_recommended_option_until_another_is_chosen(blank):
    done = blank.run("draft", "Add limits")
    assert (done.status, done.json["requirements"], done.json["scope"]) == (0, 3, ["bank.py"])
    assert (blank.read("SPEC.md"), blank.read()) == (blank.SPEC, blank.OLD)
    assert "1. A (chosen)" in blank.run("draft", "--option", 1, format="text").out
    assert [call["role"] for call in blank.calls()] == ["options", "draft", "draft"]
    assert ["A: a" in call["prompt"] for call in blank.calls("draft")] == [False, True]
    assert "from 1 to 2" in blank.run("draft", "--option", 3).err


def test_a_draft_never_replaces_what_the_user_wrote(blank):
    blank.run("draft", "Add limits")
    blank.spec.write_text("Mine.\n")
    assert (blank.run("draft", "Add limits").status, blank.read("SPEC.md")) == (2, "Mine.\n")


def test_a_draft_needs_an_intent(blank):
    assert "say what should change" in blank.run("draft").err


@pytest.mark.parametrize(("role", "answer"), [("options", '{"options": []}'), ("draft", "Make it good.")])
def test_an_unusable_draft_is_not_saved(blank, role, answer):
    blank.on(role, f"echo '{answer}' > $TIEOUT_OUT")
    done = blank.run("draft", "Add limits")
    assert (done.status, done.json["reason"], blank.spec.exists()) == (3, "author-failed", False)


def test_refining_corrects_the_spec_and_tracks_its_scope(bank):
    clean = '{"findings": []}'
    bank.on("refine", f"(grep -q README SPEC.md && echo '{clean}' || echo '{FINDING}') > $TIEOUT_OUT")
    bank.on("revise", "(cat SPEC.md; echo '- README.md') > $TIEOUT_OUT")
    done = bank.run("refine")
    assert [each["scope"] for each in done.json["runs"][0]["passes"]] == [
        ["bank.py"],
        ["bank.py", "README.md"],
    ]
    assert "README.md:1: also affected" in bank.calls("revise")[0]["prompt"]
    assert (done.status, done.json["next"].split()[2]) == (0, "freeze")
    assert bank.run("freeze").json["freezes"][0]["refined"]


@pytest.mark.parametrize("revise", ["exit 1", f"echo '{FINDING}' > $TIEOUT_OUT"])
def test_a_failed_correction_leaves_the_spec_alone(bank, revise):
    bank.on("refine", f"echo '{FINDING}' > $TIEOUT_OUT")
    bank.on("revise", revise)
    done = bank.run("refine")
    assert (done.status, done.json["reason"], bank.read("SPEC.md")) == (3, "stalled", bank.SPEC)


def test_an_edit_made_during_a_correction_is_kept(bank):
    bank.on("refine", f"echo '{FINDING}' > $TIEOUT_OUT")
    bank.on("revise", f"echo Theirs. > $TIEOUT_OUT; echo Mine. > {bank.spec}")
    assert (bank.run("refine").status, bank.read("SPEC.md")) == (2, "Mine.\n")


def test_a_silent_auditor_does_not_pass_a_spec(bank):
    assert bank.run("refine").json["reason"] == "auditor-failed"


def test_a_build_keeps_the_failures_that_it_mended(bank):
    bank.change(
        bank.OLD, settings='test = "grep overdraft bank.py || { echo FAILED on overdrafts; exit 1; }"'
    )
    bank.on("build", "grep -v -e overdraft -e 'amount >' $HERE/good/bank.py > bank.py")
    bank.on("fix", "cp $HERE/good/bank.py .")
    done = bank.run("build")
    first, second = (each["evidence"][-1] for each in done.json["runs"][0]["passes"])
    assert (done.status, first["verdict"], second["verdict"]) == (0, "fail", "pass")
    assert Path(first["output"]).read_text() == "FAILED on overdrafts\n"
    assert bank.run("status").status == 3


@pytest.mark.parametrize(
    ("script", "status", "reason"),
    [("true", 3, "no-change"), ("exit 1", 3, "author-failed"), ("echo >> bank.py", 1, "evidence-failed")],
)
def test_a_build_that_comes_to_nothing_does_not_pass(bank, script, status, reason):
    bank.change(bank.OLD, settings='build = "false"')
    bank.on("build", script)
    done = bank.run("build")
    assert (done.status, done.json["reason"], done.json["next"].split()[2]) == (status, reason, "build")


@pytest.mark.parametrize("edit", ["true", "echo '# mine' >> spare.py"])
def test_an_author_may_delete_its_own_file_until_the_user_has_edited_it(bank, edit):
    bank.change(bank.OLD)
    bank.on("build", "echo >> bank.py; touch spare.py")
    bank.run("build")
    subprocess.run(edit, shell=True, cwd=bank.repo.path, check=True)
    bank.on("build", "rm spare.py")
    bank.run("build")
    assert (bank.repo.path / "spare.py").exists() == (edit != "true")


def test_a_prompt_can_be_replaced_and_slots_in_a_spec_stay_text(bank):
    bank.repo.write({"prompts/build.md": "Do this: {{ spec }}!"})
    bank.spec.write_text("Print {{commands}}.\n")
    bank.change(settings='prompts = "prompts"')
    bank.run("build")
    assert bank.calls()[0]["prompt"] == "Do this: Print {{commands}}.!"
