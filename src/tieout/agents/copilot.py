"""GitHub Copilot CLI, headless."""

import json
from pathlib import Path

from tieout.agents.model import Agent, Answer, Options, events

PROGRAM = "copilot"
INSTALL = "npm install -g @github/copilot"
CONFIG_FILES = (
    *(f".github/{name}" for name in ("agents", "copilot", "extensions", "hooks", "instructions", "skills")),
    *(".github/copilot-instructions.md", ".github/lsp.json", ".github/mcp.json"),
    *(".copilot", ".agents", ".claude", ".mcp.json", ".vscode/mcp.json"),
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
)
# The search tool is `rg` for some models.
_READ_ONLY = ("--available-tools=view,grep,rg,glob", "--disable-builtin-mcps", "--no-custom-instructions")
_USAGE = "usage.json"


def prepare(agent: Agent, options: Options) -> tuple[list[str], dict[str, str]]:
    words = [*agent.command, "--output-format", "json", "--no-ask-user", "--no-auto-update"]
    words += ["--usage-output-file", str(options.scratch / _USAGE)]
    # Without all paths it refuses a command such as `/opt/venv/bin/python -m pytest`.
    words += _READ_ONLY if options.read_only else ["--allow-all-tools", "--allow-all-paths"]
    words += [word for folder in options.writable for word in ("--add-dir", str(folder))]
    words += ["--model", agent.model] if agent.model else []
    environment = {}
    if options.seal and (endpoint := options.seal.endpoint):
        environment = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": endpoint.url,
            "COPILOT_PROVIDER_API_KEY": endpoint.key,
        }
    return words, environment


def read(stdout: str, options: Options) -> Answer:
    text, failure = "", "its turn failed"
    error: str | None = "it printed no result"
    for event in events(stdout):
        data = event.get("data") or {}
        if event.get("type") == "assistant.message" and not event.get("agentId"):
            text = str(data.get("content") or text)
        elif event.get("type") == "session.error":
            error = failure = str(data.get("message") or failure)
        elif event.get("type") == "result":
            error = failure if event.get("exitCode") else None
    return Answer(text=text, tokens=_tokens(options.scratch / _USAGE), error=error)


def _tokens(file: Path) -> int | None:
    try:
        used = [model["usage"] for model in json.loads(file.read_bytes())["modelMetrics"].values()]
        return sum(usage["inputTokens"] + usage["outputTokens"] for usage in used)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
