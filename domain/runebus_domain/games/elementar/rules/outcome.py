"""Whether the battle is over, and how the seats rank."""

from runebus_domain.games.elementar.model.state import State
from runebus_domain.kernel import Result


def result(state: State) -> Result | None:
    standing = len(state.factions) - sum(map(len, state.eliminated))
    if standing > 1:
        return None if state.drawn_by is None else Result(_ranks(state), state.drawn_by)
    return Result(_ranks(state), "last_faction_standing" if standing else "mutual_destruction")


def _ranks(state: State) -> tuple[int, ...]:
    """A seat's rank is 1 more than the number of seats that outlasted it."""
    ranks = [1] * len(state.factions)
    outlasting = len(state.factions)
    for group in state.eliminated:
        outlasting -= len(group)
        for seat in group:
            ranks[seat] = 1 + outlasting
    return tuple(ranks)
