"""What the gateway must know of a kind of stream that is open. Any other kind is closed to players."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Protocol

from msgspec import Struct

from runebus.gateway.denial import Denied
from runebus.gateway.viewer import Viewer
from runebus_contracts.errors import Code
from runebus_contracts.gateway import Part, Update
from runebus_contracts.messages import Command, PlayerCommand, type_name
from runebus_domain.kernel.decider import Change, Decider


class StreamVersion(Struct, frozen=True, gc=False):
    """A stream at one version. `change` led to it, and is None where only the state is known.

    Where `is_past`, the state is a later one, so only the change may be shown. `record` is given where
    the update depends on nothing but it and those before it, and so may be kept for other readers.
    """

    stream: str
    version: int
    state: Any
    content: Any
    change: Change | None = None
    is_past: bool = False
    record: bytes | None = None

    @property
    def at(self) -> int | None:
        return None if self.change is None else self.change.at


class OpenKind(Protocol):
    @property
    def decider(self) -> Decider[Any]: ...

    @property
    def commands(self) -> Mapping[str, type[Command]]:
        """Those that a player may send."""

    @property
    def replays_views(self) -> bool:
        """Whether past updates have views, which takes a fold."""

    @property
    def players_create(self) -> bool:
        """Whether a player's command to the kind's name alone goes to a new stream."""

    @property
    def readers_change(self) -> bool:
        """Whether `audience` must be asked again at each version, because it may come to refuse."""

    def needs_name(self, command: Mapping[str, Any]) -> bool:
        """Whether the stream must first hear that the sender is no guest."""

    def recipient(self, command: Mapping[str, Any]) -> str | None:
        """A player who must exist."""

    def own(self, viewer: Viewer) -> str | None:
        """The stream that the kind's name stands for."""

    def may_send(self, viewer: Viewer, stream: str) -> bool: ...

    def may_read(self, viewer: Viewer, stream: str) -> bool:
        """As far as the id tells. `audience` may still refuse, once the stream is loaded."""

    def audience(self, viewer: Viewer, moment: StreamVersion, include: frozenset[Part]) -> Hashable:
        """Viewers with the same audience see the same. Raises `Denied` if there is nothing to see."""

    async def content(self, state: Any) -> Any: ...

    def show(self, moment: StreamVersion, audience: Any, include: frozenset[Part]) -> Update: ...


def not_yours_to_see(stream: str) -> Denied:
    return Denied(Code.FORBIDDEN, f"{stream} is not yours to see")


def for_players(commands: Iterable[type[Command]]) -> dict[str, type[Command]]:
    return {type_name(command): command for command in commands if issubclass(command, PlayerCommand)}
