"""The CLI arms, with a small stand-in for each CLI. `python -m e2e.trial_clis` runs the real ones."""

import json
import sys

import pytest

from tests.jail import needs_jail
from tests.scripted import Failure, Reply, ScriptedModel, call, say

STAND_IN = """\
import json, os, pathlib, sys, tomllib, urllib.error, urllib.request

if "--version" in sys.argv:
    sys.exit(print("9.8.7"))
model = sys.argv[sys.argv.index("--model") + 1]
if "exec" in sys.argv:
    config = tomllib.loads(pathlib.Path(os.environ["CODEX_HOME"], "config.toml").read_text())
    url = config["model_providers"]["tieout"]["base_url"] + "/responses"
    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
elif "GEMINI_API_KEY" in os.environ:
    url = f"{os.environ['GOOGLE_GEMINI_BASE_URL']}/v1beta/models/{model}:streamGenerateContent?alt=sse"
    headers = {"x-goog-api-key": os.environ["GEMINI_API_KEY"]}
elif "COPILOT_OFFLINE" in os.environ:
    url = os.environ["COPILOT_PROVIDER_BASE_URL"] + "/chat/completions"
    headers = {"Authorization": "Bearer " + os.environ["COPILOT_PROVIDER_API_KEY"]}
else:
    url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
    headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"]}
pathlib.Path("recipes.py").write_text("def (")
body = json.dumps({"model": model, "stream": True, "instructions": sys.stdin.read()}).encode()
print(dict(os.environ))
for headers in ({}, headers, headers):
    try:
        urllib.request.urlopen(urllib.request.Request(url, body, headers)).read()
    except urllib.error.HTTPError as error:
        print("status", error.code)
"""
KINDS = {
    "claude-code": ("claude", "ANTHROPIC", "max_tokens"),
    "codex": ("codex", "OPENAI", "max_output_tokens"),
    "gemini": ("gemini", "GEMINI", "maxOutputTokens"),
    "copilot": ("copilot", "COPILOT_PROVIDER", "max_completion_tokens"),
}


@pytest.fixture(params=KINDS)
def kind(request, tmp_path, monkeypatch):
    program = tmp_path / "bin" / KINDS[request.param][0]
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable}\n{STAND_IN}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}:/usr/bin:/bin")
    return request.param


@needs_jail
def test_every_request_of_a_cli_is_metered_and_the_key_stays_outside(lab, kind, monkeypatch):
    _, prefix, bound = KINDS[kind]
    tools = Reply(calls=[*call("a").calls, *call("b").calls])
    scripts = {
        "fine": [Failure(429), tools, say("Done.")],
        "requests": [tools],
        "tool-calls": [tools, tools],
        "cut": [Reply("And so", cut=True)],
        "filtered": [Reply("And so", filtered=True)],
        "down": [Failure(503, "overloaded")] * 6,
        "capped": [],
    }
    with ScriptedModel(lambda request: scripts[request.body["model"]].pop(0)) as model:
        keys = {
            "kind": kind,
            "base-url": model.url,
            "price": {"input": 1, "output": 10},
            "skill": "bundled:skills",
        }
        arms = {name: keys | {"model": name} for name in scripts}
        arms["requests"]["limits"], arms["tool-calls"]["limits"] = {"requests": 1}, {"tool-calls": 3}
        arms["capped"]["price"] = {"input": 1, "output": 1000}
        lab.write(arms, max_dollars=1)
        refused = lab.run()
        assert (refused.status, f"{prefix}_API_KEY is not set" in refused.err) == (2, True)
        monkeypatch.setenv(f"{prefix}_API_KEY", "sk-real")
        assert lab.run().status == 3
    trials = lab.trials()
    fine = trials["fine"]
    assert (fine["requests"], fine["tool_calls"], fine["tokens"], fine["cli_version"]) == (2, 2, 240, "9.8.7")
    assert (fine["cost"], fine["limit"], fine["isolation"]) == (pytest.approx(0.0006), None, "bubblewrap")
    assert [trials[name]["limit"] for name in ("requests", "tool-calls", "cut")] == [
        "requests",
        "tool-calls",
        "reply-tokens",
    ]
    assert [trials[name]["exclusion"]["cause"] for name in ("down", "capped")] == [
        "provider-error",
        "spend-cap",
    ]
    assert (trials["filtered"]["limit"], trials["filtered"]["cost"]) == (None, pytest.approx(0.0003))
    assert "content filter" in trials["filtered"]["exclusion"]["message"]
    assert "overloaded" in trials["down"]["exclusion"]["response"]
    printed = json.loads(lab.kept("fine", "transcript.json"))[1]["content"]
    assert (f"{prefix}_API_KEY" in printed, "sk-real" in printed, printed.count("status 401")) == (
        True,
        False,
        1,
    )
    for request in model.requests:
        asked = request.body.get("generationConfig", request.body)
        assert ("sk-real" in str(request.headers), asked[bound], "# Rename" in request.text) == (
            True,
            8192,
            True,
        )
