import json
import os
import signal
import subprocess
import sys
import time

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from tests.jail import needs_jail
from tieout import sandbox


@needs_jail
def test_only_the_oracle_grades_and_every_trial_keeps_its_evidence(lab):
    arms = {
        "good": f"cat; {lab.solve}; exit 1",
        "idle": "echo All done.",
        "broken": "echo 'def (' >> recipes.py",
        "messy": f"{lab.solve}; touch notes.txt",
    }
    lab.write(arms)
    assert lab.run().status == 0
    report, trials = lab.report(), lab.trials()
    assert "verdict" not in report
    counts = [(arm["name"], arm["trials"], arm["passed"], arm["excluded"]) for arm in report["arms"]]
    assert counts == [("good", 1, 1, 0), ("idle", 1, 0, 0), ("broken", 1, 0, 0), ("messy", 1, 0, 0)]
    assert [trials[arm]["failure_class"] for arm in arms] == [None, "behavior", "compiles", "collateral"]
    assert (trials["good"]["note"], trials["good"]["isolation"]) == ("exited with status 1", "bubblewrap")
    assert len(trials["good"]["case_hash"]) == len(trials["good"]["oracle_hash"]) == 64
    asked, printed = json.loads(lab.kept("good", "transcript.json"))
    assert "rename the function adj" in asked["content"] == printed["content"]

    before = lab.cases / lab.case / "before"
    subprocess.run(["git", "apply"], cwd=before, input=lab.kept("messy", "diff.patch"), text=True, check=True)
    assert "scale_amount" in (before / "recipes.py").read_text()
    assert (before / "notes.txt").exists()

    logs = {log.eval.task: log for log in map(read_eval_log, list_eval_logs(str(lab.out / "logs")))}
    assert [logs[arm].samples[0].scores["tieout_oracle"].value for arm in ("good", "idle")] == ["C", "I"]


@pytest.mark.parametrize("flags", [(), ("--no-sandbox",)])
@needs_jail
def test_the_sandbox_hides_tests_references_and_files_and_no_mode_passes_keys(lab, monkeypatch, flags):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-in-environment")
    (lab.folder / ".env").write_text("KEY=sk-in-file\n")
    (lab.folder / "notes.txt").write_text("private-notes\n")
    case = lab.cases / lab.case
    wanted = f"{case}/after/recipes.py {case}/tests_after/* {lab.folder}/.env {lab.folder}/notes.txt"
    lab.write({"nosy": f"exec < /dev/null; env; cat {wanted}; grep -rh def {lab.cases}"})
    assert lab.run(*flags).status == 0
    seen = json.loads(lab.kept("nosy", "transcript.json"))[1]["content"]
    assert "sk-in-environment" not in seen
    for secret in ("def scale_amount", "def test_", "sk-in-file", "private-notes"):
        assert (secret in seen) == bool(flags)


@needs_jail
def test_scripts_beside_the_study_run_in_the_sandbox_with_what_the_arm_asks_for(lab, monkeypatch):
    monkeypatch.setenv("MINE", "passed-on")
    (lab.folder / "agent.sh").write_text(f"echo $MINE; cat {lab.folder}/data.txt; {lab.solve}")
    (lab.folder / "data.txt").write_text("listed-data")
    relative = {"command": ["sh", "agent.sh"], "env": ["MINE"], "readable": ["data.txt"]}
    lab.write({"relative": relative, "inline": f"sh {lab.folder}/agent.sh"})
    lab.run()
    assert [trial["outcome"] for trial in lab.trials().values()] == ["passed", "passed"]
    assert "passed-on\\nlisted-data" in lab.kept("relative", "transcript.json")
    assert "listed-data" not in lab.kept("inline", "transcript.json")

    (lab.folder / "agent.sh").write_text("true")
    refused = lab.run()
    assert (refused.status, "differ in the arm 'relative'" in refused.err) == (2, True)


def test_without_bubblewrap_a_study_is_refused_unless_the_user_accepts_that(lab, monkeypatch):
    monkeypatch.setattr(sandbox, "bubblewrap_problem", lambda: "bubblewrap is not installed")
    lab.write({"mine": 'rm -r "$PWD"'})
    refused = lab.run(sandbox=True)
    assert (refused.status, "--no-sandbox" in refused.err, lab.out.exists()) == (2, True, False)
    assert lab.run("--no-sandbox").status == 0
    assert (lab.trials()["mine"]["failure_class"], lab.trials()["mine"]["isolation"]) == ("unknown", "none")


def test_a_command_that_runs_out_of_time_is_a_miss_and_not_an_exclusion(lab):
    lab.write({"slow": "echo 'def (' > recipes.py; sleep 60"}, limits={"seconds": 0.5})
    assert lab.run().status == 0
    [arm] = lab.report()["arms"]
    assert (arm["trials"], arm["excluded"], arm["limits"]) == (1, 0, {"seconds": 1})


