"""Waivers and config. The author of a change is not trusted with either."""

import pytest

from tests.checking.shop import LOST, WHOLE, alarms, dropped
from tieout.checking.waivers import stated_in


def lose(repo, check, base=None):
    """Drop the guard on a branch, and give the finding's id."""
    repo.commit({"bank.py": WHOLE} | (base or {}))
    repo.git("switch", "-qc", "work")
    repo.write({"bank.py": LOST})
    return next((each["id"] for each in check().json["findings"]), None)


def waivers(key, reason="overdrafts are allowed now"):
    return {"tieout-waivers.toml": f'version = 1\n[waivers]\n"{key}" = "{reason}"\n'}


def test_an_id_survives_line_shifts_and_a_rebase(repo, check):
    key = lose(repo, check)
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.commit({"bank.py": "import os\n\n\ndef open_account():\n    pass\n\n\n" + WHOLE})
    repo.git("rebase", "-q", "main", "work")
    assert [(each["id"], each["before"]["line"]) for each in check().json["findings"]] == [(key, 11)]


@pytest.mark.parametrize("by_trailer", [False, True])
def test_a_waiver_passes_the_check_and_is_shown_as_the_changes_own(repo, check, cli, by_trailer):
    key = lose(repo, check)
    if by_trailer:
        repo.commit(message=f"Allow overdrafts\n\nTieout-Waive: {key} overdrafts are allowed now")
    else:
        repo.write(waivers(key))
    outcome = check()
    waiver = outcome.json["findings"][0]["waiver"]
    assert (outcome.status, waiver["reason"], waiver["self_added"]) == (0, "overdrafts are allowed now", True)
    text = cli("check", "--repo", repo.path).out
    assert all(part in text for part in ("overdrafts are allowed now", "added by this change", "2 waived"))


def test_a_trailer_with_no_reason_does_not_count(repo, check, cli):
    repo.commit(message=f"Allow overdrafts\n\nTieout-Waive: {lose(repo, check)}")
    outcome = cli("check", "--repo", repo.path)
    assert outcome.status == 1
    assert "it gives no reason" in outcome.out


def test_the_base_can_refuse_waivers_that_the_change_adds(repo, check):
    key = lose(repo, check, {"tieout.toml": "self-waivers = false\n"})
    repo.write(waivers(key) | {"tieout.toml": "self-waivers = true\n"})
    assert alarms(check()) == dropped()
    approved = repo.commit({"bank.py": WHOLE, "tieout.toml": "self-waivers = false\n"})
    repo.write({"bank.py": LOST})
    outcome = check(approved)
    assert (outcome.status, outcome.json["findings"][0]["waiver"]["self_added"]) == (0, False)


CONFIGS = [
    {"tieout.toml": 'exclude = ["*.py"]\n'},
    {"tieout.toml": '[severity]\ncheck-dropped = "off"\n'},
    {"pyproject.toml": '[tool.tieout.severity]\ncheck-dropped = "note"\n'},
]


@pytest.mark.parametrize("config", CONFIGS)
def test_the_bases_config_counts(repo, check, config):
    lose(repo, check, config)
    assert check().status == 0


@pytest.mark.parametrize("config", CONFIGS)
def test_the_changes_own_config_does_not(repo, check, config):
    lose(repo, check)
    repo.write(config)
    assert alarms(check()) == dropped()


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"tieout.toml": "exlude = []\n"}, "exclude"),
        ({"tieout.toml": "exclude = 3\n"}, "exclude"),
        ({"tieout.toml": 'exclude = ["!"]\n'}, "exclude"),
        ({"tieout.toml": "exclude = [\n"}, "tieout.toml"),
        ({"tieout.toml": '[severity]\ncheck-droped = "off"\n'}, "check-dropped"),
        ({"tieout.toml": "version = 2\n"}, "upgrade tieout"),
        ({"tieout.toml": 'retire = [""]\n'}, "empty"),
        ({"pyproject.toml": "[tool.tieout]\nself-waiver = true\n"}, "self-waivers"),
        (waivers("3f9a1c07", ""), "no reason"),
        (waivers("guard"), "not a finding's id"),
    ],
)
def test_a_wrong_file_is_refused_in_one_line(repo, check, files, said):
    repo.commit({"bank.py": WHOLE} | files)
    outcome = check()
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert said in outcome.err


