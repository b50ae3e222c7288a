"""Both plans at once. Nothing dies until the end, so within a step the order of the seats changes nothing."""

from collections import Counter

from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.cards import AREA, Move
from runebus_domain.games.tcg.model.fighter import moves_of, reach, stats_of
from runebus_domain.games.tcg.model.state import SEATS, Order
from runebus_domain.games.tcg.rules.damage import PLAYER, damage
from runebus_domain.games.tcg.rules.effects import Firing, bury_the_dead, fire, triggered
from runebus_domain.games.tcg.rules.planning import cost_of
from runebus_domain.games.tcg.rules.scene import Place, Scene


class Showdown:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.orders: list[tuple[int, Order]] = []
        self.blocking: set[Place] = set()
        self.poise_damage: Counter[Place] = Counter()
        self.pending: list[Firing] = []

    def run(self) -> None:
        scene = self.scene
        scene.emit(events.ShowdownBegan(scene.state.round))
        self._gather_orders()
        for seat, order in self._ordered("dodge", "block", "charge"):
            self._act(seat, order)
        scene.dodging = {(seat, order.slot) for seat, order in self._ordered("dodge")}
        self.blocking = {(seat, order.slot) for seat, order in self._ordered("block")}
        self._move()
        self._use_items()
        for seat, order in self._ordered("light", "magic", "skill"):
            self._strike(seat, order)
        for seat, order in [each for each in self._ordered("heavy") if self._keeps_poise(*each)]:
            self._strike(seat, order)
        scene.after_attacks = True
        self._tick_poison()
        fire(scene, [*self.pending, *self._each_round()])
        bury_the_dead(scene)

    def _gather_orders(self) -> None:
        """The second seat's deployment may have killed a unit that had orders, or a spirit's last Class."""
        for seat, side in enumerate(self.scene.state.sides):
            for order in side.plan or ():
                if (unit := side.field[order.slot]) is None:
                    continue
                if unit.card.category == "spirits" and not side.has("classes"):
                    self.scene.emit(events.SpiritIdled(self.scene.who(seat, order.slot)))
                else:
                    self.orders.append((seat, order))

    def _ordered(self, *actions: str) -> list[tuple[int, Order]]:
        return [(seat, order) for seat, order in self.orders if order.action in actions]

    def _act(self, seat: int, order: Order, move: Move | None = None, name: str = "") -> None:
        unit, who = self.scene.state.unit(seat, order.slot), self.scene.who(seat, order.slot)
        stamina, fp = cost_of(order.action, move, self.scene.rules)
        self.scene.emit(
            events.UnitActed(who, order.action, name, order.target, unit.stamina - stamina, unit.fp - fp)
        )

    def _move(self) -> None:
        wanted = Counter((seat, order.target) for seat, order in self._ordered("move"))
        for seat, order in self._ordered("move"):
            assert order.target is not None
            self._act(seat, order)
            outcome = events.UnitMoved if wanted[seat, order.target] == 1 else events.MoveClashed
            self.scene.emit(outcome(self.scene.who(seat, order.slot), order.target))

    def _use_items(self) -> None:
        scene, firings = self.scene, []
        for seat, order in self._ordered("item"):
            item = scene.state.unit(seat, order.slot).worn("item")
            assert item is not None
            self._act(seat, order, name=item.card.name)
            firings += [Firing(seat, order.slot, item.card, effect) for effect in item.card.effects]
            if item.card.consumable:
                scene.spend(seat, item.card.id, order.slot)
        fire(scene, firings)

    def _keeps_poise(self, seat: int, order: Order) -> bool:
        state = self.scene.state
        poise = stats_of(state.unit(seat, order.slot), state.sides[seat]).poise
        taken = self.poise_damage[seat, order.slot]
        if taken > poise:
            self.scene.emit(events.UnitStaggered(self.scene.who(seat, order.slot), taken, poise))
        return taken <= poise

    def _strike(self, seat: int, order: Order) -> None:
        scene, slot = self.scene, order.slot
        card, move = moves_of(scene.state.unit(seat, slot))[order.action]
        self._act(seat, order, move, move.name)
        if not scene.roll(move.chance, "move", seat, slot):
            scene.emit(events.MoveMissed(scene.who(seat, slot), move.name))
            return
        targets = self._targets(seat, order, move) if move.power else []
        hits = tuple((1 - seat, target) for target in targets if self._land(seat, slot, move, target))
        if hits or not move.power:
            self.pending += [Firing(seat, slot, card, effect, hits) for effect in move.effects]
        if hits and move.kind != "magic":
            self.pending += triggered(scene.state.sides[seat], seat, slot, "hit", hits)

    def _targets(self, seat: int, order: Order, move: Move) -> list[int | None]:
        """Slots, or None for the player if no unit is in reach."""
        field = self.scene.state.sides[1 - seat].field
        standing: list[int | None] = [
            slot for slot in reach(order.slot, move.range) if field[slot] is not None
        ]
        if move.range != AREA:
            standing = [order.target] if order.target in standing else standing[:1]
        return standing or [None]

    def _land(self, seat: int, slot: int, move: Move, target: int | None) -> bool:
        scene, state, place = self.scene, self.scene.state, (1 - seat, target)
        attacker = state.unit(seat, slot)
        stats, name = stats_of(attacker, state.sides[seat]), attacker.card.name
        if target is None:
            scene.hurt_player(1 - seat, damage(move, stats, PLAYER, scene.rules), name, "attack")
        elif place in scene.dodging:
            scene.emit(events.BlowDodged(scene.who(1 - seat, target), name))
            return False
        else:
            defender, blocked = (
                stats_of(state.unit(1 - seat, target), state.sides[1 - seat]),
                place in self.blocking,
            )
            amount = damage(move, stats, defender, scene.rules, blocked=blocked)
            scene.hurt(1 - seat, target, amount, name, "blocked" if blocked else "attack")
            self.poise_damage[place] += move.poise
        return True

    def _tick_poison(self) -> None:
        for seat in SEATS:
            for slot, unit in self.scene.state.sides[seat].units():
                for status in unit.statuses:
                    if status.effect.do == "poison" and (seat, slot) not in self.scene.dodging:
                        self.scene.hurt(seat, slot, status.effect.amount, status.source.name, "poison")

    def _each_round(self) -> list[Firing]:
        firings = []
        for seat, side in enumerate(self.scene.state.sides):
            firings += [each for slot, _ in side.units() for each in triggered(side, seat, slot, "round")]
            if side.support is not None:
                card = side.support.card
                firings += [Firing(seat, None, card, each) for each in card.effects if each.when == "round"]
        return firings