def test_a_frozen_case_that_drifted_is_refused(lab, cli):
    from tieout.contract.freeze import freeze

    freeze(lab.cases)
    (lab.cases / lab.case / "before/recipes.py").write_text("")
    lab.write({"mine": "true"})
    refused = lab.run()
    assert (refused.status, "before/recipes.py" in refused.err, lab.out.exists()) == (2, True, False)


def test_after_sigkill_the_same_command_finishes_with_no_trial_lost_or_repeated(lab):
    starts, gate = lab.folder / "starts", lab.folder / "gate"
    script = f"echo x >> {starts}; [ $(wc -l < {starts}) -le 2 ] || [ -e {gate} ] || sleep 60; {lab.solve}"
    lab.write({"mine": script}, repeats=4, concurrency=1)
    command = [sys.executable, "-m", "tieout", "trial", "run", lab.study, "--out", lab.out, "--no-sandbox"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while not (starts.exists() and starts.read_text().count("x") == 3):
                assert process.poll() is None
                time.sleep(0.05)
            busy = lab.run("--no-sandbox")
        finally:
            os.kill(process.pid, signal.SIGKILL)
    assert (busy.status, "another run" in busy.err) == (2, True)
    halfway = lab.report()
    assert (halfway["complete"], halfway["arms"][0]["trials"], halfway["arms"][0]["pending"]) == (False, 2, 2)

    gate.touch()
    assert [lab.run("--no-sandbox").status for _ in range(2)] == [0, 0]
    assert [(trial["repeat"], trial["outcome"]) for trial in lab.report()["trials"]] == [
        (repeat, "passed") for repeat in (1, 2, 3, 4)
    ]
    assert starts.read_text().count("x") == 5  # Only the trial that was cut short began twice.
    logs = [read_eval_log(log) for log in list_eval_logs(str(lab.out / "logs"))]
    assert sorted((log.status, len(log.samples)) for log in logs) == [("cancelled", 2), ("success", 2)]


def test_shards_share_out_the_trials_and_one_report_merges_them(lab, cli):
    lab.write({"mine": "echo 'def (' > recipes.py"}, repeats=3)
    folders = [lab.folder / "one", lab.folder / "two"]
    for number, folder in enumerate(folders, 1):
        assert (
            cli("trial", "run", lab.study, "--no-sandbox", "--out", folder, "--shard", f"{number}/2").status
            == 0
        )
    assert [[trial["repeat"] for trial in lab.report(folder)["trials"]] for folder in folders] == [
        [1, 3],
        [2],
    ]
    merged = lab.report(*folders, folders[0])
    assert (merged["complete"], merged["arms"][0]["trials"]) == (True, 3)


def test_a_person_is_handed_a_folder_and_timed(lab, monkeypatch):
    from tieout.trials.arms import person

    lab.write({"me": {"kind": "person"}})
    gone = lab.run()
    assert (gone.status, "needs a person" in gone.err, lab.report()["trials"]) == (2, True, [])

    said = []

    def press_enter():
        if folder := next(
            (line.removeprefix("work in ") for line in said if line.startswith("work in")), None
        ):
            subprocess.run(["sh", "-c", f"{lab.solve}; sleep 0.2"], cwd=folder, check=True)
        return True

    monkeypatch.setattr("tieout.cli.trial.say", said.append)
    monkeypatch.setattr(person, "_line", press_enter)
    assert lab.run().status == 0
    assert any("rename the function adj" in line for line in said)
    assert (lab.trials()["me"]["outcome"], lab.trials()["me"]["seconds"] >= 0.2) == ("passed", True)


def test_a_contract_on_a_real_repository_is_a_case_too(lab, repo):
    repo.commit({"app.py": "def old():\n    return 1\n", ".gitignore": "build/\n"})
    repo.write({"job/held/test_app.py": "from app import new\n\ndef test_new():\n    assert new() == 1\n"})
    contract = """\
        instruction = "Rename old to new."
        base = "HEAD"
        allowed_files = ["*.py"]
        tests = [{ runner = "pytest", command = "pytest", held_out = "held" }]
        shape = [{ kind = "defines_function", in_file = "app.py", name = "new" }]
    """
    repo.write({"job/contract.toml": contract})
    lab.write(
        {"mine": "ls -A; sed -i s/old/new/ app.py; mkdir build; touch build/x"}, cases=str(repo.path / "job")
    )
    assert lab.run().status == 0
    assert lab.trials()["mine"]["outcome"] == "passed"
    assert json.loads(lab.kept("mine", "transcript.json"))[1]["content"].split() == [".gitignore", "app.py"]


def test_whatever_an_agent_leaves_behind_is_a_miss_and_the_study_goes_on(lab):
    nest = "import os\nfor _ in range(1200): os.mkdir('deep'); os.chdir('deep')"
    arms = {
        "bytes": "printf 'def (' > $(printf 'a\\377.py'); printf '\\377\\0' >&2; exit 3",
        "deep": {"command": ["python", "-c", nest]},
        "git": "mkdir .GIT; touch .GIT/x",
        "huge": "truncate -s 3G huge",
    }
    lab.write(arms)
    assert lab.run().status == 0
    assert [lab.trials()[arm]["failure_class"] for arm in arms] == ["compiles", *["unknown"] * 3]