BROKEN = [
    ({"tieout.toml": "exlude = []\n"}, {"tieout.toml": 'exclude = ["*.py"]\n'}),
    ({"tieout.toml": "exclude = [\n"}, {"tieout.toml": None}),
    ({"tieout.toml": 'exclude = ["!"]\n'}, {"tieout.toml": ""}),
    ({"tieout.toml": 'retire = [""]\n'}, {"tieout.toml": ""}),
    (
        {"tieout.toml": '[severity]\ncheck-droped = "off"\n'},
        {"tieout.toml": '[severity]\ncheck-dropped = "off"'},
    ),
    ({"pyproject.toml": "[tool]\ntieout = 3\n"}, {"pyproject.toml": "[tool.tieout]\n"}),
    (waivers("guard"), {"tieout-waivers.toml": ""}),
]


@pytest.mark.parametrize(("broken", "mended"), BROKEN)
def test_a_change_may_mend_the_policy_and_is_still_not_judged_by_its_own(repo, check, broken, mended):
    repo.commit({"bank.py": WHOLE} | broken)
    repo.write(mended)
    assert check().status == 0
    repo.write({"bank.py": LOST})
    assert alarms(check()) == dropped()


def test_the_valid_keys_of_a_mistyped_config_count_and_self_waivers_do_not(repo, check):
    config = 'exclude = ["old.py"]\nself-waiver = false\n'
    repo.commit({"bank.py": WHOLE, "old.py": WHOLE.replace("withdraw", "take"), "tieout.toml": config})
    repo.write({"bank.py": LOST, "old.py": LOST.replace("withdraw", "take"), "tieout.toml": ""})
    repo.write(waivers(check().json["findings"][0]["id"]))
    outcome = check()
    assert alarms(outcome) == dropped()
    assert "unknown key 'self-waiver'" in outcome.json["examined"][-1]["detail"]


@pytest.mark.parametrize("reason", ["REASON", "<reason>", "your reason", "TEXT", "..."])
@pytest.mark.parametrize("by_trailer", [False, True])
def test_a_placeholder_is_no_reason(repo, check, reason, by_trailer):
    key = lose(repo, check)
    repo.commit(*([{}, f"Allow\n\nTieout-Waive: {key} {reason}"] if by_trailer else [waivers(key, reason)]))
    outcome = check()
    assert (outcome.status, "placeholder" in outcome.json["ignored_waivers"][0]["why"]) == (1, True)
    repo.commit(message=f"Explain\n\nTieout-Waive: {key} overdrafts are allowed")
    assert check().status == 0


@pytest.mark.parametrize(
    "text",
    [
        "Tieout-Waive: 0433a168 3f9a1c07 a fine reason",
        "Tieout-Waive: 0433a168, 3F9A1C07: a fine reason",
        "tieout-waive:0433a168,3f9a1c07 - a fine reason\r\n",
        "* Tieout-Waive: `0433a168` and `3f9a1c07` a fine\n  reason\nSigned-off-by: A",
        "Tieout-Waive: 0433a168\n  3f9a1c07 a fine reason",
        "  Tieout-Waive: 0433a168 a fine reason\n  Tieout-Waive: 3f9a1c07 a fine reason",
    ],
)
def test_a_trailer_may_name_several_ids(text):
    assert list(stated_in(f"Subject\n\n{text}")) == [
        ("0433a168", "a fine reason"),
        ("3f9a1c07", "a fine reason"),
    ]


def test_a_waiver_that_matches_nothing_is_listed(repo, check, cli):
    repo.commit({"bank.py": WHOLE} | waivers("3f9a1c07"))
    (ignored,) = check().json["ignored_waivers"]
    assert (check().status, ignored["waiver"]["id"], "--prune" in ignored["why"]) == (0, "3f9a1c07", True)
    assert "matched nothing (`3f9a1c07`)" in cli("check", "--repo", repo.path, "--format", "markdown").out
