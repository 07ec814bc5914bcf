"""The flags, JSON keys and Python names of version 0.1 remain. `record.py` had that version describe them."""

import pytest

from tests.released import interface
from tests.released.project import READERS, RELEASED
from tieout.checking.policy import RULES


def test_every_flag_remains_and_none_is_newly_required():
    released, now = RELEASED["flags"], interface.flags()
    assert released.keys() <= now.keys()
    for name, was in released.items():
        assert now[name]["required"] <= was["required"], name
        assert set(was["choices"]) <= set(now[name]["choices"]) or not now[name]["choices"], name
        assert all(now[name][key] == was[key] for key in ("nargs", "default", "repeats")), name
    commands = {name.rpartition(" ")[0] for name in released}
    added = [name for name in now.keys() - released.keys() if name.rpartition(" ")[0] in commands]
    assert [name for name in added if now[name]["required"]] == []


def test_every_python_name_remains_and_takes_what_it_took():
    released, now = RELEASED["python"], interface.python()
    assert released.keys() <= now.keys()
    for name, was in released.items():
        positional = [each for each in was if each[1] != "KEYWORD_ONLY"]
        assert now[name][: len(positional)] == positional, name
        assert [each for each in was if each not in now[name]] == [], name
        assert all(default for *_, default in (each for each in now[name] if each not in was)), name


def test_every_rule_input_output_and_hook_remains():
    now = interface.integrations() | {"rules": list(RULES)}
    for sort, names in RELEASED["names"].items():
        assert set(names) <= set(now[sort]), sort


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize("command", READERS)
def test_every_json_key_remains_with_its_type(command, cli):
    was, now = RELEASED["printed"][command], cli(*READERS[command], "--format", "json").json
    assert interface.json_keys(was) - interface.json_keys(now) == set()
    assert (now["schema"], now.get("verdict")) == (was["schema"], was.get("verdict"))
