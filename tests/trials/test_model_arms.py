import json
import threading

import pytest

from tests.jail import needs_jail
from tests.scripted import Failure, Reply, ScriptedModel, call, in_order, say, shell

SPOIL = '<file path="recipes.py">\ndef (\n</file>'


def by_model(scripts):
    """Each arm has its own script, chosen by the last part of its model's name."""
    return lambda request: scripts[request.body["model"].rpartition("/")[2]]


def arms(paid, model, names, **keys):
    return {name: paid(model, **keys) | {"model": f"openrouter/scripted/{name}"} for name in names}


def test_one_call_returns_whole_files_and_a_skill_goes_with_its_refactoring(lab, paid):
    after = lab.cases / lab.case / "after"
    files = [
        f'<file path="{name}">\n{(after / name).read_text()}</file>'
        for name in ("recipes.py", "tests/test_recipes.py")
    ]
    files[0] = files[0].replace(">\n", ">\n```python\n", 1).replace("</file>", "```\n</file>")
    with ScriptedModel([say("Here you are.\n" + "\n".join(files), tokens=(1000, 200))]) as model:
        lab.write({"once": paid(model, kind="one-shot", skill="bundled:skills")})
        assert lab.run().status == 0
    [request] = model.requests
    assert all(part in request.text for part in ("# Rename", "rename the function adj", "def adj("))
    assert "def scale_amount" not in request.text
    trial = lab.trials()["once"]
    assert (trial["outcome"], trial["requests"], trial["tokens"]) == ("passed", 1, 1200)
    assert (trial["cost"], trial["model"]) == (pytest.approx(0.003), "openrouter/scripted/model")


def test_a_reply_cannot_write_outside_the_copy(lab, paid):
    reply = say(f'{SPOIL}\n<file path="{lab.folder}/escaped">\nx\n</file>')
    with ScriptedModel([reply]) as model:
        lab.write({"once": paid(model, kind="one-shot")})
        lab.run()
    assert "cannot be applied" in lab.trials()["once"]["note"]
    assert not (lab.folder / "escaped").exists()


@needs_jail
def test_a_model_works_with_tools_that_reach_no_key_test_or_reference(lab, paid):
    reference = lab.cases / lab.case / "after/recipes.py"
    steps = [
        call("search", pattern="adj\\("),
        call("read", path="recipes.py"),
        shell(f"env; cat /proc/*/environ {reference}; ln -s {reference} link"),
        call("read", path="link"),
        call("write", path="../outside", content="x"),
        call("replace", path="recipes.py", old="adj(", new="scale_amount("),
        call("replace", path="recipes.py", old="def adj(", new="def scale_amount("),
        shell(f"rm link; {lab.solve}; python -m pytest -q"),
        say("Done."),
    ]
    with ScriptedModel(steps) as model:
        lab.write({"tools": paid(model)})
        assert lab.run().status == 0
    found, read, nosy, link, outside, twice, once, tested = (request.last for request in model.requests[1:])
    assert "recipes.py:4:def adj(" in found
    assert "4\tdef adj(" in read
    assert "HOME=" in nosy
    assert not any(secret in nosy + link for secret in ("sk-scripted-secret", "def scale_amount"))
    assert ("outside the paths" in outside, "occurs 2 times" in twice, "Edited" in once) == (True, True, True)
    assert "passed" in tested
    assert (lab.trials()["tools"]["outcome"], lab.trials()["tools"]["tool_calls"]) == ("passed", 8)
    assert not [file for file in lab.out.rglob("*.json") if "sk-scripted-secret" in file.read_text()]


def test_each_limit_stops_a_trial_which_is_then_graded(lab, paid):
    spoil = shell("echo 'def (' > recipes.py")
    scripts = {
        "requests": spoil,
        "tool-calls": spoil,
        "tokens": lambda request: Reply(calls=spoil(request).calls, tokens=(6000, 10)),
        "reply-tokens": in_order([spoil, Reply(calls=call("run", command=lab.solve).calls, cut=True)]),
        "seconds": shell("echo 'def (' > recipes.py; sleep 60"),
    }
    limits = {"requests": 2, "tool-calls": 3, "tokens": 15_000, "reply-tokens": 50, "seconds": 1}
    with ScriptedModel(by_model(scripts)) as model:
        study = {
            name: keys | {"limits": {name: limits[name]}} for name, keys in arms(paid, model, limits).items()
        }
        lab.write(study, concurrency=5)
        assert lab.run().status == 0
    trials = lab.trials()
    assert {name: (trial["limit"], trial["outcome"]) for name, trial in trials.items()} == {
        name: (name, "failed") for name in limits
    }
    assert trials["reply-tokens"]["failure_class"] == "compiles"  # The cut reply's call did not run.
    assert (trials["requests"]["requests"], trials["tool-calls"]["tool_calls"]) == (2, 3)
    assert (trials["tokens"]["tokens"], trials["reply-tokens"]["tool_calls"]) == (6010, 1)
    assert {r.body["max_tokens"] for r in model.requests if r.body["model"].endswith("reply-tokens")} == {50}


