"""A first opponent: it spends a quarter of its budget on the cheapest unit, and then lets the battle run."""

from runebus_domain.games.army.model.commands import PlayOut, Recruit
from runebus_domain.games.army.model.content import MAX_UNITS, Content
from runebus_domain.games.army.model.state import View
from runebus_domain.kernel import BotTurn, Command


def militia(turn: BotTurn[Content]) -> Command:
    view: View = turn.view
    if all(view.ready):
        return PlayOut()
    kind, unit = min(turn.content.units.items(), key=lambda each: each[1].cost)
    return Recruit((kind,) * min(max(view.terms.budget // 4 // unit.cost, 1), MAX_UNITS))
