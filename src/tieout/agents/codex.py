"""Codex, headless."""

import json

from tieout.agents.model import Agent, Answer, Options, Seal, events

PROGRAM = "codex"
INSTALL = "npm install -g @openai/codex"
CONFIG_FILES = (".codex", ".agents", "AGENTS.md", "AGENTS.override.md")
_QUIET = """\
check_for_update_on_startup = false
approval_policy = "never"
allow_login_shell = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
"""
_PROVIDER = """\
model_provider = "tieout"

[model_providers.tieout]
name = "tieout"
base_url = {url}
env_key = "OPENAI_API_KEY"
wire_api = "responses"
"""


def prepare(agent: Agent, options: Options) -> tuple[list[str], dict[str, str]]:
    # Codex's own sandbox is bubblewrap too, which cannot start inside ours.
    policy = "read-only" if options.read_only else "workspace-write"
    policy = "danger-full-access" if options.seal and options.seal.jail else policy
    words = [*agent.command, "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", policy]
    if not options.read_only:
        words += [word for folder in options.writable for word in ("--add-dir", str(folder))]
    words += ["--model", agent.model] if agent.model else []
    return [*words, "-"], _configure(options.seal) if options.seal else {}


def _configure(seal: Seal) -> dict[str, str]:
    home = seal.home / ".codex"
    home.mkdir(exist_ok=True)
    environment, config = {"CODEX_HOME": str(home)}, _QUIET
    if seal.endpoint:
        environment["OPENAI_API_KEY"] = seal.endpoint.key
        config += _PROVIDER.format(url=json.dumps(seal.endpoint.url))
    (home / "config.toml").write_text(config)
    return environment


def read(stdout: str, options: Options) -> Answer:
    text, tokens = "", None
    error: str | None = "it finished no turn"
    for event in events(stdout):
        item, usage = event.get("item") or {}, event.get("usage") or {}
        if item.get("type") == "agent_message":
            text = str(item.get("text", ""))
        elif event.get("type") == "turn.completed":
            tokens, error = usage.get("input_tokens", 0) + usage.get("output_tokens", 0), None
        elif event.get("type") == "turn.failed":
            error = str((event.get("error") or {}).get("message", "its turn failed"))
    return Answer(text=text, tokens=tokens, error=error)
