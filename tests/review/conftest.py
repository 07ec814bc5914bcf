"""A small shop, a change to it, and scripted readers."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.review import reader

FUNCTION = """\
def {name}(order, limit):
    total = order.price_{name} * order.count
    if total > limit:
        raise ValueError("{name} is over the limit")
    order.log("{name}", total)
    order.save_{name}(total)
    order.notify_{name}()
    order.close()
    return total


"""


class Shop:
    OLD = "".join(FUNCTION.format(name=name) for name in ("buy", "rent", "lend", "swap"))
    GROWN = OLD + "def greet(name):\n    return hello(name)\n"
    LOSSY = OLD.replace('    if total > limit:\n        raise ValueError("buy is over the limit")\n', "")

    def __init__(self, repo, cli, home):
        self.repo, self.cli, self.home = repo, cli, home
        home.mkdir()

    @staticmethod
    def module(name, functions=4):
        return "".join(FUNCTION.format(name=f"{name}_{number}") for number in range(functions))

    def change(self, new=None, old=None, config="", message="Tidy the shop"):
        self.base = self.repo.commit((old or {"shop.py": self.OLD}) | {"tieout.toml": config})
        self.edit(new or {"shop.py": self.GROWN}, message)

    def edit(self, files, message="Go on"):
        self.repo.commit(files, message)
        shutil.rmtree(self.home / "truth", ignore_errors=True)
        shutil.copytree(self.repo.path, self.home / "truth", ignore=shutil.ignore_patterns(".*", "*.md"))

    def agent(self, mode):
        return shlex.join([sys.executable, reader.__file__, mode, str(self.home)])

    def run(self, *args):
        return self.cli("review", self.base, "--repo", self.repo.path, *args)

    def review(self, mode="seeing", *args, form="json", **extra):
        (self.home / "extra.json").write_text(json.dumps(extra))
        return self.run("--agent", self.agent(mode), "--format", form, *args)

    def answer(self, packet, mode="seeing"):
        for prompt in Path(packet).glob("*/prompt.md"):
            if prompt.with_name("answer.json").exists():
                continue
            said = reader.answer(mode, self.home, prompt.with_name("new"), prompt.read_text())
            prompt.with_name("answer.json").write_text(json.dumps(said))

    @property
    def alarm(self):
        found = self.cli("check", self.base, "--repo", self.repo.path, "--format", "json").json["findings"]
        assert found[0]["severity"] != "note"
        return found[0]["id"]

    @property
    def calls(self):
        return [json.loads(file.read_text()) for file in sorted(self.home.glob("*.call"))]


@pytest.fixture
def shop(repo, cli, tmp_path):
    return Shop(repo, cli, tmp_path / "reader")
