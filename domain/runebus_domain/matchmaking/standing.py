"""A player's standing in one game, and the sums behind it: outcomes, trophies, arenas and skill."""

from collections.abc import Sequence

from msgspec import Struct

from runebus_contracts.matchmaking_tickets import MAX_SKILL, NEW_SKILL, Mode, Outcome, Skill
from runebus_domain.kernel import Arena

SCALE = 1_000
LEAST_SIGMA = 100


class Standing(Struct, frozen=True):
    """Trophies never fall below `checkpoint`. Each queue has its own skill, so neither can rig the other."""

    wins: int = 0
    losses: int = 0
    draws: int = 0
    on_ladder: bool = False
    trophies: int = 0
    checkpoint: int = 0
    casual_skill: Skill = NEW_SKILL
    ladder_skill: Skill = NEW_SKILL

    def skill(self, mode: Mode) -> Skill:
        return self.ladder_skill if mode == "ladder" else self.casual_skill


def outcome_of(ranks: Sequence[int], seat: int) -> Outcome:
    if ranks[seat] > min(ranks):
        return "loss"
    return "win" if ranks.count(ranks[seat]) == 1 else "draw"


def arena_number(arenas: Sequence[Arena], trophies: int) -> int:
    """How many of the arenas have been reached."""
    return sum(arena.trophies <= trophies for arena in arenas)


def checkpoint_at(arenas: Sequence[Arena], trophies: int) -> int:
    return max((each.trophies for each in arenas if each.checkpoint and each.trophies <= trophies), default=0)


def skill_changes(skills: Sequence[Skill], ranks: Sequence[int]) -> list[Skill]:
    """Changes and not new ratings, because a player may have finished another match meanwhile."""
    from openskill.models import PlackettLuce  # Slow to import, and only a settlement needs it.

    # Its defaults, named so that a later openskill can't make `audit` differ.
    model = PlackettLuce(beta=25 / 6, kappa=0.0001, tau=25 / 300)
    teams = [[model.rating(skill.mu / SCALE, skill.sigma / SCALE)] for skill in skills]
    return [
        _bounded(round(new.mu * SCALE) - old.mu, round(new.sigma * SCALE) - old.sigma)
        for old, (new,) in zip(skills, model.rate(teams, ranks=list(ranks)), strict=True)
    ]


def shifted(skill: Skill, change: Skill, sign: int = 1) -> Skill:
    return _bounded(skill.mu + sign * change.mu, max(skill.sigma + sign * change.sigma, LEAST_SIGMA))


def _bounded(*figures: int) -> Skill:
    return Skill(*(min(max(figure, -MAX_SKILL), MAX_SKILL) for figure in figures))
