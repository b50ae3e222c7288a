"""Who meets whom in a knockout and in a round robin, who moves first, and what a Swiss round must satisfy."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from runebus_contracts.tournaments import TournamentTerms
from runebus_domain.tournaments.state import Tournament

Group = tuple[int, ...]

FIRST, SECOND = 1, -1


class Past(NamedTuple):
    """What pairing must know of an entrant. `met` has seeds, and `seats` has `FIRST` or `SECOND` by match."""

    halves: int
    met: frozenset[int]
    seats: tuple[int, ...]
    had_bye: bool

    @property
    def must_sit(self) -> int:
        """`FIRST` or `SECOND` if the other would be a third in a row, or three ahead. Otherwise 0."""
        lead, lately = sum(self.seats), sum(self.seats[-2:])
        excess = lead if abs(lead) > 1 else lately if abs(lately) > 1 else 0
        return (excess < 0) - (excess > 0)

    @property
    def claim(self) -> tuple[int, ...]:
        """Of two players, the one with the greater claim moves first."""
        return (self.must_sit, -sum(self.seats), *(-seat for seat in reversed(self.seats)))


def pasts(state: Tournament) -> list[Past]:
    """By seed."""
    seed = {player: number for number, player in enumerate(state.progress.seeds)}
    halves, had_bye = [0] * len(seed), [False] * len(seed)
    met: list[set[int]] = [set() for _ in seed]
    seats: list[list[int]] = [[] for _ in seed]
    for board in (each for boards in state.all_boards() for each in boards):
        for place, player in enumerate(board.players):
            own = seed[player]
            halves[own] += board.halves[place]
            if len(board.players) == 1:
                had_bye[own] = True
                continue
            met[own].add(seed[board.players[1 - place]])
            if board.outcome != "forfeit":
                seats[own].append(SECOND if place else FIRST)
    return list(map(Past, halves, map(frozenset, met), map(tuple, seats), had_bye))


def in_seat_order(group: Group, past: Sequence[Past]) -> Group:
    return tuple(sorted(group, key=lambda seed: (past[seed].claim, -seed), reverse=True))


def round_count(terms: TournamentTerms, entrants: int) -> int:
    all_play_all, halvings = entrants - 1 + entrants % 2, (entrants - 1).bit_length()
    if terms.format == "swiss":
        return min(terms.rounds or halvings, all_play_all)
    return halvings if terms.format == "knockout" else all_play_all


def bracket(entrants: int) -> list[Group]:
    """A knockout's first round. The first seeds get the byes, and no two byes meet."""
    slots = [0]
    while len(slots) < entrants:
        slots = [seed for each in slots for seed in (each, 2 * len(slots) - 1 - each)]
    return [tuple(seed for seed in slots[at : at + 2] if seed < entrants) for at in range(0, len(slots), 2)]


def circle(entrants: int, round: int) -> list[Group]:
    """A round of a round robin, in seat order. Over all rounds, each moves first as often as second, or once
    more or less."""
    ring = entrants - 1 + entrants % 2
    apart = round - 1
    pairs: list[Group] = [((apart + step) % ring, (apart - step) % ring) for step in range(1, ring // 2 + 1)]
    pairs = [pair if step % 2 else pair[::-1] for step, pair in enumerate(pairs)]
    if entrants % 2:
        return [*pairs, (apart,)]
    return [*pairs, (ring, apart) if round % 2 == 0 else (apart, ring)]


def why_not_swiss(groups: Sequence[Group], field: Mapping[int, Past]) -> str | None:
    """The check of pairs that were worked out elsewhere."""
    if not groups:
        return "this round can be paired" if _surely_pairs(field) else None
    if sorted(seed for group in groups for seed in group) != sorted(field):
        return "each entrant must be paired exactly once"
    byes = [group[0] for group in groups if len(group) == 1]
    if len(byes) > 1 or any(field[seed].had_bye for seed in byes):
        return "a round has at most one bye, and nobody gets two"
    if any(group[1] in field[group[0]].met for group in groups if len(group) == 2):
        return "no pair may meet twice"
    return None


def _surely_pairs(field: Mapping[int, Past]) -> bool:
    """By Dirac's theorem, it can if everyone may still meet half the field. The bye counts as one of it."""
    has_bye = len(field) % 2
    choices = [
        len(field) - 1 - len(past.met & field.keys()) + (has_bye and not past.had_bye)
        for past in field.values()
    ]
    if has_bye:
        choices.append(sum(not past.had_bye for past in field.values()))
    return 2 * min(choices) >= len(field) + has_bye
