"""The aggregate that hosts every game. Its state is None until the match is created."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Raw

from runebus_contracts import clock
from runebus_contracts.clock import Wake
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.ids import is_operator, is_service, partition_of
from runebus_contracts.match import (
    KIND,
    OPENING_COMMANDS,
    SIDE_COMMANDS,
    AbortMatch,
    CreateMatch,
    ForkMatch,
    MatchCreated,
)
from runebus_contracts.messages import Command, Event, type_name
from runebus_domain.kernel.banks import with_banks
from runebus_domain.kernel.codec import GameCodec
from runebus_domain.kernel.decider import Change, Context, Decider, Decision, read_command
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.lifetime import Lifetime
from runebus_domain.kernel.match import Match, advance_match, new_match
from runebus_domain.kernel.moves import decide_abort, decide_move
from runebus_domain.kernel.opening import decide_create, decide_fork, pinned_content
from runebus_domain.kernel.owned import acting_operator
from runebus_domain.kernel.side import decide_side
from runebus_domain.kernel.side_state import played_version
from runebus_domain.kernel.stand_ins import seat_of
from runebus_domain.kernel.versions import (
    RulesNotInstalled,
    as_missing_rules,
    game_of,
    game_under,
    unknown_game,
    why_stranded,
)
from runebus_domain.kernel.waking import alarm_of, decide_wake

_OPENING_COMMANDS: dict[str, type[Command]] = {type_name(command): command for command in OPENING_COMMANDS}
_NOT_FOR_SEATS = frozenset([*OPENING_COMMANDS, AbortMatch, Wake])
_SIDE_COMMANDS = frozenset(SIDE_COMMANDS)
_RAW_EVENTS = msgspec.json.Decoder(list[Raw])
_CREATED = msgspec.json.Decoder(MatchCreated)


def read_created(events: bytes | Raw) -> MatchCreated:
    """The first event of a match's first record, which can be read without its game."""
    return _CREATED.decode(_RAW_EVENTS.decode(events)[0])


def newest_rules(decider: Decider[Any], state: Any) -> int:
    """Of all the versions that are installed for the stream, whichever of them governs it."""
    games: Mapping[str, AnyGame] | None = getattr(decider, "games", None) if decider.kind == KIND else None
    return decider.rules(state) if games is None else games[state.created.game].rules


