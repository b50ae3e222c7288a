"""Ends a series whose next edition is refused, and warns of it, since nobody waits for that answer."""

import structlog

from runebus.extension import Record, SendCommand, Watcher
from runebus_contracts.messages import type_name
from runebus_contracts.tournaments import SERVICE, CreateTournament, ReportEdition, TournamentCode
from runebus_domain.tournaments.reactions import ACTOR

_CREATE = type_name(CreateTournament)

log = structlog.get_logger()


class RefusedEditions(Watcher):
    async def on_records(self, records: list[Record]) -> None:
        for record in records:
            is_ours = record.actor == ACTOR and record.command.get("type") == _CREATE
            if not is_ours or record.error is None or record.error.code == TournamentCode.TOURNAMENT_EXISTS:
                continue
            log.warning(
                "a recurring tournament has ended, because its next edition was refused",
                tournament=record.stream,
                cause=record.error.message,
            )
            if follows := record.command.get("follows"):
                report = ReportEdition(record.stream, record.error)
                await self.store.answer(SERVICE, record, [SendCommand(follows, report)])
