"""The forest fire, geyser or earthquake that strikes one region at the end of each turn."""

from collections.abc import Iterator

from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.events import (
    AnyEvent,
    DynamicEventStruck,
    TerrainChanged,
    UnitStunned,
)
from runebus_domain.games.elementar.model.grid import SIZE, Region, letter_at
from runebus_domain.games.elementar.model.state import State
from runebus_domain.games.elementar.rules.casualties import wound
from runebus_domain.kernel import Turn


def roll_dynamic_event(state: State, turn: Turn[Content]) -> Iterator[AnyEvent]:
    content, dice = turn.content, turn.dice
    if not (state.random_events and content.dynamic_events):
        return
    # The label names the turn and nothing that was done in it, so no undo or detour changes the roll.
    label = ("dynamic_event", state.round, state.active_seat)
    name = dice.pick(sorted(content.dynamic_events), *label, "kind")
    kind = content.dynamic_events[name]
    x = dice.below(SIZE - kind.width + 1, *label, "x")
    y = dice.below(SIZE - kind.height + 1, *label, "y")
    yield from _strike(state, name, Region(x, y, kind.width, kind.height), content)


def _strike(state: State, name: str, region: Region, content: Content) -> Iterator[AnyEvent]:
    yield DynamicEventStruck(name, region)
    kind = content.dynamic_events[name]
    letter = content.terrain[kind.terrain].letter
    cells = tuple(cell for cell in region.cells() if letter_at(state.board, cell) == letter)
    if cells and kind.becomes:
        yield TerrainChanged(cells, letter, content.terrain[kind.becomes].letter, kind.becomes)
    for unit_id, unit in state.living().items():
        if unit.at in cells:
            if kind.stuns:
                yield UnitStunned(unit_id)
            if kind.damage:
                yield from wound(content.fighter(state, unit_id), kind.damage, name)
