"""A counter spent in the open, on an effect of the opponent's that is in force."""

from collections.abc import Iterator

from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.commands import Cancel, Illegal
from runebus_domain.games.tcg.model.state import SEATS, State, Ward
from runebus_domain.games.tcg.rules.effects import counters, holds, is_countered
from runebus_domain.games.tcg.rules.scene import Scene
from runebus_domain.kernel import Refusal


def check_cancel(state: State, command: Cancel) -> Refusal | None:
    if not holds(state.sides[state.active], Ward(command.card, command.holder)):
        where = "in your hand" if command.holder is None else f"on your unit in slot {command.holder}"
        return Refusal(Illegal.WRONG_CARD, f"that card is not a counter {where}")
    if (command.source, command.seat, command.slot) not in _in_force(state):
        return Refusal(Illegal.NO_SUCH_EFFECT, "your opponent has no such effect in force there")
    return None


def cancels(state: State) -> Iterator[Cancel]:
    for ward in counters(state.sides[state.active]):
        for source, seat, slot in dict.fromkeys(_in_force(state)):
            yield Cancel(ward.card, source, seat, slot, ward.holder)


def cancel(scene: Scene, command: Cancel) -> None:
    seat = scene.state.active
    scene.spend(seat, command.card, command.holder)
    if is_countered(scene, seat, scene.state.sides[seat].named(command.card)):
        return
    source = scene.state.sides[1 - seat].named(command.source)
    if command.slot is None:
        scene.emit(events.SupportLeft(1 - seat, source, "destroyed"))
    else:
        scene.emit(events.EffectEnded(scene.who(command.seat, command.slot), source, 1 - seat, "cancelled"))


def _in_force(state: State) -> Iterator[tuple[int, int, int | None]]:
    """The card, seat and slot of each lasting effect of the opponent's: statuses, gear and support."""
    rival = 1 - state.active
    for seat in SEATS:
        for slot, unit in state.sides[seat].units():
            yield from ((status.source.id, seat, slot) for status in unit.statuses if status.by == rival)
    for slot, unit in state.sides[rival].units():
        for worn in unit.gear:
            if worn.active and any(each.when not in ("use", "play") for each in worn.card.effects):
                yield worn.card.id, rival, slot
    if (support := state.sides[rival].support) is not None:
        yield support.card.id, rival, None
