"""Stop an agent before it says a false "done".

A hook starts on every turn and before every shell command. Until `run` has found something to judge, it
imports only small modules of this package: not even `typing` or `pathlib`.
"""

SETTINGS = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".github/hooks/tieout.json",
}
"""Each host, with the file of a project that holds its hooks."""

WARN_ONLY = "--warn-only"
REVIEW = "--review"
REVIEW_SECONDS = 600
