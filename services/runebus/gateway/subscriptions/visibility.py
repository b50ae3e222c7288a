"""What a viewer may see. Every update, on a socket or over HTTP, is made by a `Visibility`."""

from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping
from typing import TypeAlias

from msgspec import Struct

from runebus.bus.budget import GUARD
from runebus.gateway.access.kind import OpenKind, StreamVersion, not_yours_to_see
from runebus.gateway.denial import Denied
from runebus.gateway.viewer import Viewer
from runebus_contracts.errors import Code
from runebus_contracts.gateway import GatewayCode, Part, Update

# The parts that need no state but the stream's first.
FROM_EVENTS: frozenset[Part] = frozenset({"narration"})

Load: TypeAlias = Callable[[OpenKind, str], Awaitable[StreamVersion]]


class Visibility(Struct, frozen=True, cache_hash=True):
    """Equal visibilities get equal updates, so each update is made once for all who share one."""

    kind: OpenKind
    audience: Hashable
    include: frozenset[Part]

    def update(self, moment: StreamVersion) -> Update:
        audience, parts = self.audience, self.include & FROM_EVENTS if moment.is_past else self.include
        detail = audience, parts, moment.change is None
        return GUARD.run(
            moment.stream, moment.version, "view", detail, self.kind.show, moment, audience, parts
        )


def kind_of(kinds: Mapping[str, OpenKind], address: str) -> OpenKind:
    name = address.partition(".")[0]
    if name not in kinds:
        raise Denied(Code.FORBIDDEN, f"no {name} is open to players; there are: {', '.join(kinds)}")
    return kinds[name]


def stream_at(kind: OpenKind, viewer: Viewer, address: str) -> str:
    """An address is a stream's id, or a kind's name for the viewer's own stream of it."""
    if (stream := address if "." in address else kind.own(viewer)) is None:
        raise Denied(GatewayCode.BAD_REQUEST, f"say which {address}, by its id")
    return stream


def locate(kinds: Mapping[str, OpenKind], viewer: Viewer, address: str) -> tuple[OpenKind, str]:
    kind = kind_of(kinds, address)
    return kind, stream_at(kind, viewer, address)


async def grant_visibility(
    kind: OpenKind, viewer: Viewer, stream: str, include: Iterable[Part], load: Load
) -> tuple[Visibility, StreamVersion]:
    """The viewer's visibility of a stream, and the stream's present. Raises `Denied`."""
    if not kind.may_read(viewer, stream):
        raise not_yours_to_see(stream)
    present, parts = await load(kind, stream), frozenset(include)
    return Visibility(kind, kind.audience(viewer, present, parts), parts), present
