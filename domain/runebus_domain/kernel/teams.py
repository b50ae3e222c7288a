"""Which seats play together."""

from collections.abc import Sequence

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.limits import MAX_SEATS
from runebus_domain.kernel.game import AnyGame


def teams_of(game: AnyGame, seats: int) -> tuple[int, ...] | Refusal:
    """Each seat's team at a table of that size, or nothing if each seat plays for itself."""
    given = () if game.teams is None else game.teams(seats)
    if not isinstance(given, Sequence) or len(given) not in (0, seats):
        fault = f"one team for each of the {seats} seats"
    elif not all(type(team) is int and 0 <= team <= MAX_SEATS for team in given):
        fault = f"whole numbers from 0 to {MAX_SEATS}"
    else:
        return tuple(given)
    return Refusal(Code.BAD_SEATS, f"{game.name}'s teams({seats}) must give {fault}, not {given!r:.100}")


def seats_by_team(teams: Sequence[int], seats: int) -> list[list[int]]:
    """The seats of each team, in the order of the teams' numbers. Without teams, each seat is alone."""
    teams = teams or range(seats)
    return [[seat for seat in range(seats) if teams[seat] == team] for team in sorted(set(teams))]


def ranks_by_team(ranks: Sequence[int], teams: Sequence[int]) -> tuple[int, ...]:
    """Each seat gets the best rank in its team, so that no game can have a team both win and lose."""
    if not teams:
        return tuple(ranks)
    return tuple(
        min(rank for rank, other in zip(ranks, teams, strict=True) if other == team) for team in teams
    )
