"""What a script is asked, and what it can answer, in terms that fit every protocol."""

import json
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field


@dataclass
class Call:
    name: str
    arguments: dict | str
    """Text, for a tool that takes no JSON: Codex's `exec` and `apply_patch`."""


@dataclass
class Reply:
    text: str = ""
    calls: Sequence[Call] = ()
    cut: bool = False
    """The reply hit the output limit."""
    filtered: bool = False
    """The provider's content filter stopped the reply."""
    broken: bool = False
    """The connection closes halfway through the reply."""
    provider: str | None = None
    """Who answered, as OpenRouter reports it."""
    tokens: tuple[int, int] = (100, 20)
    cost: float | None = None
    usage: dict = field(default_factory=dict)
    """Further keys for the reply's usage."""

    def ending(self, cut: str, filtered: str, whole: str) -> str:
        return cut if self.cut else filtered if self.filtered else whole


@dataclass
class Failure:
    status: int
    message: str = "scripted failure"


@dataclass
class Request:
    protocol: str
    """One of "messages", "responses", "chat" and "gemini"."""
    body: dict
    headers: dict = field(default_factory=dict)

    @property
    def history(self) -> list[dict]:
        return self.body.get("messages") or self.body.get("input") or self.body.get("contents") or []

    @property
    def tools(self) -> list[str]:
        offered = [*self.body.get("tools", []), *(t for item in self.history for t in item.get("tools", []))]
        flat = [
            inner
            for tool in offered
            for inner in tool.get("tools") or tool.get("functionDeclarations", [tool])
        ]
        return [tool.get("function", tool).get("name", "") for tool in flat]

    @property
    def text(self) -> str:
        """Every string of the conversation, the system prompt included."""
        return _strings([*map(self.body.get, ("system", "instructions", "systemInstruction")), self.history])

    @property
    def last(self) -> str:
        """What came since the model last spoke: tool results, or the user's message."""
        spoke = [index for index, item in enumerate(self.history) if _by_model(item)]
        return _strings(self.history[spoke[-1] + 1 if spoke else 0 :])

    @property
    def turn(self) -> int:
        """How many replies the conversation already holds."""
        spoke = [_by_model(item) for item in self.history]
        return sum(now and not before for before, now in zip([False, *spoke], spoke, strict=False))


Step = Reply | Failure | Callable[[Request], "Step"]


def _by_model(item: dict) -> bool:
    return item.get("role") in ("assistant", "model") or item.get("type") in (
        "function_call",
        "custom_tool_call",
    )


def _strings(value) -> str:
    if isinstance(value, dict):
        value = [
            item for key, item in value.items() if key not in ("type", "role") and not key.endswith("id")
        ]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_strings, value)))
    return value if isinstance(value, str) else ""


def say(text: str, **options) -> Reply:
    return Reply(text, **options)


def call(name: str, /, **arguments) -> Reply:
    return Reply(calls=[Call(name, arguments)])


def shell(command: str, text: str = "") -> Step:
    """Run a command through whichever shell tool the agent offers."""

    def step(request: Request) -> Reply:
        script = f"text(JSON.stringify(await tools.exec_command({json.dumps({'cmd': command})})));"
        known = [
            Call("Bash", {"command": command}),
            Call("exec_command", {"cmd": command}),
            Call("exec", script),
            Call("run_shell_command", {"command": command}),
            Call("bash", {"command": command, "description": "Run it"}),
            Call("run", {"command": command}),
        ]
        return Reply(text, [next(option for option in known if option.name in request.tools)])

    return step


def write(path: str, content: str) -> Step:
    """Write a whole file through the shell, which every agent allows without reading it first."""
    return shell(f"printf %s {shlex.quote(content)} > {shlex.quote(path)}")


def in_order(steps: Sequence[Step]) -> Step:
    """Give every conversation the same steps, however many run at once. The last step repeats."""
    return lambda request: steps[min(request.turn, len(steps) - 1)]
