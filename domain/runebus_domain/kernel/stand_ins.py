"""A bot takes over a seat that leaves: when it may, and who then plays each seat."""

from collections.abc import Collection

from runebus_contracts.match import MatchSeatTakenOver
from runebus_domain.kernel.match import Match, seat_behind, stand_in_actor
from runebus_domain.kernel.teams import seats_by_team


def bots_playing(match: Match) -> tuple[str | None, ...]:
    """By seat, the bot that the server is to play there, or None."""
    created = match.created
    seated = created.bots or (None,) * len(created.seats)
    return tuple(created.stand_in if seat in match.left else bot for seat, bot in enumerate(seated))


def people_playing(match: Match) -> list[int]:
    """The seats that no bot plays, be it the server's or a program's own."""
    bots = match.created.bots
    return [
        seat
        for seat, actor in enumerate(match.created.seats)
        if not (actor.startswith("bot.") or seat in match.left or (bots and bots[seat]))
    ]


def actor_of(match: Match, seat: int) -> str:
    """The actor whose commands the seat takes."""
    return stand_in_actor(match.created, seat) if seat in match.left else match.created.seats[seat]


def seat_of(match: Match, actor: str) -> int | None:
    """The seat that the actor may play. Whoever has left has none."""
    seat = seat_behind(match.created, actor)
    return seat if seat is not None and actor_of(match, seat) == actor else None


def take_over(match: Match, leaving: Collection[int]) -> list[MatchSeatTakenOver]:
    """Nothing unless a person stays, and has a rival who stays too. No bot stands in for another."""
    created = match.created
    if created.stand_in is None:
        return []
    seats, bots = range(len(created.seats)), bots_playing(match)
    if any(bots[seat] for seat in leaving):
        return []
    staying = {*seats} - {*match.left, *leaving}
    teams = seats_by_team(created.teams, len(seats))
    has_rivals = sum(not staying.isdisjoint(team) for team in teams) >= min(len(teams), 2)
    has_person = not staying.isdisjoint(people_playing(match))
    return [MatchSeatTakenOver(seat, created.stand_in) for seat in leaving if has_rivals and has_person]
