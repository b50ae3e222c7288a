"""What analysts get of wallets."""

from collections.abc import AsyncIterator

import msgspec
from msgspec import Struct

from runebus.extension import Record, Store
from runebus.extension.tables import Columns, Shown, StoredTable, Time, View
from runebus_contracts import match
from runebus_contracts.ledger import ESCROW, KIND, Purpose, RunesCredited, RunesDebited
from runebus_contracts.messages import type_name
from runebus_contracts.players import owner_of

_FIELDS = "account amount available balance by cause code currency day hold purpose rake reason withheld"
SHOWN = Shown(_FIELDS.split())

_ENTRIES: dict[str, type[RunesCredited | RunesDebited]] = {
    type_name(RunesCredited): RunesCredited,
    type_name(RunesDebited): RunesDebited,
}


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


async def movement_rows(record: Record, store: Store) -> AsyncIterator[MovementRow]:
    for number, event in enumerate(record.events):
        if event["type"] not in _ENTRIES:
            continue
        entry = msgspec.convert(event, _ENTRIES[event["type"]])
        yield MovementRow(
            player=owner_of(record.stream),
            version=record.version,
            number=number,
            time=Time(record.at),
            amount=entry.amount if isinstance(entry, RunesCredited) else -entry.amount,
            account=entry.account,
            purpose=entry.purpose,
            cause=entry.cause,
            balance=entry.balance,
            operator=entry.by,
            reason=entry.reason,
        )


TABLES: list[StoredTable | View | Columns] = [
    StoredTable(
        "movements",
        "each credit and debit of a wallet",
        row=MovementRow,
        kind=KIND,
        rows=movement_rows,
        events=[RunesCredited, RunesDebited],
    ),
    View(
        "flows",
        "each day and purpose for which runes entered or left the players' hands",
        f"""SELECT time::DATE AS day, purpose, sum(greatest(amount, 0))::BIGINT AS sources,
                   sum(greatest(-amount, 0))::BIGINT AS sinks
            FROM movements WHERE NOT starts_with(account, '{ESCROW}') GROUP BY ALL""",
    ),
    View(
        "supply",
        "each day on which runes moved",
        """SELECT day, coalesce(sources, 0)::BIGINT AS sources, coalesce(sinks, 0)::BIGINT AS sinks,
                  coalesce(sum(sources - sinks) OVER (ORDER BY day), 0)::BIGINT AS supply,
                  (sum(gain) OVER (ORDER BY day))::BIGINT AS in_wallets, supply - in_wallets AS in_escrow
           FROM (SELECT time::DATE AS day, sum(amount) AS gain FROM movements GROUP BY ALL)
           LEFT JOIN (SELECT day, sum(sources) AS sources, sum(sinks) AS sinks FROM flows GROUP BY ALL)
           USING (day)""",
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
