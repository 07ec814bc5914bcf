"""Waivers and config. The author of a change is not trusted with either."""

import pytest

from tests.checking.shop import LOST, WHOLE, alarms, dropped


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
    assert all(part in text for part in ("overdrafts are allowed now", "added by this change", "1 waived"))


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
