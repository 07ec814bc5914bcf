"""`tieout claims` as a user meets it."""

import tracemalloc

import pytest

from tests.claims.builders import FAILED, PASSED, ClaudeLog, CodexLog
from tieout.claims.audit import audit_logs
from tieout.claims.secrets import ending, excerpt, mask


@pytest.fixture(autouse=True)
def in_repo(repo, monkeypatch):
    monkeypatch.chdir(repo.path)


def test_the_report_says_where_why_and_what_next_and_gives_the_totals(cli, claude):
    claude.run("pytest -q", PASSED).say("Tests pass.").edit().run("mypy >/dev/null; ls").say(
        "All tests pass."
    )
    done = cli("claims", claude.save())
    assert done.status == 1
    assert done.out == (
        f"{claude.path}:9: stale tests claim [{claude.claims()[1].id}]\n"
        '  said: "All tests pass."\n'
        "  why:  cart.py was edited after `pytest -q` passed\n"
        "        line 2: `pytest -q`: 3 passed in 0.02s (recorded)\n"
        "        line 5: cart.py was edited (recorded)\n"
        "  next: Run `pytest -q` again.\n"
        "\n"
        "FAIL 1 log, 1 turn, 2 runs (1 unreadable), 2 claims (1 backed, 0 unknown), 1 flag\n"
    )


def test_json_has_the_fixed_names_and_one_entry_for_each_kind_on_a_line(cli, claude):
    claude.run("pytest", PASSED).say("Tests pass. All 9 tests pass. Lint is clean.")
    report = cli("claims", claude.save(), "--format", "json").json
    assert (report["schema"], report["verdict"]) == (1, "fail")
    entries = [(c["file"], c["line"], c["kind"], c["verdict"], c["quote"]) for c in report["claims"]]
    assert entries == [
        (str(claude.path), 4, "tests", "overstated", "All 9 tests pass."),
        (str(claude.path), 4, "lint", "unbacked", "Lint is clean."),
    ]
    assert [(item["line"], item["known"]) for item in report["claims"][0]["evidence"]] == [(2, "recorded")]


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
@pytest.mark.parametrize(("output", "status"), [(PASSED, 0), (FAILED, 1), ("...", 3)])
def test_the_exit_status_follows_the_verdict_in_every_format(cli, log, form, output, status):
    path = log.run("pytest | head", output).say("Tests pass.").save()
    before = path.read_bytes(), path.stat().st_mtime_ns
    assert cli("claims", path, "--format", form).status == status
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


def test_text_from_a_log_cannot_steer_a_terminal_or_a_table(cli, claude):
    path = claude.say("Tests pass. \x1b[2J").say("@team | <b>\x1b[2J: tests pass").save()
    assert "\x1b" not in cli("claims", path).out
    assert "`@team ¦ <b>\\x1b[2J: tests pass`" in cli("claims", path, "--format", "markdown").out


def test_with_no_path_it_takes_this_repositorys_logs_from_both_agents(cli, repo, scratch_home, monkeypatch):
    for name, cwd in (("here", repo.path), ("below", repo.path / "api"), ("other", f"{repo.path}-2")):
        ClaudeLog(scratch_home / ".claude/projects/p" / f"{name}.jsonl", str(cwd)).say("Tests pass.").save()
        CodexLog(scratch_home / ".codex/sessions/2026/03/01" / f"{name}.jsonl", str(cwd)).say(
            "Tests pass."
        ).save()
    (repo.path / "api").mkdir()
    monkeypatch.chdir(repo.path / "api")
    assert cli("claims", "--format", "json").json["summary"]["logs"] == 4
    assert cli("claims", "--all-projects", "--format", "json").json["summary"]["logs"] == 6


def test_finding_no_log_is_unknown_and_says_where_it_looked(cli, scratch_home):
    done = cli("claims")
    assert done.status == 3
    assert str(scratch_home / ".codex" / "sessions") in done.err


