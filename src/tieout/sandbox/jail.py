"""What a command may see, as arguments for bubblewrap."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct

# Programs, libraries and the few parts of /etc that they need. The rest of /etc can hold secrets.
_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "nix/store")
_SETTINGS = ("alternatives", "ld.so.*", "passwd", "group", "nsswitch.conf", "hosts", "localtime", "java-*")
_TRUST = ("ssl/certs", "ssl/openssl.cnf", "ca-certificates", "pki/ca-trust", "pki/tls/certs")
# Reference solutions ship here, and an installed tieout lies inside a Python that jails must read.
_BUNDLED = Path(__file__).parents[1] / "bundled"
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_REMEDY = (
    "install the package 'apparmor-profiles', copy /usr/share/apparmor/extra-profiles/bwrap-userns-restrict"
    " to /etc/apparmor.d and run `sudo systemctl reload apparmor`"
)


class Jail(Struct, frozen=True, kw_only=True):
    """Nothing exists inside but the system's programs, an empty /tmp and these paths, each at its own place.

    Where paths nest, the innermost decides.
    """

    readable: Sequence[Path] = ()
    writable: Sequence[Path] = ()
    hidden: Sequence[Path] = ()
    """Files and folders that stay out of sight although they lie inside a visible one."""
    network: bool = False


def python_folders() -> list[Path]:
    """What a jail must read to run this Python with its installed packages."""
    folders = [sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix, *site.getsitepackages()]
    # The user's own packages, and those of an environment that this one is layered on.
    folders += [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    # A virtual environment may reach its interpreter through a chain of links, each in another folder.
    program = Path(sys.executable)
    while program.is_symlink():
        program = Path(os.path.normpath(program.parent / program.readlink()))
        folders.append(str(program.parent))
    return [Path(folder) for folder in dict.fromkeys(folders) if folder != "/" and Path(folder).is_dir()]


def bubblewrap_problem() -> str | None:
    """Why no jail can be made on this machine, and what to do about it. None when one can."""
    program = shutil.which("bwrap")
    return _probe(program) if program else "bubblewrap is not installed; install the package 'bubblewrap'"


def where_possible(jail: Jail) -> Jail | None:
    """For a command that may also run without its jail. The user is then told so, once."""
    if problem := bubblewrap_problem():
        _warn(problem)
    return None if problem else jail


@cache
def _warn(problem: str) -> None:
    sys.stderr.write(f"tieout: code runs without a sandbox, and can read all that you can, since {problem}\n")


@cache
def _probe(program: str) -> str | None:
    # Containers and AppArmor often forbid the namespaces, so being installed is not enough.
    command = [program, *arguments(Jail(), Path("/")), "--", "true"]
    try:
        done = subprocess.run(command, env={"PATH": os.defpath}, capture_output=True, timeout=30, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap does not start ({error}); install it again"
    if not done.returncode:
        return None
    complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
    if _apparmor_restricts_namespaces():
        return f"AppArmor denies bubblewrap its user namespace ({complaint}); {_APPARMOR_REMEDY}"
    return f"bubblewrap does not work here ({complaint}); allow unprivileged user namespaces"


def _apparmor_restricts_namespaces() -> bool:
    """As it does by default on Ubuntu 24.04, where bubblewrap says only "Operation not permitted"."""
    try:
        return _APPARMOR_SWITCH.read_text().strip() == "1"
    except OSError:
        return False


def arguments(jail: Jail, cwd: Path) -> list[str]:
    # Without --cap-drop, root could remount the read-only folders and unmount what covers the hidden ones.
    words = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    words += ["--share-net"] if jail.network else []
    words += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    system = [Path("/", name) for name in _SYSTEM]
    for link in filter(Path.is_symlink, system):
        words += ["--symlink", str(link.readlink()), str(link)]
    patterns = (*_SETTINGS, *_TRUST, *(["resolv.conf"] if jail.network else []))
    settings = [path for pattern in patterns for path in sorted(Path("/etc").glob(pattern))]
    readable = [*(path for path in system if not path.is_symlink()), *settings, *jail.readable]

    # A readable folder can vanish before the jail is made, as those in /tmp do.
    binds = dict.fromkeys(_spellings(readable), "--ro-bind-try") | dict.fromkeys(
        _spellings(jail.writable), "--bind"
    )
    mounts = {path: [option, str(path), str(path)] for path, option in binds.items() if _is_own(path, binds)}
    for secret in _visible_places([_BUNDLED, *jail.hidden], list(mounts)):
        mounts[secret] = (
            ["--tmpfs", str(secret)] if secret.is_dir() else ["--ro-bind", os.devnull, str(secret)]
        )
    for path in sorted(mounts, key=lambda path: len(path.parts)):
        words += mounts[path]
    return [*words, "--remount-ro", "/", "--chdir", str(cwd.resolve())]


def _spellings(paths: Iterable[Path]) -> Iterator[Path]:
    """Each path that exists, both as it was given and with its links followed."""
    for path in paths:
        if path.exists():
            yield from (Path(os.path.normpath(path.absolute())), path.resolve())


def _is_own(path: Path, binds: Iterable[Path]) -> bool:
    """Whether `path` needs a mount. A link that is already visible leads to the mount of its target."""
    links = [step for step in (path, *path.parents) if step.is_symlink()]
    return not any(
        link.parts[1] in _SYSTEM or any(folder in link.parents for folder in binds) for link in links
    )


def _visible_places(secrets: Iterable[Path], mounts: list[Path]) -> Iterator[Path]:
    """Each place in the jail where a secret would show."""
    for secret in (path.resolve() for path in secrets if path.exists()):
        for mount in mounts:
            if secret.is_relative_to(mount.resolve()):
                yield mount / secret.relative_to(mount.resolve())
