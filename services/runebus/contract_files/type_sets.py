"""Each game's and kind's messages as JSON Schemas, made ready for a generator of types in any language."""

import itertools
import operator
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, Literal, TypeAlias, get_args, get_origin

import msgspec
from msgspec import NODEFAULT, Struct, inspect

from runebus.contract_files.views import view_type
from runebus.extension.players import SeenBy
from runebus_contracts import match
from runebus_contracts.messages import PlayerCommand
from runebus_domain.kernel.aggregate import AggregateDecider
from runebus_domain.kernel.codec import GameCodec
from runebus_domain.kernel.game import AnyGame

Schema: TypeAlias = dict[str, Any]

# The roots that a client sends. It receives the others.
_SENT = ("Command", "ServerCommand", "Setup")


class TypeSet(Struct, frozen=True):
    """`roots` are `Command`, `Event`, `View`, and a game's `Setup` or a kind's `ServerCommand`.

    A root with no values is `{"anyOf": []}`, and one of unknown type is `{}`. A `$ref` is a key of
    `definitions`. Those keys are identifiers, and one is a root's name only if the root refers to it alone.
    In what a client only receives, `required` has each field that is always sent, even if it has a default.
    """

    group: Literal["games", "kinds"]
    name: str
    roots: dict[str, Schema]
    definitions: dict[str, Schema]
    # Whether players can reach it.
    is_open: bool = True


def any_of(types: Iterable[Any]) -> Any:
    return reduce(operator.or_, types)


def game_shapes(game: AnyGame) -> dict[str, Any]:
    return {
        "Setup": game.options,
        "Command": any_of((*game.commands, *match.SEAT_COMMANDS, *match.SIDE_COMMANDS)),
        "Event": get_args(GameCodec(game).events.type)[0],
        "View": view_type(game.view, game.state),
    }


def of_game(game: AnyGame) -> TypeSet:
    return TypeSet("games", game.name, *_described(game_shapes(game)))


def of_kind(decider: AggregateDecider[Any], players: SeenBy | None) -> TypeSet:
    commands = decider.commands.values()
    theirs = [each for each in commands if players and issubclass(each, PlayerCommand)]
    unions: dict[str, Sequence[Any]] = {
        "Command": theirs,
        "ServerCommand": [each for each in commands if each not in theirs],
        "Event": decider.events,
    }
    shapes = {name: any_of(types) for name, types in unions.items() if types}
    roots, definitions = _described(shapes | {"View": view_type(players.view if players else None)}, unions)
    empty: dict[str, Schema] = {name: {"anyOf": []} for name in unions}
    return TypeSet("kinds", decider.kind, empty | roots, definitions, players is not None)


def _described(
    shapes: Mapping[str, Any], reserved: Iterable[str] = ()
) -> tuple[dict[str, Schema], dict[str, Schema]]:
    sent = _structs_in(shape for name, shape in shapes.items() if name in _SENT)
    received = {cls: each for cls, each in _structs_in(shapes.values()).items() if cls not in sent}
    schemas, definitions = msgspec.json.schema_components(
        [*shapes.values(), *received], ref_template="{name}"
    )
    roots = dict(zip(shapes, schemas, strict=False))
    for struct, reference in zip(received.values(), schemas[len(shapes) :], strict=True):
        config = (get_origin(struct.cls) or struct.cls).__struct_config__
        if not (config.array_like or config.omit_defaults):
            required = definitions[reference["$ref"]].setdefault("required", [])
            required += [field.encode_name for field in struct.fields if _has_default(field)]

    names = {root["$ref"]: name for name, root in roots.items() if root == {"$ref": name}}
    taken = {*roots, *reserved}
    for key in [key for key in definitions if key not in names]:
        # The title is the class's name, with its parameters if it is generic.
        base = re.sub(r"\W", "_", definitions[key].get("title", key).partition("[")[0])
        numbered = (f"{base}{number}" for number in itertools.count(2))
        names[key] = next(each for each in itertools.chain([base], numbered) if each not in taken)
        taken.add(names[key])
    return _renamed(roots, names), {names[key]: _renamed(each, names) for key, each in definitions.items()}


def _has_default(field: inspect.Field) -> bool:
    return field.default is not NODEFAULT or field.default_factory is not NODEFAULT


def _structs_in(shapes: Iterable[Any]) -> dict[Any, inspect.StructType]:
    seen: dict[int, inspect.Type] = {}
    waiting = list(inspect.multi_type_info(list(shapes)))
    while waiting:
        if id(node := waiting.pop()) not in seen:
            seen[id(node)] = node
            waiting += _types_in(msgspec.structs.astuple(node))
    return {node.cls: node for node in seen.values() if isinstance(node, inspect.StructType)}


def _types_in(value: Any) -> Iterator[inspect.Type]:
    if isinstance(value, inspect.Type):
        yield value
    elif isinstance(value, inspect.Field):
        yield value.type
    elif isinstance(value, tuple):
        for item in value:
            yield from _types_in(item)


def _renamed(schema: Any, names: Mapping[str, str]) -> Any:
    if isinstance(schema, list):
        return [_renamed(item, names) for item in schema]
    if not isinstance(schema, dict):
        return schema
    renamed = {key: _renamed(value, names) for key, value in schema.items()}
    if isinstance(reference := schema.get("$ref"), str):
        renamed["$ref"] = names.get(reference, reference)
    if "anyOf" in schema and "discriminator" in schema:
        del renamed["discriminator"]
    return renamed
