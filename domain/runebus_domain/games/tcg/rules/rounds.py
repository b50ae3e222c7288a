"""How a duel opens, how its turns and rounds follow each other, and how it ends."""

from runebus_domain.games.tcg.catalogue.decks import check_deck, deal
from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.content import Content, Options
from runebus_domain.games.tcg.model.fighter import stats_of
from runebus_domain.games.tcg.model.state import SEATS, State
from runebus_domain.games.tcg.rules.scene import Scene
from runebus_domain.games.tcg.rules.showdown import Showdown
from runebus_domain.kernel import Code, Opening, Refusal, Result


def setup(options: Options, opening: Opening[Content]) -> list[events.AnyEvent] | Refusal:
    content, dice, rules = opening.content, opening.dice, opening.content.rules
    stake = options.stake or rules.base_stake
    if stake < rules.min_stake:
        return Refusal(Code.BAD_SETUP, f"the stake is at least {rules.min_stake:,} runes, not {stake:,}")
    first = dice.below(2, "coin")
    scene = Scene(State(), rules, dice)
    scene.emit(events.DuelOpened(stake, "radagon" if first else "marika", first))
    for seat in SEATS:
        # Each seat's is picked on its own, or one's deck would say something of the other's.
        wanted = (
            dice.pick(sorted(content.decks), "ready", seat) if options.decks is None else options.decks[seat]
        )
        name, deck = (wanted, content.decks.get(wanted)) if isinstance(wanted, str) else ("custom", wanted)
        if deck is None:
            return Refusal(
                Code.BAD_SETUP, f"no deck is called {name!r}; there are {', '.join(content.decks)}"
            )
        if refusal := check_deck(deck, content):
            return Refusal(Code.BAD_SETUP, f"the deck of seat {seat}: {refusal.message}")
        order = dice.shuffled([entry.card for entry in deck for _ in range(entry.copies)], "deck", seat)
        scene.emit(events.DeckDealt(seat, len(order), name, deal(deck, content), order))
        scene.draw(seat, rules.opening_hand)
    _start_round(scene, first)
    return scene.events


def end_turn(scene: Scene) -> None:
    state = scene.state
    if state.active == state.lead:
        _start_turn(scene, 1 - state.lead)
        return
    Showdown(scene).run()
    if end_if_lost(scene):
        return
    if state.round >= scene.rules.round_limit:
        first, second = (side.life for side in scene.state.sides)
        scene.emit(events.DuelEnded((1 + (first < second), 1 + (second < first)), "round_limit"))
        return
    _end_round(scene)
    _start_round(scene, 1 - state.lead)


def end_if_lost(scene: Scene) -> bool:
    sides = scene.state.sides
    losers = [seat for seat in SEATS if not sides[seat].life or not (sides[seat].deck or sides[seat].hand)]
    reason = "runes" if any(not side.life for side in sides) else "cards"
    if len(losers) == len(SEATS):
        scene.emit(events.DuelEnded((1, 1), reason))
    elif losers:
        concede(scene, losers[0], reason)
    return bool(losers)


def concede(scene: Scene, seat: int, reason: str) -> None:
    if life := scene.state.sides[seat].life:
        scene.emit(events.RunesLost(seat, reason, "forfeit", life, 0))
    scene.emit(events.DuelEnded((1, 2) if seat else (2, 1), reason))


def result(state: State) -> Result | None:
    if state.ending is None:
        return None
    payouts = tuple(side.life + side.winnings for side in state.sides)
    return Result(state.ending.ranks, state.ending.reason, payouts, tuple(side.loot for side in state.sides))


def _start_round(scene: Scene, lead: int) -> None:
    scene.emit(events.RoundStarted(scene.state.round + 1, lead))
    _start_turn(scene, lead)


def _start_turn(scene: Scene, seat: int) -> None:
    scene.emit(events.TurnStarted(seat, scene.rules.summons))
    scene.draw(seat, scene.rules.draw)


def _end_round(scene: Scene) -> None:
    this_round, rested = scene.state.round, []
    for seat, side in enumerate(scene.state.sides):
        for slot, unit in side.units():
            stamina = min(unit.stamina + stats_of(unit, side).recovery, unit.card.stamina)
            if stamina != unit.stamina:
                rested.append(events.Rested(seat, slot, stamina))
            due = [(status.source, status.by) for status in unit.statuses if status.until <= this_round]
            due += [
                (side.named(worn.card.id), seat)
                for worn in unit.gear
                if worn.active and worn.until == this_round
            ]
            for source, by in dict.fromkeys(due):
                scene.emit(events.EffectEnded(scene.who(seat, slot), source, by, "expired"))
        if side.support is not None and side.support.until == this_round:
            scene.emit(events.SupportLeft(seat, side.named(side.support.card.id), "expired"))
    scene.emit(events.RoundEnded(tuple(rested)))
