"""What the core's commands give to the services' `CommandHooks`, and what they get back."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from runebus.extension.service import Service
from runebus.host.services import load_named
from runebus_contracts.match import TimeBank

if TYPE_CHECKING:
    from runebus.client.gateway import GatewayClient


class AbortNote(NamedTuple):
    """`fields` join the JSON of `runebus abort`. A `clause` ends its sentence, after "and"."""

    fields: Mapping[str, Any]
    clause: str | None = None


@dataclass(frozen=True)
class MatchRequest:
    """What `runebus play --server` was asked for. In `opponents`, None is a human and a name is a bot."""

    game: str
    opponents: tuple[str | None, ...]
    setup: dict[str, Any] | None
    invite: bool
    code: str | None
    deck: str | None
    # How another player would run `runebus play` on this server.
    command_line: str
    turn_seconds: int | None = None
    bank: TimeBank | None = None
    # The entry fee that the player agrees to, by currency. It is empty for a fee of 0.
    fee: dict[str, int] | None = None


# Gets a client that is logged in, and returns the match once there is one.
MatchFinder: TypeAlias = Callable[["GatewayClient"], Awaitable[str]]


def hooks_called(field: str, services: Iterable[Service]) -> list[Any]:
    """What each service's `CommandHooks` names in this field."""
    targets = ((service.name, getattr(service.hooks, field)) for service in services)
    return [load_named(name, "hook", target) for name, target in targets if target is not None]
