"""What the pages tell a player of ElementarClash."""

from collections.abc import Iterator

from runebus_domain.games.elementar.console.words import title
from runebus_domain.games.elementar.model.commands import AnyCommand, Attack, EndTurn, Move
from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.events import UnitDied
from runebus_domain.games.elementar.model.state import State
from runebus_domain.games.elementar.rules.turns import upkeep
from runebus_domain.kernel import Caution, MatchFinished, Teaching


def label(state: State, seat: int, content: Content) -> str | None:
    return title(state.factions[seat]) if state.factions else None


def cautions(state: State, seat: int, content: Content) -> Iterator[Caution]:
    """The land takes its toll before any dice are rolled, so a seat can see that it will be wiped out."""
    army = state.army(seat) if seat == state.active_seat else {}
    if army and all(upkeep(content.fighter(state, each))[-1:] == [UnitDied(each)] for each in army):
        yield Caution(EndTurn, "The land will kill all your units when this turn ends, and you will be out.")


def ending(state: State, finished: MatchFinished, content: Content) -> str:
    match finished.reason:
        case "mutual_destruction":
            return f"The last factions' units all fell at once, in round {state.round}."
        case "no_attacks":
            return f"Nobody attacked for {content.rules.quiet_round_limit} rounds in a row."
        case "round_limit":
            return f"More than one faction still stood after the last round, {state.round_limit}."
    winner, last = finished.ranks.index(1), state.eliminated[-1]
    fallen = " and ".join(f"seat {seat}" for seat in last)
    return (
        f"The last unit of {fallen} fell in round {state.round}. "
        f"Seat {winner} leads the only faction left, {title(state.factions[winner])}."
    )


def advice(state: State, seat: int, move: AnyCommand, content: Content) -> str:
    if isinstance(move, Move):
        return f"Move {move.unit} to {move.to}"
    return f"Attack {move.target} with {move.unit}" if isinstance(move, Attack) else "End your turn"


TEACHING = Teaching(
    label=label,
    cautions=cautions,
    ending=ending,
    advice=advice,
    beginner_bot="novice",
    bot_names={"tactician": "Veteran bot"},
)
