"""What an operator can do, in the console or on the command line. docs/services/actions.md explains it."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Generic, TypeVar

from msgspec import Struct

from runebus.bus.job import Bus
from runebus.errors import RunebusError
from runebus.extension.store import Store
from runebus_contracts.messages import Command
from runebus_contracts.record import Record

F = TypeVar("F", bound=Struct)
T = TypeVar("T")

WAIT_SECONDS = 15
POLL_SECONDS = 0.05


class Fields(Struct, frozen=True, forbid_unknown_fields=True):
    """The base of what an action asks for. By itself, it asks for nothing."""


class Unfinished(RunebusError):
    """The action has begun, and running it again under the same id takes it further."""


@dataclass(frozen=True)
class Plan:
    """What an action will do. Write a player as their actor: readers get the name, and the log keeps none."""

    text: str
    _: KW_ONLY
    # Amounts by a currency's id, or by "items", "cards" or "packs". They count against support's limits.
    gives: Mapping[str, int] = field(default_factory=dict)
    # Lines to show as they are, such as a diff.
    details: str = ""


@dataclass(frozen=True)
class Done:
    """What an action did. The log keeps `text`. `data` goes to the caller alone."""

    text: str
    data: Any = None
    _: KW_ONLY
    # The console saves `data` as JSON, under this name.
    file: str | None = None


@dataclass(kw_only=True)
class ActionContext:
    store: Store
    # A player's actor, a stream's id or another name, as the action's `about` says.
    subject: str
    # The operator's actor, such as `operator.ada`, and their reason. A preview has no reason yet.
    by: str
    reason: str = ""
    # The id that the operator gave, and one that no other action has. Both stay the same in a repeat.
    id: str = ""
    cause: str = ""
    # True if this very action was begun before, and may have been done in part or in whole.
    is_repeat: bool = False
    # For the core's own actions.
    bus: Bus
    _send: Callable[[str, Command, str, str], Awaitable[Record]]
    _sent: dict[str, int] = field(default_factory=dict)

    async def send(
        self, stream: str, command: Command, *, actor: str | None = None, id: str | None = None
    ) -> Record:
        """Wait for the command's record. A repeat gets the first one. Raises `Refused`."""
        if not self.id:
            raise RuntimeError("only an action's `perform` may send commands")
        number = self._sent[stream] = self._sent.get(stream, 0) + 1
        id = id or (self.id if number == 1 else f"{self.cause}#{number}")
        return await self._send(stream, command, actor or self.by, id)

    async def wait_for(self, look: Callable[[], Awaitable[T | None]], done_so_far: str) -> T:
        """Call `look` until it finds something. If that takes too long, raises `Unfinished`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                while (found := await look()) is None:  # noqa: ASYNC110 - it is another process that acts
                    await asyncio.sleep(POLL_SECONDS)
                return found
        raise Unfinished(f"{done_so_far}, and the rest will follow when the services catch up")


@dataclass(frozen=True)
class Action(Generic[F]):
    """One thing that an operator can do. Either function raises `RunebusError` to say why it can't be."""

    name: str
    # The words on its button, such as "Cancel the tournament".
    title: str
    _: KW_ONLY
    # "player", a kind of stream, another word such as "webhook", or None if it has no subject.
    about: str | None
    fields: type[F]
    # It changes nothing.
    preview: Callable[[ActionContext, F], Awaitable[str | Plan]]
    # If it is cut short it is run again, so it must be safe to repeat, as `context.send` is.
    perform: Callable[[ActionContext, F], Awaitable[str | Done]]
    # The role `support` may do it too.
    support: bool = False
    # Whose the subject is, where it isn't a player itself. Support is refused if that is one of the staff.
    concerns: Callable[[ActionContext], Awaitable[str | None]] | None = None
    # By field, a function that gives the values to choose from, each with its label.
    choices: Mapping[str, Callable[[ActionContext], Awaitable[Mapping[Any, str]]]] = field(
        default_factory=dict
    )
    # Whether its button is shown for this subject. By default, always.
    offered: Callable[[ActionContext], Awaitable[bool]] | None = None
    # Fields that stay out of the log, such as a password.
    private: Collection[str] = ()
    # It can't be taken back, and the console says so.
    irreversible: bool = False
    # A repeat of one that is done runs `perform` again, for its `data`, which the log doesn't keep.
    rerun: bool = False
