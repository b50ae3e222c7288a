"""Folds events into the state, and back out of it. Nothing here reads content, rolls or applies a rule."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.events import Who
from runebus_domain.games.tcg.model.state import Ending, Side, State, Status, Unit, Worn


def initial(seats: int) -> State:
    return State()


def evolve(state: State, event: events.AnyEvent) -> State:  # noqa: C901 (one flat case for each event)
    match event:
        case events.UnitActed(who=who, action=action):
            dodged = state.round if action == "dodge" else state.unit(who.seat, who.slot).dodged
            charged = action == "charge"
            return _with_unit(state, who, stamina=event.stamina, fp=event.fp, charged=charged, dodged=dodged)
        case events.UnitHurt() | events.UnitHealed():
            return _with_unit(state, event.who, hp=event.hp)
        case events.TurnStarted():
            return replace(state, active=event.seat, summons=event.summons, offerings=0)
        case events.CardsDrawn(seat=seat):
            side = state.sides[seat]
            hand = _plus(side.hand, side.deck[: event.count])
            return _with_side(state, seat, deck=side.deck[event.count :], hand=hand)
        case events.PlanMade():
            return _with_side(state, event.seat, plan=event.orders, ward=event.ward)
        case events.RoundStarted():
            return replace(state, round=event.round, lead=event.lead)
        case events.RoundEnded():
            for each in event.rested:
                state = _with_unit(state, Who(each.seat, each.slot, ""), stamina=each.stamina)
            return _with_side(_with_side(state, 0, plan=None), 1, plan=None)
        case events.UnitSummoned(who=who):
            state = _put(_from_hand(state, who.seat, event.unit.card.id), who.seat, who.slot, event.unit)
            return replace(state, summons=state.summons - 1, offerings=state.offerings - event.offerings)
        case events.CardEquipped(who=who, worn=worn):
            state = _wear(_from_hand(state, who.seat, worn.card.id), who, worn.place, worn)
            return _to_erdtree(state, who.seat, _real([event.replaced]))
        case events.RunesLost(seat=seat):
            state = _with_side(state, seat, life=event.life)
            return _with_side(state, 1 - seat, winnings=state.sides[1 - seat].winnings + event.amount)
        case events.UnitDefeated(who=who):
            state = _with_side(state, 1 - who.seat, loot=state.sides[1 - who.seat].loot + event.loot)
            return _bury(state, who)
        case events.UnitTributed() | events.UnitOffered():
            return _bury(state, event.who)
        case events.UnitMoved(who=who):
            if (ward := state.sides[who.seat].ward) is not None and ward.holder == who.slot:
                state = _with_side(state, who.seat, ward=replace(ward, holder=event.to))
            state = _put(state, who.seat, event.to, state.unit(who.seat, who.slot))
            return _put(state, who.seat, who.slot, None)
        case events.UnitStaggered():
            return _with_unit(state, event.who, charged=False)
        case events.FpRestored():
            return _with_unit(state, event.who, fp=event.fp)
        case events.StatusGained(who=who, status=status):
            others = [each for each in state.unit(who.seat, who.slot).statuses if _key(each) != _key(status)]
            return _with_unit(state, who, statuses=(*others, status))
        case events.EffectEnded():
            return _end_effect(state, event)
        case events.EffectCountered():
            return _with_side(state, event.seat, ward=None)
        case events.SupportPlaced(seat=seat, support=support):
            return _with_side(_from_hand(state, seat, support.card.id), seat, support=support)
        case events.SupportLeft(seat=seat):
            return _to_erdtree(_with_side(state, seat, support=None), seat, [event.card.id])
        case events.CardPlayed(seat=seat, card=card):
            return _to_erdtree(_from_hand(state, seat, card.id), seat, [card.id])
        case events.GearSpent(who=who):
            spent = _real([state.unit(who.seat, who.slot).worn(event.place)])
            return _to_erdtree(_wear(state, who, event.place, None), who.seat, spent)
        case events.UnitActivated():
            return _with_unit(state, event.who, activated=state.round)
        case events.SummonGranted():
            return replace(state, summons=state.summons + 1, offerings=state.offerings + 1)
        case events.CardFound(seat=seat, card=found) if found is not None:
            state = _with_side(state, seat, deck=_minus(state.sides[seat].deck, [found.id]))
            return _to_hand(state, seat, found.id)
        case events.CardRecalled(seat=seat, card=card):
            return _to_hand(_from_erdtree(state, seat, [card.id]), seat, card.id)
        case events.DuelOpened(stake=stake):
            return State((Side(life=stake), Side(life=stake)), stake, lead=event.first, active=event.first)
        case events.DeckDealt():
            cards = {card.id: card for card in event.cards}
            return _with_side(state, event.seat, deck_name=event.name, cards=cards, deck=event.order)
        case events.DuelEnded():
            return replace(state, ending=Ending(event.ranks, event.reason))
    # The rest only announce.
    return state


def revert(state: State, event: events.Reversible) -> State:
    match event:
        case events.UnitSummoned(who=who):
            state = _put(_to_hand(state, who.seat, event.unit.card.id), who.seat, who.slot, None)
            return replace(state, summons=state.summons + 1, offerings=state.offerings + event.offerings)
        case events.UnitTributed(who=who, unit=unit):
            return _put(_from_erdtree(state, who.seat, _cards_of(unit)), who.seat, who.slot, unit)
        case events.SupportPlaced(seat=seat):
            return _with_side(_to_hand(state, seat, event.support.card.id), seat, support=None)
        case events.CardEquipped(who=who, worn=worn):
            state = _wear(_to_hand(state, who.seat, worn.card.id), who, worn.place, event.replaced)
            return _from_erdtree(state, who.seat, _real([event.replaced]))


def _key(status: Status) -> object:
    """The same effect of the same card is renewed, and doesn't stack."""
    return status.source.id, status.by, status.effect.do, status.effect.stat


