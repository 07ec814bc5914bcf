def test_one_command_runs_the_twelve_bundled_cases_with_rope(cli, tmp_path):
    outcome = cli("trial", "run", "bundled:studies/rope.toml", "--out", tmp_path / "out")
    assert outcome.status == 0
    assert "rope  6/6     100%  61-100%" in outcome.out
    assert outcome.out.endswith("12 trials: 6 passed, 6 not implemented; oracle version 1\n")


def test_extract_puts_parameters_in_the_order_asked_for_and_a_bad_spec_is_a_miss(lab):
    step = """[cases."rename/recipe-scaling"]
        do = "extract"
        file = "recipes.py"
        name = "share"
        first = "{}"
        params = ["serves", "guests", "amount"]
    """
    (lab.folder / "good.toml").write_text(step.format("return round("))
    (lab.folder / "bad.toml").write_text(step.format("no such line"))
    lab.write({name: {"kind": "rope", "specs": f"{name}.toml"} for name in ("good", "bad")})
    lab.run()
    assert "+def share(serves, guests, amount):" in lab.kept("good", "diff.patch")
    assert "share(serves, guests, amount)\n" in lab.kept("good", "diff.patch")
    bad = lab.trials()["bad"]
    assert (bad["outcome"], "does not hold 'no such line'" in bad["note"]) == ("failed", True)
