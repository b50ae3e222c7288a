"""Refuses a command that needs a game which this gateway hides, whatever the workers were told."""

from collections.abc import Mapping
from typing import Any

from runebus.bus.job import Bus
from runebus.gateway.denial import Denied
from runebus.host.choice import why_not_offered
from runebus.host.deployment import Deployment
from runebus_contracts.messages import Command, type_name


class HiddenGames:
    def __init__(self, bus: Bus, deployment: Deployment) -> None:
        self._deployment = deployment
        self._store = deployment.store(bus)
        aggregates = deployment.aggregates.values() if deployment.hidden else ()
        self._commands = {
            (each.kind, type_name(command)) for each in aggregates for command in each.needs_game
        }

    def concern(self, stream: str, body: Mapping[str, Any]) -> bool:
        return bool(self._commands) and (stream.partition(".")[0], str(body.get("type"))) in self._commands

    async def check(self, stream: str, body: Mapping[str, Any]) -> None:
        """Raises `Denied`. A command that can't be read is the worker's to refuse."""
        if not self.concern(stream, body):
            return
        aggregate, offered = self._deployment.aggregates[stream.partition(".")[0]], self._deployment.offered
        state = (await self._store.load(aggregate.decider, stream)).state
        if isinstance(command := aggregate.decider.read_command(state, body), Command):
            refusal = await self._store.with_content(
                lambda sources: why_not_offered(aggregate, offered, state, command, sources)
            )
            if refusal is not None:
                raise Denied(refusal.code, refusal.message)
