"""What the pages tell a player of the army battle."""

from itertools import groupby

from runebus_domain.games.army.model.commands import AnyCommand, PlayOut, Step
from runebus_domain.games.army.model.content import Content
from runebus_domain.games.army.model.state import LETTERS, View
from runebus_domain.kernel import MatchFinished, Teaching


def ending(view: View, finished: MatchFinished, content: Content) -> str:
    match finished.reason:
        case "both_destroyed":
            return f"The last units of both armies fell together, in turn {view.turn:,}."
        case "stalemate":
            return f"No unit fell for {view.terms.quiet_limit:,} turns in a row."
        case "turn_limit":
            return f"Both armies still stood after {view.terms.turn_limit:,} turns."
    winner = finished.ranks.index(1)
    standing = len(view.armies[winner])
    return (
        f"Seat {1 - winner}'s last unit fell in turn {view.turn:,}. "
        f"Seat {winner} had {standing:,} {'unit' if standing == 1 else 'units'} left."
    )


def advice(view: View, seat: int, move: AnyCommand, content: Content) -> str:
    if isinstance(move, Step | PlayOut):
        return "There is nothing left to choose: step through the battle, or play it out"
    if move.random:
        return "Take a random army"
    squads = (f"{len(list(units))} {content.units[kind].name}" for kind, units in groupby(move.units))
    return f"From the front, recruit {', then '.join(squads)}"


TEACHING = Teaching(
    label=lambda view, seat, content: f"Army {LETTERS[seat]}",
    ending=ending,
    advice=advice,
    beginner_bot="militia",
    bot_names={"general": "Veteran bot"},
)
