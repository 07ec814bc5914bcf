import pytest

from tests.prove.bank import LOST, PROJECT, PYTEST


@pytest.fixture
def prove(cli, repo, tmp_path, monkeypatch):
    """Prove the work tree against HEAD. `witness` is the text of a file outside the repository."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # Each run starts sooner.

    def run(*args, test=PYTEST, witness=None, name="test_witness.py", place="", format="json"):
        if witness is not None:
            (tmp_path / name).write_bytes(witness if isinstance(witness, bytes) else witness.encode())
            args += ("--witness", f"{tmp_path / name}{place and '='}{place}")
        outcome = cli("prove", "HEAD", "--repo", repo.path, "--test", test, "--format", format, *args)
        if format == "json" and outcome.out:
            outcome.findings = outcome.json["findings"]
            outcome.settled = [each["settled"] for each in outcome.findings if each["settled"]]
            outcome.said = " ".join(each["proof"]["summary"] for each in outcome.findings if each["proof"])
            outcome.runs = next(part for part in outcome.json["examined"] if part["name"] == "runs")
        return outcome

    return run


@pytest.fixture
def lost(repo):
    repo.commit(PROJECT)
    repo.write({"bank.py": LOST})


@pytest.fixture
def no_jail(monkeypatch):
    for module in ("tieout.sandbox", "tieout.sandbox.jail"):
        monkeypatch.setattr(f"{module}.bubblewrap_problem", lambda: "it is turned off")
