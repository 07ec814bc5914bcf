"""A conversation with a model in which every request, retries too, is metered and every reply checked."""

import json
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import wraps
from typing import Any

import anyio
from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    Model,
    ModelOutput,
    execute_tools,
)
from inspect_ai.tool import ToolCall, ToolDef, ToolError

from tieout.trials import openrouter
from tieout.trials.budget import Hold
from tieout.trials.meter import (
    POLL_SECONDS,
    RETRIES,
    Excluded,
    LimitReached,
    Meter,
    Usage,
    backoff,
    filtered,
    is_transient,
)
from tieout.trials.toolbox import Refused, Use

Function = Callable[..., Awaitable[str]]


class Conversation:
    def __init__(self, model: Model, messages: list[ChatMessage], meter: Meter, pin: str | None) -> None:
        self.messages = messages
        self.uses: list[Use] = []
        """The tool calls that the model itself made."""
        self._model = model
        self._meter = meter
        self._pin = pin

    def system(self, text: str) -> None:
        self.messages.append(ChatMessageSystem(content=text))

    def user(self, text: str) -> None:
        self.messages.append(ChatMessageUser(content=text))

    def replay(self, uses: Sequence[Use], closing: str) -> None:
        """Add recorded work as turns of the model."""
        for use in uses:
            call = ToolCall(f"call{len(self.messages):05}", use.tool, use.arguments)
            self.messages.append(ChatMessageAssistant(content="", tool_calls=[call]))
            self.messages.append(ChatMessageTool(content=use.result, tool_call_id=call.id, function=use.tool))
        self.messages.append(ChatMessageAssistant(content=closing))

    async def work(self, functions: Mapping[str, Function], done: Callable[[], bool] = lambda: False) -> None:
        """Let the model use tools until it replies without one, or `done` holds."""
        tools = [self._tool(name, function) for name, function in functions.items()]
        while not done():
            calls = (await self.ask(tools)).message.tool_calls
            if not calls:
                return
            self._meter.use_tools(len(calls))
            self.messages += (await execute_tools(self.messages, tools, max_output=0)).messages

    def _tool(self, name: str, function: Function) -> ToolDef:
        @wraps(function)
        async def call(**arguments: Any) -> str:
            try:
                result = await function(**arguments)
            except Refused as refusal:
                raise ToolError(str(refusal)) from None
            except LimitReached:  # Out of time: the next request reports it.
                raise ToolError("Time is up.") from None
            self.uses.append(Use(name, arguments, result))
            return result

        return ToolDef(call, name=name, parallel=False)

    async def ask(self, tools: Sequence[ToolDef] = ()) -> ModelOutput:
        size = sum(len(message.model_dump_json(exclude_none=True).encode()) for message in self.messages)
        size += sum(
            len(tool.description + tool.parameters.model_dump_json(exclude_none=True)) for tool in tools
        )
        output = await self._answer(tools, size)
        self.messages.append(output.message)
        if output.stop_reason in ("max_tokens", "model_length"):
            # A cut reply can hold half a file, or half a tool call.
            raise LimitReached("reply-tokens" if output.stop_reason == "max_tokens" else "context")
        return output

    async def _answer(self, tools: Sequence[ToolDef], size: int) -> ModelOutput:
        for attempt in range(RETRIES + 1):
            seconds = self._meter.seconds_left()
            while not (hold := self._meter.reserve(size)):
                await anyio.sleep(POLL_SECONDS)
            started = time.monotonic()
            try:
                with anyio.move_on_after(seconds) as clock:
                    output = await self._model.generate(self.messages, tools)
            except Exception as error:
                failure, pause = self._failure(hold, error, attempt)
                if pause is None:
                    raise failure from None
                await anyio.sleep(pause)
                self._meter.waited += time.monotonic() - started
                continue
            if clock.cancelled_caught:
                self._meter.failed(hold, refused=False)
                raise LimitReached("seconds")
            self._accept(hold, output)
            return output
        raise AssertionError("the last attempt has no pause")

    def _failure(self, hold: Hold, error: BaseException, attempt: int) -> tuple[Excluded, float | None]:
        """The exclusion that an error stands for, and how long to wait if another try may avoid it."""
        while not hasattr(error, "status_code") and type(error).__name__ == "RetryError" and error.__cause__:
            error = error.__cause__
        logged, http = _last_response(), getattr(error, "response", None)
        # OpenRouter reports some errors inside a reply with status 200.
        inner = logged["error"].get("code") if isinstance(logged.get("error"), dict) else None
        status = getattr(error, "status_code", None) or (inner if isinstance(inner, int) else None)
        self._meter.failed(hold, refused=status is not None)
        response = getattr(http, "text", None) or (json.dumps(logged) if logged else repr(error))
        message = (
            f"the provider answered with status {status}"
            if status
            else f"no whole reply came: {error!r:.200}"
        )
        if key := self._model.api.api_key:
            response = response.replace(key, "[key]")
        failure = Excluded("provider-error", message, response)
        if attempt == RETRIES or not is_transient(status):
            return failure, None
        return failure, backoff(attempt, getattr(http, "headers", {}).get("retry-after"))

    def _accept(self, hold: Hold, output: ModelOutput) -> None:
        response, used = _last_response(), output.usage
        if output.stop_reason == "model_length" and used is None:
            self._meter.failed(hold, refused=True)
            return
        usage = None
        if used and used.total_tokens:
            cached = (used.input_tokens_cache_read or 0, used.input_tokens_cache_write or 0)
            usage = Usage(used.input_tokens, used.output_tokens, *cached)
        self._meter.answered(hold, usage, openrouter.billed(response.get("usage") or {}))
        served = response.get("provider")
        if self._pin and not (served and self._is_pinned(self._pin, str(served))):
            message = f"{served or 'an unnamed provider'} answered, and {self._pin} was pinned"
            raise Excluded("wrong-provider", message, json.dumps(response))
        choices = response.get("choices") or [{}]
        if not output.choices or choices[0].get("finish_reason") == "error" or choices[0].get("error"):
            raise Excluded("provider-error", "the provider failed in mid-reply", json.dumps(response))
        if output.stop_reason == "content_filter":
            raise filtered(json.dumps(response))

    def _is_pinned(self, pin: str, served: str) -> bool:
        api = self._model.api
        return openrouter.is_same_provider(pin, served, api.base_url or "", api.api_key or "")


def _last_response() -> dict[str, Any]:
    """The provider's own JSON for the latest request of this trial."""
    event = next((event for event in reversed(transcript().events) if isinstance(event, ModelEvent)), None)
    return dict(event.call.response or {}) if event and event.call else {}
