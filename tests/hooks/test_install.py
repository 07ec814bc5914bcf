"""`hook install` and `uninstall` on the settings that people have."""

import json
import os
import shutil
import subprocess
import sysconfig

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hooks.shop import DROPPED, FILES
from tieout.hooks import SETTINGS, jsontext
from tieout.hooks.event import EVENTS
from tieout.hooks.session import home

THEIRS = {"type": "command", "command": "./lint.sh"}
USUAL = {"permissions": {"allow": ["Bash(ls)"]}, "hooks": {"Stop": [{"hooks": [THEIRS]}]}, "model": "é"}
KEPT_AS_TYPED = [
    json.dumps(USUAL, indent=2) + "\n",
    json.dumps(USUAL, indent="\t", ensure_ascii=False),
    json.dumps(USUAL, separators=(",", ":")),
    "\ufeff" + json.dumps(USUAL, indent=4).replace("\n", "\r\n"),
    '{ "n": 1.50e3, "list": [1,2 , 3], "s": "}\\" ]\\u00e9\\/" }\n\n',
    '{"hooks": {"Stop": [1]}, "hooks": {"Stop": [null, {"hooks": 3}, {"hooks": [{}]}], "Other": 5}}',
    '{"hooks": {"Stop": [{"hooks": [{"command": "lint && tieout hook run codex"}]}]}}',
]
HOLLOW = ["", " \n", "{}", "{ }\n", '{"hooks": {}}', '{"a": 1, "hooks": {\n"Stop": [ ]}}']


@pytest.fixture
def file(repo):
    return repo.path / SETTINGS["claude-code"]


@pytest.fixture
def hook(cli, repo):
    return lambda action, *more, host="claude-code": cli("hook", action, host, "--repo", repo.path, *more)


def commands(file, event):
    groups = json.loads(file.read_bytes())["hooks"][event]
    return [handler["command"] for group in groups for handler in group.get("hooks", [group])]


@pytest.mark.parametrize("host", SETTINGS)
def test_the_installed_command_works_from_any_folder_and_path(cli, repo, monkeypatch, host):
    repo.commit(FILES | {"docs/a.md": ""})
    monkeypatch.chdir(repo.path / "docs")
    assert cli("hook", "install", host).status == 0
    repo.write({"bank.py": DROPPED})
    stop = "AfterAgent" if host == "gemini" else "Stop"
    (command,) = commands(repo.path / SETTINGS[host], stop)
    environment = os.environ | {"PATH": shutil.which("git").removesuffix("/git")}
    payload = json.dumps({"hook_event_name": stop}).encode()
    said = subprocess.check_output(command, shell=True, env=environment, input=payload)
    assert json.loads(said)["decision"] == "block"


def test_a_tieout_that_is_on_everyones_path_is_called_by_name(hook, file, tmp_path, monkeypatch):
    (tmp_path / "tieout").symlink_to(f"{sysconfig.get_path('scripts')}/tieout")
    monkeypatch.setenv("PATH", str(tmp_path))
    hook("install")
    assert commands(file, "Stop") == ["tieout hook run claude-code"]


@pytest.mark.parametrize("text", KEPT_AS_TYPED + HOLLOW)
def test_install_is_idempotent_and_uninstall_restores_every_byte(hook, repo, file, text):
    repo.write({SETTINGS["claude-code"]: text})
    assert hook("install").status == 0
    installed = file.read_bytes()
    assert set(json.loads(installed)["hooks"]) >= set(EVENTS)
    assert "already" in hook("install").out
    assert file.read_bytes() == installed
    hook("install", "--warn-only")
    assert file.read_bytes().count(b"hook run claude-code") == file.read_bytes().count(b"--warn-only") == 5
    if text in KEPT_AS_TYPED:
        shutil.rmtree(home(), ignore_errors=True)  # As on a colleague's machine.
    assert hook("uninstall").status == 0
    assert file.read_bytes() == text.encode()


def test_what_is_there_is_kept_and_runs_first(hook, repo, file):
    repo.write({SETTINGS["claude-code"]: KEPT_AS_TYPED[0]})
    hook("install")
    settings = json.loads(file.read_text())
    assert settings | {"hooks": 0} == USUAL | {"hooks": 0}
    assert commands(file, "Stop")[0] == "./lint.sh"
    assert file.read_text() == json.dumps(settings, indent=2) + "\n"


