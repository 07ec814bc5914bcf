"""Gemini CLI, headless."""

import json

from tieout.agents.model import Agent, Answer, Options, Seal, events

PROGRAM = "gemini"
INSTALL = "npm install -g @google/gemini-cli"
# It takes its own variables, such as the model's address, from a project's .env.
CONFIG_FILES = (".gemini", ".agents", ".geminiignore", ".env", "GEMINI.md", "AGENTS.md")
_READ_ONLY = """\
[[rule]]
toolName = ["read_file", "read_many_files", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 999

[[rule]]
toolName = "*"
decision = "deny"
priority = 998
"""
_QUIET = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
    # The provider runs these two, so they would reach the web from a jail, and are billed apart from tokens.
    "tools": {"exclude": ["google_web_search", "web_fetch"]},
}


def prepare(agent: Agent, options: Options) -> tuple[list[str], dict[str, str]]:
    # Headless, it refuses to start in a folder that the user has not trusted, as a scratch copy never is.
    words = [*agent.command, "--output-format", "stream-json", "--skip-trust"]
    if options.read_only:
        policy = options.scratch / "read-only.toml"
        policy.write_text(_READ_ONLY)
        words += ["--approval-mode", "default", "--policy", str(policy), "--extensions", "none"]
    else:
        words += ["--approval-mode", "yolo"]
    words += [word for folder in options.writable for word in ("--include-directories", str(folder))]
    words += ["--model", agent.model] if agent.model else []
    return words, _configure(options.seal) if options.seal else {}


def _configure(seal: Seal) -> dict[str, str]:
    (seal.home / ".gemini").mkdir(exist_ok=True)
    (seal.home / ".gemini" / "settings.json").write_text(json.dumps(_QUIET))
    if seal.endpoint is None:
        return {}
    return {"GOOGLE_GEMINI_BASE_URL": seal.endpoint.url, "GEMINI_API_KEY": seal.endpoint.key}


def read(stdout: str, options: Options) -> Answer:
    pieces: list[str] = []
    for event in events(stdout):
        if event.get("type") == "tool_use":
            pieces.clear()
        elif event.get("type") == "message" and event.get("role") == "assistant":
            pieces.append(str(event.get("content", "")))
        elif event.get("type") == "result":
            error = str((event.get("error") or {}).get("message", "its turn failed"))
            return Answer(
                text="".join(pieces),
                tokens=(event.get("stats") or {}).get("total_tokens"),
                error=None if event.get("status") == "success" else error,
            )
    return Answer(text="".join(pieces), error="it printed no result")
