"""No container engine is needed: Inspect's `local` sandbox has the interface of its docker and k8s ones."""

from msgspec.structs import replace

from tests.scripted import ScriptedModel, call, say, shell
from tieout.trials import study


def test_work_goes_into_one_of_inspects_sandboxes_and_comes_back_to_be_graded(lab, paid, monkeypatch):
    def load_as_local(name, load=study.load_study):
        loaded = load(name)
        return replace(loaded, settings=replace(loaded.settings, sandbox="local"))

    monkeypatch.setattr(study, "load_study", load_as_local)
    steps = [
        call("write", path="a/b.txt", content="text"),
        shell(f"cat a/b.txt; rm -r a; {lab.solve}"),
        say("Done."),
    ]
    with ScriptedModel(steps) as model:
        lab.write({"tools": paid(model), "command": f"cat; {lab.solve}; ln -s /etc/hosts link"})
        assert lab.run(sandbox=True).status == 0
    assert model.requests[-1].last == "text\n[exit 0]"
    trials = lab.trials()
    assert [(trials[arm]["failure_class"], trials[arm]["isolation"]) for arm in ("tools", "command")] == [
        (None, "local"),
        ("collateral", "local"),
    ]


def test_a_sandbox_that_is_not_installed_is_refused(lab):
    lab.write({"mine": "true"}, sandbox="k8s")
    outcome = lab.run(sandbox=True)
    assert (outcome.status, "inspect-k8s-sandbox" in outcome.err) == (2, True)
