"""What analysts, and so webhooks, get of inboxes."""

from collections.abc import AsyncIterator

from msgspec import Struct

from runebus.extension import Record, Store, events_in
from runebus.extension.tables import Shown, StoredTable, Time, View
from runebus_contracts.notifications import KIND, NotificationAdded, NotificationsRead

# A link can hold the code that opens a match or a party.
SHOWN = Shown(
    [
        "player",
        "number",
        "numbers",
        "at",
        "sort",
        "text",
        "topic",
        "sender",
        "game",
        "bundle",
        "until",
        "blocked",
    ]
)


class AddedRow(Struct, frozen=True):
    player: str
    number: int
    time: Time
    sort: str
    sender: str | None
    game: str | None


class ReadRow(Struct, frozen=True):
    player: str
    number: int
    read_at: Time


async def added_rows(record: Record, store: Store) -> AsyncIterator[AddedRow]:
    for added in events_in(record, NotificationAdded):
        yield AddedRow(added.player, added.number, Time(record.at), added.sort, added.sender, added.game)


async def read_rows(record: Record, store: Store) -> AsyncIterator[ReadRow]:
    for read in events_in(record, NotificationsRead):
        for number in read.numbers:
            yield ReadRow(read.player, number, Time(record.at))


TABLES: list[StoredTable | View] = [
    StoredTable(
        "notifications_added",
        "each notification's arrival",
        row=AddedRow,
        kind=KIND,
        rows=added_rows,
        events=[NotificationAdded],
        listed=False,
    ),
    StoredTable(
        "notifications_read",
        "each notification's reading",
        row=ReadRow,
        kind=KIND,
        rows=read_rows,
        events=[NotificationsRead],
        listed=False,
    ),
    View(
        "notifications",
        "each notification, and when it was read",
        """SELECT player, number, time, sort, sender, game, read_at
           FROM stored.notifications_added LEFT JOIN stored.notifications_read USING (player, number)""",
    ),
]
