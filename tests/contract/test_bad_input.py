import shutil

import pytest

SHAPE = {"kind": "calls", "in_file": "water.py", "callee": "f", "inside": "g"}


def assert_refused(done, *words):
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert [word for word in words if word not in done.err] == []


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"alowed_files": []}, ["'alowed_files'", "did you mean 'allowed_files'?"]),
        (
            {"shape": [SHAPE | {"kind": "defines_func"}]},
            ["shape[0].kind", "did you mean 'defines_function'?"],
        ),
        ({"shape": [SHAPE | {"calle": "f"}]}, ["shape[0]", "did you mean 'callee'?"]),
        ({"shape": [SHAPE | {"inside": None}]}, ["'inside' is missing in 'shape[0]'"]),
        ({"shape": [SHAPE | {"kind": "no_literal"}]}, ["'value' is missing"]),
        ({"shape": [SHAPE | {"kind": "no_literal", "value": [1]}]}, ["shape[0].value"]),
        ({"shape": [SHAPE | {"in_file": "../after/water.py"}]}, ["shape[0].in_file", "leaves the case"]),
        ({"shape": [SHAPE | {"in_file": "water.rb"}]}, ["shape[0].in_file", ".py"]),
        ({"shape": []}, ["'shape'"]),
        ({"allowed_files": ["/tmp/water.py"]}, ["allowed_files[0]", "leaves the case"]),
        ({"allowed_files": "water.py"}, ["'allowed_files'"]),
        ({"protected": ["../x.py::f"]}, ["protected[0]", "leaves the case"]),
        ({"protected": ["water.py::unit_used"]}, ["protected[0]", "did you mean 'units_used'?"]),
        ({"protected": ["water.py"]}, ["file::name"]),
        ({"id": "rename/other"}, ["'id'", "extract-function/water-bill"]),
    ],
)
def test_a_malformed_case_names_the_file_the_key_and_the_nearest_name(case, keys, words):
    case.set(**keys)
    assert_refused(case.grade(), "case.json", *words)


@pytest.mark.parametrize("text", ["", "[]", "{", '{"id": 1, "id": 2}', "[" * 100_000])
def test_a_case_that_is_no_json_object_is_refused(case, cli, text):
    case.write({"case.json": text})
    assert_refused(cli("contract", "freeze", case.path), "case.json")


@pytest.mark.parametrize("name", ["before", "tests_after", "tests_after/test_water.py", "case.json"])
def test_a_link_that_leaves_the_case_is_refused(case, tmp_path, name):
    (case.path / name).symlink_to(shutil.move(case.path / name, tmp_path / "outside"))
    assert_refused(case.grade(), name.rpartition("/")[2], "leave the case")


def test_a_wrong_version_must_be_named_after_a_stage(case, cli):
    case.write({"mutants/behaviour_x/water.py": ""})
    assert_refused(cli("contract", "selfcheck", case.path), "behaviour_x", "did you mean 'behavior'?")


def test_what_does_not_exist_is_named(case, cli, tmp_path):
    assert_refused(case.grade(candidate="no-such-thing"), "no-such-thing")
    assert_refused(cli("contract", "selfcheck", tmp_path / "nowhere"), "nowhere")
    assert_refused(cli("contract", "selfcheck", case.candidate), "holds no case.json")
    assert_refused(cli("contract"), "ACTION")


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"keys": "version = 2"}, ["upgrade tieout"]),
        ({"keys": "timeout ="}, ["not valid TOML", "line"]),
        ({"keys": "commited = true"}, ["did you mean 'committed'?"]),
        ({"keys": 'reference = "../x.patch"'}, ["'reference'", "leaves the case"]),
        ({"keys": 'reference = "x.patch"'}, ["'reference'", "no patch, folder or revision"]),
        ({"tables": ""}, ["nothing checks behavior"]),
        ({"tables": '[[tests]]\ncommand = "x"\nrunner = "pytets"'}, ["tests[0].runner", "'pytest'?"]),
        ({"tables": '[[tests]]\ncommand = "make test"\nrunner = "pytest"'}, ["tests[0]", "junit"]),
        ({"tables": '[[tests]]\ncommand = "x"\nrunner = "tap"\nexpected = []'}, ["tests[0].expected"]),
        ({"tables": '[[validators]]\ncommand = "\'"'}, ["validators[0].command"]),
        ({"tables": '[[validators]]\ncommand = "x"\nheld_out = "../repo"'}, ["held_out", "leaves the case"]),
        ({"tables": '[[validators]]\ncommand = "x"\nheld_out = "none"'}, ["held_out", "missing or empty"]),
        (
            {"tables": '[[validators]]\ncommand = "x"\nfrom_base = ["test/"]'},
            ["from_base", "matches no file"],
        ),
        ({"shape": '[[shape]]\nkind = "file_absent"\nin_file = "a"\nn = 1'}, ["file_absent has no key 'n'"]),
    ],
)
def test_a_malformed_contract_names_the_file_the_key_and_the_nearest_name(project, parts, words):
    project.contract(**parts)
    assert_refused(project.grade(), "contract.toml", *words)


def test_an_unknown_base_is_named(project):
    project.base = "no-such-branch"
    project.contract()
    assert_refused(project.grade(), "contract.toml", "'base'", "no-such-branch")
