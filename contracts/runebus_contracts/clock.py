"""The command with which the bus tells an aggregate that its alarm has gone off."""

from typing import Annotated

from msgspec import Meta

from runebus_contracts.messages import Command

ACTOR = "service.clock"

Moment = Annotated[int, Meta(ge=0, le=2**53)]


class Wake(Command, frozen=True):
    """`due` names the alarm. `outages` are the partition's latest, each from and to in ms since 1970."""

    due: Moment
    outages: tuple[tuple[Moment, Moment], ...] = ()

    def time_lost(self, since: int) -> int:
        """How much longer an alarm that was set at `since` should run, to make up for the outages."""
        lost = 0
        for start, end in sorted(self.outages):
            if start < self.due + lost:
                lost += max(end - max(start, since), 0)
        return lost
