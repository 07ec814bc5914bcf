"""The user's own environment, turned towards a scratch copy."""

import os
import posixpath
import re
import shlex
import shutil
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from tieout.contract.paths import parents
from tieout.prove.installed import Installed
from tieout.sandbox import Jail

# HOME is a scratch folder, so each tool is told where it keeps its versions and packages.
_TOOL_HOMES = {
    "CARGO_HOME": ".cargo",
    "RUSTUP_HOME": ".rustup",
    "GOPATH": "go",
    "GOENV": ".config/go/env",
    "PYENV_ROOT": ".pyenv",
    "PYTHONUSERBASE": ".local",
    "ASDF_DATA_DIR": ".asdf",
    "MISE_DATA_DIR": ".local/share/mise",
    "VOLTA_HOME": ".volta",
    "COREPACK_HOME": ".cache/node/corepack",
    "PLAYWRIGHT_BROWSERS_PATH": ".cache/ms-playwright",
}
_FIXED = {
    "NO_COLOR": "1",
    "PYTHONHASHSEED": "0",
    "UV_NO_SYNC": "1",  # Or `uv run` would install the copy into the user's environment.
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
}
# Credentials, what points git or a cache elsewhere, and what changes how a runner reports.
_DROPPED = re.compile(
    r".*(TOKEN|API_KEY|ACCESS_KEY|AUTH_SOCK)|(GIT|XDG|CLAUDE|CODEX).*|(AI_)?AGENT"
    r"|FORCE_COLOR|PYTHONPYCACHEPREFIX|NODE_TEST_CONTEXT|PYTEST_(CURRENT_TEST|XDIST.*)|(OLD)?PWD"
)
_PRIVATE = (".ssh", ".aws", ".gnupg", ".netrc", ".git-credentials", ".docker", ".kube", ".config/gh")
_PYTHON_PROJECTS = ("pyproject.toml", "setup.py")
_MOST_TEMPORARY = 200


class Environment:
    def __init__(self, scratch: Path, installed: Installed, import_roots: Iterable[str]) -> None:
        self.copy, self.reports, self.home = scratch / "tree", scratch / "reports", scratch / "home"
        self.temporary = scratch / "tmp"
        self._scratch, self._installed = scratch, installed
        asker = shutil.copy(Path(__file__).with_name("ask_for_results.cjs"), scratch)
        own = {
            name: self._into_copy(value) for name, value in os.environ.items() if not _DROPPED.fullmatch(name)
        }
        homes = {
            name: str(path) for name, folder in _TOOL_HOMES.items() if (path := Path.home() / folder).exists()
        }
        junit = shlex.quote(f"--junitxml={self.reports}/pytest.xml")
        added = {
            "PYTEST_ADDOPTS": f"{junit} --continue-on-collection-errors",
            "NODE_OPTIONS": f'--require "{asker}"',
            "GOFLAGS": "-v -count=1 -vet=off",
        }
        # An editable install leads to the user's checkout, and PYTHONPATH comes before it.
        roots = [*(str(self.copy / root) for root in import_roots), *filter(None, [own.get("PYTHONPATH")])]
        self.variables: Mapping[str, str] = {
            **homes,
            **own,
            **_FIXED,
            # Without the sandbox, bytecode could be written into the user's checkout.
            **({} if installed.is_jailed else {"PYTHONDONTWRITEBYTECODE": "1"}),
            **{name: f"{own.get(name, '')} {value}".strip() for name, value in added.items()},
            **({"PYTHONPATH": os.pathsep.join(roots)} if roots else {}),
            "HOME": str(self.home),
            "TMPDIR": str(self.temporary),
            "XDG_CACHE_HOME": str(scratch / "cache"),
            "GOCACHE": str(scratch / "cache/go"),
            "CARGO_TARGET_DIR": str(scratch / "cache/cargo"),
            "TIEOUT_REPORTS": str(self.reports),
        }

    def words(self, command: str) -> list[str]:
        """The command for the copy, with each of its processes held to half of the machine's memory."""
        command = re.sub(r"(?<![^\s=:])~(?=/)|\$HOME\b|\$\{HOME\}", lambda _: str(Path.home()), command)
        command = re.sub(
            r"(?i)(?:(?<=xml[= ])|(?<=file[= ]))/\S+/(?=[^/\s]+\.xml\b)",
            lambda _: f"{self.reports}/",
            command,
        )
        kilobytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 11
        limits = f"ulimit -c 0; ulimit -d {kilobytes} 2>/dev/null"
        return [shutil.which("bash") or "sh", "-c", f"{limits}\n{self._into_copy(command)}"]

    def jail(self, command: str) -> Jail:
        """Tools lie anywhere, so all is readable but the user's checkout, from which no code may load."""
        system = [path for path in Path("/").iterdir() if path.name not in ("proc", "dev", "run", "tmp")]
        linked = list(self._installed.folders.values())
        mentions = " ".join((command, *self.variables.values()))
        hidden = [*filter(None, [self._installed.root]), *(Path.home() / name for name in _PRIVATE)]
        readable = [path for path in (*system, *_temporary(mentions)) if path not in hidden]
        return Jail(readable=[*readable, *linked], writable=[self._scratch], hidden=hidden)

    def _into_copy(self, text: str) -> str:
        if self._installed.root is None:
            return text
        return re.sub(
            rf"(?<![\w./-]){re.escape(str(self._installed.root))}(?![\w.-])", lambda _: str(self.copy), text
        )


def _temporary(mentions: str) -> list[Path]:
    """The jail has a /tmp of its own, and tools can lie in the real one. Folders of sockets stay out."""
    named = {Path(path) for path in re.findall(r"(?<![\w/])/tmp/[^/\s:'\";]+", mentions)}
    folders = [
        path
        for path in sorted(Path("/tmp").iterdir())
        if not path.name.startswith((".", "ssh-", "tmux-", "tieout-"))
        and os.access(path, os.R_OK)
        and path.is_dir()
    ]
    return sorted({*named, *folders[:_MOST_TEMPORARY]})


def import_roots(paths: Iterable[str], changed: Collection[str]) -> list[str]:
    """The folders from which Python imports the changed files: `src` for `src/shop/cart.py`.

    A folder without `__init__.py` need not be one: it may be a namespace package with a `types.py` in it.
    """
    listed, roots = set(paths), []
    for path in (each for each in changed if each.endswith(".py")):
        for folder in (*sorted(parents(path), key=len, reverse=True), ""):
            is_source = posixpath.basename(folder) in ("src", "lib") and f"{folder}/__init__.py" not in listed
            if is_source or any(posixpath.join(folder, name) in listed for name in _PYTHON_PROJECTS):
                roots.append(folder)
                break
    # The sandbox hides the checkout, so an unchanged package of the project must come from the copy too.
    for project, name in map(posixpath.split, sorted(listed)):
        if name in _PYTHON_PROJECTS and project.count("/") < 2 and "test" not in project:
            source = posixpath.join(project, "src")
            roots.append(source if any(each.startswith(f"{source}/") for each in listed) else project)
    is_flat = any(path.endswith(".py") for path in changed) and not roots
    return [""] if is_flat else list(dict.fromkeys(roots))
