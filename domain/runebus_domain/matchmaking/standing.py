"""A player's standing in one game, and the sums behind it: trophies, arenas and skill."""

from collections.abc import Sequence

from msgspec import Struct

from runebus_contracts.matchmaking_tickets import MAX_SKILL, NEW_SKILL, NO_CHANGE, Mode, Outcome, Skill
from runebus_domain.kernel import Arena, seats_by_team

SCALE = 1_000
LEAST_SIGMA = 100


class Results(Struct, frozen=True):
    wins: int = 0
    losses: int = 0
    draws: int = 0

    def counting(self, outcome: Outcome, count: int) -> "Results":
        return Results(
            self.wins + count * (outcome == "win"),
            self.losses + count * (outcome == "loss"),
            self.draws + count * (outcome == "draw"),
        )


class Standing(Struct, frozen=True):
    """Trophies never fall below `checkpoint`. Each queue has its own skill, so neither can rig the other.

    The seasons that ended up to the time `since` have been applied, in that many `resets`.
    """

    wins: int = 0
    losses: int = 0
    draws: int = 0
    on_ladder: bool = False
    trophies: int = 0
    checkpoint: int = 0
    casual_skill: Skill = NEW_SKILL
    ladder_skill: Skill = NEW_SKILL
    ladder: Results = Results()
    since: int = 0
    resets: int = 0
    has_played_season: bool = False

    def skill(self, mode: Mode) -> Skill:
        return self.ladder_skill if mode == "ladder" else self.casual_skill


def arena_number(arenas: Sequence[Arena], trophies: int) -> int:
    """How many of the arenas have been reached."""
    return sum(arena.trophies <= trophies for arena in arenas)


def checkpoint_at(arenas: Sequence[Arena], trophies: int) -> int:
    return max((each.trophies for each in arenas if each.checkpoint and each.trophies <= trophies), default=0)


def skill_changes(
    skills: Sequence[Skill], ranks: Sequence[int], teams: Sequence[int] = (), left: Sequence[int] = ()
) -> list[Skill]:
    """Changes and not new ratings, because a player may have finished another match meanwhile.

    A seat that `left` is rated as if its team had come last.
    """
    sides = seats_by_team(teams, len(ranks))
    if len(sides) == 1:
        return [NO_CHANGE] * len(ranks)
    places = [min(ranks[seat] for seat in side) for side in sides]
    changes = _rated(skills, sides, places)
    for team, side in enumerate(sides):
        if leavers := [seat for seat in side if seat in left]:
            as_last = _rated(skills, sides, [*places[:team], max(places) + 1, *places[team + 1 :]])
            changes.update({seat: as_last[seat] for seat in leavers})
    return [changes[seat] for seat in range(len(ranks))]


def _rated(
    skills: Sequence[Skill], sides: Sequence[Sequence[int]], places: Sequence[int]
) -> dict[int, Skill]:
    from openskill.models import PlackettLuce  # Slow to import, and only a settlement needs it.

    # Its defaults, named so that a later openskill can't make `audit` differ.
    model = PlackettLuce(beta=25 / 6, kappa=0.0001, tau=25 / 300)
    before = [
        [model.rating(skills[seat].mu / SCALE, skills[seat].sigma / SCALE) for seat in side] for side in sides
    ]
    return {
        seat: _bounded(round(new.mu * SCALE) - skills[seat].mu, round(new.sigma * SCALE) - skills[seat].sigma)
        for side, after in zip(sides, model.rate(before, ranks=list(places)), strict=True)
        for seat, new in zip(side, after, strict=True)
    }


def shifted(skill: Skill, change: Skill, sign: int = 1) -> Skill:
    return _bounded(skill.mu + sign * change.mu, max(skill.sigma + sign * change.sigma, LEAST_SIGMA))


def _bounded(*figures: int) -> Skill:
    return Skill(*(min(max(figure, -MAX_SKILL), MAX_SKILL) for figure in figures))
