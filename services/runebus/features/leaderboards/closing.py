"""Closes a period once its last scores are in, and awards its places.

The ranks come from the period's own records, in a worker process, so no move waits for a large board.
"""

import asyncio
from collections.abc import Collection

from runebus.extension import Record, SendCommand, Store, Watcher, events_in
from runebus.features.leaderboards import counting
from runebus_contracts import leaderboards as messages
from runebus_contracts.leaderboards import PRIZES_PER_COMMAND, PeriodTerms
from runebus_domain.leaderboards.totals import Totals

NAME = "board_closing"
EVENTS = (messages.PeriodEnded, messages.PeriodClosed)
# Between two commands' worth of prizes, so that wallets go on serving players.
PAUSE_SECONDS = 0.25


class Closing(Watcher):
    async def on_records(self, records: list[Record]) -> None:
        for record in records:
            for ended in events_in(record, messages.PeriodEnded):
                if await self._has_all(ended):
                    await self.store.answer(
                        NAME, record, [SendCommand(record.stream, messages.ClosePeriod(ended.ends))]
                    )
            for closed in events_in(record, messages.PeriodClosed):
                await self._award(record, closed.terms)

    async def _has_all(self, ended: messages.PeriodEnded) -> bool:
        """What these readers have sent is then ahead of the closing, in the same partition."""
        return await self.store.has_heard_accounts(messages.SERVICE, ended.ends) and (
            ended.source is None or await self.store.has_read(counting.NAME, ended.source, ended.ends)
        )

    async def _award(self, record: Record, terms: PeriodTerms) -> None:
        players, winners = await self.store.in_worker(NAME, final_places, record, terms)
        for first in range(0, max(len(winners), 1), PRIZES_PER_COMMAND):
            if first:
                await asyncio.sleep(PAUSE_SECONDS)
            places = tuple(winners[first : first + PRIZES_PER_COMMAND])
            award = messages.AwardPlaces(players, len(winners), places)
            await self.store.answer(NAME, record, [SendCommand(record.stream, award, f"award:{first}")])


async def final_places(store: Store, closing: Record, terms: PeriodTerms) -> tuple[int, list[messages.Place]]:
    """How many players are ranked, and those who get a reward. It is the same whenever it is asked."""
    is_barred = {
        each.player: each.barred
        async for record in store.records(messages.PLAYERS)
        if record.at < closing.at
        for each in events_in(record, messages.BarredSet)
    }
    barred = {player for player, each in is_barred.items() if each}
    totals = await read_totals(store, closing.stream, closing.version, terms)
    return totals.ranked(barred), list(totals.winners(barred))


async def read_totals(
    store: Store, stream: str, until: int, terms: PeriodTerms, without: Collection[str] = ()
) -> Totals:
    """It keeps one total for each player and no scores, so it reads the stream again if any were removed."""
    totals, removed = Totals(terms), set[str]()
    async for record in store.records(stream, until=until):
        removed.update(each.cause for each in events_in(record, messages.ScoresRemoved))
        for added in events_in(record, messages.ScoresAdded):
            if added.cause not in without:
                totals.add(added)
    return await read_totals(store, stream, until, terms, removed) if removed and not without else totals
