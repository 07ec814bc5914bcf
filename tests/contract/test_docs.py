import re
import tomllib
from pathlib import Path

import pytest

from tieout.contract.formats import contract_toml
from tieout.contract.model import Kind, Runner
from tieout.files import convert

PAGE = (Path(__file__).parents[2] / "docs/contract.md").read_text()


@pytest.mark.parametrize("table", [contract_toml._Contract, contract_toml._Tests, contract_toml._Validator])
def test_every_key_kind_and_runner_is_in_the_manual(table):
    names = (*table.__struct_fields__, *Kind.__args__, *Runner.__args__)
    assert [name for name in names if f"`{name}`" not in PAGE] == []


def test_the_manuals_contract_is_well_formed():
    written = tomllib.loads(re.search(r"```toml\n(.*?)```", PAGE, re.S)[1])
    assert convert(written, contract_toml._Contract, "the manual").tests[0].runner == "pytest"
