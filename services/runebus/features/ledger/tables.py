"""What analysts get of wallets."""

from collections.abc import AsyncIterator, Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from runebus.extension import Record, Store
from runebus.extension.tables import Columns, Shown, StoredTable, Time, View
from runebus_contracts import match
from runebus_contracts.ledger import (
    ESCROW,
    KIND,
    MOVEMENTS,
    RUNES,
    CurrencyCredited,
    CurrencyDebited,
    Purpose,
    RunesCredited,
    RunesDebited,
    currency_of,
    gain_of,
)
from runebus_contracts.messages import type_name
from runebus_contracts.players import owner_of

_FIELDS = "account amount available balance by cause code day hold purpose reason withheld"
SHOWN = Shown(_FIELDS.split(), added=["currency", "name", "price", "shortfall", "taken"])

_ENTRIES = {type_name(each): each for each in MOVEMENTS}


class MovementRow(Struct, frozen=True):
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


class CurrencyMovementRow(MovementRow, frozen=True):
    currency: str


def _rows(record: Record) -> Iterator[tuple[str, MovementRow]]:
    """Each with its currency."""
    for number, event in enumerate(record.events):
        if event["type"] not in _ENTRIES:
            continue
        entry = msgspec.convert(event, _ENTRIES[event["type"]])
        row = MovementRow(
            player=owner_of(record.stream),
            version=record.version,
            number=number,
            time=Time(record.at),
            amount=gain_of(entry),
            account=entry.account,
            purpose=entry.purpose,
            cause=entry.cause,
            balance=entry.balance,
            operator=entry.by,
            reason=entry.reason,
        )
        yield currency_of(entry), row


async def movement_rows(record: Record, store: Store) -> AsyncIterator[MovementRow]:
    for currency, row in _rows(record):
        if currency == RUNES:
            yield row


async def other_movement_rows(record: Record, store: Store) -> AsyncIterator[CurrencyMovementRow]:
    for currency, row in _rows(record):
        if currency != RUNES:
            yield CurrencyMovementRow(**asdict(row), currency=currency)


_COLUMNS = ", ".join(MovementRow.__struct_fields__)
_IN_RUNES = f"(SELECT '{RUNES}' AS currency, * FROM movements)"


def _flows(movements: str) -> str:
    return f"""SELECT currency, time::DATE AS day, purpose, sum(greatest(amount, 0))::BIGINT AS sources,
                      sum(greatest(-amount, 0))::BIGINT AS sinks
               FROM {movements} WHERE NOT starts_with(account, '{ESCROW}') GROUP BY ALL"""


def _supply(movements: str) -> str:
    return f"""SELECT currency, day, coalesce(sources, 0)::BIGINT AS sources,
                      coalesce(sinks, 0)::BIGINT AS sinks,
                      coalesce(sum(sources - sinks) OVER so_far, 0)::BIGINT AS supply,
                      (sum(gain) OVER so_far)::BIGINT AS in_wallets, supply - in_wallets AS in_escrow
               FROM (SELECT currency, time::DATE AS day, sum(amount) AS gain FROM {movements} GROUP BY ALL)
               LEFT JOIN (SELECT currency, day, sum(sources) AS sources, sum(sinks) AS sinks
                          FROM ({_flows(movements)}) GROUP BY ALL) USING (currency, day)
               WINDOW so_far AS (PARTITION BY currency ORDER BY day)"""


TABLES: list[StoredTable | View | Columns] = [
    StoredTable(
        "movements",
        "each credit and debit of runes",
        row=MovementRow,
        kind=KIND,
        rows=movement_rows,
        events=[RunesCredited, RunesDebited],
    ),
    StoredTable(
        "other_movements",
        "each credit and debit in a currency other than runes",
        row=CurrencyMovementRow,
        kind=KIND,
        rows=other_movement_rows,
        events=[CurrencyCredited, CurrencyDebited],
        listed=False,
        apart=True,
    ),
    View(
        "currency_movements",
        "each credit and debit of a wallet, in every currency",
        f"""SELECT '{RUNES}' AS currency, {_COLUMNS} FROM stored.movements
            UNION ALL SELECT currency, {_COLUMNS} FROM stored.other_movements""",
    ),
    View(
        "currency_flows",
        "each currency, day and purpose for which money entered or left the players' hands",
        _flows("currency_movements"),
    ),
    View("currency_supply", "each currency and day on which it moved", _supply("currency_movements")),
    # These two read no other currency's table, so they answer while that is being built.
    View(
        "flows",
        "each day and purpose for which runes entered or left the players' hands",
        f"SELECT * EXCLUDE (currency) FROM ({_flows(_IN_RUNES)})",
    ),
    View(
        "supply", "each day on which runes moved", f"SELECT * EXCLUDE (currency) FROM ({_supply(_IN_RUNES)})"
    ),
    # These are the wallets' own entries, so that no row shows what a match only announced.
    Columns(
        "seats",
        {name: f"coalesce(paid.{name}, 0)::BIGINT" for name in ("payout", "loot", "stake", "correction")},
        join=f"""LEFT JOIN (
                SELECT cause AS match, player AS actor,
                       sum(amount) FILTER (purpose = '{Purpose.PAYOUT}') AS payout,
                       sum(amount) FILTER (purpose = '{Purpose.LOOT}') AS loot,
                       -sum(amount) FILTER (purpose = '{Purpose.STAKE}') AS stake,
                       sum(amount) FILTER (purpose = '{Purpose.CORRECTION}') AS correction
                FROM stored.movements WHERE starts_with(cause, '{match.KIND}.') GROUP BY ALL
            ) AS paid USING (match, actor)""",
    ),
]
