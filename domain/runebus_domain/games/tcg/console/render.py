"""The table as one seat sees it: the opponent above, then its own side and its hand."""

from collections import Counter
from collections.abc import Iterator

from runebus_domain.games.tcg.catalogue.text import stats_text
from runebus_domain.games.tcg.model.cards import AREA, LONG, Card
from runebus_domain.games.tcg.model.content import Content
from runebus_domain.games.tcg.model.view import Secrets, SideView, UnitView, View
from runebus_domain.kernel import Span, Text

_COLOURS = ("cyan", "magenta")
_RANGES = {AREA: ", area", LONG: ", long range"}


def render(view: View, content: Content) -> Text:
    status = f"seat {view.active} to play, summons left: {view.summons}" if view.ending is None else "over"
    lines = [[Span(f"Round {view.round} of {content.rules.round_limit}: {status}", "bold")]]
    near = view.seat or 0
    for seat in (1 - near, near):
        lines += [[], *_side(view.sides[seat], seat, is_own=seat == view.seat)]
    if view.own is not None:
        lines += [[], *_secrets(view.own)]
    return [span for line in lines for span in (*line, Span("\n"))][:-1]


def _side(side: SideView, seat: int, *, is_own: bool) -> Iterator[list[Span]]:
    piles = f"hand {side.hand_size}, deck {side.deck_size}{', has planned' if side.has_planned else ''}"
    yield [
        Span(f"Seat {seat}{' (you)' if is_own else ''}: {side.life:,} life", f"bold {_COLOURS[seat]}"),
        Span(f"  {piles}"),
    ]
    for slot, unit in enumerate(side.field):
        if unit is None:
            yield [Span(f"  {slot} -", "dim")]
        else:
            yield from _unit(unit, slot, _COLOURS[seat])
    if side.support is not None:
        yield [Span(f"  {_title(side.support.card)}"), Span(f"  {side.support.card.text}", "dim")]
    if side.erdtree:
        yield [Span(f"  Erdtree: {', '.join(f'{each.name} #{each.id}' for each in side.erdtree)}", "dim")]


def _unit(unit: UnitView, slot: int, colour: str) -> Iterator[list[Span]]:
    card = unit.card
    focus = f"  FP {unit.fp}/{card.fp}" if card.fp else ""
    pools = f"  HP {unit.hp}/{card.hp}{focus}  stamina {unit.stamina}/{card.stamina}"
    yield [Span(f"  {slot} {_title(card)}", colour), Span(pools), Span("  charged" * unit.charged, "yellow")]
    moves = ", ".join(f"{move.name} ({move.kind}{_RANGES.get(move.range, '')})" for move in unit.moves)
    yield [Span(f"      {stats_text(unit.stats)}; {moves}", "dim")]
    extras = [_title(worn.card) for worn in unit.gear]
    extras += [
        f"{each.effect.do} of {each.source.name} #{each.source.id} to round {each.until}"
        for each in unit.statuses
    ]
    if extras:
        yield [Span(f"      {', '.join(extras)}")]


def _secrets(own: Secrets) -> Iterator[list[Span]]:
    yield [Span("Your hand", "bold")]
    copies = Counter(card.id for card in own.hand)
    for card in {card.id: card for card in own.hand}.values():
        count = f" x{copies[card.id]}" if copies[card.id] > 1 else ""
        yield [Span(f"  {_title(card)}{count} ({card.category})"), Span(f"  {card.text}", "dim")]
    if own.plan:
        orders = (
            f"{each.slot}:{each.action}{'' if each.target is None else f':{each.target}'}"
            for each in own.plan
        )
        yield [Span(f"Your plan: {' '.join(orders)}")]
    if own.ward is not None:
        yield [Span(f"Armed: #{own.ward.card}")]


def _title(card: Card) -> str:
    return f"{card.name}{f' +{card.upgrade}' if card.upgrade else ''}{'*' * card.stars} #{card.id}"
