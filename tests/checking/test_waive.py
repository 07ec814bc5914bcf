"""`tieout waive`."""

import tomllib

import pytest
from msgspec.structs import replace

import tieout
from tests.checking.shop import LOST, WHOLE, alarms
from tieout.checking.waive import choose

FILE = "tieout-waivers.toml"


def variant(text, name, field):
    return text.replace("withdraw", name).replace("balance", field).replace("funds", field)


def files(text):
    return {
        "bank.py": text + "\n\n" + variant(text, "transfer", "limit"),
        "shop/cart.py": variant(text, "spend", "credit"),
    }


@pytest.fixture
def waive(repo, cli):
    repo.commit(files(WHOLE))
    repo.git("switch", "-qc", "work")
    repo.write(files(LOST))
    return lambda *args, reason="overdrafts are allowed": cli(
        "waive", *args, "--repo", repo.path, *(["--reason", reason] if reason is not None else [])
    )


def ids(check):
    return [each["id"] for each in check().json["findings"]]


def left(check):
    return sorted((path, line) for _, path, line in alarms(check()))


def test_several_ids_are_waived_with_one_reason(waive, check, repo):
    first, second, third = ids(check)[:3]
    reason = 'a "quoted" \\ reason # é'
    outcome = waive(first.upper(), f"{second},{third}", reason=reason)
    assert (outcome.status, outcome.err, "3 waivers written" in outcome.out) == (0, "", True)
    text = (repo.path / FILE).read_text()
    assert tomllib.loads(text) == {"version": 1, "waivers": dict.fromkeys((first, second, third), reason)}
    assert "# shop/cart.py: " in text
    assert check().status == 0


WITHDRAW, TRANSFER, SPEND = ("bank.py", 4), ("bank.py", 12), ("shop/cart.py", 4)


@pytest.mark.parametrize(
    ("target", "remaining"),
    [
        ("bank.py", [SPEND]),
        ("./shop/", [WITHDRAW, TRANSFER]),
        ("transfer", [WITHDRAW, SPEND]),
        ("bank.py::withdraw", [TRANSFER, SPEND]),
        ("bank.py:withdraw", [TRANSFER, SPEND]),
        ("check-dropped", []),
    ],
)
def test_a_file_folder_function_or_rule_stands_for_its_findings(waive, check, target, remaining):
    assert waive(target).status == 0
    assert left(check) == remaining


def test_a_path_may_start_at_the_current_folder(waive, check, repo, monkeypatch):
    monkeypatch.chdir(repo.path / "shop")
    assert waive("cart.py").status == 0
    assert left(check) == [WITHDRAW, TRANSFER]


def test_waiving_a_file_does_not_cover_its_later_losses(waive, check, repo):
    waive("bank.py", "shop")
    guard = '    if amount <= 0:\n        raise ValueError("not positive")\n'
    repo.write({"shop/cart.py": files(LOST)["shop/cart.py"].replace(guard, "")})
    assert check().status == 1


def test_a_finding_that_reaches_beyond_the_named_file_is_left_alone(waive, repo):
    result = tieout.check(repo=repo.path)
    key = result.alarms[0].id
    one_cause = tuple(replace(entry, finding=entry.finding and key) for entry in result.ledger)
    result = replace(result, findings=result.alarms[:1], ledger=one_cause)
    assert choose(result, ["bank.py"], repo.path) == ([], [], [result.alarms[0]])
    assert choose(result, ["bank.py", "shop"], repo.path) == ([result.alarms[0]], [], [])


@pytest.mark.parametrize(
    "old",
    [
        '# Ask Finance first.\nversion = 1\n\n[waivers]\n# From March\n"3F9A1C07" = "kept"  # see the wiki',
        '\ufeff# Ask Finance first.\r\n[waivers]\r\n# From March\r\n3f9a1c07 = "kept"  # see the wiki\r\n',
        '# Ask Finance first.\n# From March\nwaivers = { 3f9a1c07 = "kept" }  # see the wiki\n',
        '# Ask Finance first.\n# From March\nwaivers.3f9a1c07 = "kept"  # see the wiki\nversion = 1\n',
    ],
)
def test_the_files_comments_and_line_ends_are_kept(waive, check, repo, old):
    repo.write({FILE: old})
    assert waive("check-dropped").status == 0
    new = (repo.path / FILE).read_bytes().decode()
    assert all(text in new for text in ("# Ask Finance first.", "# From March", "# see the wiki", '"kept"'))
    assert new.count("\r\n") == (new.count("\n") if "\r" in old else 0)
    assert check().status == 0
    assert "pruned 3f9a1c07  kept" in waive("--prune", reason=None).out
    assert "# Ask Finance first." in (repo.path / FILE).read_text()
    assert (check().status, check().json["ignored_waivers"]) == (0, [])


def test_an_id_from_another_comparison_is_written_with_a_caution(waive, repo):
    outcome = waive("3f9a1c07")
    assert (outcome.status, "has the id 3f9a1c07" in outcome.err) == (0, True)
    assert "3f9a1c07" in tomllib.loads((repo.path / FILE).read_text())["waivers"]


def test_waivers_that_cannot_count_yet_are_said_so_and_not_pruned(waive, repo):
    base = repo.commit(files(WHOLE) | {"tieout.toml": "self-waivers = false\n"})
    repo.write(files(LOST))
    assert "self-waivers = false" in waive("bank.py", "--base", base).err
    assert "is unchanged" in waive("--prune", "--base", base, reason=None).out


@pytest.mark.parametrize(
    ("args", "reason", "said"),
    [
        ((), "why", "name what to waive"),
        (("bank.py",), None, "needs a reason"),
        (("bank.py",), " ", "needs a reason"),
        (("bank.py",), "REASON", "placeholder"),
        (("bank.py", "withdrew"), "why", "did you mean 'withdraw'"),
        (("3f9a1c0",), "why", "is no id"),
        (("",), "why", "is no id"),
        (("test-deleted",), "why", "has the rule"),
    ],
)
def test_bad_usage_writes_nothing(waive, repo, args, reason, said):
    outcome = waive(*args, reason=reason)
    assert (outcome.status, said in outcome.err, (repo.path / FILE).exists()) == (2, True, False)


def test_a_broken_file_is_left_as_it_is(waive, repo):
    repo.write({FILE: "[waivers\n"})
    assert "not valid TOML" in waive("bank.py").err
    assert (repo.path / FILE).read_text() == "[waivers\n"
