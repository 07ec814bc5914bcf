"""Files that version 0.1 stored open whole. `record.py` had that version write them."""

import io
import json
import re
import shlex
import tomllib

import msgspec
import pytest

from tests.released.project import READERS, RELEASED, stored
from tieout import config
from tieout.trees import Folder
from tieout.trials.omission.fixture import Fixture

pytestmark = pytest.mark.usefixtures("project")


def lacking(was, now, path=""):
    """The places where `now` does not hold what `was` does. It may hold more keys."""
    if isinstance(was, dict) and isinstance(now, dict):
        return [each for key in was for each in lacking(was[key], now.get(key, ...), f"{path}.{key}")]
    if isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        return [each for pair in zip(was, now, strict=True) for each in lacking(*pair, f"{path}[]")]
    return [] if was == now else [f"{path}: {was!r} became {now!r}"]


def as_data(value):
    return json.loads(msgspec.json.encode(value))


def test_the_config_keeps_every_setting(project, cli):
    typed = tomllib.loads(stored()["shop/tieout.toml"])
    assert lacking(typed, as_data(config.load(Folder(project / "shop")))) == []
    report = cli(*READERS["check"], "--format", "json").json
    assert {"path": "scripts/old.py", "reason": "excluded"} in report["left_out"]
    assert ("leftover-retired", "warning") in [
        (each["rule"], each["severity"]) for each in report["findings"]
    ]


def test_a_waiver_waives_the_same_loss_and_is_not_pruned(project, cli):
    was, now = RELEASED["printed"]["check"], cli(*READERS["check"], "--format", "json").json
    waived = [
        [
            (each["waiver"], each["before"]["path"], each["before"]["line"])
            for each in report["findings"]
            if each["waiver"]
        ]
        for report in (was, now)
    ]
    assert (waived[1], len(waived[0]), now["ignored_waivers"]) == (waived[0], 1, [])
    assert cli("waive", "--prune", "--base", "main", "--repo", "shop").status == 0
    assert (project / "shop/tieout-waivers.toml").read_text() == stored()["shop/tieout-waivers.toml"]


@pytest.mark.parametrize(
    ("host", "file"), [("claude-code", ".claude/settings.json"), ("codex", ".codex/hooks.json")]
)
def test_a_hooks_settings_still_run_and_can_be_renewed_and_removed(project, cli, monkeypatch, host, file):
    settings, shop = project / "shop" / file, project / "shop"
    hooks = json.loads(settings.read_text())["hooks"]

    def send(event):
        _, *words = shlex.split(hooks[event][0]["hooks"][0]["command"])
        said = json.dumps({"hook_event_name": event, "session_id": "one", "cwd": str(shop)})
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(said.encode())))
        return cli(*words)

    assert send("SessionStart").status == 0
    (shop / "pricing.py").write_text("def price(count, unit):\n    return count * unit\n")
    assert "count < 0" in send("Stop").out
    assert cli("hook", "install", host, "--repo", shop).status == 0
    assert json.dumps(json.loads(settings.read_text())["hooks"]["Stop"]).count(" hook run ") == 1
    assert cli("hook", "uninstall", host, "--repo", shop).status == 0
    left = json.loads(settings.read_text()) if settings.exists() else None
    assert left == ({"permissions": {"allow": ["Bash(ls)"]}} if host == "claude-code" else None)


def test_a_frozen_contract_has_not_drifted_and_grades_alike(cli):
    was, now = RELEASED["printed"]["contract grade"], cli(*READERS["contract grade"], "--format", "json").json
    assert now["frozen"]
    assert lacking({key: was[key] for key in ("case_hash", "oracle_version", "stages")}, now) == []
    assert cli("contract", "grade", "contract", "main").status == 0


@pytest.mark.parametrize("command", ["spec status", "trial report"])
def test_a_record_reports_all_that_it_did(project, cli, command):
    printed = cli(*READERS[command], "--format", "json").out.replace(str(project), "/project")
    assert lacking(RELEASED["printed"][command], json.loads(printed)) == []


def test_a_frozen_spec_is_verified_again_and_keeps_its_record(project, cli):
    assert cli("spec", "verify", "till/SPEC.md", "--agent", "python3 agent.py").status == 0
    path = "till/SPEC.tieout/state.json"
    was, now = json.loads(stored()[path]), json.loads((project / path).read_text())
    assert lacking(was, now | {"runs": now["runs"][: len(was["runs"])]}) == []


def test_a_study_goes_on_without_repeating_a_trial(project, cli):
    (project / "study.toml").write_text(stored()["study.toml"].replace("repeats = 2", "repeats = 3"))
    planned = cli("trial", "run", "study.toml", "--out", "results", "--dry-run")
    assert (planned.status, "2 trials to run (4 already done)" in planned.out) == (0, True)


def test_a_fixture_opens_with_its_trees_and_its_log(project, cli):
    fixture = Fixture(project / "fixture")
    assert fixture.start.read("pricing.py").decode() == stored()["fixture/omitted/pricing.py"]
    assert lacking(json.loads(stored()["fixture/log.json"]), as_data(fixture.log)) == []
    assert lacking(json.loads(stored()["fixture/fixture.json"]), as_data(fixture.facts)) == []
    assert "1 case x 4 arms" in cli("trial", "run", "reviews.toml", "--dry-run").out


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("shop/tieout-waivers.toml", READERS["check"]),
        ("till/tieout.toml", READERS["spec status"]),
        ("till/SPEC.tieout/state.json", READERS["spec status"]),
        ("contract/contract.toml", ("contract", "freeze", "contract")),
        ("contract/contract.lock", READERS["contract grade"]),
        ("study.toml", ("trial", "run", "study.toml", "--dry-run")),
        ("results/study.json", READERS["trial report"]),
        ("results/trials/idle/contract/1/trial.json", READERS["trial report"]),
        ("fixture/fixture.json", ("trial", "run", "reviews.toml", "--dry-run")),
        ("fixture/log.json", ("trial", "run", "reviews.toml", "--dry-run")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_format_has_a_version_and_a_later_one_is_refused(project, cli, path, command):
    text = (project / path).read_text()
    if path.endswith(".toml"):
        (project / path).write_text("version = 2\n" + re.sub(r"(?m)^version = 1\n", "", text))
    else:
        assert json.loads(text)["version"] == 1
        (project / path).write_text(json.dumps(json.loads(text) | {"version": 2}))
    outcome = cli(*command)
    assert (outcome.status, "upgrade tieout" in outcome.err) == (2, True)
