"""A seat's secret plan: an action for each unit, and a counter to arm. Only its own side is checked."""

import re
from collections.abc import Iterator
from typing import get_args

from runebus_domain.games.tcg.catalogue.text import listed
from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.cards import AREA, HOSTILE, Move
from runebus_domain.games.tcg.model.commands import Illegal, Plan
from runebus_domain.games.tcg.model.content import Rules
from runebus_domain.games.tcg.model.fighter import has_bow, moves_of, reach
from runebus_domain.games.tcg.model.state import SLOTS, Action, Order, Side, State, Unit, Ward
from runebus_domain.games.tcg.rules.effects import counters
from runebus_domain.kernel import Option, Refusal, Template

_ACTIONS: dict[str, Action] = {action: action for action in get_args(Action)}
_ORDER = re.compile(rf"([0-{SLOTS - 1}]):({'|'.join(_ACTIONS)})(?::([0-9]))?")
_MEANS = {
    "block": "no shield to block with",
    "item": "no item to use",
    "magic": "no spell to cast",
    "skill": "no skill, which takes a weapon and an Ash of War",
}


def read_order(text: str) -> Order | None:
    match = _ORDER.fullmatch(text)
    return match and Order(int(match[1]), _ACTIONS[match[2]], None if match[3] is None else int(match[3]))


def read_plan(state: State, plan: Plan, rules: Rules) -> events.PlanMade | Refusal:
    side = state.sides[state.active]
    wards = {spell_ward(ward): ward for ward in counters(side)}
    armed = [wards[text] for text in plan.orders if text in wards]
    if len(armed) > 1:
        return Refusal(Illegal.ONE_ACTION, "a plan arms at most one counter")
    orders: dict[int, Order] = {}
    for text in plan.orders:
        if text in wards:
            continue
        if (order := read_order(text)) is None:
            shapes = f"slot:action or slot:action:target, with an action from {', '.join(_ACTIONS)}"
            arming = f"; to arm a counter, {' or '.join(wards)}" if wards else ""
            return Refusal(Illegal.BAD_ORDER, f"{text!r} is no order: write {shapes}{arming}")
        if order.slot in orders:
            return Refusal(Illegal.ONE_ACTION, f"the unit in slot {order.slot} has two orders")
        if refusal := _check_order(state, order, rules):
            return refusal
        orders[order.slot] = order
    in_order = tuple(orders[slot] for slot in sorted(orders))
    return events.PlanMade(state.active, in_order, armed[0] if armed else None)


def plan_template(state: State, rules: Rules) -> Template | None:
    side = state.sides[state.active]
    options = [option for slot, unit in side.units() for option in _options(state, slot, unit, rules)]
    for ward in counters(side):
        where = "from the hand" if ward.holder is None else f"on slot {ward.holder}"
        options.append(Option(spell_ward(ward), f"Arm {side.cards[ward.card].name} {where}", group="counter"))
    groups = len({option.group for option in options})
    return Template(command=Plan(), field="orders", options=tuple(options), most=groups) if options else None


def cost_of(action: Action, move: Move | None, rules: Rules) -> tuple[int, int]:
    """In stamina and FP."""
    if move is not None:
        return move.stamina, move.fp
    return {"dodge": rules.dodge_stamina, "block": rules.block_stamina}.get(action, 0), 0


def spell_ward(ward: Ward) -> str:
    return f"hand:arm:{ward.card}" if ward.holder is None else f"{ward.holder}:arm"


def _options(state: State, slot: int, unit: Unit, rules: Rules) -> Iterator[Option]:
    side, rival = state.sides[state.active], state.sides[1 - state.active]
    moves = {kind: move for kind, (_, move) in moves_of(unit).items()}
    group = f"{unit.card.name} (slot {slot})"
    for action in (_ACTIONS[each] for each in (*moves, "item", "charge", "dodge", "block", "move")):
        move = moves.get(action)
        if check_action(state, unit, action, move, rules) is not None:
            continue
        item = unit.worn("item")
        doing = f"use {item.card.name}" if item and action == "item" else action
        doing = f"{move.name} ({action})" if move else doing
        for target in _targets(side, slot, action, move):
            if target is None:
                yield Option(f"{slot}:{action}", f"{group}: {doing}", group=group)
            else:
                foe = rival.field[target]
                aim = (
                    f"at slot {target} ({foe.card.name if foe else 'empty'})" if move else f"to slot {target}"
                )
                yield Option(f"{slot}:{action}:{target}", f"{group}: {doing} {aim}", group=group)


