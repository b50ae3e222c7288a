"""Matches, on a gateway that hides some games."""

from runebus.gateway.access.kind import StreamVersion
from runebus.gateway.access.matches import MatchKind
from runebus.gateway.denial import Denied
from runebus.gateway.viewer import Viewer
from runebus.host.deployment import Deployment
from runebus.matches.reader import MatchReader
from runebus_contracts.gateway import GatewayCode, Part


class OfferedMatchKind(MatchKind):
    """Operators and analysts still read a hidden game's matches."""

    def __init__(self, deployment: Deployment, reader: MatchReader) -> None:
        super().__init__(deployment.games, reader)
        self.commands = MatchKind(deployment.offered, reader).commands
        self._hidden = deployment.hidden

    def audience(self, viewer: Viewer, moment: StreamVersion, include: frozenset[Part]) -> int | None:
        if viewer.role == "player" and moment.state is not None and moment.state.created.game in self._hidden:
            raise Denied(GatewayCode.NOT_FOUND, f"there is no match {moment.stream}")
        return super().audience(viewer, moment, include)
