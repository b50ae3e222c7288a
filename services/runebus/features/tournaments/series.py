"""Warns when a recurring tournament's next edition is refused, since nobody waits for that answer."""

import structlog

from runebus.extension import Record, Watcher
from runebus_contracts.messages import type_name
from runebus_contracts.tournaments import CreateTournament
from runebus_domain.tournaments.reactions import ACTOR

_CREATE = type_name(CreateTournament)

log = structlog.get_logger()


class RefusedEditions(Watcher):
    async def on_records(self, records: list[Record]) -> None:
        for record in records:
            if record.error is not None and record.actor == ACTOR and record.command.get("type") == _CREATE:
                log.warning(
                    "a recurring tournament has ended, because its next edition was refused",
                    tournament=record.stream,
                    cause=record.error.message,
                )
