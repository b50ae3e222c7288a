"""Every generated file, by its path in the repository."""

import operator
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any, get_args

import msgspec

from runebus.gateway.specs.asyncapi import asyncapi
from runebus.gateway.specs.openapi import openapi
from runebus.gateway.specs.typescript import declarations
from runebus_contracts import gateway as wire
from runebus_contracts import match
from runebus_contracts.envelope import Envelope
from runebus_contracts.record import Record
from runebus_domain.kernel.aggregate import AggregateDecider
from runebus_domain.kernel.codec import GameCodec
from runebus_domain.kernel.game import AnyGame

# The version of the API, which is in its paths too. It changes only if a client would break.
API_VERSION = "1"
DIALECT = "https://json-schema.org/draft/2020-12/schema"
SCHEMAS = "contracts/schemas"
TYPES = "services/runebus/gateway/static/client/types.d.ts"


def generated_files(games: Iterable[AnyGame], deciders: Iterable[AggregateDecider[Any]]) -> dict[str, bytes]:
    http, bodies = openapi(API_VERSION)
    unions: dict[str, Any] = {"ClientMessage": wire.ClientMessage, "ServerMessage": wire.ServerMessage}
    shapes: dict[str, Any] = {
        "envelope": Envelope,
        "record": Record,
        "socket.client": wire.ClientMessage,
        "socket.server": wire.ServerMessage,
        "match.commands": _any_of(match.COMMANDS),
    }
    for decider in deciders:
        shapes[f"{decider.kind}.commands"] = _any_of(decider.commands.values())
        shapes[f"{decider.kind}.events"] = _any_of(decider.events)
    for game in games:
        shapes[f"games/{game.name}.setup"] = game.options
        shapes[f"games/{game.name}.commands"] = _any_of((*game.commands, *match.SEAT_COMMANDS))
        shapes[f"games/{game.name}.events"] = get_args(GameCodec(game).events.type)[0]
    documents = {"contracts/openapi.json": http, "contracts/asyncapi.json": asyncapi(API_VERSION)}
    for name, shape in shapes.items():
        documents[f"{SCHEMAS}/{name}.json"] = {"$schema": DIALECT, **msgspec.json.schema(shape)}
    _, schemas = msgspec.json.schema_components([*bodies, *unions.values()])
    members = {name: [each.__name__ for each in get_args(union)] for name, union in unions.items()}
    return {path: _formatted(document) for path, document in documents.items()} | {
        TYPES: declarations(schemas, members).encode()
    }


def _any_of(types: Iterable[Any]) -> Any:
    return reduce(operator.or_, types)


def _formatted(document: Mapping[str, Any]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"
