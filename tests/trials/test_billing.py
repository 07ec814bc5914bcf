"""What a reply cost, and who sent it, as providers really report them."""

import json

import pytest

from tests.scripted import Reply, ScriptedModel, say
from tieout.trials import openrouter
from tieout.trials.meter import Usage
from tieout.trials.wires import WIRES


def upstream(dollars):
    return {"cost_details": {"upstream_inference_cost": dollars}}


@pytest.mark.parametrize(
    ("usage", "dollars"),
    [
        ({"cost": 0.5}, 0.5),
        ({"cost": 0.5, "is_byok": False, **upstream(0.5)}, 0.5),
        ({"cost": 0.5, "is_byok": False, **upstream(0.25)}, 0.5),
        ({"cost": 0.5, **upstream(0.5)}, 0.5),
        ({"cost": 0.5, **upstream(None)}, 0.5),
        ({"cost": 0, "is_byok": True, **upstream(2)}, 2),
        ({"cost": 0.25, **upstream(5)}, 5.25),
        ({"cost": 0, "is_byok": True, **upstream(None)}, None),
        ({}, None),
    ],
)
def test_the_providers_own_bill_is_added_only_where_it_is_separate(usage, dollars):
    assert openrouter.billed(usage) == dollars


def test_the_cap_holds_with_the_users_own_provider_key(lab, paid):
    reply = say("Nothing to do.", cost=0, usage={"is_byok": True, **upstream(0.07)})
    with ScriptedModel(reply) as model:
        lab.write({"once": paid(model, kind="one-shot")}, max_dollars=0.2, repeats=7, concurrency=1)
        assert lab.run().status == 3
    [arm] = lab.report()["arms"]
    assert (len(model.requests), arm["cost"], arm["excluded"]) == (2, pytest.approx(0.14), 5)


def test_a_provider_is_known_by_its_title_and_a_filtered_reply_is_no_miss(lab, paid):
    replies = {
        "mancer/fp8": say("No.", provider="Mancer 2"),
        "acme": say("No.", provider="Road Runner Cloud"),
        "google-vertex": say("No.", provider="Google AI Studio"),
        "groq": Reply("I", provider="Groq", filtered=True),
    }
    with ScriptedModel(lambda request: replies[request.body["provider"]["only"][0]]) as model:
        model.pages["/v1/providers"] = {"data": [{"slug": "acme", "name": "Road Runner Cloud"}]}
        lab.write({pin.partition("/")[0]: paid(model, kind="one-shot", provider=pin) for pin in replies})
        lab.run()
    assert {name: (trial["exclusion"] or {}).get("message") for name, trial in lab.trials().items()} == {
        "mancer": None,
        "acme": None,
        "google-vertex": "Google AI Studio answered, and google-vertex was pinned",
        "groq": "the provider's content filter stopped the reply",
    }


CACHE = {"cached_tokens": 30, "cache_write_tokens": 60}
RESPONSES = {"input_tokens": 100, "output_tokens": 7, "input_tokens_details": CACHE}
FILTERED = {"usage": RESPONSES, "incomplete_details": {"reason": "content_filter"}}
CHAT = {"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": CACHE, "cost": 0.5}
GEMINI = {
    "promptTokenCount": 40,
    "cachedContentTokenCount": 30,
    "candidatesTokenCount": 2,
    "thoughtsTokenCount": 5,
}


def pieces(*functions):
    return [{"choices": [{"delta": {"tool_calls": [{"function": function}]}}]} for function in functions]


@pytest.mark.parametrize(
    ("kind", "events", "expected"),
    [
        (
            "codex",
            [{"type": "response.completed", "response": {"usage": RESPONSES}}],
            (Usage(10, 7, 30, 60), 0, None, None),
        ),
        (
            "copilot",
            [
                *pieces({"name": "bash"}, {"arguments": "{}"}),
                {"choices": [{"finish_reason": "tool_calls"}]},
                {"usage": CHAT},
            ],
            (Usage(10, 7, 30, 60), 1, None, 0.5),
        ),
        (
            "codex",
            [{"type": "response.incomplete", "response": FILTERED}],
            (Usage(10, 7, 30, 60), 0, "filter", None),
        ),
        ("copilot", pieces({"name": "bash"}), None),
        (
            "gemini",
            [{"candidates": [{"finishReason": "STOP"}], "usageMetadata": GEMINI}],
            (Usage(10, 7, 30), 0, None, None),
        ),
        ("gemini", [{"promptFeedback": {"blockReason": "OTHER"}}], (None, 0, "filter", None)),
    ],
)
def test_each_kind_of_token_is_counted_once(kind, events, expected):
    assert WIRES[kind].read("".join(f"data: {json.dumps(e)}\n\n" for e in events).encode()) == expected
