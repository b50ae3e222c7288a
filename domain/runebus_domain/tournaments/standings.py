"""Points, tie-breaks and ranks. Unplayed rounds count as in FIDE's tie-break regulations of 2023."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from runebus_contracts.tournaments import DRAW, WIN, EntrantStanding, Format
from runebus_domain.tournaments.state import Board, Tournament


class Round(NamedTuple):
    """One entrant's round. It has an `opponent` only if it counts as played."""

    halves: int
    opponent: str | None
    was_there: bool


class Score(NamedTuple):
    """`points` and `buchholz` are in halves, and `sonneborn_berger` in quarters."""

    points: int
    buchholz: int
    sonneborn_berger: int
    wins: int


ABSENT = Round(0, None, was_there=False)


def scores(cards: Mapping[str, Sequence[Round]], *, is_swiss: bool) -> dict[str, Score]:
    """In a Swiss, a round that wasn't played counts as one against an opponent with one's own points."""
    points = {player: sum(each.halves for each in card) for player, card in cards.items()}
    as_opponent = {player: _as_opponent(card) for player, card in cards.items()} if is_swiss else points
    found = {}
    for player, card in cards.items():
        unplayed = points[player] if is_swiss else 0
        met = [unplayed if each.opponent is None else as_opponent[each.opponent] for each in card]
        weighted = sum(theirs * each.halves for theirs, each in zip(met, card, strict=True))
        found[player] = Score(points[player], sum(met), weighted, sum(each.halves == WIN for each in card))
    return found


def _as_opponent(card: Sequence[Round]) -> int:
    """The rounds after a player has gone count as draws, so that those who met them don't suffer for it."""
    stayed = max((number for number, each in enumerate(card, 1) if each.was_there), default=0)
    return sum(each.halves for each in card[:stayed]) + DRAW * (len(card) - stayed)


def cards_of(
    players: Iterable[str], rounds: Sequence[Sequence[Board]], format: Format
) -> dict[str, list[Round]]:
    """A board that is still being played is on no card."""
    cards: dict[str, list[Round]] = {player: [] for player in players}
    for boards in rounds:
        for board in boards:
            # In a round robin everyone has the same opponents, so a forfeit counts as played.
            is_played = board.outcome == "played" or (format != "swiss" and len(board.players) == 2)
            for seat, halves in enumerate(board.halves):
                opponent = board.players[1 - seat] if is_played else None
                was_there = board.outcome != "forfeit" or halves > 0
                cards[board.players[seat]].append(Round(halves, opponent, was_there))
        for player in cards.keys() - {player for board in boards for player in board.players}:
            cards[player].append(ABSENT)
    return cards


def standings(state: Tournament) -> list[EntrantStanding]:
    """Best first. Those who share a rank are in the order of their seeds."""
    format, rounds = state.terms.format, state.all_boards()
    players = [each.player for each in state.in_order()]
    score = scores(cards_of(players, rounds, format), is_swiss=format == "swiss")
    merit: dict[str, tuple[int, ...]]
    if format == "knockout":
        last = {
            each: number for number, boards in enumerate(rounds) for board in boards for each in board.players
        }
        merit = {each: (not state.entrants[each].knocked_out, last.get(each, 0)) for each in players}
    elif format == "round-robin":
        merit = {each: (own.points, own.sonneborn_berger, own.wins) for each, own in score.items()}
    else:
        merit = dict(score)
    ranks: dict[tuple[int, ...], int] = {}
    table = []
    for place, player in enumerate(sorted(players, key=merit.__getitem__, reverse=True), 1):
        own = score[player]
        figures = in_points(own.points), in_points(own.buchholz), in_points(own.sonneborn_berger, 4)
        table.append(EntrantStanding(ranks.setdefault(merit[player], place), player, *figures, own.wins))
    return table


def in_points(parts: int, per_point: int = WIN) -> int | float:
    return parts / per_point if parts % per_point else parts // per_point
