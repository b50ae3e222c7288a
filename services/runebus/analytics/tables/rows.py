"""The rows that are stored. Each is a pure function of one log record and the history before it."""

from types import NoneType, UnionType
from typing import Any, ClassVar, NewType, Union, get_args, get_origin, get_type_hints

from msgspec import Struct

from runebus.analytics.screening import KINDS
from runebus_contracts import gacha, ledger, match, matchmaking, matchmaking_pairing

# Raise this with any change to a row or to how it is made. The new format is then built from all history.
FORMAT = 1

# Ms since 1970, which the views show as a timestamp.
Time = NewType("Time", int)
Json = NewType("Json", str)


class Row(Struct, frozen=True, gc=False):
    table: ClassVar[str]
    # The logs that it comes from.
    kinds: ClassVar[tuple[str, ...]] = (match.KIND,)


class RecordRow(Row, frozen=True):
    table, kinds = "records", KINDS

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


class EventRow(Row, frozen=True):
    table, kinds = "events", KINDS

    kind: str
    stream: str
    version: int
    number: int
    time: Time
    game: str | None
    type: str
    data: Json


class StartRow(Row, frozen=True):
    table = "starts"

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


class EndRow(Row, frozen=True):
    table = "ends"

    match: str
    finished_at: Time
    reason: str
    ranks: tuple[int | None, ...]
    moves: int
    undone_moves: int
    undos: int
    redos: int


class SeatRow(Row, frozen=True):
    table = "seats"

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


class TraitRow(Row, frozen=True):
    table = "traits"

    match: str
    game: str
    seat: int
    trait: str
    name: str


class MoveRow(Row, frozen=True):
    table = "moves"

    match: str
    game: str
    version: int
    time: Time
    seat: int
    type: str
    data: Json
    undone: bool


class PlayedEventRow(Row, frozen=True):
    table = "played_events"

    match: str
    game: str
    version: int
    number: int
    time: Time
    type: str
    data: Json


class MovementRow(Row, frozen=True):
    table, kinds = "movements", (ledger.KIND,)

    player: str
    version: int
    number: int
    time: Time
    amount: int
    account: str
    purpose: str
    cause: str
    balance: int
    operator: str | None
    reason: str | None


class PullRow(Row, frozen=True):
    table, kinds = "pulls", (gacha.KIND,)

    player: str
    order_id: str
    time: Time
    banner: str
    number: int
    card: int
    rarity: str


class PullOddsRow(Row, frozen=True):
    table, kinds = "pull_odds", (gacha.KIND,)

    player: str
    order_id: str
    time: Time
    banner: str
    shop: str
    tier: int
    rarity: str
    cards: int
    hits: int
    base_rate: float
    long_run_rate: float
    expected: float
    variance: float


class TicketRow(Row, frozen=True):
    table, kinds = "tickets", (matchmaking.KIND,)

    player: str
    time: Time
    game: str | None
    mode: str
    seats: int | None
    seconds: float
    outcome: str
    match: str | None
    with_bots: bool


class VoidRow(Row, frozen=True):
    table, kinds = "voids", (matchmaking_pairing.KIND,)

    match: str


ROWS: tuple[type[Row], ...] = tuple(Row.__subclasses__())

_SQL_TYPES: dict[Any, str] = {
    str: "VARCHAR",
    int: "BIGINT",
    bool: "BOOLEAN",
    float: "DOUBLE",
    Time: "BIGINT",
    Json: "VARCHAR",
}
_AS_SHOWN: dict[Any, str] = {Time: "epoch_ms({})", Json: "{}::JSON"}


def rows_of(kind: str) -> list[type[Row]]:
    return [row for row in ROWS if kind in row.kinds]


def struct_type(row: type[Row]) -> str:
    columns = ", ".join(f'"{name}" {_sql_type(hint)}' for name, hint in _columns(row))
    return f"STRUCT({columns})"


def select_list(row: type[Row]) -> str:
    """The columns of the struct that is named after the table, as the views show them."""
    return ", ".join(
        _AS_SHOWN.get(hint, "{}").format(f'"{row.table}"."{name}"') + f' AS "{name}"'
        for name, hint in _columns(row)
    )


def _columns(row: type[Row]) -> list[tuple[str, Any]]:
    hints = get_type_hints(row)
    return [(name, _not_null(hints[name])) for name in row.__struct_fields__]


def _not_null(hint: Any) -> Any:
    is_union = get_origin(hint) in (Union, UnionType)
    return next(each for each in get_args(hint) if each is not NoneType) if is_union else hint


def _sql_type(hint: Any) -> str:
    return f"{_sql_type(_not_null(get_args(hint)[0]))}[]" if get_origin(hint) is tuple else _SQL_TYPES[hint]
