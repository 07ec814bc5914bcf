"""A scripted model on loopback, and the real agent CLIs run against it with no network.

with ScriptedModel([write("a.py", "x = 1\\n"), shell("pytest -q"), say("Tests pass.")]) as model:
    done = RealCli("claude-code", clis, scratch).run(model, "Fix it.", cwd=repo)
"""

from tests.scripted.clis import KINDS, RealCli
from tests.scripted.server import ScriptedModel
from tests.scripted.steps import Call, Failure, Reply, Request, call, in_order, say, shell, write

__all__ = [
    "KINDS",
    "Call",
    "Failure",
    "RealCli",
    "Reply",
    "Request",
    "ScriptedModel",
    "call",
    "in_order",
    "say",
    "shell",
    "write",
]
