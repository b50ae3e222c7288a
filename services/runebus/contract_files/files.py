"""Every generated file, by its path."""

import operator
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any, get_args

import msgspec

from runebus.contract_files.asyncapi import asyncapi
from runebus.contract_files.openapi import openapi
from runebus.host.deployment import Deployment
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


def generated_files(deployment: Deployment, games: Iterable[AnyGame]) -> dict[str, bytes]:
    deciders = [each for each in deployment.deciders if isinstance(each, AggregateDecider)]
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
        shapes[f"games/{game.name}.commands"] = _any_of(
            (*game.commands, *match.SEAT_COMMANDS, *match.SIDE_COMMANDS)
        )
        shapes[f"games/{game.name}.events"] = get_args(GameCodec(game).events.type)[0]
    documents = {
        "contracts/openapi.json": openapi(deployment, API_VERSION),
        "contracts/asyncapi.json": asyncapi(deciders, API_VERSION),
    }
    for name, shape in shapes.items():
        documents[f"{SCHEMAS}/{name}.json"] = {"$schema": DIALECT, **msgspec.json.schema(shape)}
    return {path: _formatted(document) for path, document in documents.items()}


def _any_of(types: Iterable[Any]) -> Any:
    return reduce(operator.or_, types)


def _formatted(document: Mapping[str, Any]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"
