"""The clans in order of their wins, kept in a sorted set so that a page of them is cheap to read."""

from typing import cast

from msgspec import Struct

from clans.clan import CLAN
from runebus.extension import Record, Store, Watcher

KEY = "rb:clans:standings"


class ClanStanding(Struct, frozen=True):
    clan: str
    name: str
    members: int
    wins: int


class KeepStandings(Watcher):
    async def on_records(self, records: list[Record]) -> None:
        # It writes the present state, so getting a record twice does no harm.
        for stream in dict.fromkeys(record.stream for record in records):
            clan = (await self.store.load(CLAN, stream)).state
            if clan.members:
                await self.store.redis.zadd(KEY, {stream: -clan.wins})
            else:
                await self.store.redis.zrem(KEY, stream)


async def read_standings(store: Store, offset: int, limit: int) -> list[ClanStanding]:
    standings = []
    for member in cast(list[bytes], await store.redis.zrange(KEY, offset, offset + limit - 1)):
        stream = member.decode()
        clan = (await store.load(CLAN, stream)).state
        if clan.name and clan.members:
            standings.append(ClanStanding(stream, clan.name, len(clan.members), clan.wins))
    return standings
