"""The core's stored rows, and the SQL types of any row. Each is a pure function of a record and its past."""

from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from msgspec import Struct, structs

from runebus.extension.tables import Json, Time

# Raise this with any change to how the core's rows are made. The new format is then built from all history.
FORMAT = 1


class RecordRow(Struct, frozen=True, gc=False):
    log: str
    entry: str
    kind: str
    stream: str
    version: int
    time: Time
    actor: str
    correlation: str
    game: str | None
    command: str | None
    error: str | None
    retry: bool
    undoes: int | None
    redoes: int | None


class EventRow(Struct, frozen=True, gc=False):
    kind: str
    stream: str
    version: int
    number: int
    time: Time
    game: str | None
    type: str
    data: Json


class StartRow(Struct, frozen=True, gc=False):
    match: str
    game: str
    mode: str
    rated: bool
    actors: tuple[str, ...]
    bot_seats: tuple[int, ...]
    origin: str | None
    origin_version: int | None
    content: str | None
    rules: int
    undo_allowed: bool
    started_at: Time


class EndRow(Struct, frozen=True, gc=False):
    match: str
    finished_at: Time
    reason: str
    ranks: tuple[int | None, ...]
    moves: int
    undone_moves: int
    undos: int
    redos: int


class SeatRow(Struct, frozen=True, gc=False):
    match: str
    game: str
    seat: int
    actor: str
    is_bot: bool
    rank: int | None
    won: bool
    drew: bool
    payout: int | None
    loot: int | None
    moves: int
    undos: int


# A seat's team and its leaving are stored as traits with these names, and shown as columns of `seats`.
# A new stored column would have every store's tables of matches built again.
TEAM_TRAIT = "match_team"
LEFT_TRAIT = "match_left"


class TraitRow(Struct, frozen=True, gc=False):
    match: str
    game: str
    seat: int
    trait: str
    name: str


class MoveRow(Struct, frozen=True, gc=False):
    match: str
    game: str
    version: int
    time: Time
    seat: int
    type: str
    data: Json
    undone: bool


class PlayedEventRow(Struct, frozen=True, gc=False):
    match: str
    game: str
    version: int
    number: int
    time: Time
    type: str
    data: Json


class ArrivalRow(Struct, frozen=True, gc=False):
    player: str
    time: Time


# By the name of their stored table.
Rows = dict[str, type[Struct]]

ROWS_OF_EVERY_LOG: Rows = {"records": RecordRow, "events": EventRow}
ROWS_OF_ARRIVALS: Rows = {"arrivals": ArrivalRow}
ROWS_OF_MATCHES: Rows = {
    "starts": StartRow,
    "ends": EndRow,
    "seats": SeatRow,
    "traits": TraitRow,
    "moves": MoveRow,
    "played_events": PlayedEventRow,
}

_SQL_TYPES: dict[Any, str] = {
    str: "VARCHAR",
    int: "BIGINT",
    bool: "BOOLEAN",
    float: "DOUBLE",
    Time: "BIGINT",
    Json: "VARCHAR",
}
_AS_SHOWN: dict[Any, str] = {Time: "epoch_ms({})", Json: "{}::JSON"}


def struct_type(row: type[Struct]) -> str:
    """Raises TypeError if a field's type can't be stored."""
    columns = ", ".join(f'"{name}" {_sql_type(name, hint)}' for name, hint in _columns(row))
    return f"STRUCT({columns})"


def select_list(table: str, row: type[Struct]) -> str:
    """The columns of the struct that is named after the table, as the views show them."""
    return ", ".join(
        _AS_SHOWN.get(hint, "{}").format(f'"{table}"."{name}"') + f' AS "{name}"'
        for name, hint in _columns(row)
    )


def _columns(row: type[Struct]) -> list[tuple[str, Any]]:
    return [(field.encode_name, _not_null(field.type)) for field in structs.fields(row)]


def _not_null(hint: Any) -> Any:
    is_union = get_origin(hint) in (Union, UnionType)
    others = [each for each in get_args(hint) if each is not NoneType]
    return others[0] if is_union and len(others) == 1 else hint


def _sql_type(name: str, hint: Any) -> str:
    if get_origin(hint) is list or (get_origin(hint) is tuple and get_args(hint)[1:] == (...,)):
        return f"{_sql_type(name, _not_null(get_args(hint)[0]))}[]"
    if hint not in _SQL_TYPES:
        raise TypeError(f"the column {name} must be a str, int, float, bool, Time or Json, or a list of one")
    return _SQL_TYPES[hint]
