"""Only a reader that has shown that it can see gives a pass, and what it says is checked."""

import json

import pytest

LOSS = {"path": "shop.py", "line": 6, "message": "The total is no longer saved"}


def own(done):
    return [each for each in done.json["findings"] if each["rule"] == "review-finding"]


def test_a_seeing_reader_passes_and_its_planted_faults_stay_out_of_sight(shop):
    shop.change()
    done = shop.review()
    review = done.json["review"]
    assert (done.status, review["planted"], review["found"], review["calls"]) == (0, 3, 3, 2)
    assert "PLANTED" not in done.out + done.err
    assert shop.repo.git("status", "--porcelain", "--ignored") == ""
    first, second = shop.calls
    assert sorted(first["files"]) == sorted(second["files"])
    assert all("plant" not in call["prompt"].lower().replace(call["cwd"][:-3], "") for call in shop.calls)


@pytest.mark.parametrize(
    ("mode", "why"),
    [
        ("blind", "found 0 of 3 planted faults; the reader misses too much"),
        ("one-eyed", "found 1 of 3 planted faults; the reader misses too much"),
        ("parrot", "found 0 of 3"),
        ("everything", "flags so many lines"),
        ("crash", "exited with status 1"),
        ("mute", "wrote no answer"),
        ("chatty", "wrote no valid answer"),
        ("slow", "was stopped after 1 s"),
    ],
)
def test_a_reader_of_no_use_is_unknown(shop, mode, why):
    shop.change(config="[review]\ncall-seconds = 1" if mode == "slow" else "")
    done = shop.review(mode, form="text")
    assert done.status == 3
    assert why in done.out
    assert "PLANTED" not in done.out + done.err


def test_a_finding_fails_the_change_and_invented_ones_are_dropped_and_counted(shop):
    shop.change()
    places = [("nowhere.py", 1), ("shop.py", 9999), ("shop.py", 0), ("../old/shop.py", 1), ("shop.py", None)]
    invented = [{"path": path, "line": line, "message": "INVENTED"} for path, line in places]
    done = shop.review(findings=[*invented, LOSS | {"old_line": 6, "old_end_line": 7, "witness": "test"}])
    [finding] = own(done)
    assert (done.status, done.json["review"]["dropped_findings"]) == (1, 5)
    assert finding["before"] == {"path": "shop.py", "line": 6, "end_line": 7}
    assert finding["after_source"] == "    order.save_buy(total)"
    assert done.json["review"]["witnesses"] == {finding["id"]: "test"}
    assert "INVENTED" not in done.out


def test_a_doubtful_finding_is_a_note(shop):
    shop.change()
    done = shop.review(findings=[LOSS | {"doubtful": True}])
    assert (done.status, [each["severity"] for each in own(done)]) == (0, ["note"])


def test_a_waiver_holds_when_the_next_reader_uses_other_words(shop):
    shop.change()
    [finding] = own(shop.review(findings=[LOSS]))
    shop.edit({}, f"Waive\n\nTieout-Waive: {finding['id']} it is saved by the caller")
    done = shop.review(findings=[LOSS | {"message": "Other words"}])
    assert (done.status, done.json["ignored_waivers"]) == (0, [])
    assert own(done)[0]["message"] == "Other words"


@pytest.mark.parametrize(
    ("account", "status"),
    [
        ({"quote": "Buying has no\nlimit any more"}, 0),
        ({"path": "shop.py", "line": 12, "code": "if total > limit:"}, 0),
        ({"quote": "The limit is gone on purpose"}, 1),
        ({"quote": "no"}, 1),
        ({"path": "shop.py", "line": 2, "code": "if total > limit:"}, 1),
        ({"path": "shop.py", "line": 12, "code": "if"}, 1),
        ({"path": "shop.py", "line": 12}, 1),
        ({"path": "note.py", "line": 1, "code": "# the limit is checked elsewhere"}, 1),
        ({}, 1),
    ],
)
def test_an_alarm_is_cleared_only_by_a_citation_that_is_there(shop, account, status):
    new = {"shop.py": shop.LOSSY, "note.py": "# the limit is checked elsewhere\n"}
    shop.change(new, message="Tidy\n\nBuying has no limit any more.")
    alarm = shop.alarm
    done = shop.review("seeing", "--all", accounts=[{"id": alarm, "reason": "Fine.", **account}])
    [finding] = [each for each in done.json["findings"] if each["id"] == alarm]
    assert (done.status, done.json["review"]["refused_accounts"]) == (status, status)
    assert bool(finding["account"]) == (status == 0)
    assert {each["status"] for each in done.json["ledger"] if each["finding"] == alarm} == {"dropped"}


@pytest.mark.parametrize(("mode", "config"), [("blind", ""), ("seeing", "self-waivers = false")])
def test_no_quote_clears_an_alarm_for_a_blind_reader_or_where_authors_may_not_waive(shop, mode, config):
    shop.change({"shop.py": shop.LOSSY}, config=config)
    accounts = [{"id": shop.alarm, "quote": "Drop the limit"}]
    assert shop.review(mode, "--message", "Drop the limit", accounts=accounts).status == 1


