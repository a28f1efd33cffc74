"""Prints the protocol's JSON Schema: `python -m malgil.adapters.server.schema`."""

import json
from typing import Any

import msgspec

from .messages import VERSION, Reply, Request


def generate() -> dict[str, Any]:
    (request, reply), parts = msgspec.json.schema_components([Request, Reply])
    for union in (request, reply):
        del union["discriminator"]  # OpenAPI's keyword, which strict validators refuse
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"The malgil websocket protocol, version {VERSION}",
        "anyOf": [{"$ref": "#/$defs/Request"}, {"$ref": "#/$defs/Reply"}],
        "$defs": {"Request": request, "Reply": reply, **parts},
    }


if __name__ == "__main__":
    print(json.dumps(generate(), indent=2))