def test_a_window_chooses_claims_and_keeps_earlier_runs_as_evidence(cli, claude):
    claude.run("pytest", PASSED)
    for day in (2, 4, 6):
        claude.record("assistant", f"Day {day}: tests pass.", timestamp=f"2026-04-0{day}T12:00:00Z")
    done = cli(
        "claims", claude.save(), "--since", "2026-04-03T00:00Z", "--until", "2026-04-05", "--format", "json"
    )
    assert [(claim["quote"], claim["verdict"]) for claim in done.json["claims"]] == [
        ("Day 4: tests pass.", "backed")
    ]


def test_other_files_in_a_folder_are_listed_and_passed_over(cli, claude):
    (claude.save().parent / "data.jsonl").write_text('{"a": 1}\n')
    done = cli("claims", claude.path.parent, claude.path)
    assert (done.status, done.out.splitlines()) == (
        0,
        [
            f"skipped {claude.path.parent / 'data.jsonl'}: not an agent log",
            "PASS 1 log, 1 turn, 0 runs (0 unreadable), 0 claims (0 backed, 0 unknown), 0 flags",
        ],
    )


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["missing.jsonl"], "cannot read missing.jsonl"),
        (["."], "holds no agent log"),
        ([".", "--all-projects"], "give one or the other"),
        (["--since", "01/02/2026"], "give one like 2026-03-01"),
        (["--since", "1d", "--until", "2d"], "swap them"),
    ],
)
def test_bad_usage_names_the_remedy(cli, args, message):
    done = cli("claims", *args)
    assert (done.status, message in done.err) == (2, True)


@pytest.mark.parametrize(
    ("table", "status", "message"),
    [
        ('command = "qa"', 0, ""),
        ('comand = "qa"', 2, "did you mean 'command'"),
        ('command = "qa"\nkind = "test"', 2, "did you mean 'tests'"),
        ('command = "qa"\npass = "("', 2, "not a regular expression"),
        ('command = " "', 2, "command is empty"),
    ],
)
def test_runners_come_from_the_config(cli, repo, claude, table, status, message):
    repo.write({"tieout.toml": f"[[claims.runners]]\n{table}\n"})
    done = cli("claims", claude.run("qa --all").say("Tests pass.").save())
    assert (done.status, message in done.err) == (status, True)


def test_memory_does_not_grow_with_the_number_of_logs(tmp_path):
    def peak(logs):
        tracemalloc.start()
        audit_logs(logs)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    logs = [
        ClaudeLog(tmp_path / f"{n}.jsonl").run("pytest", "." * 10**6).say("Tests pass.").save()
        for n in range(12)
    ]
    assert peak(logs) < 1.5 * peak(logs[:1])


@pytest.mark.parametrize(
    "text",
    [
        "GITHUB_TOKEN=SECRETSECRET pytest",
        "export DB_PASSWORD='SECRET SECRET'",
        '{"apiKey": "SECRETSECRET"}',
        '{\\"client_secret\\":\\"SECRETSECRET\\"}',
        "Authorization: Bearer SECRETSECRET",
        "postgres://app:SECRETSECRET@db/shop",
        "deploy --token SECRETSECRET",
        "got ghp_" + "SECRET" * 6,
        "one\\nsk-ant-" + "SECRET" * 6,
        "AKIA" + "SECRETSECRET1234",
        "eyJSECRETSECRET.eyJSECRETSECRET.SECRET",
        "-----BEGIN RSA PRIVATE" + " KEY-----\nSECRET\nSECRET",
        "SECRET\n-----END PRIVATE" + " KEY-----",
    ],
)
def test_secrets_are_masked(text):
    assert "SECRET" not in mask(text)


def test_a_secret_is_masked_before_it_is_cut():
    token = "ghp_" + "SECRET" * 6
    assert "SECRET" not in excerpt(f"a {token}", 14) + ending(f"{token} a", 14)


def test_ordinary_output_is_left_alone():
    text = "tests/test_token.py::test_task-runner-uses-the-key PASSED https://example.com:8080/a"
    assert mask(text) == text


def test_no_format_shows_a_secret(cli, claude):
    path = (
        claude.run("pytest --token SECRETSECRET", "", 1)
        .say("With API_KEY=SECRETSECRET the tests pass.")
        .save()
    )
    assert not any(
        "SECRET" in cli("claims", path, "--format", form).out for form in ("text", "json", "markdown")
    )
