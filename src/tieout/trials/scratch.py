"""The temporary folder of a run. It lies outside the results, so that `..` leads to no earlier diff."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def study_scratch(results: Path) -> Iterator[Path]:
    """Call it with the results locked: it first clears what a killed run left."""
    prefix = f"tieout-trial-{hashlib.sha256(os.fsencode(results)).hexdigest()[:8]}-"
    for stale in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
        if stale.lstat().st_uid == os.getuid():
            remove(stale)
    folder = Path(tempfile.mkdtemp(prefix=prefix)).resolve()
    # The oracle's copies hold the hidden tests, and must not outlive a killed run either.
    usual, tempfile.tempdir = tempfile.tempdir, str(folder)
    try:
        yield folder
    finally:
        tempfile.tempdir = usual
        remove(folder)


def remove(folder: Path) -> None:
    """An agent may leave read-only folders, or ones nested too deep for `shutil.rmtree`."""
    line = 'rm -rf "$1" || { chmod -R u+rwX "$1"; rm -rf "$1"; }'
    env = {"PATH": os.pathsep.join([os.defpath, os.environ.get("PATH", "")])}
    subprocess.run(["sh", "-c", line, "sh", folder], env=env, capture_output=True, check=False)