def _end_effect(state: State, event: events.EffectEnded) -> State:
    """An expiry ends only what is due, for a card may have effects of several lengths."""
    who, source = event.who, event.source.id
    unit = state.unit(who.seat, who.slot)

    def ends(card: int, by: int, until: int | None) -> bool:
        is_due = event.cause == "cancelled" or (until is not None and until <= state.round)
        return card == source and by == event.by and is_due

    statuses = tuple(each for each in unit.statuses if not ends(each.source.id, each.by, each.until))
    gear = tuple(
        replace(worn, active=False) if ends(worn.card.id, who.seat, worn.until) else worn
        for worn in unit.gear
    )
    return _with_unit(state, who, statuses=statuses, gear=gear)


def _plus(cards: tuple[int, ...], more: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted((*cards, *more)))


def _minus(cards: tuple[int, ...], fewer: Iterable[int]) -> tuple[int, ...]:
    left = list(cards)
    for card in fewer:
        left.remove(card)
    return tuple(left)


def _real(gear: Iterable[Worn | None]) -> list[int]:
    return [worn.card.id for worn in gear if worn is not None and not worn.copied]


def _cards_of(unit: Unit) -> list[int]:
    return [unit.card.id, *_real(unit.gear)]


def _with_side(state: State, seat: int, **changes: Any) -> State:
    side = replace(state.sides[seat], **changes)
    return replace(state, sides=(state.sides[0], side) if seat else (side, state.sides[1]))


def _to_hand(state: State, seat: int, card: int) -> State:
    return _with_side(state, seat, hand=_plus(state.sides[seat].hand, [card]))


def _from_hand(state: State, seat: int, card: int) -> State:
    return _with_side(state, seat, hand=_minus(state.sides[seat].hand, [card]))


def _to_erdtree(state: State, seat: int, cards: list[int]) -> State:
    return _with_side(state, seat, erdtree=_plus(state.sides[seat].erdtree, cards))


def _from_erdtree(state: State, seat: int, cards: list[int]) -> State:
    return _with_side(state, seat, erdtree=_minus(state.sides[seat].erdtree, cards))


def _put(state: State, seat: int, slot: int, unit: Unit | None) -> State:
    field = state.sides[seat].field
    return _with_side(state, seat, field=(*field[:slot], unit, *field[slot + 1 :]))


def _with_unit(state: State, who: Who, **changes: Any) -> State:
    return _put(state, who.seat, who.slot, replace(state.unit(who.seat, who.slot), **changes))


def _wear(state: State, who: Who, place: str, worn: Worn | None) -> State:
    gear = [each for each in state.unit(who.seat, who.slot).gear if each.place != place]
    gear += [] if worn is None else [worn]
    return _with_unit(state, who, gear=tuple(sorted(gear, key=lambda each: each.place)))


def _bury(state: State, who: Who) -> State:
    cards = _cards_of(state.unit(who.seat, who.slot))
    return _to_erdtree(_put(state, who.seat, who.slot, None), who.seat, cards)
