"""What players may do with a kind of stream. docs/services/gateway.md explains it."""

from collections.abc import Callable, Collection
from dataclasses import KW_ONLY, dataclass
from enum import Enum
from typing import Any, Final

from msgspec import Struct

from runebus_contracts.messages import Command, Event
from runebus_domain.kernel.decider import Sources


class Readers(Enum):
    OWNER = "owner"
    ANYONE = "anyone"


# Each player has one stream of the kind, which only they read and command.
OWNER: Final = Readers.OWNER
# Any player who knows a stream's id reads it.
ANYONE: Final = Readers.ANYONE


class ViewContext(Struct, frozen=True):
    """`now` is in ms since 1970. `sources` has the content that was in force when the stream was loaded."""

    stream: str
    now: int
    sources: Sources
    # The games that --games leaves out, of which a view should show nothing.
    hidden: frozenset[str] = frozenset()


@dataclass(frozen=True)
class SeenBy:
    """Opens an aggregate's `PlayerCommand`s to players, and says who reads what. All readers see the same.

    Unless `members` is `OWNER`, any player may send those commands to any stream of the kind, so the decider
    must check `context.actor`.
    """

    # `OWNER`, `ANYONE`, or a function from the state to the actors who may read the stream.
    members: Readers | Callable[[Any], Collection[str]]
    # What they see of the state. By default, nothing.
    view: Callable[[Any, ViewContext], Any] | None = None
    # What they see of an event, or None to hide it. By default, all are hidden.
    redact: Callable[[Event], Event | None] | None = None
    _: KW_ONLY
    # True for a command that must not arrive before the service has heard that its sender is no guest.
    needs_name: Callable[[Command], bool] | None = None
    # The player whom a command will reach, or None. The gateway refuses it unless there is such a player.
    recipient: Callable[[Command], str | None] | None = None
    # The gateway itself refuses a guest those commands, for a stream that can't know who is one.
    refuses_guests: bool = False
    # Fields of the view and the events that let in whoever knows them. A player's export hides these.
    secrets: Collection[str] = ()
    # The role `support` may read any stream of the kind, since what readers see holds no live secret.
    support: bool = False
