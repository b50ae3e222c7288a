"""What a viewer may see. Every update, on a socket or over HTTP, is made by a `Visibility`."""

from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping
from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct

from runebus.bus.budget import GUARD
from runebus.gateway.denial import Denied
from runebus.gateway.kinds.kind import Kind, StreamVersion
from runebus.gateway.viewer import Viewer
from runebus_contracts.errors import Code
from runebus_contracts.gateway import GatewayCode, Part, Update

Load: TypeAlias = Callable[[Kind, str], Awaitable[StreamVersion]]


class Visibility(Struct, frozen=True, cache_hash=True):
    """Equal visibilities get equal updates, so each update is made once for all who share one."""

    kind: Kind
    audience: Hashable
    include: frozenset[Part]

    def update(self, moment: StreamVersion) -> Update:
        audience, parts = self.audience, frozenset() if moment.is_past else self.include
        detail = audience, parts, moment.change is None
        return GUARD.run(
            moment.stream, moment.version, "view", detail, self.kind.show, moment, audience, parts
        )


def locate(kinds: Mapping[str, Kind], viewer: Viewer, address: str) -> tuple[Kind, str]:
    """The kind and the stream that an address stands for."""
    name, dot, _ = address.partition(".")
    if (kind := kinds.get(name)) is None:
        raise Denied(Code.FORBIDDEN, f"no {name} is open to players; there are: {', '.join(kinds)}")
    if (stream := address if dot else kind.own(viewer)) is None:
        raise Denied(GatewayCode.BAD_REQUEST, f"say which {name}, by its id")
    return kind, stream


async def grant_visibility(
    kind: Kind, viewer: Viewer, stream: str, include: Iterable[Part], load: Load
) -> tuple[Visibility, StreamVersion]:
    """The viewer's visibility of a stream, and the stream's present. Raises `Denied`."""
    if not kind.may_read(viewer, stream):
        raise Denied(Code.FORBIDDEN, f"{stream} is not yours to see")
    present, parts = await load(kind, stream), frozenset(include)
    return _shared(Visibility(kind, kind.audience(viewer, present, parts), parts)), present


@lru_cache(maxsize=1024)
def _shared(visibility: Visibility) -> Visibility:
    """One object for equal visibilities, which then stays in the processor's cache."""
    return visibility
