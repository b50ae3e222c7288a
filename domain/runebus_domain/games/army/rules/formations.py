"""The geometry of the formations. A place is an index into an army."""

from collections.abc import Collection, Iterator, Mapping

from runebus_domain.games.army.model.events import Shift
from runebus_domain.games.army.model.state import Formation

# The places in a rank. A wall closes its gaps and has neighbours just as a column does.
WIDTH: Mapping[Formation, int] = {"column": 1, "wall": 1, "three_wide": 3}


def front_size(formation: Formation, own: int, enemy: int) -> int:
    """How many places, from the first, have an enemy opposite."""
    return min(own, enemy) if formation == "wall" else min(own, enemy, WIDTH[formation])


def neighbours(formation: Formation, place: int, size: int) -> list[int]:
    width = WIDTH[formation]
    near = [place - width] if place >= width else []
    if place % width:
        near.append(place - 1)
    if (place + 1) % width and place + 1 < size:
        near.append(place + 1)
    if place + width < size:
        near.append(place + width)
    return near


def within_range(formation: Formation, place: int, reach: int) -> range:
    """The enemy's places within `reach`. Units that face each other are 1 apart."""
    if formation == "wall":
        return range(place - reach + 1, place + reach)
    width = WIDTH[formation]
    return range((reach - place // width) * width)


def close_ranks(formation: Formation, size: int, dead: Collection[int]) -> list[int]:
    """The survivors' old places, in their new order."""
    width = WIDTH[formation]
    if width == 1:
        return [place for place in range(size) if place not in dead]
    ranks = [
        [place for place in range(top, min(top + width, size)) if place not in dead]
        for top in range(0, size, width)
    ]
    behind = 0
    for number, rank in enumerate(ranks):
        behind = max(behind, number + 1)
        while len(rank) < width and behind < len(ranks):
            if ranks[behind]:
                rank.append(ranks[behind].pop())
            else:
                behind += 1
    return [place for rank in ranks for place in rank]


def shifts(formation: Formation, seat: int, order: list[int]) -> Iterator[Shift]:
    """`order` in a few runs: units that stand behind one another mostly move alike."""
    width = WIDTH[formation]
    for lane in range(width):
        first = lane
        for place in range(lane, len(order), width):
            following = place + width
            if following >= len(order) or order[following] != order[place] + width:
                if order[first] != first:
                    yield Shift(seat, order[first], first, (following - first) // width, width)
                first = following
