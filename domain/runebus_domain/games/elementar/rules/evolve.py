"""Folds events into the state, and back out of it. Nothing here reads content, rolls or applies a rule."""

from collections.abc import Iterable
from functools import reduce
from typing import Any, assert_never

from msgspec.structs import replace

from runebus_domain.games.elementar.model import events
from runebus_domain.games.elementar.model.grid import painted
from runebus_domain.games.elementar.model.state import State, Unit


def initial(seats: int) -> State:
    return State()


def fold(state: State, happened: Iterable[events.AnyEvent]) -> State:
    return reduce(evolve, happened, state)


def evolve(state: State, event: events.AnyEvent) -> State:  # noqa: C901 (one flat case for each event)
    match event:
        case events.UnitMoved():
            return _with_unit(state, event.unit, at=event.to, moved=True)
        case events.UnitAttacked():
            return _with_unit(_with_unit(state, event.unit, attacked=True), event.target, hp=event.hp_after)
        case events.TurnEnded():
            for unit_id in event.rested:
                state = _with_unit(state, unit_id, moved=False, attacked=False, stunned=False)
            return replace(state, last_attack_round=event.last_attack_round)
        case events.TurnStarted():
            return replace(state, active_seat=event.seat, round=event.round, turn=event.turn)
        case events.DynamicEventStruck() | events.UnitDied():
            # These only announce: the events around them carry the changes.
            return state
        case events.TerrainChanged():
            return replace(state, board=painted(state.board, event.cells, event.after))
        case events.UnitHealed() | events.UnitHurt():
            return _with_unit(state, event.unit, hp=event.hp_after)
        case events.UnitStunned():
            return _with_unit(state, event.unit, stunned=True)
        case events.ModifierGranted():
            held = state.units[event.unit].modifiers
            return _with_unit(state, event.unit, modifiers=(*held, event.modifier))
        case events.ModifierExpired():
            held = state.units[event.unit].modifiers
            return _with_unit(state, event.unit, modifiers=tuple(m for m in held if m != event.modifier))
        case events.UnitRevived():
            return _with_unit(state, event.unit, hp=event.hp, revivals=state.units[event.unit].revivals + 1)
        case events.UnitsWithdrew():
            for unit_id in event.units:
                state = _with_unit(state, unit_id, hp=0)
            return state
        case events.SeatsEliminated():
            return replace(state, eliminated=(*state.eliminated, event.seats))
        case events.BattleDrawn():
            return replace(state, drawn_by=event.reason)
        case events.BattleBegan():
            units = {each.id: Unit(each.type, each.seat, each.hp, each.at) for each in event.units}
            return State(event.factions, event.board, units, event.random_events, event.round_limit)
    assert_never(event)


def revert(state: State, event: events.Reversible) -> State:
    match event:
        case events.UnitMoved():
            return _with_unit(state, event.unit, at=event.origin, moved=False)
        case events.UnitAttacked():
            return _with_unit(_with_unit(state, event.unit, attacked=False), event.target, hp=event.hp_before)
        case events.UnitDied():
            return state
        case events.TerrainChanged():
            return replace(state, board=painted(state.board, event.cells, event.before))
        case events.UnitRevived():
            return _with_unit(state, event.unit, hp=0, revivals=state.units[event.unit].revivals - 1)
        case events.SeatsEliminated():
            return replace(state, eliminated=state.eliminated[:-1])
    assert_never(event)


def _with_unit(state: State, unit_id: str, **changes: Any) -> State:
    return replace(state, units={**state.units, unit_id: replace(state.units[unit_id], **changes)})
