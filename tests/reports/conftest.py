import pytest
from msgspec.structs import replace

import tieout
from tests.hooks.shop import DROPPED, FILES, ORIGINAL
from tests.reports.samples import HOSTILE, HOSTILE_PATH
from tieout.evidence import Unread


@pytest.fixture
def dropped(repo):
    repo.commit(FILES)
    repo.write({"bank.py": DROPPED})
    return tieout.check(repo=repo.path)


@pytest.fixture
def hostile(repo):
    """Markup in code, in paths and in a waiver's reason."""
    old = ORIGINAL.replace("amount > balance", f"amount > limit({HOSTILE!r})").replace("funds", HOSTILE)
    repo.commit({HOSTILE_PATH: old, "other.py": old.replace("withdraw", "__take__")})
    repo.write({HOSTILE_PATH: DROPPED, "other.py": DROPPED.replace("withdraw", "__take__")})
    waived = next(f for f in tieout.check(repo=repo.path).findings if f.before.path == "other.py")
    repo.write({"tieout-waivers.toml": f'[waivers]\n"{waived.id}" = "{HOSTILE}"\n'})
    result = tieout.check(repo=repo.path)
    assert (len(result.alarms), len(result.findings)) == (1, 2)
    return replace(result, unread=(Unread("@all <b>.rb", "it is too large"),))


@pytest.fixture
def show(page, tmp_path):
    """Open a report in real Chromium, from a file."""

    def opened(report, name="page.html"):
        (tmp_path / name).write_text(report, encoding="utf-8")
        page.goto("about:blank")
        page.goto((tmp_path / name).as_uri())
        return page

    return opened
