"""The stop hook with `--review`."""

import json

import pytest

from tests.hooks.shop import DROPPED, REPAIRED
from tieout.hooks import SETTINGS

FINDING = {"path": "bank.py", "line": 1, "message": "The rest is no longer kept"}


def reading(host, answer):
    file = host.repo.path.with_name("answer.json")
    file.write_text(json.dumps(answer))
    agent = json.dumps(f'cp {file} "$TIEOUT_OUT"' if answer else "no-such-reader")
    host.repo.commit({"tieout.toml": f"[review]\nagent = {agent}\n"})
    host.start()


@pytest.mark.parametrize("options", [[], ["--review"]])
def test_a_readers_finding_blocks_only_where_review_is_asked_for(host, options):
    host.options = options
    reading(host, {"findings": [FINDING]})
    host.repo.write({"bank.py": REPAIRED + "\n\ndef audit():\n    report()\n"})
    answer = host.stop()
    assert (FINDING["message"] in answer.get("reason", "")) == bool(options)


def test_the_user_is_told_when_the_reader_fails_its_test(host):
    host.options = ["--review"]
    reading(host, {"findings": []})
    host.repo.write({"bank.py": REPAIRED + "\n\ndef audit():\n    report()\n"})
    answer = host.stop()
    assert "decision" not in answer
    assert "the review is unknown" in answer["systemMessage"]


def test_without_a_reader_the_hook_checks_and_says_so(host):
    host.options = ["--review"]
    reading(host, None)
    host.repo.write({"bank.py": DROPPED})
    answer = host.stop()
    assert "amount > balance" in answer["reason"]
    assert "checked, but not reviewed: cannot run 'no-such-reader'" in answer["systemMessage"]


@pytest.mark.parametrize("name", SETTINGS)
def test_only_the_stop_gets_time_for_a_review_and_installing_again_switches_back(repo, cli, name):
    def install(*options):
        assert cli("hook", "install", name, "--repo", repo.path, *options).status == 0
        return (repo.path / SETTINGS[name]).read_text()

    plain = install()
    assert install("--review").count(": 660") == 1
    assert install() == plain
