"""What a service is made of. docs/services/reference.md explains each part."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from runebus.extension.actions import Action
from runebus.extension.players import SeenBy
from runebus.extension.store import Store
from runebus.extension.tables import Columns, Section, Shown, StoredTable, View
from runebus.matches.listing import Annulment
from runebus_contracts.accounts import Announcement
from runebus_contracts.ids import Partition
from runebus_contracts.messages import Command, Event
from runebus_contracts.record import Record
from runebus_domain.kernel.check import Check
from runebus_domain.kernel.content import ContentFolder
from runebus_domain.kernel.decider import Decider, Sources
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.reaction import SendCommand

# In place of a `Watch`'s kind: each kind of the deployment, with a watcher of its own.
EVERY_KIND = "*"


@dataclass(frozen=True)
class Aggregate:
    """One kind of stream, whose commands the service decides."""

    decider: Decider[Any]
    _: KW_ONLY
    # Without this, players can neither command nor read it.
    players: SeenBy | None = None
    # Without this, analysts see only that each record happened, and its types.
    analysts: Shown | None = None
    # The fewest versions between snapshots, for a state that is costly to write.
    snapshot_every: int = 1
    # For a command that is refused where --games hides its game: from the state, the command and the sources
    # to that game's name, or to None.
    needs_game: Mapping[type[Command], Callable[[Any, Any, Sources], str | None]] = field(
        default_factory=dict
    )

    @property
    def kind(self) -> str:
        return self.decider.kind


@dataclass(frozen=True, kw_only=True)
class Following:
    """What reactors and watches share. Those of one `name` on one `kind` read its log together."""

    # Only records that hold one of these. By default, all that are accepted.
    events: Collection[type[Event]] | None = None
    # Final refusals too.
    refusals: bool = False
    # Its cursor is stored under this, and a reactor sends as `service.<name>`. By default, the service's.
    name: str | None = None
    # The kind is that of a service which a deployment may do without.
    optional: bool = False


@dataclass(frozen=True)
class Reactor(Following):
    """A pure function from each record of a kind to the commands that follow from it."""

    kind: str
    reaction: Callable[[Record], Iterable[SendCommand]]


class Watcher:
    """Gets a log's records in order and at least once. If it raises, it gets them again."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def ignores(self, stream: bytes) -> bool:
        """Rules out a stream by its id, before its record is decoded."""
        return False

    def gather_seconds(self, partition: Partition) -> float:
        """How long to let records gather after a batch, unless more are waiting than a batch holds."""
        return 0

    async def on_records(self, records: list[Record]) -> None:
        raise NotImplementedError

    async def wanted_events(self, partition: Partition) -> Collection[str]:
        """The names of the event types that it wants at present, in place of its watch's `events`.

        It is asked before each batch is sifted, so no record is passed over because of an older answer.
        """
        raise NotImplementedError

    async def on_changed(self, partition: Partition, streams: Mapping[str, Sequence[str]]) -> None:
        """Each stream that has new events, with their types in its newest record. Nothing is decoded."""

    async def on_start(self, partition: Partition) -> None:
        """Before a partition's records, when this process takes it up, and again after any failure."""

    async def on_stop(self, partition: Partition) -> None:
        """End whatever `on_records` left running for the partition."""


@dataclass(frozen=True)
class Watch(Following):
    """For work that a reactor can't do because it needs the store, such as keeping a leaderboard."""

    kind: str
    watcher: Callable[[Store], Watcher]
    _: KW_ONLY
    # False for one that needs more of Redis than the simulated store has, such as scripts of its own.
    simulated: bool = True


@dataclass(frozen=True, kw_only=True)
class CommandHooks:
    """What a service adds to the core's commands, each as `module:attribute`."""

    # An async function of a `Demo`: the service's part of `runebus demo`.
    demo: str | None = None
    # An async function of a `CliContext` and the match that `runebus abort` ended. It returns an `AbortNote`.
    after_abort: str | None = None
    # A function from a `MatchRequest` to a `MatchFinder`, for `runebus play --server`.
    find_match: str | None = None
    # A `Workload` for `runebus bench`, by name.
    workloads: Mapping[str, str] = field(default_factory=dict)

    @property
    def targets(self) -> list[str]:
        return list(filter(None, (self.demo, self.after_abort, self.find_match, *self.workloads.values())))


@dataclass(frozen=True)
class Service:
    """The value that an entry point of the group `runebus.services` names."""

    name: str
    _: KW_ONLY
    requires: Sequence[str] = ()
    # Whether it credits or debits players' wallets, or a function from the offered games to that.
    moves_money: bool | Callable[[Mapping[str, AnyGame]], bool] = False
    aggregates: Sequence[Aggregate] = ()
    reactors: Sequence[Reactor] = ()
    watches: Sequence[Watch] = ()
    # Answers a player's being named, suspended, reinstated or erased.
    accounts: Callable[[Announcement], Iterable[SendCommand]] | None = None
    # False if no command waits for its work. The command line then doesn't run it in a server's absence.
    run_by_commands: bool = True
    # The content that it owns, by the name under which it is published.
    content: Mapping[str, ContentFolder[Any]] = field(default_factory=dict)
    # Gets all content by name, and raises `RunebusError` if its own doesn't fit the others'.
    check_content: Callable[[Mapping[str, Any]], None] = lambda content: None
    # Gets its own new content, with the name, and raises `RunebusError` if that doesn't fit what is stored.
    check_stored: Callable[[Store, str, Any], Awaitable[None]] | None = None
    # For `runebus sql`, `tables` and `export`.
    tables: Sequence[StoredTable | View | Columns] = ()
    # Its sections of `runebus stats`.
    stats: Sequence[Section[Any]] = ()
    # Each makes one check for `runebus audit`.
    checks: Sequence[Callable[[], Check]] = ()
    # What operators can do, in the console and on the command line.
    actions: Sequence[Action[Any]] = ()
    # For a player's export: what it keeps about that actor, beyond the streams that they own.
    player_data: Callable[[Store, str], Awaitable[Any]] | None = None
    # For a service that can void a match: its void of this finished one, if any. Every list then shows it.
    void_of: Callable[[Store, str], Awaitable[Annulment | None]] | None = None
    # `module:attribute` of a list of Litestar route handlers. Only the gateway imports it.
    routes: str | None = None
    # A folder in the service's package, with play.js for the players' pages or console.js for the console.
    web: Path | None = None
    # Where --games hides some, whether players still have a use for play.js. Gets the offered games and the
    # deployment's services, by name.
    has_pages: Callable[[Mapping[str, AnyGame], Mapping[str, "Service"]], bool] = lambda games, services: True
    # `module:attribute` of a cyclopts App or function, which becomes `runebus NAME`; or several, by name.
    commands: str | Mapping[str, str] = field(default_factory=dict)
    hooks: CommandHooks = field(default_factory=CommandHooks)
    # For a service that can do without another. Gets the names of all the services, and returns what to run.
    adapt: Callable[[Collection[str]], "Service"] | None = None
    # `module:attribute` of the `runebus.testing.Scenes` that the simulator plays against it.
    scenes: str | None = None

    @property
    def deciders(self) -> list[Decider[Any]]:
        return [aggregate.decider for aggregate in self.aggregates]

    @property
    def commands_by_name(self) -> Mapping[str, str]:
        return (
            {self.name.replace("_", "-"): self.commands} if isinstance(self.commands, str) else self.commands
        )
