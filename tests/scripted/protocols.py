"""One reply in the wire formats of Anthropic Messages, OpenAI Responses, chat completions and Gemini."""

import json
import uuid

from tests.scripted.steps import Call, Reply, Request

Events = list[dict]


def _id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def _arguments(call: Call) -> str:
    return call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)


def messages(request: Request, reply: Reply) -> tuple[dict, Events]:
    blocks = [{"type": "text", "text": reply.text}] if reply.text else []
    blocks += [
        {"type": "tool_use", "id": _id("toolu"), "name": call.name, "input": call.arguments}
        for call in reply.calls
    ]
    stop = reply.ending("max_tokens", "refusal", "tool_use" if reply.calls else "end_turn")
    usage = {"input_tokens": reply.tokens[0], "output_tokens": reply.tokens[1]}
    whole = {"id": _id("msg"), "type": "message", "role": "assistant", "model": request.body.get("model")}
    whole |= {"content": blocks, "stop_reason": stop, "stop_sequence": None, "usage": usage}
    events = [{"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty, delta = (
                {"input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
            )
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    ending = {"type": "message_delta", "delta": {"stop_reason": stop, "stop_sequence": None}, "usage": usage}
    return whole, [*events, ending, {"type": "message_stop"}]


def responses(request: Request, reply: Reply) -> tuple[dict, Events]:
    content = [{"type": "output_text", "text": reply.text, "annotations": []}]
    items = (
        [{"type": "message", "id": _id("msg"), "role": "assistant", "content": content}] if reply.text else []
    )
    for call in reply.calls:
        kind, key = (
            ("custom_tool_call", "input")
            if isinstance(call.arguments, str)
            else ("function_call", "arguments")
        )
        items.append({"type": kind, "call_id": _id("call"), "name": call.name, key: _arguments(call)})
    usage = {
        "input_tokens": reply.tokens[0],
        "output_tokens": reply.tokens[1],
        "total_tokens": sum(reply.tokens),
        **reply.usage,
    }
    whole = {"id": _id("resp"), "object": "response", "model": request.body.get("model"), "output": items}
    reason = reply.ending("max_output_tokens", "content_filter", "")
    whole |= {"status": "incomplete" if reason else "completed", "usage": usage}
    if reason:
        whole["incomplete_details"] = {"reason": reason}
    return whole, [
        {"type": "response.created", "response": {"id": whole["id"]}},
        *(
            {"type": "response.output_item.done", "output_index": n, "item": item}
            for n, item in enumerate(items)
        ),
        {"type": f"response.{whole['status']}", "response": whole},
    ]


def chat(request: Request, reply: Reply) -> tuple[dict, Events]:
    message = {"role": "assistant", "content": reply.text or None}
    if reply.calls:
        message["tool_calls"] = [
            {
                "index": n,
                "id": _id("call"),
                "type": "function",
                "function": {"name": call.name, "arguments": _arguments(call)},
            }
            for n, call in enumerate(reply.calls)
        ]
    stop = reply.ending("length", "content_filter", "tool_calls" if reply.calls else "stop")
    usage = {
        "prompt_tokens": reply.tokens[0],
        "completion_tokens": reply.tokens[1],
        "total_tokens": sum(reply.tokens),
        **reply.usage,
    }
    if reply.cost is not None:
        usage["cost"] = reply.cost
    head = {"id": _id("chatcmpl"), "created": 0, "model": request.body.get("model"), "usage": usage}
    if reply.provider:
        head["provider"] = reply.provider
    choice = {"index": 0, "finish_reason": stop}
    whole = head | {"object": "chat.completion", "choices": [choice | {"message": message}]}
    return whole, [head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}]


def gemini(request: Request, reply: Reply) -> tuple[dict, Events]:
    parts = [{"text": reply.text}] if reply.text else []
    parts += [{"functionCall": {"name": call.name, "args": call.arguments}} for call in reply.calls]
    candidate = {"content": {"role": "model", "parts": parts}, "index": 0}
    usage = {
        "promptTokenCount": reply.tokens[0],
        "candidatesTokenCount": reply.tokens[1],
        "totalTokenCount": sum(reply.tokens),
        **reply.usage,
    }
    stop = reply.ending("MAX_TOKENS", "SAFETY", "STOP")
    whole = {"candidates": [candidate | {"finishReason": stop}], "usageMetadata": usage}
    return whole, [whole]


BY_PATH = {
    "/messages": messages,
    "/responses": responses,
    "/chat/completions": chat,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}
