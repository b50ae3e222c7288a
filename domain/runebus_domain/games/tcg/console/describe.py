"""A sentence for each event, as any seat may see it."""

from collections.abc import Iterable

from runebus_domain.games.tcg.catalogue.text import listed, stat_text
from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.state import Named
from runebus_domain.kernel import Span, Text

_VERBS = {"dodge": "dodges", "block": "blocks", "charge": "charges"}
_HARMS = {"blocked": "damage through its block", "bleed": "blood loss", "poison": "poison damage"}


def describe(event: events.AnyEvent) -> Text:  # noqa: C901 (one flat case for each event)
    match event:
        case events.DuelOpened():
            return f"Each player has {event.stake:,} life. {_coin(event)}"
        case events.DeckDealt():
            deck = "a deck" if event.name in ("", "custom") else f"the {event.name.title()} deck"
            return f"Seat {event.seat} shuffles {deck} of {event.size} cards"
        case events.RoundStarted():
            return [Span(f"Round {event.round}", "bold")]
        case events.TurnStarted():
            return f"It is seat {event.seat}'s turn"
        case events.CardsDrawn():
            unseen = "a card" if event.count == 1 else f"{event.count} cards"
            return f"Seat {event.seat} draws {_names(event.cards) or unseen}"
        case events.UnitTributed() | events.UnitOffered():
            return f"{_unit(event.who)} is offered to the Erdtree"
        case events.UnitSummoned(who=who):
            return f"Seat {who.seat} summons {who.name} to slot {who.slot}"
        case events.SupportPlaced():
            return f"Seat {event.seat} is supported by {event.support.card.name}"
        case events.CardEquipped(replaced=old):
            instead = f" in place of {old.card.name}" if old else ""
            return f"{_unit(event.who)} equips {event.worn.card.name}{instead}"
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
            return f"Seat {event.seat} shows their hand{f': {_names(event.cards)}' if event.cards else ''}"
        case events.SupportLeft():
            fate = "leaves" if event.cause == "expired" else "is destroyed"
            return f"Seat {event.seat}'s support, {event.card.name}, {fate}"
        case events.StatusGained(status=status):
            effect = status.effect
            poison = f"{effect.amount} poison damage a round"
            change = stat_text(effect.stat, effect.amount, "+") if effect.stat else poison
            return f"{_unit(event.who)} gets {change} from {status.source.name}, through round {status.until}"
        case events.EffectEnded():
            fate = "wears off" if event.cause == "expired" else "is cancelled"
            return f"The effect of {event.source.name} on {_unit(event.who, 'seat')} {fate}"
        case events.EffectFailed():
            on = f" on {_unit(event.who, 'seat')}" if event.who else ""
            return f"The effect of {event.source.name} fails{on}"
        case events.EffectCountered():
            return [Span(f"Seat {event.seat} cancels the effect of {event.source.name}", "magenta")]
        case events.PlanMade():
            return f"Seat {event.seat} seals a plan"
        case events.ShowdownBegan():
            return [Span("Showdown", "bold")]
        case events.SpiritIdled():
            return f"{_unit(event.who)} can't act without a Class"
        case events.UnitActed() if event.action != "move":
            deed = _VERBS.get(event.action, f"uses {event.move}")
            return f"{_unit(event.who)} in slot {event.who.slot} {deed}"
        case events.UnitMoved():
            return f"{_unit(event.who)} moves to slot {event.to}"
        case events.MoveClashed():
            return f"{_unit(event.who)} stays: another unit also chose slot {event.to}"
        case events.UnitStaggered():
            poise = f"{event.poise_damage} poise damage against {event.poise} poise"
            return f"{_unit(event.who)} is staggered and loses its heavy attack ({poise})"
        case events.MoveMissed():
            return f"  {event.move} fails"
        case events.BlowDodged():
            return f"  {_unit(event.who)} evades {event.source}"
        case events.UnitHurt():
            blow = f"{event.amount:,} {_HARMS.get(event.cause, 'damage')} from {event.source}"
            return f"  {_unit(event.who)} takes {blow}, and has {event.hp:,} HP left"
        case events.UnitHealed():
            return f"  {_unit(event.who)} regains {event.amount} HP from {event.source}"
        case events.FpRestored():
            return f"  {_unit(event.who)} regains {event.amount} FP from {event.source}"
        case events.RunesLost(cause="forfeit"):
            return [Span(f"Seat {event.seat} forfeits their last {event.amount:,} life", "red")]
        case events.RunesLost():
            return _player_hit(event, "life")
        case events.UnitDefeated():
            return [Span(f"{_unit(event.who)} is defeated", "yellow")]
    return ""


def describe_staked(event: events.AnyEvent) -> Text | None:
    """Where life is runes, and a defeated unit gives loot."""
    match event:
        case events.DuelOpened():
            return f"Each player stakes {event.stake:,} runes, which are their life. {_coin(event)}"
        case events.RunesLost(cause="forfeit"):
            return [Span(f"Seat {event.seat} hands over their last {event.amount:,} runes", "red")]
        case events.RunesLost():
            return _player_hit(event, "runes")
        case events.UnitDefeated(who=who) if event.loot:
            loot = f"seat {1 - who.seat} gains {event.loot:,} runes of loot"
            return [Span(f"{_unit(who)} is defeated, and {loot}", "yellow")]
    return None


def _coin(event: events.DuelOpened) -> str:
    return f"The coin shows {event.coin.title()}, so seat {event.first} starts"


def _player_hit(event: events.RunesLost, what: str) -> Text:
    blow = f"{event.source} hits seat {event.seat}, who has no unit in the way"
    blow = blow if event.cause == "attack" else f"The effect of {event.source} hits seat {event.seat}"
    return [Span(f"  {blow}: {event.amount:,} {what} lost, {event.life:,} left", "red")]


def _unit(who: events.Who, seat: str = "Seat") -> str:
    return f"{seat} {who.seat}'s {who.name}"


def _names(cards: Iterable[Named]) -> str:
    return listed([card.name for card in cards])