def _targets(side: Side, slot: int, action: Action, move: Move | None) -> list[int | None]:
    if action == "move":
        return [each for each in (slot - 1, slot + 1) if 0 <= each < SLOTS and side.field[each] is None]
    if move is None or not move.power or move.range == AREA:
        return [None]
    return [*reach(slot, move.range)]


def _check_order(state: State, order: Order, rules: Rules) -> Refusal | None:
    side = state.sides[state.active]
    if (unit := side.field[order.slot]) is None:
        return Refusal(Illegal.SLOT_EMPTY, f"you have no unit in slot {order.slot}")
    _, move = moves_of(unit).get(order.action, (None, None))
    if refusal := check_action(state, unit, order.action, move, rules):
        return refusal
    targets = _targets(side, order.slot, order.action, move)
    if order.target in targets:
        return None
    if targets == [None]:
        return Refusal(Illegal.BAD_ORDER, f"{order.slot}:{order.action} takes no target")
    name, slots = unit.card.name, listed(sorted(each for each in targets if each is not None), "or")
    if move is not None:
        return Refusal(Illegal.OUT_OF_REACH, f"{name}'s {move.name} can only be aimed at slot {slots}")
    free = f"slot {slots}" if targets else "there is none"
    return Refusal(Illegal.OUT_OF_REACH, f"{name} can only move to a free slot beside it: {free}")


def check_action(state: State, unit: Unit, action: Action, move: Move | None, rules: Rules) -> Refusal | None:
    name = unit.card.name
    if unit.card.category == "spirits" and not state.sides[state.active].has("classes"):
        return Refusal(Illegal.NEEDS_CLASS, f"{name} can't act without a Class on your field")
    if not _has_means(unit, action, move):
        return Refusal(Illegal.NO_SUCH_MOVE, f"{name} has {_MEANS.get(action, f'no {action} attack')}")
    if state.round < rules.first_attack_round and _is_attack(unit, action, move):
        return Refusal(Illegal.TOO_EARLY, f"nobody attacks before round {rules.first_attack_round}")
    if action == "dodge" and unit.dodged == state.round - 1:
        return Refusal(Illegal.JUST_DODGED, f"{name} dodged last round, and can't dodge twice running")
    if action == "heavy" and not unit.charged:
        return Refusal(Illegal.NOT_CHARGED, f"{name} must charge before a heavy attack")
    if move and move.power and action != "magic" and has_bow(unit) and unit.worn("ammunition") is None:
        return Refusal(Illegal.NEEDS_AMMUNITION, f"{name} has a bow and no ammunition")
    stamina, fp = cost_of(action, move, rules)
    if stamina > unit.stamina:
        return Refusal(Illegal.NO_STAMINA, f"that takes {stamina} stamina, and {name} has {unit.stamina}")
    if fp > unit.fp:
        return Refusal(Illegal.NO_FP, f"that takes {fp} FP, and {name} has {unit.fp}")
    return None


def _has_means(unit: Unit, action: Action, move: Move | None) -> bool:
    if action == "block":
        return unit.worn("shield") is not None or unit.card.stats.guard > 0
    if action == "item":
        return unit.worn("item") is not None
    return move is not None or action in ("dodge", "charge", "move")


def _is_attack(unit: Unit, action: Action, move: Move | None) -> bool:
    item = unit.worn("item") if action == "item" else None
    effects = move.effects if move else item.card.effects if item else ()
    return bool(move and move.power) or any(effect.target in HOSTILE for effect in effects)
