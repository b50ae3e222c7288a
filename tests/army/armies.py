"""Battles for tests: armies as words, and content with the chances fixed."""

from msgspec.structs import replace

from runebus.host.content.loading import load_content
from runebus.testing import Table
from runebus_domain.games.army import GAME
from runebus_domain.games.army.model.events import TurnPlayed
from runebus_domain.kernel import Refusal

CONTENT = load_content(GAME.content)
UNITS = CONTENT.units
FORMATIONS = ("column", "three_wide", "wall")
STEP, PLAY_OUT, UNDO, REDO = ({"type": name} for name in ("step", "play_out", "undo", "redo"))
RANDOM = {"type": "recruit", "random": True}


def rigged(*sure, breaks=0, **changes):
    """Only the `sure` kinds use their specials, and they always do. `changes` are stats by kind.

    Two more kinds never hit back to any effect: `straw` dies of any blow, and `rock` of none.
    """
    units = {
        kind: replace(unit, special=unit.special and replace(unit.special, chance=100 * (kind in sure)))
        for kind, unit in UNITS.items()
    }
    units["straw"] = replace(UNITS["tumbleweed"], hp=1, defence=0, cost=25)
    units["rock"] = replace(UNITS["tumbleweed"], hp=100_000, defence=0, cost=25)
    units |= {kind: replace(units[kind], **stats) for kind, stats in changes.items()}
    return replace(CONTENT, units=units, rules=replace(CONTENT.rules, break_chance=breaks))


def recruit(kinds):
    return {"type": "recruit", "units": kinds.split()}


def battle(first, second, content=CONTENT, *, seed=0, undo=True, **setup):
    table = Table(GAME, {"budget": 10_000, **setup}, seed=seed, content=content, undo=undo)
    for seat, kinds in enumerate((first, second)):
        accept(table, RANDOM if kinds is None else recruit(kinds), seat)
    return table


def accept(table, command, seat=0):
    outcome = table.play(seat, command)
    assert not isinstance(outcome, Refusal), outcome
    return outcome


def step(table):
    return accept(table, STEP).events[0]


def turns(table, count):
    return [step(table) for _ in range(count)]


def played_out(table):
    return [event for event in accept(table, PLAY_OUT).events if isinstance(event, TurnPlayed)]


def deeds(events, kind):
    events = events if isinstance(events, list) else [events]
    return [deed for event in events for deed in event.deeds if isinstance(deed, kind)]


def pairs(events, kind):
    return {(deed.by, deed.target) for deed in deeds(events, kind)}


def ids(table, seat=0):
    return " ".join(unit.id for unit in table.state.armies[seat])


def wound(table, hp=50):
    """Bring every unit of seat 0 down to `hp`, which no formation does by itself."""
    state = table.state
    armies = (tuple(replace(unit, hp=hp) for unit in state.armies[0]), state.armies[1])
    table._match = replace(table.match, state=replace(state, armies=armies))
    return table
