"""Effects: whom they reach, their chances, the counter that may stop them, and what they do."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, get_args

from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.cards import HOSTILE, ON_UNITS, Card, Deed, Effect, Trigger
from runebus_domain.games.tcg.model.fighter import effects_of, reach
from runebus_domain.games.tcg.model.state import SEATS, Named, Side, Status, Ward
from runebus_domain.games.tcg.rules.scene import Place, Scene

_ORDER = {deed: place for place, deed in enumerate(get_args(Deed))}


class Firing(NamedTuple):
    """An effect of `card`, borne by the unit in `slot` if it has one. `hits` are what its attack struck."""

    seat: int
    slot: int | None
    card: Card
    effect: Effect
    hits: tuple[Place, ...] = ()
    pick: int | None = None

    @property
    def source(self) -> Named:
        return Named(self.card.id, self.card.name)


def triggered(side: Side, seat: int, slot: int, when: Trigger, hits: tuple[Place, ...] = ()) -> list[Firing]:
    unit = side.field[slot]
    assert unit is not None
    return [
        Firing(seat, slot, card, effect, hits) for card, effect in effects_of(unit) if effect.when == when
    ]


def fire(scene: Scene, firings: Iterable[Firing]) -> None:
    """Effects that fall together. Harm comes before healing, so that neither seat gains by going first."""
    for firing in sorted(firings, key=lambda each: _ORDER[each.effect.do]):
        targets = [place for place in _targets(scene, firing) if _lands(scene, firing, place)]
        # What ticks each round is already in force, and an armed counter waits for something new.
        if targets and (firing.effect.when == "round" or not is_countered(scene, firing.seat, firing.source)):
            for seat, slot in targets:
                if slot is None:
                    _apply_to_player(scene, firing, seat)
                else:
                    _apply_to_unit(scene, firing, seat, slot)


def holds(side: Side, ward: Ward) -> bool:
    """Whether the counter is where `ward` says."""
    if ward.holder is None:
        return ward.card in side.hand and side.cards[ward.card].is_counter
    unit = side.field[ward.holder]
    return unit is not None and any(worn.card.id == ward.card and worn.card.is_counter for worn in unit.gear)


def counters(side: Side) -> Iterator[Ward]:
    yield from (Ward(card) for card in dict.fromkeys(side.hand) if side.cards[card].is_counter)
    for slot, unit in side.units():
        yield from (Ward(worn.card.id, slot) for worn in unit.gear if worn.card.is_counter)


def is_countered(scene: Scene, seat: int, source: Named) -> bool:
    """Springs the opponent's armed counter, if there is one."""
    rival = scene.state.sides[1 - seat]
    if rival.ward is None or not holds(rival, rival.ward):
        return False
    scene.spend(1 - seat, rival.ward.card, rival.ward.holder)
    scene.emit(events.EffectCountered(1 - seat, source))
    return True


def bury_the_dead(scene: Scene) -> None:
    """Last words first, which may kill in turn. Then all the dead leave together, and give their loot."""
    dead: list[tuple[int, int]] = []
    while fallen := [
        (seat, slot)
        for seat in SEATS
        for slot, unit in scene.state.sides[seat].units()
        if not unit.hp and (seat, slot) not in dead
    ]:
        dead += fallen
        sides = scene.state.sides
        fire(scene, [each for seat, slot in fallen for each in triggered(sides[seat], seat, slot, "death")])
    for seat, slot in dead:
        room = scene.state.stake - scene.state.sides[1 - seat].loot
        scene.emit(
            events.UnitDefeated(scene.who(seat, slot), min(scene.state.unit(seat, slot).card.runes, room))
        )


def _targets(scene: Scene, firing: Firing) -> list[Place]:
    """Those to whom it would make a difference."""
    effect, sides = firing.effect, scene.state.sides
    if effect.do not in ON_UNITS:
        is_idle = (effect.do == "draw" and not sides[firing.seat].deck) or (
            effect.do == "banish" and sides[1 - firing.seat].support is None
        )
        return [] if is_idle else [(firing.seat, None)]
    seat = 1 - firing.seat if effect.target in HOSTILE else firing.seat
    places: list[Place] = [(seat, slot) for slot, _ in sides[seat].units()]
    if effect.target == "target":
        places = list(firing.hits)
    elif effect.target == "self":
        places = [(seat, firing.slot)]
    elif effect.target == "front":
        assert firing.slot is not None
        places = [place for place in places if place[1] in reach(firing.slot)]
    return [place for place in places if _matters(scene, effect, *place)]


def _matters(scene: Scene, effect: Effect, seat: int, slot: int | None) -> bool:
    if slot is None or effect.do in ("damage", "bleed"):
        return effect.do in ("damage", "bleed")
    unit = scene.state.unit(seat, slot)
    if effect.do == "heal":
        return 0 < unit.hp < unit.card.hp
    if effect.do == "restore":
        return unit.fp < unit.card.fp
    return True


def _lands(scene: Scene, firing: Firing, place: Place) -> bool:
    effect, (seat, slot) = firing.effect, place
    who = None if slot is None else scene.who(seat, slot)
    if who is not None and effect.target in HOSTILE and place in scene.dodging:
        scene.emit(events.BlowDodged(who, firing.card.name))
        return False
    label = (firing.card.id, effect.when, effect.do, effect.stat or "", str(firing.slot), str(slot))
    if scene.roll(effect.chance, "effect", firing.seat, *label):
        return True
    scene.emit(events.EffectFailed(firing.seat, firing.source, who))
    return False


def _apply_to_unit(scene: Scene, firing: Firing, seat: int, slot: int) -> None:
    effect, name = firing.effect, firing.card.name
    unit, who = scene.state.unit(seat, slot), scene.who(seat, slot)
    match effect.do:
        case "damage" | "bleed":
            scene.hurt(seat, slot, effect.amount, name, effect.do)
        case "heal":
            amount = min(effect.amount, unit.card.hp - unit.hp)
            scene.emit(events.UnitHealed(who, name, amount, unit.hp + amount))
        case "restore":
            amount = min(effect.amount, unit.card.fp - unit.fp)
            scene.emit(events.FpRestored(who, name, amount, unit.fp + amount))
        case "poison" | "boost":
            until = scene.state.round + effect.turns - (not scene.after_attacks)
            scene.emit(events.StatusGained(who, Status(firing.source, firing.seat, effect, until)))


def _apply_to_player(scene: Scene, firing: Firing, seat: int) -> None:
    effect, side, rival = firing.effect, scene.state.sides[seat], scene.state.sides[1 - seat]
    match effect.do:
        case "damage" | "bleed":
            scene.hurt_player(seat, effect.amount, firing.card.name, effect.do)
        case "draw":
            scene.draw(seat, effect.amount)
        case "search" if firing.pick is not None:
            scene.emit(events.CardFound(seat, side.named(firing.pick)))
        case "recall" if firing.pick is not None:
            scene.emit(events.CardRecalled(seat, side.named(firing.pick)))
        case "reveal":
            scene.emit(events.HandRevealed(1 - seat, tuple(map(rival.named, rival.hand))))
        case "banish" if rival.support is not None:
            scene.emit(events.SupportLeft(1 - seat, rival.named(rival.support.card.id), "destroyed"))
        case "offer":
            scene.emit(events.SummonGranted(seat))
