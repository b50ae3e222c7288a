"""One turn of the battle. Rolls are labelled by turn and unit, so a turn played again is the same."""

from bisect import bisect_left

from runebus_domain.games.army.model.content import MAX_UNITS, Clone, Content, Equip, Heal, Shoot, Special
from runebus_domain.games.army.model.events import (
    Broke,
    Cloned,
    Deed,
    Equipped,
    Fallen,
    Healed,
    Shift,
    Shot,
    Struck,
    TurnPlayed,
)
from runebus_domain.games.army.model.state import SEATS, State, Unit, unit_id
from runebus_domain.games.army.rules import formations
from runebus_domain.games.army.rules.evolve import after_turn
from runebus_domain.games.army.rules.field import Field
from runebus_domain.kernel import Dice


def damage(attack: int, defence: int, content: Content) -> int:
    return max(attack * (100 - min(defence, content.rules.defence_cap)) // 100, min(attack, 1))


class Battle:
    """Plays the turn that follows `state`. Afterwards, `attempts` counts the specials that were tried."""

    def __init__(self, state: State, content: Content, dice: Dice) -> None:
        self.attempts = 0
        self._state = state
        self._terms = state.terms
        self._content = content
        self._dice = dice
        self._turn = state.turn + 1
        self._field = Field(state.armies)
        self._armies = self._field.armies
        self._living = [list(range(len(army))) for army in state.armies]
        self._dead: list[list[int]] = [[], []]
        self._deeds: list[Deed] = []

    def play(self) -> tuple[TurnPlayed, State]:
        first = self._dice.below(2, "first", self._turn)
        front = formations.front_size(self._terms.formation, *map(len, self._armies))
        for place in range(front):
            if self._strike(first, place):
                self._strike(1 - first, place)
        for seat in (first, 1 - first):
            self._use_specials(seat, front)

        fallen: list[Fallen] = []
        shifts: list[Shift] = []
        for seat in SEATS:
            if dead := self._dead[seat]:
                army, formation = self._armies[seat], self._terms.formation
                fallen += [Fallen(seat, place, army[place]) for place in sorted(dead)]
                order = formations.close_ranks(formation, len(army), set(dead))
                shifts += formations.shifts(formation, seat, order)
        deeds = tuple(self._deeds)
        event = TurnPlayed(self._turn, first, self._state.quiet, deeds, tuple(fallen), tuple(shifts))
        return event, after_turn(self._state, event, self._field)

    def _do(self, deed: Deed, seat: int, place: int) -> bool:
        """Whether the target is still alive."""
        self._deeds.append(deed)
        self._field.do(deed, seat, place)
        if self._armies[seat][place].hp > 0:
            return True
        self._living[seat].remove(place)
        self._dead[seat].append(place)
        return False

    def _strike(self, seat: int, place: int) -> bool:
        """Whether the unit opposite survives."""
        unit, enemy = self._armies[seat][place], self._armies[1 - seat][place]
        blow = Struck(unit.id, enemy.id, damage(unit.attack, enemy.defence, self._content))
        if not self._do(blow, 1 - seat, place):
            return False
        if enemy.ups and self._dice.chance(self._content.rules.break_chance, "break", self._turn, enemy.id):
            name = self._dice.pick(enemy.ups, "broken", self._turn, enemy.id)
            up = self._content.ups[name]
            self._do(Broke(unit.id, enemy.id, name, up.attack, up.defence), 1 - seat, place)
        return True

    def _use_specials(self, seat: int, front: int) -> None:
        army, types = self._armies[seat], self._content.units
        specials = {kind: types[kind].special for kind in {unit.kind for unit in army}}
        # A horde of infantry with nobody to equip would roll all battle long for nothing.
        can_equip = any(types[kind].wears_ups for kind in specials)
        useful = {kind: each for kind, each in specials.items() if can_equip or not isinstance(each, Equip)}
        for place in [place for place in range(front, len(army)) if useful.get(army[place].kind)]:
            unit = army[place]
            special = useful[unit.kind]
            if special is not None and unit.hp > 0:
                self.attempts += 1
                if self._dice.chance(special.chance, "special", self._turn, unit.id):
                    self._use(special, unit, seat, place)

    def _use(self, special: Special, unit: Unit, seat: int, place: int) -> None:
        if isinstance(special, Shoot):
            self._shoot(special, unit, seat, place)
            return
        army = self._armies[seat]
        near = formations.neighbours(self._terms.formation, place, len(army))
        fitting = [each for each in near if army[each].hp > 0 and self._benefits(army[each], special)]
        if not fitting:
            return
        target = self._dice.pick(fitting, "target", self._turn, unit.id)
        ally, clones = army[target], len(self._field.clones[seat])
        match special:
            case Heal(hp=hp):
                self._do(Healed(unit.id, ally.id, min(hp, ally.max_hp - ally.hp)), seat, target)
            case Equip():
                unworn = [name for name in self._content.ups if name not in ally.ups]
                name = self._dice.pick(unworn, "up", self._turn, unit.id)
                up = self._content.ups[name]
                self._do(Equipped(unit.id, ally.id, name, up.attack, up.defence), seat, target)
            case Clone() if len(self._living[seat]) + clones < MAX_UNITS:
                clone = unit_id(seat, self._state.enlisted[seat] + clones + 1)
                self._do(Cloned(unit.id, ally.id, clone), seat, target)

    def _benefits(self, ally: Unit, special: Equip | Heal | Clone) -> bool:
        kind = self._content.units[ally.kind]
        if isinstance(special, Equip):
            ups = len(self._content.ups)
            return kind.wears_ups and len(ally.ups) < (ups if self._terms.stack_ups else min(ups, 1))
        return kind.clonable if isinstance(special, Clone) else kind.healable and ally.hp < ally.max_hp

    def _shoot(self, special: Shoot, unit: Unit, seat: int, place: int) -> None:
        living = self._living[1 - seat]
        low, high = 0, len(living)
        if self._terms.archer_range is not None:
            reach = formations.within_range(self._terms.formation, place, self._terms.archer_range)
            low, high = bisect_left(living, reach.start), bisect_left(living, reach.stop)
        if low < high:
            target = living[low + self._dice.below(high - low, "target", self._turn, unit.id)]
            enemy = self._armies[1 - seat][target]
            shot = Shot(unit.id, enemy.id, damage(special.attack, enemy.defence, self._content))
            self._do(shot, 1 - seat, target)
