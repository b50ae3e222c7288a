"""One match in memory, through the same decider as on the bus, with no Redis."""

import copy
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import msgspec

from runebus.bus.budget import GUARD
from runebus.errors import RunebusError
from runebus.host.content.loading import load_content, load_installed
from runebus_contracts import clock
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.limits import MAX_SEATS
from runebus_contracts.match import CreateMatch, MatchFinished, TimeBank
from runebus_contracts.messages import Command, Event
from runebus_contracts.record import StoredRecord
from runebus_domain.kernel import moves
from runebus_domain.kernel.bots import bot_move, bots_of
from runebus_domain.kernel.content import content_hash
from runebus_domain.kernel.decider import Change, Context, handle
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.match_decider import MatchDecider
from runebus_domain.kernel.opening import seats_wanted
from runebus_domain.kernel.stand_ins import actor_of, bots_playing
from runebus_domain.kernel.template import Template
from runebus_domain.kernel.waking import AT_ONCE

C = TypeVar("C")

# The most commands that `play_out` sends, and the most pieces that one long move may take.
MAX_STEPS = 100_000

_OPERATOR = "operator.table"

T = TypeVar("T")


class Endless(RunebusError):
    """The match, or a long move in it, can't be brought to an end."""


class SetupRefused(RunebusError):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(f"{refusal.code}: {refusal.message}")
        self.refusal = refusal


