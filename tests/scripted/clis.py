"""The real agent CLIs, with an empty environment, scratch homes and no network.

Install: `npm install --prefix DIR @anthropic-ai/claude-code @openai/codex @google/gemini-cli @github/copilot`
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tests.scripted.server import ScriptedModel

_PROGRAMS = {"claude-code": "claude", "codex": "codex", "gemini": "gemini", "copilot": "copilot"}
KINDS = tuple(_PROGRAMS)
_HEADLESS = {
    "claude-code": "-p --output-format stream-json --verbose --permission-mode acceptEdits"
    " --allowedTools Bash,Read,Edit,Write",
    "codex": "exec --json --skip-git-repo-check -s workspace-write",
    "gemini": "--output-format stream-json --approval-mode yolo",
    "copilot": "--output-format json --allow-all-tools --allow-all-paths",
}
_LOGS = {
    "claude-code": ".claude/projects",
    "codex": ".codex/sessions",
    "gemini": ".gemini/tmp",
    "copilot": ".copilot/session-state",
}
_GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
}
_QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
)
_CODEX_CONFIG = """\
model = "{model}"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
"""


class RealCli:
    """One CLI from the npm prefix `clis`. All that it stores goes under `scratch`."""

    def __init__(self, kind: str, clis: Path, scratch: Path, model_name: str = "scripted"):
        self.kind = kind
        self.model_name = model_name
        """Codex goes into code mode for most of its own model names, and offers `exec_command` for others."""
        self.bin = Path(clis).resolve() / "node_modules" / ".bin"
        self.program = self.bin / _PROGRAMS[kind]
        if not self.program.exists():
            raise SystemExit(f"{self.program} is missing. {__doc__.splitlines()[-1]}")
        self.home = Path(scratch).resolve()
        self.claude_home, self.codex_home = self.home / ".claude", self.home / ".codex"
        self.codex_config = ""
        """TOML tables to add to Codex's config, such as the trust of hooks."""
        for folder in (self.claude_home, self.codex_home, self.home / ".gemini", self.home / "tmp"):
            folder.mkdir(parents=True, exist_ok=True)
        (self.home / ".gemini/settings.json").write_text(json.dumps(_GEMINI_SETTINGS))
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")

    def environment(self, model: ScriptedModel) -> dict[str, str]:
        """The whole environment for this CLI, or for a tieout command that will start it by name."""
        config = _CODEX_CONFIG.format(model=self.model_name, url=model.url)
        (self.codex_home / "config.toml").write_text(f"{config}\n{self.codex_config}")
        node = Path(shutil.which("node") or "/usr/bin/node").parent
        folders = (self.bin, Path(sys.executable).parent, "/usr/bin", "/bin", node)
        return dict.fromkeys(_QUIET, "1") | {
            "PATH": os.pathsep.join(map(str, folders)),
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "CLAUDE_CONFIG_DIR": str(self.claude_home),
            "CLAUDE_CODE_TMPDIR": str(self.home / "tmp"),
            "CODEX_HOME": str(self.codex_home),
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "scripted-key",
            "ANTHROPIC_MODEL": self.model_name,
            "OPENAI_BASE_URL": f"{model.url}/v1",
            "OPENAI_API_KEY": "scripted-key",
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "GEMINI_API_KEY": "scripted-key",
            "GEMINI_MODEL": self.model_name,
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "scripted-key",
            "COPILOT_PROVIDER_WIRE_API": "responses" if self.model_name.startswith("gpt-") else "completions",
            "COPILOT_MODEL": self.model_name,
        }

    def run(
        self, model: ScriptedModel, prompt: str, *, cwd: Path, args: Sequence[str] = (), timeout: float = 180
    ) -> subprocess.CompletedProcess:
        """One headless session. Standard output holds its JSON events, one a line."""
        words = [*_HEADLESS[self.kind].split(), *args, *(["-"] if self.kind == "codex" else [])]
        # As a user who has trusted the scratch repository, without which these two load no project hooks.
        trust = {"GEMINI_CLI_TRUST_WORKSPACE": "true", "COPILOT_ALLOW_ALL": "true"}
        environment = self.environment(model) | trust
        return model.run_offline(
            [self.program, *words], cwd=cwd, env=environment, stdin=prompt, timeout=timeout
        )

    def logs(self) -> list[Path]:
        """The session logs written so far, oldest first."""
        root = self.home / _LOGS[self.kind]
        return sorted(root.rglob("*.jsonl"), key=lambda log: log.stat().st_mtime)
