import asyncio
import json
import shutil

import pytest

from tests.jail import HAS_JAIL
from tieout.contract import BUNDLED_CASES
from tieout.trials.subject import Subject


class Lab:
    """A folder with one bundled case, in which studies are written and run."""

    case = "rename/recipe-scaling"
    solve = "sed -i 's/\\badj\\b/scale_amount/g' recipes.py tests/test_recipes.py"
    """A shell command that does that case."""

    def __init__(self, folder, cli):
        self.folder, self.cli = folder, cli
        self.study, self.out = folder / "study.toml", folder / "out"
        self.cases = folder / "cases"
        shutil.copytree(BUNDLED_CASES / self.case, self.cases / self.case)

    def write(self, arms, **settings):
        settings = settings if "fixtures" in settings else {"cases": "cases", **settings}
        lines = [f"{key.replace('_', '-')} = {toml(value)}" for key, value in settings.items()]
        for name, keys in arms.items():
            keys = {"command": ["sh", "-c", keys]} if isinstance(keys, str) else keys  # noqa: PLW2901
            lines += [
                f"[arms.{json.dumps(name)}]",
                *(f"{key} = {toml(value)}" for key, value in keys.items()),
            ]
        self.study.write_text("\n".join(lines) + "\n")

    def run(self, *flags, sandbox=HAS_JAIL):
        flags = flags if sandbox else (*flags, "--no-sandbox")
        return self.cli("trial", "run", self.study, "--out", self.out, *flags)

    def report(self, *folders):
        outcome = self.cli("trial", "report", *(folders or [self.out]), "--format", "json")
        assert outcome.status == 0, outcome.err
        return outcome.json

    def trials(self):
        """The first trial of each arm."""
        return {trial["arm"]: trial for trial in reversed(self.report()["trials"])}

    def kept(self, arm, name):
        return next((self.out / "trials" / arm).rglob(name)).read_text()


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(inner)}" for key, inner in value.items()) + " }"
    return json.dumps(value)


@pytest.fixture(autouse=True)
def no_running_loop(request):
    """Playwright leaves its event loop marked as running between tests, and Inspect must start its own."""
    running = asyncio._get_running_loop()
    if "page" not in request.fixturenames:
        asyncio._set_running_loop(None)
    yield
    if running:
        asyncio._set_running_loop(running)


@pytest.fixture
def lab(tmp_path, cli, monkeypatch):
    folder = tmp_path / "lab"
    folder.mkdir()
    monkeypatch.chdir(tmp_path)
    return Lab(folder, cli)


@pytest.fixture
def paid(monkeypatch):
    """The keys of an arm whose model is a scripted server."""
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-scripted-secret")
    # The bundled references are proven elsewhere, and each proof costs a run of pytest.
    monkeypatch.setattr(Subject, "require_passable", lambda subject: None)

    def keys(model, **more):
        return {
            "model": "openrouter/scripted/model",
            "base-url": f"{model.url}/v1",
            "price": {"input": 1, "output": 10},
            **more,
        }

    return keys