def test_edits_made_after_the_install_survive_the_uninstall(hook, file):
    hook("install")
    settings = json.loads(file.read_text()) | {"model": "other"}
    settings["hooks"]["Stop"][0]["hooks"].append(THEIRS)
    settings["hooks"]["SessionStart"][0]["hooks"][0]["command"] = "uv run tieout hook run claude-code"
    file.write_text(json.dumps(settings))
    hook("uninstall")
    assert json.loads(file.read_text()) == {"hooks": {"Stop": [{"hooks": [THEIRS]}]}, "model": "other"}


def test_a_file_and_folder_made_for_the_hook_go_with_it(hook, repo):
    hook("install")
    hook("uninstall")
    assert [path.name for path in repo.path.iterdir()] == [".git"]
    assert "not installed" in hook("uninstall").out


def test_a_dry_run_shows_the_change_and_makes_none(hook, file):
    assert '+    "SubagentStop": [' in hook("install", "--dry-run").out
    assert not file.parent.exists()
    hook("install")
    assert '-    "SubagentStop": [' in hook("uninstall", "--dry-run").out
    assert file.exists()


def test_codex_users_are_told_to_trust_the_hook_and_it_is_not_done_for_them(hook, scratch_home):
    assert "trust" in hook("install", host="codex").out
    assert not (scratch_home / ".codex").exists()


def test_settings_that_disable_hooks_are_pointed_out(hook, repo):
    repo.write({SETTINGS["claude-code"]: '{"disableAllHooks": true}'})
    assert "disableAllHooks" in hook("install").out


def test_a_link_stays_a_link_and_a_private_file_private(hook, file, tmp_path):
    shared = tmp_path / "shared.json"
    shared.write_text('{"a": 1}')
    shared.chmod(0o600)
    file.parent.mkdir()
    file.symlink_to(shared)
    hook("install")
    assert file.is_symlink() and shared.stat().st_mode & 0o777 == 0o600 and "hooks" in shared.read_text()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"a": 1,}', "not valid JSON"),
        (b"// mine\n{}", "not valid JSON"),
        (b"[]", "JSON object"),
        (b'{"hooks": []}', "'hooks'"),
        (b'{"hooks": {"Stop": {}}}', "'hooks.Stop'"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_settings_that_cannot_take_the_hook_are_refused_and_left_alone(hook, repo, file, data, cause):
    repo.write({SETTINGS["claude-code"]: data})
    done = hook("install")
    assert (done.status, done.err.count("\n"), file.read_bytes()) == (2, 1, data)
    assert cause in done.err


JSON = st.recursive(
    st.none() | st.integers() | st.text('a"\\{}[],: \n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a"}'), inner, max_size=3),
)


@given(
    st.dictionaries(st.text('a"}'), JSON, max_size=3),
    st.lists(JSON, max_size=3),
    st.sampled_from([None, 0, 3]),
)
def test_adding_then_removing_restores_any_json_text(others, items, indent):
    text = json.dumps({"list": items} | others, indent=indent)
    added = jsontext.add(text, ["list"], {"new": [1]})
    assert json.loads(added) == {"list": [*items, {"new": [1]}]} | others
    assert jsontext.remove(added, ["list", len(items)]) == text
    assert json.loads(jsontext.remove(text, ["list"])) == others


@pytest.mark.parametrize(
    ("host", "entry"),
    [
        ("gemini", '"timeout": 60000'),
        ("copilot", '"timeoutSec": 60'),
    ],
)
@pytest.mark.parametrize(
    "text", [None, "{}", '{"version": 1}', '{"hooks": {"SessionStart": [{"bash": "ls"}]}}']
)
def test_the_other_hosts_get_their_own_layout_and_lose_it_again(hook, repo, host, entry, text):
    file = repo.path / SETTINGS[host]
    repo.write({SETTINGS[host]: text} if text else {})
    assert hook("install", host=host).status == 0
    installed = file.read_text()
    assert entry in installed
    assert "already installed" in hook("install", host=host).out
    hook("install", "--warn-only", host=host)
    assert file.read_text().count("--warn-only") == installed.count("hook run")
    assert hook("uninstall", host=host).status == 0
    assert (file.read_text() == text) if text else ([path.name for path in repo.path.iterdir()] == [".git"])
