"""The public part of a turn. No check here looks at the opponent's hand, deck or plan."""

from collections.abc import Iterator

from runebus_domain.games.tcg.catalogue.text import kinds_of, listed
from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.cards import GEAR, Card, Effect
from runebus_domain.games.tcg.model.commands import (
    Activate,
    Cancel,
    Deployment,
    Equip,
    Illegal,
    PlaceSupport,
    PlayCard,
    Summon,
)
from runebus_domain.games.tcg.model.state import Side, State, Support, Worn
from runebus_domain.games.tcg.rules.cancelling import cancel, cancels, check_cancel
from runebus_domain.games.tcg.rules.effects import Firing, bury_the_dead, fire
from runebus_domain.games.tcg.rules.scene import Scene
from runebus_domain.games.tcg.rules.summons import check_summon, summon, summons_of
from runebus_domain.kernel import Refusal


def check(state: State, command: Deployment) -> Refusal | None:
    side = state.sides[state.active]
    if isinstance(command, Cancel):
        return check_cancel(state, command)
    if isinstance(command, Activate):
        return _check_activation(state, command)
    if command.card not in side.hand:
        name = side.cards[command.card].name if command.card in side.cards else f"card {command.card}"
        return Refusal(Illegal.NOT_IN_HAND, f"{name} is not in your hand")
    card = side.cards[command.card]
    match command:
        case Summon():
            return check_summon(state, card, command)
        case Equip():
            return _check_equipping(side, card, command.slot)
        case PlaceSupport() if not card.support:
            return Refusal(Illegal.WRONG_CARD, f"{card.name} is not a support")
        case PlaceSupport() if side.support is not None:
            standing = f"{side.support.card.name} is your support"
            return Refusal(Illegal.SLOT_OCCUPIED, f"{standing}, and a support can't be replaced")
        case PlaceSupport():
            return None
        case PlayCard() if (effect := _played_effect(card)) is not None:
            return _check_pick(side, effect, command.pick)
    return Refusal(Illegal.WRONG_CARD, f"{card.name} can't be played this way")


def deployments(state: State) -> list[Deployment]:
    return [command for command in _candidates(state) if check(state, command) is None]


def deploy(scene: Scene, command: Deployment) -> None:
    seat, this_round = scene.state.active, scene.state.round
    side = scene.state.sides[seat]
    match command:
        case Summon():
            summon(scene, command)
        case Cancel():
            cancel(scene, command)
        case Equip(slot=slot):
            card = side.cards[command.card]
            worn = Worn(GEAR[card.category], card, _last_round(card, this_round))
            replaced = scene.state.unit(seat, slot).worn(worn.place)
            scene.emit(events.CardEquipped(scene.who(seat, slot), worn, replaced))
        case PlaceSupport():
            card = side.cards[command.card]
            scene.emit(events.SupportPlaced(seat, Support(card, _last_round(card, this_round))))
            fire(scene, [Firing(seat, None, card, each) for each in card.effects if each.when == "summon"])
        case PlayCard(pick=pick):
            card = side.cards[command.card]
            scene.spend(seat, card.id, None)
            fire(scene, [Firing(seat, None, card, each, pick=pick) for each in card.effects])
        case Activate(slot=slot):
            card, who = scene.state.unit(seat, slot).card, scene.who(seat, slot)
            effect = card.effect("activate")
            assert effect is not None
            scene.emit(events.UnitOffered(who) if effect.do == "offer" else events.UnitActivated(who))
            fire(scene, [Firing(seat, slot, card, effect, pick=command.pick)])
    bury_the_dead(scene)


def _candidates(state: State) -> Iterator[Deployment]:
    side = state.sides[state.active]
    classes = [slot for slot, unit in side.units() if unit.card.category == "classes"]
    for card in (side.cards[each] for each in dict.fromkeys(side.hand)):
        if card.support:
            yield PlaceSupport(card.id)
        elif card.is_unit:
            yield from summons_of(state, card) if state.summons else ()
        elif (effect := _played_effect(card)) is not None:
            yield from (PlayCard(card.id, pick) for pick in _picks(side, effect))
        else:
            yield from (Equip(card.id, slot) for slot in classes)
    for slot, unit in side.units():
        if (effect := unit.card.effect("activate")) is not None:
            yield from (Activate(slot, pick) for pick in _picks(side, effect))
    yield from cancels(state)


def _last_round(card: Card, this_round: int) -> int | None:
    return this_round + card.time - 1 if card.time else None


def _played_effect(card: Card) -> Effect | None:
    """The first effect of a card that is played and not worn. A counter has commands of its own."""
    return None if card.is_counter else card.effect("play")


def _picks(side: Side, effect: Effect) -> list[int | None]:
    if effect.do not in ("search", "recall"):
        return [None]
    pile = side.deck if effect.do == "search" else side.erdtree
    return [card for card in sorted(set(pile)) if side.cards[card].category in effect.categories]


def _check_pick(side: Side, effect: Effect, pick: int | None) -> Refusal | None:
    picks = _picks(side, effect)
    if pick in picks:
        return None
    if picks == [None]:
        return Refusal(Illegal.BAD_PICK, "this effect picks no card")
    if not picks:
        pile = "deck" if effect.do == "search" else "Erdtree"
        return Refusal(Illegal.BAD_PICK, f"your {pile} has no {listed(kinds_of(effect), 'or')} to take")
    names = [f"{side.cards[card].name} ({card})" for card in picks if card is not None]
    return Refusal(Illegal.BAD_PICK, f"pick the card to take: {listed(names, 'or')}")


def _check_equipping(side: Side, card: Card, slot: int) -> Refusal | None:
    unit = side.field[slot]
    if card.category not in GEAR or _played_effect(card) is not None:
        return Refusal(Illegal.WRONG_CARD, f"{card.name} is not equipment")
    if unit is not None and unit.card.category == "classes":
        return None
    lack = f"slot {slot} is empty" if unit is None else f"{unit.card.name} is not one"
    lack = lack if side.has("classes") else "you have none on your field"
    code = Illegal.SLOT_EMPTY if unit is None else Illegal.NEEDS_CLASS
    return Refusal(code, f"only a Class can be equipped with {card.name}, and {lack}")


def _check_activation(state: State, command: Activate) -> Refusal | None:
    side = state.sides[state.active]
    unit = side.field[command.slot]
    if unit is None:
        return Refusal(Illegal.SLOT_EMPTY, f"you have no unit in slot {command.slot}")
    if (effect := unit.card.effect("activate")) is None:
        return Refusal(Illegal.NO_SUCH_EFFECT, f"{unit.card.name} has no effect to activate")
    if state.round in (unit.since, unit.activated):
        return Refusal(Illegal.NOT_READY, f"{unit.card.name} can be activated on your next turn")
    if unit.card.category == "spirits" and not side.has("classes"):
        return Refusal(Illegal.NEEDS_CLASS, f"{unit.card.name} can't act without a Class on your field")
    return _check_pick(side, effect, command.pick)
