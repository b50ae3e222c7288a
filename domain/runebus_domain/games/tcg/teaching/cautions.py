"""The moves that a seat can see will lose the duel."""

from collections.abc import Iterator

from msgspec.structs import replace

from runebus_domain.games.tcg.catalogue.text import listed
from runebus_domain.games.tcg.model.commands import Activate, Cancel, Deployment, Plan, PlayCard
from runebus_domain.games.tcg.model.content import Content
from runebus_domain.games.tcg.model.fighter import reach
from runebus_domain.games.tcg.model.state import Side, State, Unit, Ward
from runebus_domain.games.tcg.model.view import SideView, View
from runebus_domain.games.tcg.rules.damage import PLAYER, damage, scaled_to_stake
from runebus_domain.games.tcg.rules.deployment import deployments
from runebus_domain.games.tcg.rules.planning import check_action, spell_ward
from runebus_domain.kernel import Caution


def cautions(view: View, seat: int, content: Content) -> Iterator[Caution]:
    if view.active != seat or view.ending is not None:
        return
    yield from _last_card(view, seat, content)
    yield from _open_to_a_last_blow(view, seat, content)
    behind = view.sides[1 - seat].life - view.sides[seat].life
    if view.round >= content.rules.round_limit and behind > 0:
        lead = f"This is the last round, and seat {1 - seat} has {behind:,} more life than you"
        yield Caution(Plan, f"{lead}. Unless this showdown makes that up, you lose.")


def _last_card(view: View, seat: int, content: Content) -> Iterator[Caution]:
    if view.own is None or view.own.deck or len(view.own.hand) != 1:
        return
    (card,) = view.own.hand
    last = f"{card.name} is your last card, and a player with no card in deck or hand loses"
    for move in deployments(_as_seen(view, content)):
        if _empties_the_hand(move):
            yield Caution(move, f"{last}. If you play it, you lose at once.")
    if card.is_counter:
        arming = Plan((spell_ward(Ward(card.id)),))
        yield Caution(arming, f"{last}. If you arm it and it stops an effect, you lose.")


def _empties_the_hand(move: Deployment) -> bool:
    match move:
        case Activate():
            return False
        case Cancel():
            return move.holder is None
        case PlayCard():
            # What it picks takes its place.
            return move.pick is None
    return True


def _open_to_a_last_blow(view: View, seat: int, content: Content) -> Iterator[Caution]:
    mine, rules = view.sides[seat], content.rules
    blows = [
        (scaled_to_stake(damage(move, foe.stats, PLAYER, rules), view.stake, rules), slot, move)
        for slot, foe in enumerate(view.sides[1 - seat].field)
        if foe is not None
        for move in foe.moves
        if move.power and not any(mine.field[each] for each in reach(slot, move.range))
    ]
    if sum(amount for amount, _, _ in blows) < mine.life:
        return
    theirs = replace(_as_seen(view, content), active=1 - seat)
    hardest: dict[int, int] = {}
    for amount, slot, move in blows:
        if check_action(theirs, theirs.unit(1 - seat, slot), move.kind, move, rules) is None:
            hardest[slot] = max(amount, hardest.get(slot, 0))
    if sum(hardest.values()) >= mine.life:
        foes = listed([f"{theirs.unit(1 - seat, slot).card.name} in slot {slot}" for slot in hardest])
        threat = f"Seat {1 - seat}'s {foes} can take your last {mine.life:,} life in this showdown"
        yield Caution(Plan, f"{threat}, unless you summon or move a unit into the way.")


def _as_seen(view: View, content: Content) -> State:
    """Enough of the state for the rules to say what either field, and the seat's own hand, may do."""
    hand = tuple(card.id for card in view.own.hand) if view.own else ()
    first, second = (
        _side(side, hand if seat == view.seat else (), content) for seat, side in enumerate(view.sides)
    )
    return State(
        (first, second), view.stake, view.round, view.lead, view.active, view.summons, view.offerings
    )


def _side(side: SideView, hand: tuple[int, ...], content: Content) -> Side:
    field = tuple(
        None
        if unit is None
        else Unit(
            unit.card, unit.hp, unit.fp, unit.stamina, unit.since, unit.gear, unit.statuses, unit.charged
        )
        for unit in side.field
    )
    erdtree = tuple(card.id for card in side.erdtree)
    return Side(cards=content.cards, hand=hand, erdtree=erdtree, field=field, support=side.support)
