import pytest

from tests.claims.builders import FAILED, PASSED, CodexLog

ROOT = "C:\\Users\\dev\\shop"


@pytest.fixture
def windows(claude):
    def run(command, output="", status=0):
        text = f"Exit code {status}\n{output}" if status else output
        return claude.result(claude.call("PowerShell", command=command), text, bool(status))

    claude.cwd, claude.run = ROOT, run
    return claude


@pytest.mark.parametrize(
    ("command", "output", "status", "verdict"),
    [
        (".\\.venv\\Scripts\\python.exe -m pytest tests\\", "", 0, "backed"),
        (f'& "{ROOT}\\.venv\\Scripts\\pytest.exe" -q', "", 1, "contradicted"),
        (f"Set-Location {ROOT}; $env:CI = '1'; npm.cmd test", "", 0, "backed"),
        ("pytest `\n  -q 2>&1 | Select-Object -Last 3", FAILED, 0, "contradicted"),
        ('pytest | Out-Null; "exit: $LASTEXITCODE"', "exit: 1", 0, "contradicted"),
        ("pytest *> $null; if ($LASTEXITCODE -ne 0) { exit 1 }; ls", "a.py", 0, "backed"),
        (f'Write-Output "{PASSED}"', PASSED, 0, "unbacked"),
        ("Get-Content notes.md", PASSED, 0, "unbacked"),
    ],
)
def test_runs_are_read(windows, command, output, status, verdict):
    assert windows.run(command, output, status).verdict_on() == verdict


@pytest.mark.parametrize(
    "command",
    [
        "Move-Item -Path src\\cart.py -Destination src\\basket.py",
        "@'\nx = 'it''s'\n'@ | Set-Content -Encoding utf8 src\\cart.py",
        "(Get-Content cart.py) -replace 'a', 'b' | Set-Content cart.py",
        "Set-Content -Path cart.py -Value 'x = 1'",
    ],
)
def test_edits_are_seen(windows, command):
    assert windows.run("pytest", PASSED).run(command).verdict_on() == "stale"


def test_a_commit_message_in_a_here_string_is_read(windows):
    (claim,) = windows.edit().run("git commit -m @'\nDon't round\n\nAll tests pass.\n'@").claims()
    assert (claim.where, claim.verdict) == ("commit", "unbacked")


def test_codex_on_windows_runs_powershell(tmp_path):
    log = CodexLog(tmp_path / "rollout-1.jsonl", ROOT)
    assert log.run(".\\.venv\\Scripts\\python.exe -m pytest", "", 1).verdict_on() == "contradicted"
