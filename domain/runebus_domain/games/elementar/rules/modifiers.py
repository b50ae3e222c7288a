"""Passing boosts and handicaps. They are data on a unit, and whatever reads a stat adds them up."""

from collections.abc import Iterator

from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.events import AnyEvent, Modifier, ModifierExpired, ModifierGranted
from runebus_domain.games.elementar.model.state import State
from runebus_domain.kernel import Turn


def roll_modifier(state: State, turn: Turn[Content]) -> Iterator[AnyEvent]:
    content, dice = turn.content, turn.dice
    if not (state.random_events and content.modifiers):
        return
    label = ("modifier", state.round, state.active_seat)
    if dice.chance(content.rules.modifier_chance.in_round(state.round), *label, "chance"):
        unit_id = dice.pick(sorted(state.army(state.active_seat)), *label, "unit")
        name = dice.pick(sorted(content.modifiers), *label, "kind")
        kind = content.modifiers[name]
        # The end of the turn that is starting is the first that counts.
        last_turn = state.turn + content.rules.modifier_turn_ends - 1
        yield ModifierGranted(unit_id, Modifier(name, kind.stat, kind.amount, last_turn))


def expire_modifiers(state: State, turn: Turn[Content]) -> Iterator[AnyEvent]:
    for unit_id, unit in state.units.items():
        for modifier in unit.modifiers:
            if modifier.last_turn <= state.turn:
                yield ModifierExpired(unit_id, modifier)
