"""A watch that reads each finished match once, and tells its players' profiles what they did."""

import structlog

from runebus.extension import DamagedStream, SendCommand, Store, Watcher, events_in
from runebus_contracts import match, matchmaking
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.players import is_player, stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import GoalCounter
from runebus_domain.matchmaking.terms import MatchmakingContent, current_content

NAME = "achievements"

log = structlog.get_logger()


class Achievements(Watcher):
    async def on_records(self, records: list[Record]) -> None:
        for record in records:
            if pairing_of(record.stream) is None or any(
                events_in(record, match.MatchAborted, match.MatchAbandoned)
            ):
                continue
            content = await self.store.with_content(current_content)
            try:
                sends = await _deeds_in(self.store, record.stream, content)
            except (DamagedStream, ValueError) as error:
                log.error("a match can't be read for achievements", stream=record.stream, cause=str(error))
            else:
                await self.store.answer(NAME, record, sends)


async def _deeds_in(store: Store, stream: str, content: MatchmakingContent) -> list[SendCommand]:
    deeds = None
    async for record in store.records(stream):
        if deeds is None:
            created = next(events_in(record, match.MatchCreated))
            deeds = GoalCounter(created, content.achievements)
        deeds.see(record)
    return [
        SendCommand(
            stream_of(actor, matchmaking.KIND), matchmaking.CountDeeds(stream, done), id=f"{NAME}:{stream}"
        )
        for actor, done in (deeds.by_actor() if deeds else {}).items()
        if is_player(actor)
    ]
