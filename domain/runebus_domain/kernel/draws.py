"""A draw by agreement. Every person who is still in the match must agree, and no bot is asked."""

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.limits import MAX_DRAW_OFFERS_PER_SEAT
from runebus_contracts.match import (
    AGREEMENT,
    MatchAcceptDraw,
    MatchDeclineDraw,
    MatchDrawAccepted,
    MatchDrawDeclined,
    MatchDrawOffered,
    MatchOfferDraw,
)
from runebus_contracts.messages import Command
from runebus_domain.kernel.decider import Decision
from runebus_domain.kernel.game import AnyGame, Result
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.results import finish, shared, turns_owed
from runebus_domain.kernel.side_state import played_version
from runebus_domain.kernel.stand_ins import people_playing

_OFFER: list[Command] = [MatchOfferDraw()]
_ANSWERS: list[Command] = [MatchAcceptDraw(), MatchDeclineDraw()]


def decide_draw(game: AnyGame, match: Match, command: Command, seat: int, version: int) -> Decision | Refusal:
    if not game.draws:
        return Refusal(Code.NO_DRAW, f"{game.name} has no draws by agreement")
    if game.is_busy(match.state):
        return Refusal(Code.MATCH_BUSY, "the last move is still being played out")
    people = _people(game, match)
    if seat not in people:
        return Refusal(Code.NO_DRAW, "only a person who is still in the match has a say in a draw")
    offer = open_offer(game, match)
    if offer is None:
        if isinstance(command, MatchOfferDraw):
            return _offer(match, seat, people, version)
        return Refusal(Code.NO_DRAW_OFFER, "no offer of a draw is open; one lapses when play goes on")
    if seat not in offer.awaited:
        return Refusal(Code.NO_DRAW_OFFER, "you have agreed to this draw already, and others must answer")
    if isinstance(command, MatchDeclineDraw):
        return Decision([MatchDrawDeclined(seat)])
    # Two offers that cross are an agreement.
    ending = finish(match, _drawn(game, match)) if offer.awaited == (seat,) else ()
    return Decision([MatchDrawAccepted(seat), *ending])


def open_offer(game: AnyGame, match: Match) -> MatchDrawOffered | None:
    """With the seats that have still to accept. It lapses if its maker, or one of those, is put out."""
    if match.finished is not None or match.side is None or (offer := match.side.offer) is None:
        return None
    return None if any(game.is_out(match.state, seat) for seat in (offer.seat, *offer.awaited)) else offer


def draw_commands(game: AnyGame, match: Match, seat: int, version: int) -> list[Command]:
    """Those that would be accepted from the seat."""
    if not game.draws or match.finished is not None:
        return []
    commands = _ANSWERS if open_offer(game, match) else _OFFER
    return [each for each in commands if type(decide_draw(game, match, each, seat, version)) is Decision]


def _offer(match: Match, seat: int, people: list[int], version: int) -> Decision | Refusal:
    teams = match.created.teams or range(len(match.created.seats))
    if len({teams[each] for each in people}) < 2:
        return Refusal(Code.NO_DRAW, "a draw needs a person on another side to agree, and bots never do")
    if match.created.min_turns and any(turns_owed(match, each) for each in people):
        cause = f"it is too early for a result: each seat must first play {match.created.min_turns} turns"
        return Refusal(Code.NO_DRAW, cause)
    if (side := match.side) is not None:
        if side.seats[seat].offers >= MAX_DRAW_OFFERS_PER_SEAT:
            cause = f"a seat may offer a draw {MAX_DRAW_OFFERS_PER_SEAT} times in a match"
            return Refusal(Code.TOO_MANY_DRAW_OFFERS, cause)
        if side.seats[seat].offered_after == played_version(side, version):
            return Refusal(Code.TOO_MANY_DRAW_OFFERS, "play must go on before you offer a draw again")
    return Decision([MatchDrawOffered(seat, tuple([each for each in people if each != seat]))])


def _people(game: AnyGame, match: Match) -> list[int]:
    return [seat for seat in people_playing(match) if not game.is_out(match.state, seat)]


def _drawn(game: AnyGame, match: Match) -> Result:
    """The teams that are still in share first place and the stakes."""
    seats = range(len(match.created.seats))
    teams = match.created.teams or seats
    still_in = {teams[seat] for seat in seats if not game.is_out(match.state, seat)}
    first = [seat for seat in seats if teams[seat] in still_in]
    ranks = tuple(1 if seat in first else len(first) + 1 for seat in seats)
    return Result(ranks, AGREEMENT, shared(match.created.stake * len(seats), first, len(seats)))
