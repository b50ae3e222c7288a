"""A watch that reads each match once it has its results, and tells its players' rewards what they did.

It follows pairings and not matches, so it never sees a move, and a void comes after its match's count.
"""

import structlog

from runebus.extension import DamagedStream, Record, SendCommand, Watcher, events_in
from runebus_contracts import rewards
from runebus_contracts.ids import Partition
from runebus_contracts.matchmaking_pairing import MatchVoided, ResultsOrdered, match_of
from runebus_contracts.players import stream_of
from runebus_domain.rewards import NAME, RewardsContent, current_content
from runebus_domain.rewards.periods import DAY_MS, KEPT_DAYS
from runebus_domain.rewards.quests import counts_in, may_count

EVENTS = (ResultsOrdered, MatchVoided)
GATHER_SECONDS = 0.25

log = structlog.get_logger()


class Quests(Watcher):
    def gather_seconds(self, partition: Partition) -> float:
        return GATHER_SECONDS

    async def on_records(self, records: list[Record]) -> None:
        content = await self.store.with_content(current_content)
        first_day = await self.store.now(records[0].stream) // DAY_MS - KEPT_DAYS
        for record in records:
            match, sends = match_of(record.stream), list[SendCommand]()
            for ordered in events_in(record, ResultsOrdered):
                # A service that is switched on late reads no match that is too old to count.
                if record.at // DAY_MS >= first_day:
                    sends += await self._counts(match, ordered, content)
            for void in events_in(record, MatchVoided):
                discount = rewards.DiscountMatch(match, void.by, void.reason)
                sends += [SendCommand(stream_of(each, rewards.KIND), discount) for each in void.reversals]
            if sends:
                await self.store.answer(NAME, record, sends)

    async def _counts(
        self, match: str, ordered: ResultsOrdered, content: RewardsContent
    ) -> list[SendCommand]:
        if not (content.daily or content.weekly) or not any(map(may_count, ordered.results.values())):
            return []
        try:
            records = [record async for record in self.store.records(match)]
            counts = list(counts_in(records, ordered.results, content)) if records else []
        except (DamagedStream, ValueError) as error:
            log.error("a match can't be read for quests", stream=match, cause=str(error))
            return []
        return [
            SendCommand(stream_of(player, rewards.KIND), count, id=f"quests:{match}")
            for player, count in counts
        ]