class Table:
    """A match to test, simulate or balance. Seats are numbers, and commands are structs or plain JSON.

    `content` defaults to the game's bundled content, and `seats` to what the setup implies.
    """

    def __init__(
        self,
        game: AnyGame,
        setup: Mapping[str, Any] | None = None,
        *,
        seed: int | str = 0,
        seats: int | None = None,
        content: Any = None,
        rated: bool = False,
        undo: bool = True,
        turn_seconds: int | None = None,
        bank: TimeBank | None = None,
    ) -> None:
        self.game = game
        self.content = bundled_content(game) if content is None else content
        self.changes: list[Change] = []
        self.decider = _decider_for(game)
        self._sources = _OneContent(self.content)
        self._match: Match | None = None
        self._now = 0
        self._bot_seed = f"bots {seed}"
        count = seats_wanted(game, setup) if seats is None else seats
        if not 0 <= count <= MAX_SEATS:
            raise SetupRefused(Refusal(Code.BAD_SEATS, f"a match has 1 to {MAX_SEATS} seats, not {count}"))
        actors = tuple(_actor(seat) for seat in range(count))
        create = CreateMatch(game.name, actors, dict(setup or {}), seed, rated, undo, turn_seconds, bank=bank)
        if isinstance(outcome := self._handle(_OPERATOR, create), Refusal):
            raise SetupRefused(outcome)
        self.opening = self._to_rest(outcome)

    def copy(self) -> Self:
        """A table that goes its own way from here."""
        other = copy.copy(self)
        other.changes = self.changes.copy()
        return other

    @property
    def seats(self) -> range:
        return range(len(self.match.created.seats))

    @property
    def match(self) -> Match:
        assert self._match is not None
        return self._match

    @property
    def state(self) -> Any:
        """The game's full state, without the kernel's part."""
        return self.match.state

    @property
    def finished(self) -> MatchFinished | None:
        """A table has no wallets, so its `payouts` and `loot` are what the game asks a ladder to pay."""
        if (finished := self.match.finished) is None or (result := self.game.result(self.state)) is None:
            return finished
        return msgspec.structs.replace(
            finished, payouts=result.payouts or finished.payouts, loot=result.loot or finished.loot
        )

    @property
    def waiting(self) -> tuple[int, ...]:
        return _call("waiting", moves.waiting_seats, self.game, self.match, self.content)

    def legal_moves(self, seat: int) -> list[Command]:
        return _call("legal_moves", moves.legal_moves, self.game, self.match, seat, self.content)

    def view(self, seat: int | None) -> Any:
        return _call("view", self.game.view, self.state, seat)

    def templates(self, seat: int) -> list[Template]:
        return _call("templates", moves.templates, self.game, self.match, seat, self.content)

    def play(self, seat: int, command: Command | Mapping[str, Any]) -> Change | Refusal:
        """A long move takes several `changes`: it is played to its end, and returned as one.

        Once a bot has taken over a seat, the seat's commands are that bot's.
        """
        outcome = self._handle(actor_of(self.match, seat) if seat in self.seats else _actor(seat), command)
        return outcome if isinstance(outcome, Refusal) else self._to_rest(outcome)

    def assume(self, events: Sequence[Event]) -> None:
        """Fold events that no command decided, to arrange a position. They can't be undone."""
        stored = self.decider.read_events(self._match, msgspec.json.encode(events))
        self.changes.append(Change(len(self.changes) + 1, _OPERATOR, self._now, stored))
        self._match = _call("evolve", self.decider.evolve, self._match, self.changes[-1])

    def time_out(self) -> Change | Refusal:
        """Let the turn's time run out."""
        if self.match.deadline is None:
            return Refusal(Code.STALE_ALARM, "the match has no deadline; give it turn_seconds or a bank")
        self._now = self.match.deadline.due
        outcome = self._handle(clock.ACTOR, clock.Wake(self._now))
        return outcome if isinstance(outcome, Refusal) else self._to_rest(outcome)

    def wait(self, seconds: float) -> Change:
        """Let time pass. Returns what the deadlines that ran out meanwhile did, as one change."""
        until, events = self._now + round(seconds * 1000), list[Event]()
        while self.match.deadline is not None and self.match.deadline.due <= until:
            if isinstance(outcome := self.time_out(), Refusal):
                break
            events += outcome.events
        self._now = until
        return Change(len(self.changes), clock.ACTOR, until, tuple(events))

    def bot_move(self, seat: int, bot: str = "random") -> Command:
        """What the named bot would play. The table's seed decides its choices too."""
        dice = Dice(f"{self._bot_seed} {len(self.changes)}")
        think = bots_of(self.game)[bot]
        return _call("bot", bot_move, think, self.game, self.match, seat, self.content, dice, GUARD.steps)

    def play_out(self, bots: Sequence[str]) -> MatchFinished:
        """Let one bot for each seat play to the end."""
        while self.finished is None:
            if not (waiting := self.waiting):
                raise Endless("the match has no result, and waits for no seat")
            if len(self.changes) > MAX_STEPS:
                raise Endless(f"the match hasn't ended after {MAX_STEPS:,} commands")
            seat = waiting[0]
            bot = bots_playing(self.match)[seat] or bots[seat]
            command = self.bot_move(seat, bot)
            if isinstance(outcome := self.play(seat, command), Refusal):
                raise RunebusError(f"the bot {bot!r} played {command}, refused: {outcome.message}")
        return self.finished

    def _to_rest(self, outcome: Change) -> Change:
        if not _call("is_busy", self.game.is_busy, self.state):
            return outcome
        events = list(outcome.events)
        while _call("is_busy", self.decider.alarm, self._match) == AT_ONCE:
            if len(self.changes) - outcome.version > MAX_STEPS:
                raise Endless(f"a long move is still busy after {MAX_STEPS:,} pieces")
            self._handle(clock.ACTOR, clock.Wake(AT_ONCE))
            events += self.changes[-1].events
        return msgspec.structs.replace(outcome, events=tuple(events))

    def _handle(self, actor: str, command: Command | Mapping[str, Any]) -> Change | Refusal:
        context = Context("match.0.table", len(self.changes), actor, self._now, self._sources)
        outcome = _call("decide", handle, self.decider, self._match, msgspec.to_builtins(command), context)
        if isinstance(outcome, Refusal):
            return outcome
        self._match = outcome.state
        self.changes.append(outcome.change)
        return outcome.change


def _call(activity: str, function: Callable[..., T], *args: Any) -> T:
    return GUARD.run("", 0, activity, None, function, *args)


def _actor(seat: int) -> str:
    return f"seat.{seat}"


@lru_cache(maxsize=64)
def _decider_for(game: AnyGame) -> MatchDecider:
    return MatchDecider({game.name: game})


@lru_cache(maxsize=64)
def bundled_content(game: AnyGame) -> Any:
    return None if game.content is None else load_installed(game.name, game.content)


def content_at(game: AnyGame, path: Path) -> Any:
    """A changed copy of the game's content folder."""
    if game.content is None:
        raise RunebusError(f"{game.name} has no content")
    return load_content(game.content, path)


class _OneContent:
    """The sources of a match that stands alone and whose seed is given."""

    def __init__(self, content: Any) -> None:
        self._content = content

    def entropy(self) -> str:
        raise RunebusError("a table's match needs a seed")

    def current_content(self, name: str) -> str:
        return content_hash(msgspec.json.encode(self._content))

    def content(self, digest: str, shape: type[C]) -> C:
        return cast(C, self._content)

    def partitions(self) -> int:
        return 1

    def history(self, stream: str, version: int) -> Sequence[StoredRecord]:
        return ()
