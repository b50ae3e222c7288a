"""A beginner's opponent. It shows how a duel goes, with a few weak units and plain attacks."""

from runebus_domain.games.tcg.model.commands import Plan, Summon
from runebus_domain.games.tcg.model.content import Content
from runebus_domain.games.tcg.model.view import View
from runebus_domain.games.tcg.rules.planning import read_order
from runebus_domain.kernel import BotTurn, Command

MOST_UNITS = 2
# The percentage of turns on which each unit attacks.
EAGERNESS = 50


def squire(turn: BotTurn[Content]) -> Command:
    return _summon(turn) or _plan(turn)


def _summon(turn: BotTurn[Content]) -> Summon | None:
    """Its weakest unit, in every other round."""
    view: View = turn.view
    mine, cards = view.sides[turn.seat], turn.content.cards
    is_full = sum(unit is not None for unit in mine.field) >= MOST_UNITS
    # Playing the last card loses the duel.
    if is_full or view.round % 2 == 0 or mine.deck_size + mine.hand_size == 1:
        return None
    summons = [move for move in turn.moves if isinstance(move, Summon)]
    plain = [move for move in summons if cards[move.card].category not in ("bosses", "spirits")]
    # It keeps to the player's units, so that there is a fight to learn from.
    theirs = view.sides[1 - turn.seat].field
    return min(
        turn.dice.shuffled(plain, "slot"),
        key=lambda move: (cards[move.card].stats.attack, theirs[move.slot] is None),
        default=None,
    )


def _plan(turn: BotTurn[Content]) -> Plan:
    attacks: dict[int, str] = {}
    for template in turn.templates:
        for option in template.options:
            if (order := read_order(option.value)) is not None and order.action == "light":
                attacks.setdefault(order.slot, option.value)
    return Plan(tuple(text for slot, text in attacks.items() if turn.dice.chance(EAGERNESS, "attack", slot)))
