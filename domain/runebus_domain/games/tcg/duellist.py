"""A bot that deploys whatever gains most, then gives each unit its best action. It sees only its own view."""

from msgspec.structs import astuple

from runebus_domain.games.tcg.model.cards import AREA, GEAR, HOSTILE, Card, Effect, Move
from runebus_domain.games.tcg.model.commands import (
    Activate,
    Cancel,
    Equip,
    PlaceSupport,
    Plan,
    PlayCard,
    Summon,
)
from runebus_domain.games.tcg.model.content import Content
from runebus_domain.games.tcg.model.fighter import reach
from runebus_domain.games.tcg.model.state import Order
from runebus_domain.games.tcg.model.view import UnitView, View
from runebus_domain.games.tcg.rules.damage import PLAYER, damage
from runebus_domain.games.tcg.rules.planning import read_order
from runebus_domain.kernel import BotTurn, Command


def duellist(turn: BotTurn[Content]) -> Command:
    return _Duellist(turn).choose()


def _worth(card: Card) -> float:
    """Roughly, and only against other cards of its kind."""
    power = max((move.power for move in card.moves), default=0)
    return card.hp / 3 + sum(astuple(card.stats)) + power / 4 + 20 * len(card.effects) + 400 * card.mimic


class _Duellist:
    def __init__(self, turn: BotTurn[Content]) -> None:
        view: View = turn.view
        assert view.own is not None
        self.turn, self.view, self.rules = turn, view, turn.content.rules
        self.mine, self.theirs = view.sides[turn.seat], view.sides[1 - turn.seat]
        self.hand = {card.id: card for card in view.own.hand}
        self.units = [unit for unit in self.mine.field if unit is not None]
        self.has_class = any(unit.card.category == "classes" for unit in self.units)
        # What the units that already have orders should deal to each opposing slot.
        self.dealt = [0.0] * len(self.theirs.field)

    def choose(self) -> Command:
        # Playing the last card loses the duel.
        if self.mine.deck_size + self.mine.hand_size > 1:
            best = max(self.turn.moves, key=self._gain)
            if self._gain(best) > 0:
                return best
        return self._plan()

    def _gain(self, command: Command) -> float:
        match command:
            case PlayCard() | Activate():
                return self._effect_gain(command)
            case PlaceSupport():
                return 5_000
            case Summon():
                return self._summon_gain(command)
            case Equip():
                return self._gear_gain(self.hand[command.card], self._unit(command.slot))
            case Cancel():
                return 2 if command.slot is None else 1
        return 0

    def _unit(self, slot: int) -> UnitView:
        unit = self.mine.field[slot]
        assert unit is not None
        return unit

    def _effect_gain(self, command: PlayCard | Activate) -> float:
        if command.pick is not None:
            card = self.turn.content.cards[command.pick]
            return 10_000 + _worth(card) + 500 * (card.category == "classes" and not self.has_class)
        if isinstance(command, PlayCard):
            return 10_000 * self._is_useful(self.hand[command.card].effects[0], None)
        offered = self._unit(command.slot).card
        effect = offered.effect("activate")
        if effect is not None and effect.do != "offer":
            return 10_000 * self._is_useful(effect, command.slot)
        spare = [card for card in self.hand.values() if card.is_unit and _worth(card) > _worth(offered)]
        return 900 if spare and not self.view.summons else 0

    def _summon_gain(self, command: Summon) -> float:
        card = self.hand[command.card]
        gain = _worth(card) - sum(_worth(self._unit(slot).card) for slot in command.tributes) / 2
        if not self.has_class:
            gain *= {"classes": 2, "spirits": 0.2}.get(card.category, 1)
        field = self.mine.field
        unguarded = [
            slot
            for slot in reach(command.slot)
            if self.theirs.field[slot] and not any(field[each] for each in reach(slot))
        ]
        return 1_000 + gain + 30 * len(unguarded) + (command.slot in (1, 3))

    def _gear_gain(self, card: Card, unit: UnitView) -> float:
        worn = {each.place: each.card for each in unit.gear}
        has_arrows = "ammunition" in worn or any(each.category == "ammunition" for each in self.hand.values())
        if card.is_counter or (card.bow and not has_arrows):
            return 0
        if card.category == "ammunition" and not ("weapon" in worn and worn["weapon"].bow):
            return 0
        old = worn.get(GEAR[card.category])
        if old is not None:
            return 0 if card.category == "items" else _worth(card) - _worth(old) - 10
        is_spell = GEAR[card.category] == "spell"
        return 1 + max(_worth(card), 0) + (unit.stats.magic if is_spell else unit.hp) / 10

    def _plan(self) -> Plan:
        groups: dict[str | None, list[str]] = {}
        for template in self.turn.templates:
            for option in template.options:
                groups.setdefault(option.group, []).append(option.value)
        # A counter that springs from the hand must not be the last card.
        can_spare = self.mine.deck_size + self.mine.hand_size > 1
        chosen = groups.pop("counter", [])[:can_spare]
        for texts in groups.values():
            orders = {text: order for text in texts if (order := read_order(text)) is not None}
            values = {text: self._value(order) for text, order in orders.items()}
            best = max(values, key=values.__getitem__)
            if values[best] > 0:
                chosen.append(best)
                if (move := self._move(orders[best])) is not None:
                    for slot, amount in self._blows(orders[best], move):
                        self.dealt[slot] += amount
        return Plan(tuple(chosen))

    def _move(self, order: Order) -> Move | None:
        return next((move for move in self._unit(order.slot).moves if move.kind == order.action), None)

    def _blows(self, order: Order, move: Move) -> list[tuple[int, int]]:
        stats = self._unit(order.slot).stats
        foes = [(slot, foe) for slot in reach(order.slot, move.range) if (foe := self.theirs.field[slot])]
        if move.range != AREA:
            foes = [each for each in foes if each[0] == order.target] or foes[:1]
        return [(slot, damage(move, stats, foe.stats, self.rules)) for slot, foe in foes if move.power]

    def _value(self, order: Order) -> float:
        unit, move = self._unit(order.slot), self._move(order)
        if move is not None and move.power:
            return self._attack_value(order, move) * move.chance / 100
        if move is not None or order.action == "item":
            effects = move.effects if move else next(w.card.effects for w in unit.gear if w.place == "item")
            return max(self._use_value(effect, order.slot) for effect in effects)
        threat = sum(foe.stats.attack for slot in reach(order.slot) if (foe := self.theirs.field[slot]))
        # A plan that can be foreseen can be punished, so the cautious actions are worth more on some turns.
        whim = self.turn.dice.below(100, "whim", order.slot, order.action) / 100
        if order.action == "charge":
            has_heavy = any(each.kind == "heavy" for each in unit.moves)
            return (1 + unit.stats.attack * whim * 0.6) * (has_heavy and not unit.charged)
        if order.action == "move":
            assert order.target is not None
            return 0 if any(self.theirs.field[slot] for slot in reach(order.target)) else 150 * whim
        return min(threat, unit.stats.attack * 1.2) * whim * (threat > unit.hp and not unit.charged)

    def _attack_value(self, order: Order, move: Move) -> float:
        blows = self._blows(order, move)
        if not blows:
            return 1.5 * damage(move, self._unit(order.slot).stats, PLAYER, self.rules)
        value = 0.0
        for slot, amount in blows:
            foe = self.theirs.field[slot]
            assert foe is not None
            left = foe.hp - self.dealt[slot]
            if left > 0:
                value += min(amount, left) + (foe.stats.attack if amount >= left else 20 * amount / left)
        return 2 + value + 15 * len(move.effects)

    def _use_value(self, effect: Effect, slot: int) -> float:
        targets = self._targets(effect, slot)
        if effect.do == "heal":
            return sum(min(effect.amount, unit.card.hp - unit.hp) for unit in targets) * 0.8
        if effect.do == "restore":
            return sum(4 * effect.amount * (unit.fp < unit.card.fp / 3) for unit in targets)
        if effect.turns:
            fresh = [unit for unit in targets if all(status.effect != effect for status in unit.statuses)]
            return len(fresh) * abs(effect.amount) * effect.turns * 0.7
        return (
            effect.amount * len(targets) if effect.target in HOSTILE else 60 * self._is_useful(effect, slot)
        )

    def _targets(self, effect: Effect, slot: int | None) -> list[UnitView]:
        field = (self.theirs if effect.target in HOSTILE else self.mine).field
        if slot is not None and effect.target in ("self", "front"):
            field = tuple(field[each] for each in ([slot] if effect.target == "self" else reach(slot)))
        return [unit for unit in field if unit is not None]

    def _is_useful(self, effect: Effect, slot: int | None) -> bool:
        if effect.do == "banish":
            return self.theirs.support is not None
        if effect.do == "draw":
            return self.mine.deck_size > 0
        if effect.do == "heal":
            return any(unit.hp < unit.card.hp for unit in self._targets(effect, slot))
        return effect.do == "reveal" or bool(self._targets(effect, slot))
