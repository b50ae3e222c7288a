from collections.abc import AsyncIterator

from msgspec import Struct

from clans.messages import WinRecorded
from runebus.extension import Record, Store, events_in
from runebus.extension.tables import StoredTable, Time
from runebus_contracts.players import owner_of


class WinRow(Struct):
    time: Time
    match: str
    player: str
    clan: str | None


async def win_rows(record: Record, store: Store) -> AsyncIterator[WinRow]:
    for win in events_in(record, WinRecorded):
        yield WinRow(Time(win.at), win.match, owner_of(record.stream), win.clan)


CLAN_WINS = StoredTable(
    "clan_wins",
    "each win, with the clan that its player was in, if any",
    row=WinRow,
    kind="membership",
    rows=win_rows,
    events=[WinRecorded],
)
