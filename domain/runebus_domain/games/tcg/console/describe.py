"""A sentence for each event, as any seat may see it."""

from collections.abc import Iterable

from runebus_domain.games.tcg.catalogue.text import deed_text
from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.state import Named
from runebus_domain.kernel import Span, Text

_VERBS = {"dodge": "dodges", "block": "blocks", "charge": "charges"}
_CAUSES = {"blocked": ", blocked", "bleed": ", blood loss", "poison": ", poison"}


def describe(event: events.AnyEvent) -> Text:  # noqa: C901 (one flat case for each event)
    match event:
        case events.DuelOpened():
            coin = f"The coin shows {event.coin.title()}, so seat {event.first} starts"
            return f"Each seat stakes {event.stake:,} runes. {coin}"
        case events.DeckDealt():
            return f"Seat {event.seat} shuffles {event.size} cards{f' ({event.name})' if event.name else ''}"
        case events.RoundStarted():
            return [Span(f"Round {event.round}", "bold")]
        case events.TurnStarted():
            return f"The turn of seat {event.seat}"
        case events.CardsDrawn():
            return f"Seat {event.seat} draws {_names(event.cards) or event.count}"
        case events.UnitTributed() | events.UnitOffered():
            return f"{_unit(event.who)} is offered to the Erdtree"
        case events.UnitSummoned(who=who):
            return f"Seat {who.seat} summons {who.name} to slot {who.slot}"
        case events.SupportPlaced():
            return f"Seat {event.seat} is supported by {event.support.card.name}"
        case events.CardEquipped(replaced=old):
            return f"{_unit(event.who)} equips {event.worn.card.name}{f' for {old.card.name}' if old else ''}"
        case events.CardPlayed():
            return f"Seat {event.seat} plays {event.card.name}"
        case events.GearSpent():
            return f"{_unit(event.who)} uses up {event.card.name}"
        case events.UnitActivated():
            return f"{_unit(event.who)} is activated"
        case events.SummonGranted():
            return f"Seat {event.seat} gains a summon, and a tribute of any kind"
        case events.CardFound():
            return f"Seat {event.seat} takes {event.card.name if event.card else 'a card'} from the deck"
        case events.CardRecalled():
            return f"Seat {event.seat} takes {event.card.name} back from the Erdtree"
        case events.HandRevealed():
            return f"Seat {event.seat} shows its hand{f': {_names(event.cards)}' if event.cards else ''}"
        case events.SupportLeft():
            fate = "leaves" if event.cause == "expired" else "is destroyed"
            return f"{event.card.name}, the support of seat {event.seat}, {fate}"
        case events.StatusGained(status=status):
            return f"{status.source.name} takes hold on {_unit(event.who)} ({deed_text(status.effect)})"
        case events.EffectEnded():
            fate = "wears off" if event.cause == "expired" else "is cancelled"
            return f"The effect of {event.source.name} on {_unit(event.who)} {fate}"
        case events.EffectFailed():
            return f"The effect of {event.source.name} fails{f' on {_unit(event.who)}' if event.who else ''}"
        case events.EffectCountered():
            return [Span(f"Seat {event.seat} cancels the effect of {event.source.name}", "magenta")]
        case events.PlanMade():
            return f"Seat {event.seat} has planned"
        case events.ShowdownBegan():
            return [Span("Showdown", "bold")]
        case events.SpiritIdled():
            return f"{_unit(event.who)} can't act without a Class"
        case events.UnitActed() if event.action != "move":
            aim = "" if event.target is None else f" at slot {event.target}"
            return f"{_unit(event.who)} {_VERBS.get(event.action, f'uses {event.move}{aim}')}"
        case events.UnitMoved():
            return f"{_unit(event.who)} moves to slot {event.to}"
        case events.MoveClashed():
            return f"{_unit(event.who)} stays: another unit also chose slot {event.to}"
        case events.UnitStaggered():
            poise = f"{event.poise_damage} poise damage against {event.poise}"
            return f"{_unit(event.who)} is staggered and loses its heavy attack ({poise})"
        case events.MoveMissed():
            return f"  {event.move} fails"
        case events.BlowDodged():
            return f"  {_unit(event.who)} evades {event.source}"
        case events.UnitHurt():
            blow = f"{event.amount} from {event.source}{_CAUSES.get(event.cause, '')}"
            return f"  {_unit(event.who)} takes {blow}: {event.hp} HP left"
        case events.UnitHealed():
            return f"  {_unit(event.who)} regains {event.amount} HP from {event.source}"
        case events.FpRestored():
            return f"  {_unit(event.who)} regains {event.amount} FP from {event.source}"
        case events.RunesLost(cause="forfeit"):
            return [Span(f"Seat {event.seat} hands over its last {event.amount:,} runes", "red")]
        case events.RunesLost():
            blow = f"{event.amount:,} runes to {event.source}{_CAUSES.get(event.cause, '')}"
            return [Span(f"  Seat {event.seat} loses {blow}: {event.life:,} left", "red")]
        case events.UnitDefeated():
            return [Span(f"{_unit(event.who)} is defeated, for {event.loot:,} runes of loot", "yellow")]
    return ""


def _unit(who: events.Who) -> str:
    return f"{who.name} [seat {who.seat}, slot {who.slot}]"


def _names(cards: Iterable[Named]) -> str:
    return ", ".join(card.name for card in cards)