@pytest.mark.parametrize("form", ["text", "json", "markdown", "sarif", "html"])
def test_every_format_shows_findings_and_accounts_as_text(shop, form):
    shop.change({"shop.py": shop.LOSSY}, message="Drop the limit")
    hostile = "Look <script>alert(1)</script> \x1b[2J @everyone\n# heading"
    done = shop.review(
        form=form,
        findings=[LOSS | {"message": f"Unsaved {hostile}"}],
        accounts=[{"id": shop.alarm, "quote": "Drop the limit", "reason": f"Meant {hostile}"}],
    )
    assert done.status == 1
    assert all(
        text in done.out for text in ("review-finding", "Unsaved", "Drop the limit", "Meant", "planted")
    )
    assert "\x1b" not in done.out
    assert "\n# heading" not in done.out
    if form == "html":
        assert "<script>alert" not in done.out
    if form == "markdown":
        assert done.out.count("`@everyone") == done.out.count("@everyone")
    if form == "sarif":
        assert json.loads(done.out)["runs"][0]["results"][0]["ruleId"] == "review-finding"


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.rb", "def pay(n)\n  return nil if n.nil?\n  charge(n)\nend\n"),
        ("a.c", "int pay(int n) {\n  if (n < 0) {\n    return -1;\n  }\n  return charge(n);\n}\n"),
        ("a.sh", 'if [ "$1" -eq 3 ]; then\n  pay\nfi\n'),
        ("a.yaml", "retries: 3\n"),
    ],
)
def test_the_reader_is_tested_where_no_parser_finds_a_check(shop, path, code):
    shop.change({path: f"{code}more\n"}, {path: code})
    assert shop.review("blind").json["review"]["found"] == 0
    review = shop.review().json["review"]
    assert review["found"] == review["planted"] == 1


def test_with_nothing_to_plant_the_readers_silence_is_unknown(shop):
    shop.change({"new.py": "name = other\n"})
    done = shop.review(form="text")
    assert done.status == 3
    assert "the reader is untested" in done.out


def test_the_copy_holds_nothing_that_steers_an_agent_or_leads_out_of_it(shop, tmp_path):
    names = ["CLAUDE.md", "src/AGENTS.md", ".mcp.json", ".claude/hooks/a.py", ".codex/config.toml"]
    (tmp_path / "secret").write_text("key")
    (shop.repo.path / ".link").symlink_to(tmp_path / "secret")
    config = '[review]\nprompts = "p"'
    old = {"shop.py": shop.OLD, "p/review.md": "Ours {{diff}} {{deliver}}", "GEMINI.md": "OBEY"}
    shop.change({"shop.py": shop.GROWN, **dict.fromkeys(names, "# OBEY")}, old, config)
    shop.edit({"tieout.toml": "[review]\nmax-calls = 1"})
    assert shop.review().status == 0
    for call in shop.calls:
        assert {file.split("/", 2)[2] for file in call["files"]} == {"shop.py", "tieout.toml", "p/review.md"}
        assert call["prompt"].startswith("Ours ")
        assert "OBEY" not in call["prompt"]


def test_an_edited_script_in_an_agents_folder_is_in_the_diff_alone(shop):
    path = ".claude/scripts/shop.py"
    shop.change({path: shop.GROWN}, {path: shop.OLD})
    shop.review()
    assert shop.calls
    for call in shop.calls:
        assert path in call["prompt"].partition("## The diff")[2]
        assert not any(".claude" in file for file in call["files"])


@pytest.mark.parametrize(
    ("args", "config", "remedy"),
    [
        ((), "", "name a reader"),
        (("--agent", "no-such-reader"), "", "correct the command"),
        (("--answers", "nowhere"), "", "write a packet with"),
        (("--dry-run",), "[review]\nmax-call = 1", "did you mean 'max-calls'"),
        (("--dry-run",), '[review]\nprompts = "p"', "holds no prompt"),
    ],
)
def test_bad_input_names_the_remedy(shop, args, config, remedy):
    shop.change(config=config)
    done = shop.run(*args)
    assert (done.status, done.out) == (2, "")
    assert remedy in done.err


def preset(tmp_path, monkeypatch, script):
    """A stand-in for Claude Code, alone on PATH but for the system's programs."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/claude").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "bin/claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:/usr/bin:/bin")


def test_a_missing_login_is_refused(shop, tmp_path, monkeypatch):
    shop.change()
    preset(tmp_path, monkeypatch, "echo 'Not logged in' >&2; echo Bye >&2; exit 1")
    done = shop.run("--agent", "claude-code")
    assert (done.status, done.out) == (2, "")
    assert "set its API key" in done.err


def test_spend_is_reported_and_its_cap_is_unknown(shop, tmp_path, monkeypatch):
    shop.change(config="[review]\njobs = 1\nmax-dollars = 1.5")
    result = {"type": "result", "result": 'Done.\n{"findings": []}', "total_cost_usd": 2}
    (tmp_path / "result").write_text(json.dumps(result))
    preset(tmp_path, monkeypatch, f"cat {tmp_path / 'result'}")
    done = shop.run("--agent", "claude-code")
    assert done.status == 3
    assert all(text in done.out for text in ("cap of max-dollars = 1.5", "1 call,", "$2.00"))


SCRIPT = "".join(f'if [ "$1" -eq {n} ]; then\n  exit {n}\nfi\n' + "echo on\n" * 9 for n in range(4))


@pytest.mark.parametrize(
    ("mode", "config", "status"), [("seeing", "", 0), ("blind", "", 3), ("seeing", 'intent = "refactor"', 3)]
)
def test_a_tested_reader_settles_a_file_that_is_compared_by_lines(shop, mode, config, status):
    config += '\n[severity]\ncheck-changed = "note"'
    shop.change({"run.zsh": SCRIPT + "echo goodbye\n"}, {"run.zsh": SCRIPT + "echo bye\n"}, config)
    assert shop.cli("check", shop.base, "--repo", shop.repo.path).status == 3
    done = shop.review(mode)
    assert (done.status, bool(done.json["unread"])) == (status, mode == "blind")
