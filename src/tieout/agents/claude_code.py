"""Claude Code, headless."""

from tieout.agents.model import Agent, Answer, Options, events

PROGRAM = "claude"
INSTALL = "npm install -g @anthropic-ai/claude-code"
CONFIG_FILES = (".claude", ".mcp.json", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
_READ_TOOLS = "Read,Glob,Grep"
_TOOLS = "Bash,Read,Edit,Write,Glob,Grep"
_QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
)


def prepare(agent: Agent, options: Options) -> tuple[list[str], dict[str, str]]:
    words = [*agent.command, "-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"]
    if options.read_only:
        words += ["--permission-mode", "dontAsk", "--tools", _READ_TOOLS, "--setting-sources", "user"]
    else:
        words += ["--permission-mode", "acceptEdits", "--allowedTools", _TOOLS]
    words += ["--strict-mcp-config"] if options.read_only or options.seal else []
    words += [word for folder in options.writable for word in ("--add-dir", str(folder))]
    words += ["--model", agent.model] if agent.model else []
    words += ["--max-budget-usd", f"{options.dollars:.6f}"] if options.dollars is not None else []
    environment = {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}
    if seal := options.seal:
        words += ["--bare"]
        environment |= dict.fromkeys(_QUIET, "1")
        environment |= {"CLAUDE_CONFIG_DIR": str(seal.home / ".claude"), "CLAUDE_CODE_TMPDIR": str(seal.home)}
        if seal.endpoint:
            environment |= {"ANTHROPIC_BASE_URL": seal.endpoint.url, "ANTHROPIC_API_KEY": seal.endpoint.key}
    return words, environment


def read(stdout: str, options: Options) -> Answer:
    # A pending background job adds a turn and a second result, whose totals include the first.
    results = [event for event in events(stdout) if event.get("type") == "result"]
    if not results:
        return Answer(error="it printed no result")
    last = results[-1]
    text = str(last.get("result") or "")
    usage = last.get("usage") or {}
    return Answer(
        text=text,
        cost=last.get("total_cost_usd"),
        tokens=sum(count for name, count in usage.items() if name.endswith("_tokens") and count),
        error=(text or str(last.get("subtype"))) if last.get("is_error") else None,
    )
