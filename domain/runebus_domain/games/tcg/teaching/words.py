"""A move as advice, and why a duel ended."""

from runebus_domain.games.tcg.catalogue.text import listed
from runebus_domain.games.tcg.model.commands import (
    Activate,
    AnyCommand,
    Cancel,
    Equip,
    PlaceSupport,
    PlayCard,
    Summon,
)
from runebus_domain.games.tcg.model.content import Content
from runebus_domain.games.tcg.model.fighter import reach
from runebus_domain.games.tcg.model.state import Order
from runebus_domain.games.tcg.model.view import SideView, View
from runebus_domain.games.tcg.rules.planning import read_order
from runebus_domain.kernel import MatchFinished

_STANCES = {"dodge": "dodges", "block": "blocks", "charge": "charges for a heavy attack"}


def ending(view: View, finished: MatchFinished, content: Content) -> str | None:
    loser = finished.ranks.index(2) if 2 in finished.ranks else None
    match finished.reason:
        case "runes" if loser is not None:
            return f"Attacks took the last of seat {loser}'s life in round {view.round}."
        case "cards" if loser is not None:
            return f"Seat {loser} had no card left in deck or hand, which loses the duel."
        case "runes" | "cards":
            return f"Both players ran out of life or cards at once, in round {view.round}."
        case "round_limit":
            less, more = sorted(side.life for side in view.sides)
            lead = "both players had the same life" if loser is None else f"seat {1 - loser} had more life"
            return f"Round {view.round} was the last, and {lead}: {more:,} to {less:,}."
    return None


def advice(view: View, seat: int, move: AnyCommand, content: Content) -> str:
    mine, cards = view.sides[seat], content.cards
    match move:
        case Summon():
            paid = listed([_unit(mine, slot) for slot in move.tributes])
            return f"Summon {cards[move.card].name} to slot {move.slot}{paid and f', and give up {paid}'}"
        case PlaceSupport():
            return f"Place {cards[move.card].name} as your support"
        case Equip():
            return f"Equip {_unit(mine, move.slot)} with {cards[move.card].name}"
        case PlayCard():
            return f"Play {cards[move.card].name}{_taking(move.pick, content)}"
        case Activate():
            return f"Activate {_unit(mine, move.slot)}{_taking(move.pick, content)}"
        case Cancel(slot=slot):
            if slot is None:
                return f"Spend {cards[move.card].name} to destroy {cards[move.source].name}"
            effect = f"the effect of {cards[move.source].name} on {_unit(view.sides[move.seat], slot)}"
            return f"Spend {cards[move.card].name} to cancel {effect}"
    orders = [
        _order(view, seat, order) if (order := read_order(text)) else _arming(mine, text, content)
        for text in move.orders
    ]
    return f"Seal this plan: {'; '.join(orders)}" if orders else "Seal your plan with no orders"


def _order(view: View, seat: int, order: Order) -> str:
    mine, theirs = view.sides[seat], view.sides[1 - seat]
    who, unit = _unit(mine, order.slot), mine.field[order.slot]
    assert unit is not None
    if order.action == "move":
        return f"{who} moves to slot {order.target}"
    if order.action == "item":
        return f"{who} uses {next(worn.card.name for worn in unit.gear if worn.place == 'item')}"
    if order.action in _STANCES:
        return f"{who} {_STANCES[order.action]}"
    move = next(each for each in unit.moves if each.kind == order.action)
    if move.power and not any(theirs.field[slot] for slot in reach(order.slot, move.range)):
        return f"{who} uses {move.name} on seat {1 - seat}, who has no unit in the way"
    aim = "" if order.target is None else f" on {_unit(theirs, order.target)}"
    return f"{who} uses {move.name}{aim}"


def _arming(mine: SideView, text: str, content: Content) -> str:
    where, *_, card = text.split(":")
    if where == "hand":
        return f"arm {content.cards[int(card)].name} from your hand"
    return f"{_unit(mine, int(where))} arms its counter"


def _unit(side: SideView, slot: int) -> str:
    unit = side.field[slot]
    return f"slot {slot}" if unit is None else f"{unit.card.name} in slot {slot}"


def _taking(pick: int | None, content: Content) -> str:
    return "" if pick is None else f", and take {content.cards[pick].name}"
