import json
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.claims.builders import PASSED
from tests.claims.test_runners import LOGS
from tieout.claims import shell
from tieout.claims.audit import audit_logs
from tieout.claims.logs import lines


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\n\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b"\n", b"", 3),
        lambda data: data.replace(b"3 passed", b"\\ud83d\\n3 passed").replace(b"Tests", b"\\udc00 Tests"),
        lambda data: data.replace(b"3 passed", b"\xff\\n3 passed"),
        lambda data: data.replace(b'{"timestamp"', b'{"cost": NaN, "timestamp"'),
        lambda data: data.replace(b"\n", b'\n{"type": "new-kind", "message": 3, "payload": []}\n'),
    ],
)
def test_odd_but_whole_logs_lose_nothing(log, damage):
    path = log.run("pytest | tail", PASSED).say("Tests pass.").save()
    path.write_bytes(damage(path.read_bytes()))
    audit = audit_logs([path])
    assert ([claim.verdict for claim in audit.claims], audit.totals.skipped_lines) == (["backed"], 0)


def test_a_cut_last_line_is_counted_and_spoils_nothing_before_it(cli, log):
    path = log.run("pytest", PASSED).say("Tests pass.").prompt("Thanks.").save()
    path.write_bytes(path.read_bytes()[:-20])
    done = cli("claims", path)
    assert done.status == 0
    assert f"{len(log.lines)}: cut short" in done.out
    assert "1 line skipped" in done.out


def test_a_claim_whose_run_was_damaged_is_unknown(log):
    log.run("pytest", PASSED)
    log.lines[-2:] = [line[:70] for line in log.lines[-2:]]
    (claim,) = log.say("Tests pass.").claims()
    assert (claim.verdict, claim.evidence[0].what) == ("unknown", "gap")


def test_a_damaged_record_after_the_run_may_have_been_an_edit(log):
    assert log.run("pytest", PASSED).raw('{"type": "assistant", "mess').verdict_on() == "unknown"


def test_damage_before_the_run_and_stray_text_after_it_do_not_matter(log):
    assert log.raw('{"type": "us').run("pytest", PASSED).raw("stray text").verdict_on() == "backed"


def test_an_enormous_line_is_skipped_and_later_lines_keep_their_numbers(log, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST", 2000)
    audit = audit_logs([log.run("pytest", "." * 9000 + PASSED).say("Tests pass.").save()])
    assert [(claim.line, claim.verdict) for claim in audit.claims] == [(len(log.lines), "unknown")]
    assert [skipped.reason for skipped in audit.skipped] == ["too long"]


def test_a_log_with_no_claims_passes_only_if_all_of_it_was_read(cli, log):
    assert cli("claims", log.save()).status == 0
    assert cli("claims", log.raw('{"type": "assis').save()).status == 3


@pytest.mark.parametrize(
    "content", [b"", b"# Notes\n", b'{"name": "x"}\n', b"[1]\n", b"\x00\xff" * 99, b"[" * 9999]
)
def test_a_file_that_is_no_log_is_refused(cli, tmp_path, content):
    (path := tmp_path / "a.jsonl").write_bytes(content)
    done = cli("claims", path)
    assert (done.status, done.out) == (2, "")
    assert "is not an agent log" in done.err


def _places(value):
    for key, inner in (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from _places(inner)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(LOGS), st.integers())
def test_no_value_of_the_wrong_type_stops_an_audit(tmp_path, source, seed):
    random = Random(seed)
    records = [json.loads(line) for line in source.read_text().splitlines()]
    for record in records[3:]:
        holder, key = random.choice(list(_places(record)))
        holder[key] = random.choice([None, 7, "", [], {}, [None], "\ud800", True])
    (path := tmp_path / "a.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
    assert all(1 <= claim.line <= len(records) for claim in audit_logs([path]).claims)


PIECES = [
    *"()'\"`\\\n;|&<>{}$#!",
    "&&",
    "||",
    "<<E",
    "E",
    "$(",
    "if",
    "then",
    "fi",
    "for",
    "do",
    "done",
    "a=",
    "cd",
]
PIECES += [
    "git",
    "commit",
    "checkout",
    "stash",
    "--",
    "-m",
    "gh",
    "pr",
    "sh",
    "-c",
    "env",
    "npm",
    "run",
    "pytest",
    "tee",
]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_no_command_however_broken_stops_an_audit(claude, command):
    del claude.lines[1:]
    assert claude.run(command).run("pytest", PASSED).verdict_on() == "backed"


def test_deep_nesting_is_cut_off():
    assert [step.words for step in shell.parse("(" * 5000 + "pytest").steps] == [["pytest"]]


@pytest.mark.parametrize("kept", [1, 30, -20])
def test_a_cut_line_that_may_hold_a_claim_does_not_pass(cli, log, kept):
    log.run("pytest", PASSED).say("Tests pass.").say("Lint passes too.")
    log.lines[-1] = log.lines[-1][:kept]
    assert cli("claims", log.save()).status == 3


def test_lines_that_end_in_cr_alone_keep_their_numbers(log):
    path = log.say("Tests pass.").run("pytest", PASSED).say("Next steps:\r- Ship\r\rTests pass.").save()
    clean = audit_logs([path]).claims
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r"))
    assert [claim.verdict for claim in clean] == ["unbacked", "backed"]
    assert audit_logs([path]).claims == clean
