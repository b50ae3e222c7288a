"""One command as it unfolds: each event is folded at once, so that the next rule sees its result."""

from typing import Literal, TypeAlias

from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.content import Rules
from runebus_domain.games.tcg.model.state import State
from runebus_domain.games.tcg.rules.damage import scaled_to_stake
from runebus_domain.games.tcg.rules.evolve import evolve
from runebus_domain.kernel import Dice

# A seat and a slot. A slot of None is the player.
Place: TypeAlias = tuple[int, int | None]


class Scene:
    def __init__(self, state: State, rules: Rules, dice: Dice) -> None:
        self.state = state
        self.rules = rules
        self.events: list[events.AnyEvent] = []
        self.dodging: set[Place] = set()
        # Once this round's attacks are over, what lasts some turns counts them from the next round.
        self.after_attacks = False
        self._dice = dice

    def emit(self, event: events.AnyEvent) -> None:
        self.events.append(event)
        self.state = evolve(self.state, event)

    def who(self, seat: int, slot: int) -> events.Who:
        return events.Who(seat, slot, self.state.unit(seat, slot).card.name)

    def roll(self, chance: int, what: str, seat: int, *label: str | int) -> bool:
        """A roll names a seat by whether it leads the round, so that swapping the seats mirrors it."""
        role = "lead" if seat == self.state.lead else "follow"
        return chance >= 100 or self._dice.chance(chance, what, self.state.round, role, *label)

    def hurt(
        self,
        seat: int,
        slot: int,
        amount: int,
        source: str,
        cause: Literal["attack", "blocked", "damage", "bleed", "poison"],
    ) -> None:
        hp = max(self.state.unit(seat, slot).hp - amount, 0)
        self.emit(events.UnitHurt(self.who(seat, slot), source, cause, amount, hp))

    def hurt_player(
        self, seat: int, damage: int, source: str, cause: Literal["attack", "damage", "bleed"]
    ) -> None:
        life = self.state.sides[seat].life
        if amount := min(scaled_to_stake(damage, self.state.stake, self.rules), life):
            self.emit(events.RunesLost(seat, source, cause, amount, life - amount))

    def draw(self, seat: int, count: int) -> None:
        side = self.state.sides[seat]
        if cards := side.deck[:count]:
            self.emit(events.CardsDrawn(seat, len(cards), tuple(map(side.named, cards))))

    def spend(self, seat: int, card: int, holder: int | None) -> None:
        """A card goes to the Erdtree, from the hand or from the unit in slot `holder`."""
        named = self.state.sides[seat].named(card)
        if holder is None:
            self.emit(events.CardPlayed(seat, named))
        else:
            place = next(worn.place for worn in self.state.unit(seat, holder).gear if worn.card.id == card)
            self.emit(events.GearSpent(self.who(seat, holder), place, named))
