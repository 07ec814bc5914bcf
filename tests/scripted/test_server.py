import json
import sys
import urllib.error
import urllib.request

import pytest

from tests.scripted import Failure, ScriptedModel, in_order, say


def ask(model, *messages):
    body = json.dumps({"model": "m", "messages": messages}).encode()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"{model.url}/v1/chat/completions", body) as response:
        return json.load(response)["choices"][0]["message"]["content"]


def test_a_list_is_used_once_and_then_refuses():
    with ScriptedModel([say("one"), Failure(429)]) as model:
        assert ask(model) == "one"
        for status in (429, 400):
            with pytest.raises(urllib.error.HTTPError, match=str(status)):
                ask(model)


def test_in_order_follows_each_conversation_by_itself():
    user, assistant = {"role": "user", "content": "go"}, {"role": "assistant", "content": "one"}
    with ScriptedModel(in_order([say("one"), say("two")])) as model:
        assert [ask(model, user), ask(model, user), ask(model, user, assistant, user)] == [
            "one",
            "one",
            "two",
        ]


def test_an_offline_command_reaches_the_model_and_has_only_loopback(tmp_path):
    program = (
        "import socket, sys, urllib.request\n"
        "print([name for _, name in socket.if_nameindex() if name.startswith(('lo', 'e', 'w'))])\n"
        "print(urllib.request.urlopen(sys.argv[1] + '/v1/messages', b'{}').read())"
    )
    with ScriptedModel([say("hello")]) as model:
        done = model.run_offline([sys.executable, "-c", program, model.url], cwd=tmp_path, env={})
    assert done.stdout.startswith("['lo']\n")
    assert "hello" in done.stdout
