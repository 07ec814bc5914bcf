"""The JSON envelope that every command shares."""

import json
from typing import Any

SCHEMA = 1


def dumps(body: dict[str, Any]) -> str:
    """One object with the schema number first. ASCII only, so that any file name survives any locale."""
    import msgspec

    def fields(value: object) -> dict[str, Any]:
        if isinstance(value, msgspec.Struct):
            return {field.encode_name: getattr(value, field.name) for field in msgspec.structs.fields(value)}
        raise TypeError(f"{type(value).__name__} has no JSON form")

    document = {"schema": SCHEMA, **body}
    # `json` indents five times slower than it encodes. msgspec refuses half a surrogate pair.
    compact = json.dumps(document, default=fields, allow_nan=False)
    try:
        return msgspec.json.format(compact, indent=2) + "\n"
    except msgspec.DecodeError:
        return json.dumps(document, indent=2, default=fields) + "\n"
