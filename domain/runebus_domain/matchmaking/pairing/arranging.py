"""A match that a server starts. Its pairing offers seats in place of claiming tickets."""

import msgspec

from runebus_contracts import ledger
from runebus_contracts import matchmaking_pairing as messages
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.matchmaking import MAX_SETUP_BYTES
from runebus_contracts.matchmaking_starts import MatchArranged, MatchStart, StartMatch, read_bot
from runebus_contracts.matchmaking_tickets import MatchmakingCode, MatchTerms, Mode
from runebus_contracts.messages import Event
from runebus_contracts.players import is_player
from runebus_domain.kernel import AnyGame, Context, bots_of, read_options, teams_of, unknown_game
from runebus_domain.matchmaking.pairing import opening
from runebus_domain.matchmaking.pairing.state import Pairing, evolve
from runebus_domain.matchmaking.pots import NO_BOTS
from runebus_domain.matchmaking.profile.requests import tidy_setup
from runebus_domain.matchmaking.terms import Games, current_terms, game_content
from runebus_domain.matchmaking.time_controls import time_control, with_chosen_time


def arrange(games: Games, command: StartMatch, context: Context) -> list[Event] | Refusal:
    if messages.pairing_of(messages.match_of(context.stream)) is None:
        return Refusal(
            Code.BAD_COMMAND, f"a pairing's token begins with {messages.TOKEN_PREFIX}, as in pairing.0.mm-x7"
        )
    if (game := games.get(command.game)) is None:
        return unknown_game(command.game, games)
    for stored in context.stored[:1]:
        # `audit` checks the request against the rules that it met.
        game = next((each for each in game.earlier if each.rules == getattr(stored, "rules", 0)), game)
    players = tuple(filter(is_player, command.seats))
    refusal = _check_seats(game, command, players) or _check_setup(game, command, players)
    refusal = refusal or _check_stake(game, command, players, context)
    if refusal := refusal or _check_pot(command, players, context):
        return refusal
    if isinstance(terms := _terms(game, command, context), Refusal):
        return terms
    rules = next((each.rules for each in context.stored if isinstance(each, MatchArranged)), game.rules)
    arranged = MatchArranged(
        terms, players, command.decks, command.stake, rules, context.at, opening.deadline_from(context)
    )
    return [arranged] if players else [arranged, opening.next_step(game, evolve(None, arranged), context)]


def start_of(stream: str, pairing: Pairing | None) -> MatchStart | None:
    """What became of a `start_match`, or None while its match is being set up."""
    if pairing is not None and pairing.step == "failed":
        return MatchStart(stream, error=pairing.fault, player=pairing.at_fault)
    has_begun = pairing is not None and (pairing.step == "playing" or pairing.finish is not None)
    return MatchStart(stream, messages.match_of(stream)) if has_begun else None


def _bots_by_seat(command: StartMatch) -> dict[int, str]:
    return {seat: read_bot(name)[0] for seat, name in enumerate(command.seats) if not is_player(name)}


def _check_seats(game: AnyGame, command: StartMatch, players: tuple[str, ...]) -> Refusal | None:
    fewest, most = game.min_seats, game.max_seats
    if not fewest <= len(command.seats) <= most:
        wanted = str(most) if fewest == most else f"{fewest} to {most}"
        return Refusal(Code.BAD_SEATS, f"{game.name} takes {wanted} seats, not {len(command.seats)}")
    named = [seat for seat in command.seats if seat in players or read_bot(seat)[1]]
    if len(set(named)) < len(named):
        return Refusal(Code.BAD_SEATS, "one player can't hold two seats")
    if not set(_bots_by_seat(command).values()) <= set(bots_of(game)):
        return Refusal(MatchmakingCode.UNKNOWN_BOT, f"{game.name}'s bots are {', '.join(bots_of(game))}")
    return None


def _check_setup(game: AnyGame, command: StartMatch, players: tuple[str, ...]) -> Refusal | None:
    setup = command.setup or {}
    if len(msgspec.json.encode(setup)) > MAX_SETUP_BYTES:
        return Refusal(Code.BAD_SETUP, f"a setup takes at most {MAX_SETUP_BYTES:,} bytes")
    if setup.get("stake") is not None:
        return Refusal(Code.BAD_SETUP, "give the stake as `stake`, and not in the setup, so that it is held")
    if command.decks and game.collection is None:
        return Refusal(MatchmakingCode.NO_DECKS, f"{game.name} is played without decks")
    if command.decks and setup.get("decks") is not None:
        return Refusal(
            Code.BAD_SETUP, "give `decks` from the players' albums, or the setup's own, and not both"
        )
    if strangers := sorted(command.decks.keys() - players):
        return Refusal(Code.BAD_SEATS, f"`decks` names {strangers[0]}, who has no seat")
    return options if setup and isinstance(options := read_options(game, setup), Refusal) else None


def _check_stake(
    game: AnyGame, command: StartMatch, players: tuple[str, ...], context: Context
) -> Refusal | None:
    if not command.stake:
        return None
    if game.stakes is None:
        return Refusal(MatchmakingCode.BAD_BID, f"no runes are staked in {game.name}")
    if len(players) < len(command.seats):
        return Refusal(MatchmakingCode.BAD_BID, "a bot has no wallet, so a match with one has no stake")
    if command.stake < (least := game.stakes.minimum(game_content(game, context.sources))):
        return Refusal(MatchmakingCode.BAD_BID, f"a stake is at least {least:,} runes, not {command.stake:,}")
    return None


def _check_pot(command: StartMatch, players: tuple[str, ...], context: Context) -> Refusal | None:
    if command.pot is None:
        return None
    if command.stake:
        return Refusal(MatchmakingCode.BAD_POT, "give a `stake` or a `pot`, and not both")
    if len(players) < len(command.seats):
        return NO_BOTS
    sources = context.sources
    known = ledger.currency_names(sources.content(sources.current_content(ledger.SERVICE), ledger.Currencies))
    if command.pot.currency not in known:
        cause = f"no currency is called {command.pot.currency!r}; there are: {', '.join(known)}"
        return Refusal(ledger.LedgerCode.UNKNOWN_CURRENCY, cause)
    return None


def _terms(game: AnyGame, command: StartMatch, context: Context) -> MatchTerms | Refusal:
    if isinstance(teams := teams_of(game, len(command.seats)), Refusal):
        return teams
    bots = _bots_by_seat(command)
    numbers = tuple(read_bot(seat)[1] for seat in command.seats)
    unrated: Mode = "private" if len(command.seats) - len(bots) > 1 else "bot"
    mode: Mode = "ladder" if command.rated else unrated
    time = time_control(current_terms(context.sources), game.name, mode)
    terms = MatchTerms(
        game.name,
        mode,
        len(command.seats),
        time.turn_seconds,
        command.undo,
        tidy_setup(game, command.setup),
        bots=tuple(bots.values()),
        min_turns=command.min_turns,
        teams=teams,
        bot_seats=tuple(bots),
        bot_numbers=numbers if any(numbers) else (),
        bank=time.bank,
        pot=command.pot,
    )
    return with_chosen_time(terms, command.turn_seconds, command.bank)
