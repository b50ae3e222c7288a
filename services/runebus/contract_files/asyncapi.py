"""The socket and the bus, as AsyncAPI 3."""

from collections.abc import Iterable
from typing import Any, get_args

import msgspec

from runebus_contracts import gateway as wire
from runebus_contracts.envelope import Envelope
from runebus_contracts.record import Record
from runebus_domain.kernel.aggregate import AggregateDecider

_TAG = {
    "description": "A kind and a partition, as a Redis hash tag.",
    "examples": ["{match.0}"],
}
_SERVERS = {
    "gateway": {"host": "127.0.0.1:8470", "protocol": "ws", "description": "For players."},
    "redis": {"host": "127.0.0.1:6379", "protocol": "redis", "description": "For trusted programs."},
}
# Each channel's server, address and description.
_CHANNELS = {
    "socket": ("gateway", wire.SOCKET_PATH, "One JSON message in each text frame. The first is `hello`."),
    "commands": ("redis", "rb:{tag}:commands", "A Redis stream, with the JSON in the field `json`."),
    "log": ("redis", "rb:{tag}:log", "A Redis stream: one record for each command, in `json`."),
}
# What Runebus does, on which channel, with which messages.
_OPERATIONS: dict[str, tuple[str, str, tuple[Any, ...]]] = {
    "receiveFromPlayer": ("receive", "socket", get_args(wire.ClientMessage)),
    "sendToPlayer": ("send", "socket", get_args(wire.ServerMessage)),
    "receiveCommand": ("receive", "commands", (Envelope,)),
    "sendRecord": ("send", "log", (Record,)),
}


def asyncapi(deciders: Iterable[AggregateDecider[Any]], version: str) -> dict[str, Any]:
    types = [message for _, _, messages in _OPERATIONS.values() for message in messages]
    _, schemas = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    channels: dict[str, Any] = {}
    for name, (server, address, description) in _CHANNELS.items():
        channels[name] = {
            "address": address,
            "description": description,
            "servers": [{"$ref": f"#/servers/{server}"}],
            "messages": {},
        }
        if "{tag}" in address:
            channels[name]["parameters"] = {"tag": _TAG}
    operations = {}
    for name, (action, channel, messages) in _OPERATIONS.items():
        names = [message.__name__ for message in messages]
        channels[channel]["messages"] |= {
            each: {"payload": {"$ref": f"#/components/schemas/{each}"}} for each in names
        }
        operations[name] = {
            "action": action,
            "channel": {"$ref": f"#/channels/{channel}"},
            "messages": [{"$ref": f"#/channels/{channel}/messages/{each}"} for each in names],
        }
    for decider in deciders:
        payloads, components = _payloads_of(decider)
        schemas |= components
        for general, payload in payloads.items():
            name, (action, channel, _) = f"{general}.{decider.kind}", _OPERATIONS[general]
            channels[channel]["messages"][name] = {"payload": payload}
            operations[name] = {
                "action": action,
                "channel": {"$ref": f"#/channels/{channel}"},
                "messages": [{"$ref": f"#/channels/{channel}/messages/{name}"}],
            }
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "Runebus",
            "version": version,
            "description": "Each game's commands and events are in schemas/, beside this file.",
        },
        "defaultContentType": "application/json",
        "servers": _SERVERS,
        "channels": channels,
        "operations": operations,
        "components": {"schemas": as_draft_7(schemas)},
    }


def _payloads_of(decider: AggregateDecider[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A kind's envelopes and records by operation, and the schemas that they refer to.

    Those are named `<kind>.<type>`, because two services may each have a type of one name.
    """
    kind, count = decider.kind, len(decider.commands)
    references, components = msgspec.json.schema_components(
        [*decider.commands.values(), *decider.events], ref_template=f"#/components/schemas/{kind}.{{name}}"
    )

    def narrowed(general: str, **fields: Any) -> dict[str, Any]:
        own = {"type": "object", "properties": {"stream": {"pattern": f"^{kind}[.]"}, **fields}}
        return {"allOf": [{"$ref": f"#/components/schemas/{general}"}, own]}

    payloads = {
        "receiveCommand": narrowed("Envelope", command={"anyOf": references[:count]}),
        "sendRecord": narrowed("Record", events={"items": {"anyOf": references[count:]}}),
    }
    return payloads, {f"{kind}.{name}": schema for name, schema in components.items()}


def as_draft_7(schema: Any) -> Any:
    """AsyncAPI's schemas write a tuple the older way, and a discriminator as a name alone."""
    if isinstance(schema, list):
        return [as_draft_7(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    older = {name: as_draft_7(value) for name, value in schema.items() if name != "discriminator"}
    if "prefixItems" in older:
        older["items"] = older.pop("prefixItems")
    return older