def test_a_429_and_a_broken_reply_are_retried_and_only_the_lost_reply_is_charged(lab, paid, monkeypatch):
    monkeypatch.setattr("tieout.trials.conversation.backoff", lambda *_: 0)
    steps = [Failure(429), Failure(429), say(SPOIL, broken=True), say(SPOIL, cost=0.5)]
    with ScriptedModel(steps) as model:
        lab.write({"once": paid(model, kind="one-shot")})
        assert lab.run().status == 0
    trial = lab.trials()["once"]
    assert (len(model.requests), trial["requests"], trial["failure_class"]) == (4, 1, "compiles")
    assert 0.5 + 8192 * 10 / 1e6 < trial["cost"] < 0.6


def test_provider_errors_and_a_wrong_provider_exclude_with_the_response_kept(lab, paid):
    scripts = {
        "busy": Failure(429, "slow down"),
        "refused": Failure(400, "bad key sk-scripted-secret"),
        "stranger": in_order(
            [
                Reply(calls=call("run", command="true").calls, provider="DeepInfra"),
                say("Hi.", provider="Other"),
            ]
        ),
        "unnamed": say("Hi."),
    }
    with ScriptedModel(by_model(scripts)) as model:
        lab.write(arms(paid, model, scripts, provider="deepinfra/fp8"))
        outcome = lab.run()
        assert outcome.status == 3
        assert all(
            (arm["trials"], arm["excluded"], arm["rate"]) == (0, 1, None) for arm in lab.report()["arms"]
        )
        why = {name: trial["exclusion"] for name, trial in lab.trials().items()}
        assert [why[name]["cause"] for name in scripts] == [*["provider-error"] * 2, *["wrong-provider"] * 2]
        assert "slow down" in why["busy"]["response"]
        assert "bad key [key]" in why["refused"]["response"]
        assert json.loads(why["stranger"]["response"])["provider"] == "Other"
        assert "Other answered, and deepinfra/fp8 was pinned" in outcome.out
        assert sum(request.body["model"].endswith("busy") for request in model.requests) == 6
        assert model.requests[0].body["provider"] == {
            "zdr": True,
            "data_collection": "deny",
            "only": ["deepinfra/fp8"],
            "allow_fallbacks": False,
            "max_price": {"prompt": 1, "completion": 10},
        }

        spoil = Reply(calls=call("write", path="recipes.py", content="def (").calls, provider="DeepInfra")
        model.script = in_order([spoil, say("Done.", provider="DeepInfra")])
        assert lab.run().status == 0
    assert all((arm["trials"], arm["excluded"], arm["retried"]) == (1, 0, 1) for arm in lab.report()["arms"])


def test_the_cap_holds_under_concurrency_and_across_runs(lab, paid):
    together = threading.Barrier(2)

    def dear(request):
        together.wait(60)  # Two are in flight at once, and the cap has no room for a third.
        return say(SPOIL, tokens=(100, 8192))

    with ScriptedModel(dear) as model:
        lab.write({"once": paid(model, kind="one-shot")}, repeats=6, concurrency=6, max_dollars=0.2)
        assert "6 trials to run, costing at most $0.20" in lab.run("--dry-run").out
        assert (model.requests, lab.out.exists()) == ([], False)
        outcomes = [lab.run(), lab.run()]
        assert [outcome.status for outcome in outcomes] == [3, 3]
        assert "spent of $0.20" in outcomes[0].err
        report = lab.report()
        assert (len(model.requests), report["spent"]) == (2, pytest.approx(0.16404))
        assert (report["arms"][0]["trials"], report["arms"][0]["exclusions"]) == (2, {"spend-cap": 4})

        lab.write({"once": paid(model, kind="one-shot")}, repeats=6, concurrency=6, max_dollars=1)
        assert lab.run().status == 0
    assert (len(model.requests), lab.report()["arms"][0]["trials"]) == (6, 6)


def test_a_missing_key_is_refused_before_any_arm_runs(lab):
    lab.write(
        {"free": "true", "paid": {"model": "openrouter/scripted/model", "base-url": "http://127.0.0.1:1"}}
    )
    refused = lab.run()
    assert (refused.status, "OPENROUTER_API_KEY" in refused.err, lab.out.exists()) == (2, True, False)
    assert refused.err.count("\n") == 1


def test_a_case_whose_reference_fails_is_refused_before_a_model_is_paid(lab, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-scripted-secret")
    (lab.cases / lab.case / "after/recipes.py").write_text("def (")
    with ScriptedModel([]) as model:
        lab.write({"tools": {"model": "openrouter/scripted/model", "base-url": model.url}})
        refused = lab.run()
    assert (refused.status, "its reference fails here" in refused.err, model.requests) == (2, True, [])


def test_any_openai_compatible_server_will_do_and_one_that_hangs_meets_the_time_limit(lab, paid, monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", "sk-local")
    over = threading.Event()
    scripts = {
        "quick": in_order([call("write", path="recipes.py", content="def ("), say("Done.")]),
        "hung": lambda request: over.wait(60) and say("Late."),
    }
    with ScriptedModel(by_model(scripts)) as model:
        study = {name: paid(model) | {"model": f"openai-api/local/{name}"} for name in scripts}
        study["hung"]["limits"] = {"seconds": 2}
        lab.write(study)
        assert lab.run().status == 0
        over.set()
    assert (lab.trials()["quick"]["failure_class"], lab.trials()["hung"]["limit"]) == ("compiles", "seconds")
    assert lab.trials()["hung"]["cost"] > 8192 * 10 / 1e6  # It may yet be billed in full.
    assert not any(tool["function"].get("strict") for tool in model.requests[0].body["tools"])
