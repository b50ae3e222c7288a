"""How a match begins: new, or as a fork of another."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.ids import is_operator, is_service
from runebus_contracts.match import (
    KERNEL_RULES,
    TOO_LATE,
    CreateMatch,
    ForkMatch,
    MatchCreated,
    MatchDeadlineSet,
    MatchFinished,
    MatchSeatTakenOver,
    MatchTimedOut,
    Origin,
    Reversed,
    SeatResigned,
)
from runebus_contracts.messages import Event
from runebus_contracts.mismatch import Mismatch, read_as
from runebus_domain.kernel.banks import with_banks
from runebus_domain.kernel.bots import bot_seated_as, bots_of
from runebus_domain.kernel.decider import Context, Decision, Sources
from runebus_domain.kernel.dice import Dice, seed_hash
from runebus_domain.kernel.game import AnyGame, Opening
from runebus_domain.kernel.match import new_match
from runebus_domain.kernel.moves import conclude
from runebus_domain.kernel.side_state import SIDE_EVENTS
from runebus_domain.kernel.teams import teams_of


def pinned_content(game: AnyGame, digest: str | None, sources: Sources) -> Any:
    return None if game.content is None or digest is None else sources.content(digest, game.content.type)


def read_options(game: AnyGame, setup: Mapping[str, Any] | None) -> Any:
    """The game's options struct, or a Refusal."""
    try:
        return read_as(setup or {}, game.options)
    except Mismatch as error:
        return Refusal(Code.BAD_SETUP, f"setup: {error}")


def seats_wanted(game: AnyGame, setup: Mapping[str, Any] | None) -> int:
    """How many seats to fill for a caller who gives only a setup."""
    options = read_options(game, setup)
    implied = None if isinstance(options, Refusal) else game.seats_for(options)
    return min(max(implied or 0, game.min_seats), game.max_seats)


def decide_create(game: AnyGame, command: CreateMatch, context: Context) -> Decision | Refusal:
    if command.seed is not None and not is_operator(context.actor):
        return Refusal(Code.FORBIDDEN, "only an operator may choose a seed")
    is_trusted = is_operator(context.actor) or is_service(context.actor)
    if not is_trusted and any(
        (command.rated, command.mode, command.pairing, command.bots, command.min_turns)
    ):
        cause = "only an operator or a service may set rated, mode, pairing, bots or min_turns"
        return Refusal(Code.FORBIDDEN, cause)
    if refusal := _check_brought(command, is_trusted):
        return refusal
    if command.min_turns and command.turn_seconds is None and command.bank is None:
        return Refusal(Code.BAD_COMMAND, "min_turns counts timed turns, so it needs turn_seconds or a bank")
    if command.start_by is not None and context.at > command.start_by:
        return Refusal(TOO_LATE, "the time by which the match had to start has passed")
    if refusal := _check_bots(game, command):
        return refusal
    if refusal := _check_seats(command.seats, game.min_seats, game.max_seats, game.name):
        return refusal
    teams = teams_of(game, len(command.seats))
    if isinstance(teams, Refusal):
        return teams
    options = read_options(game, command.setup)
    if isinstance(options, Refusal):
        return options

    sources = context.sources
    digest = sources.current_content(game.name) if game.content else None
    seed = sources.entropy() if command.seed is None else str(command.seed)
    content = pinned_content(game, digest, sources)
    events = game.setup(
        options, Opening(len(command.seats), command.rated, content, Dice(seed), command.brought)
    )
    if isinstance(events, Refusal):
        return events
    kernel_rules = _kernel_rules(context)
    is_held = kernel_rules > 1 and command.pairing and game.stakes
    stake = int((command.setup or {}).get("stake") or 0) if is_held else 0
    created = MatchCreated(
        game=game.name,
        seats=command.seats,
        rules=game.rules,
        content=digest,
        seed=seed,
        seed_hash=seed_hash(seed),
        rated=command.rated,
        undo=command.undo,
        turn_seconds=command.turn_seconds,
        origin=None,
        mode=command.mode,
        pairing=command.pairing,
        bots=command.bots,
        kernel_rules=kernel_rules,
        stake=stake,
        min_turns=command.min_turns,
        teams=teams,
        bank=command.bank,
        stand_in=game.stand_in if len(command.seats) > 2 else None,
        brought=command.brought,
    )
    match = new_match(game, created)
    decision = conclude(game, match, (created, *events), content, context.at, new_turn=True)
    return with_banks(game, match, decision, None, content, context.at)


