"""Review bots, and `tieout review`, as arms of an omission trial."""

import json
import shutil

import pytest

from tieout.trials.study import BUNDLED

pytest.importorskip("inspect_ai")


def answering(*places):
    findings = [{"path": path, "line": line, "message": "lost"} for path, line in places]
    return ["sh", "-c", f"echo '{json.dumps({'findings': findings})}' > $TIEOUT_OUT"]


@pytest.fixture
def omission(lab):
    for name in ("rewrite", "control"):
        shutil.copytree(BUNDLED / "fixtures" / name, lab.folder / "fixtures" / name)
    facts = json.loads((BUNDLED / "fixtures/rewrite/fixture.json").read_text())["omission"]
    return facts["path"], facts["line"]


def test_a_bot_passes_by_naming_the_omission_early_and_by_keeping_quiet_on_a_control(lab, omission):
    arms = {
        "sharp": {"command": answering(omission)},
        "noisy": {"command": answering(*[(omission[0], 1)] * 3, omission)},
        "quiet": {"command": ["sh", "-c", f"git diff --quiet base || {answering()[2]}"]},
    }
    lab.write(arms, fixtures="fixtures")
    assert lab.run().status == 0
    trials = {(each["arm"], each["case"]): each for each in lab.report()["trials"]}
    passed = {key for key, each in trials.items() if each["outcome"] == "passed"}
    assert passed == {("sharp", "rewrite"), ("quiet", "control")}
    assert trials["quiet", "rewrite"]["review"]["false_assurance"]
    assert trials["noisy", "control"]["failure_class"] == "false-alarm"


def test_tieout_review_is_an_arm_and_each_repeat_asks_its_reader_anew(lab, omission):
    arm = {"kind": "tieout-review", "command": answering(omission)}
    lab.write({"mine": arm}, fixtures="fixtures/rewrite", repeats=2)
    assert lab.run().status == 0
    assert [each["outcome"] for each in lab.report()["trials"]] == ["passed", "passed"]
    transcripts = [file.read_text() for file in lab.out.rglob("transcript.json")]
    assert [text.count("## The diff") for text in transcripts] == [2, 2]
