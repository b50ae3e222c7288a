"""A first opponent: it spends part of its budget on a random army, and then lets the battle run."""

from runebus_domain.games.army.model.commands import PlayOut
from runebus_domain.games.army.model.content import Content
from runebus_domain.games.army.model.state import View
from runebus_domain.games.army.rules.recruiting import army_template
from runebus_domain.kernel import BotTurn, Command

PERCENT_SPENT = 50


def militia(turn: BotTurn[Content]) -> Command:
    view: View = turn.view
    if all(view.ready):
        return PlayOut()
    budget = max(view.terms.budget * PERCENT_SPENT // 100, turn.content.cheapest)
    return army_template(budget, turn.content).fill_at_random(turn.dice)