class MatchDecider:
    kind = KIND
    has_alarms = True
    lifetime = Lifetime[Match | None](
        has_ended=lambda state: state is not None and state.finished is not None
    )
    initial: Match | None = None

    def __init__(self, games: Mapping[str, AnyGame]) -> None:
        # A plain dict, since each move looks its game up several times.
        self.games: Mapping[str, AnyGame] = dict(games)
        self._codecs = {each: GameCodec(each) for game in games.values() for each in (game, *game.earlier)}

    def decide(self, state: Match | None, command: Command, context: Context) -> Decision | Refusal:
        if state is None:
            return self._open(command, context)
        created = state.created
        if type(command) not in _NOT_FOR_SEATS:
            if (seat := seat_of(state, context.actor)) is None:
                if context.actor in created.seats:
                    return Refusal(Code.NOT_SEATED, f"{context.actor} has left, and a bot plays their seat")
                return Refusal(Code.NOT_SEATED, f"{context.actor} has no seat in this match")
            game = game_of(self.games, created)
            if type(command) in _SIDE_COMMANDS:
                return decide_side(game, state, command, seat, context)
            content = pinned_content(game, created.content, context.sources)
            decision = decide_move(game, state, command, seat, content, context.at)
            if created.bank is None:
                return decision
            return with_banks(game, state, decision, seat, content, context.at)
        if isinstance(command, OPENING_COMMANDS):
            return Refusal(Code.MATCH_EXISTS, f"{context.stream} exists already")
        if isinstance(command, AbortMatch):
            if not (is_operator(context.actor) or is_service(context.actor)):
                return Refusal(Code.FORBIDDEN, "only an operator may abort a match")
            by = acting_operator(command.by, context)
            return by if isinstance(by, Refusal) else decide_abort(state, by, command.reason)
        assert isinstance(command, Wake)
        if context.actor != clock.ACTOR:
            return Refusal(Code.FORBIDDEN, "only the bus's clock may wake a match")
        game = game_of(self.games, created)
        return decide_wake(
            game, state, command, pinned_content(game, created.content, context.sources), context.at
        )

    def evolve(self, state: Match | None, change: Change) -> Match:
        if state is None:
            created = change.events[0]
            assert isinstance(created, MatchCreated)
            state = new_match(game_of(self.games, created), created)
        return advance_match(game_of(self.games, state.created), state, change)

    def alarm(self, state: Match | None) -> int | None:
        return None if state is None else alarm_of(game_of(self.games, state.created), state)

    def played_version(self, state: Match | None, version: int) -> int:
        """Asides and offers of a draw make no move stale."""
        return version if state is None else played_version(state.side, version)

    def rules(self, state: Match | None) -> int:
        return 1 if state is None else game_of(self.games, state.created).rules

    def check_rules(self, state: Match | None, command: Mapping[str, Any]) -> None:
        """Raises `RulesNotInstalled` if the command would play a live match on by rules that may not take it.

        It is no part of `decide`, since `audit` must decide again what 0.1.0 let newer rules take over.
        """
        if state is None or (created := state.created).rules == self.games[created.game].rules:
            return
        is_over = state.finished is not None or command.get("type") == type_name(AbortMatch)
        if not is_over and (cause := why_stranded(self.games, created.game, created.rules)):
            raise RulesNotInstalled(cause)

    def read_command(self, state: Match | None, command: Mapping[str, Any]) -> Command | Refusal:
        if state is not None:
            return read_command(command, self._codecs[game_of(self.games, state.created)].commands)
        name = command.get("type")
        if isinstance(name, str) and name not in _OPENING_COMMANDS:
            return Refusal(
                Code.UNKNOWN_MATCH, "no such match; a match begins with create_match or fork_match"
            )
        return read_command(command, _OPENING_COMMANDS)

    def read_events(self, state: Match | None, events: bytes | Raw) -> tuple[Event, ...]:
        return self.events_of(read_created(events) if state is None else state.created, events)

    def events_of(self, created: MatchCreated, events: bytes | Raw) -> tuple[Event, ...]:
        """Any record's events, of the match that began with `created`."""
        return self._codecs[game_of(self.games, created)].events.decode(events)

    def events_type(self, state: Match | None) -> Any:
        assert state is not None
        return self._codecs[game_of(self.games, state.created)].events.type

    def write_snapshot(self, state: Match | None) -> bytes:
        assert state is not None
        game = game_of(self.games, state.created)
        return f"{game.name} ".encode() + self._codecs[game].snapshots.write(state)

    def read_snapshot(self, snapshot: bytes) -> Match:
        name, _, state = snapshot.partition(b" ")
        newest = self.games[name.decode()]
        for game in (newest, *newest.earlier):
            with suppress(ValueError):
                match: Match = self._codecs[game].snapshots.read(state)
                if game_of(self.games, match.created) is game:
                    return match
        raise ValueError("the snapshot is from other rules")

    def _open(self, command: Command, context: Context) -> Decision | Refusal:
        if isinstance(command, ForkMatch):
            return self._fork(command, context)
        assert isinstance(command, CreateMatch)
        if command.game not in self.games:
            return unknown_game(command.game, self.games)
        return decide_create(self._as_stored(self.games[command.game], context), command, context)

    def _fork(self, command: ForkMatch, context: Context) -> Decision | Refusal:
        # Whoever forks a match could take every seat in it, and so see its secrets.
        if not is_operator(context.actor):
            return Refusal(Code.FORBIDDEN, "only an operator may fork a match")
        is_match = partition_of(command.origin).kind == KIND
        records = context.sources.history(command.origin, max(command.at, 1)) if is_match else ()
        if not records:
            return Refusal(Code.UNKNOWN_MATCH, f"there is no match {command.origin}")
        if len(records) != command.at:
            return Refusal(Code.UNKNOWN_VERSION, f"{command.origin} has no version {command.at}")
        origin = read_created(records[0].events)
        if origin.game not in self.games:
            return unknown_game(origin.game, self.games)
        game = self._as_stored(game_of(self.games, origin), context)
        try:
            past = [event for record in records for event in self._codecs[game].events.decode(record.events)]
        except msgspec.ValidationError as error:
            raise as_missing_rules(error) or error from None
        return decide_fork(game, past, command, context)

    def _as_stored(self, game: AnyGame, context: Context) -> AnyGame:
        """When `audit` opens a match again, it does so under the rules that opened it."""
        created = context.stored[0] if context.stored else None
        return game_under(self.games, game.name, created.rules) if isinstance(created, MatchCreated) else game
