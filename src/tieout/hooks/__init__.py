"""Stop an agent before it says a false "done". Claude Code and Codex speak nearly the same protocol.

A hook starts on every turn and before every shell command. Until `run`, `event`, `status`, `keywords` and
`session` have found something to judge, nothing else is imported: not even `typing` or `pathlib`.
"""

SETTINGS = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}
"""Each host, with the file of a project that holds its hooks."""

WARN_ONLY = "--warn-only"
