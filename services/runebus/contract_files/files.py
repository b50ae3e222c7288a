"""Every generated file, by its path."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from runebus.contract_files.asyncapi import asyncapi
from runebus.contract_files.csharp import FOLDER as CSHARP
from runebus.contract_files.csharp import csharp_files
from runebus.contract_files.openapi import openapi
from runebus.contract_files.type_sets import TypeSet, any_of, game_shapes, of_game, of_kind
from runebus.contract_files.typescript import FOLDER as TYPESCRIPT
from runebus.contract_files.typescript import typescript_files
from runebus.contract_files.views import view_type
from runebus.host.deployment import Deployment
from runebus_contracts import gateway as wire
from runebus_contracts import match
from runebus_contracts.envelope import Envelope
from runebus_contracts.record import Record
from runebus_domain.kernel.aggregate import AggregateDecider
from runebus_domain.kernel.game import AnyGame

# The version of the API, which is in its paths too. It changes only if a client would break.
API_VERSION = "1"
DIALECT = "https://json-schema.org/draft/2020-12/schema"
SCHEMAS = "contracts/schemas"
# The files that describe one game or kind, and so may outlive it.
OF_EACH = (f"{SCHEMAS}/**/*.json", f"{TYPESCRIPT}/**/*.d.ts", f"{CSHARP}/**/*.cs")

_FILE_OF = {"Setup": "setup", "Command": "commands", "Event": "events", "View": "view"}


def type_sets(deployment: Deployment, games: Iterable[AnyGame]) -> list[TypeSet]:
    kinds = [
        of_kind(decider, deployment.aggregates[decider.kind].players) for decider in _deciders(deployment)
    ]
    return sorted([*map(of_game, games), *kinds], key=lambda each: each.name)


def generated_files(
    deployment: Deployment, games: Iterable[AnyGame], sets: list[TypeSet]
) -> dict[str, bytes]:
    deciders = _deciders(deployment)
    shapes: dict[str, Any] = {
        "envelope": Envelope,
        "record": Record,
        "socket.client": wire.ClientMessage,
        "socket.server": wire.ServerMessage,
        "match.commands": any_of(match.COMMANDS),
    }
    for decider in deciders:
        shapes[f"{decider.kind}.commands"] = any_of(decider.commands.values())
        shapes[f"{decider.kind}.events"] = any_of(decider.events)
        if (players := deployment.aggregates[decider.kind].players) and players.view:
            shapes[f"{decider.kind}.view"] = view_type(players.view)
    for game in games:
        for root, shape in game_shapes(game).items():
            shapes[f"games/{game.name}.{_FILE_OF[root]}"] = shape
    documents = {
        "contracts/openapi.json": openapi(deployment, API_VERSION),
        "contracts/asyncapi.json": asyncapi(deciders, API_VERSION),
    }
    for name, shape in shapes.items():
        documents[f"{SCHEMAS}/{name}.json"] = {"$schema": DIALECT, **msgspec.json.schema(shape)}
    files = {path: _formatted(document) for path, document in documents.items()}
    return files | typescript_files(sets) | csharp_files(sets)


def _deciders(deployment: Deployment) -> list[AggregateDecider[Any]]:
    return [each for each in deployment.deciders if isinstance(each, AggregateDecider)]


def _formatted(document: Mapping[str, Any]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"
