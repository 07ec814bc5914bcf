import re
import tomllib
from pathlib import Path
from typing import get_args

from tests.claims.example import example
from tieout.claims import model

MANUAL = (Path(__file__).parents[2] / "docs" / "claims.md").read_text()


def test_the_manual_names_every_verdict_kind_and_json_field():
    fields = (
        *model.Claim.__struct_fields__,
        *model.Evidence.__struct_fields__,
        *model.Totals.__struct_fields__,
    )
    names = {*get_args(model.ClaimVerdict), *get_args(model.Known), *model.KINDS, *fields}
    assert names <= set(re.findall(r"`(\w+)`", MANUAL))


def test_the_sample_report_is_what_the_command_prints(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = cli("claims", example(Path())).out
    start, end = re.search(r"```\n(session\.jsonl.*?)\.\.\.\n(.*?)```", MANUAL, re.S).groups()
    assert printed.startswith(start)
    assert printed.endswith(end)


def test_the_sample_runner_works(claude):
    config = tomllib.loads(re.search(r"```toml\n(.*?)```", MANUAL, re.S)[1])["claims"]
    assert claude.run("./qa run | cat", "GOOD 7").verdict_on("All 7 tests pass.", config) == "backed"