def decide_fork(
    game: AnyGame, past: Sequence[Event], command: ForkMatch, context: Context
) -> Decision | Refusal:
    """A fork inherits the origin's events, less those undone, so it replays without its origin."""
    origin = past[0]
    assert isinstance(origin, MatchCreated)
    if isinstance(past[-1], MatchFinished):
        return Refusal(Code.MATCH_FINISHED, f"the match ends at version {command.at}; fork an earlier one")
    seats = origin.seats if command.seats is None else command.seats
    if refusal := _check_seats(seats, len(origin.seats), len(origin.seats), "this fork"):
        return refusal

    inherited: list[Event] = []
    for event in past[1:]:
        if isinstance(event, Reversed):
            inherited.pop()
        elif not isinstance(event, MatchDeadlineSet) and type(event) not in SIDE_EVENTS:
            inherited.append(event)
    seed = context.sources.entropy()
    created = replace(
        origin,
        seats=seats,
        rules=game.rules,
        seed=seed,
        seed_hash=seed_hash(seed),
        rated=False,
        undo=True,
        turn_seconds=None,
        bank=None,
        origin=Origin(command.origin, command.at),
        mode=None,
        pairing=None,
        bots=_bots_in_fork(game, seats, context),
        kernel_rules=_kernel_rules(context),
        stake=0,
        min_turns=0,
    )
    return Decision((created, *_without_takeovers(inherited)))


def _bots_in_fork(game: AnyGame, seats: Sequence[str], context: Context) -> tuple[str | None, ...]:
    """`audit` takes the stored ones: 0.1.0 seated none, and a game may since have gained or lost a bot."""
    for event in context.stored:
        if isinstance(event, MatchCreated):
            return event.bots
    bots = tuple(bot_seated_as(game, actor) for actor in seats)
    return bots if any(bots) else ()


def _without_takeovers(events: Sequence[Event]) -> list[Event]:
    """A seat that had left has its player back."""
    left = {event.seat for event in events if isinstance(event, MatchSeatTakenOver)}

    def is_leaving(event: Event) -> bool:
        if isinstance(event, MatchTimedOut):
            return event.forfeits and event.seat in left
        return isinstance(event, SeatResigned | MatchSeatTakenOver) and event.seat in left

    return [event for event in events if not is_leaving(event)]


def _kernel_rules(context: Context) -> int:
    stored = (event.kernel_rules for event in context.stored if isinstance(event, MatchCreated))
    return min(next(stored, KERNEL_RULES), KERNEL_RULES)


def _check_brought(command: CreateMatch, is_trusted: bool) -> Refusal | None:
    if command.brought and not is_trusted:
        return Refusal(Code.FORBIDDEN, "only an operator or a service may say what the seats brought")
    if command.brought and len(command.brought) != len(command.seats):
        return Refusal(Code.BAD_SEATS, "`brought` needs an object for each seat")
    return None


def _check_bots(game: AnyGame, command: CreateMatch) -> Refusal | None:
    if command.bots and len(command.bots) != len(command.seats):
        return Refusal(Code.BAD_SEATS, "`bots` needs a name or null for each seat")
    if not set(command.bots) <= {None, *bots_of(game)}:
        return Refusal(Code.BAD_SEATS, f"{game.name}'s bots are {', '.join(bots_of(game))}")
    return check_stand_in(game)


def check_stand_in(game: AnyGame) -> Refusal | None:
    if game.stand_in is None or game.stand_in in bots_of(game):
        return None
    bots = ", ".join(bots_of(game))
    return Refusal(Code.BAD_SEATS, f"{game.name}'s stand_in is {game.stand_in!r}, but its bots are {bots}")


def _check_seats(seats: Sequence[str], fewest: int, most: int, what: str) -> Refusal | None:
    if not fewest <= len(seats) <= most:
        wanted = str(most) if fewest == most else f"{fewest} to {most}"
        return Refusal(Code.BAD_SEATS, f"{what} takes {wanted} seats, not {len(seats)}")
    if len(set(seats)) < len(seats):
        return Refusal(Code.BAD_SEATS, "one actor can't hold two seats")
    return None
