"""Is the card duel fair and brisk? Bots play seeded matches, so every run gives the same figures.

Three matches in four pair two ready-made decks. The fourth pairs random decks, so that every card is tried.
"""

import argparse
import json
import statistics
import sys
from collections import Counter, defaultdict
from itertools import permutations

from rich.console import Console
from rich.progress import track

from runebus.host.content.loading import load_content
from runebus.testing import Table
from runebus_domain.games.tcg import GAME
from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.cards import GEAR
from runebus_domain.kernel import Dice

STAKES = (500, 2_000, 50_000)
CONTENT = load_content(GAME.content)
DECK_CARDS = [card for card in CONTENT.cards.values() if card.category != "locations"]
PAIRINGS = list(permutations(CONTENT.decks, 2))


def random_deck(dice):
    """Thirty cards or so: Classes, a boss and its tributes, other units, a bow with arrows, and gear."""
    boss = dice.pick([card for card in DECK_CARDS if card.tribute], "boss")
    kinds = [
        (2, 2, lambda card: boss.tribute.tag in card.tags),
        (3, 2, lambda card: card.category == "classes"),
        (7, 1, lambda card: card.category in ("creatures", "npcs", "spirits")),
        (1, 1, lambda card: card.bow),
        (1, 1, lambda card: card.category == "ammunition"),
        (12, 1, lambda card: card.category in GEAR),
    ]
    deck = {boss.id: 1}
    for kind, (count, copies, fits) in enumerate(kinds):
        pool = [card.id for card in DECK_CARDS if fits(card) and card.id not in deck]
        deck |= dict.fromkeys(dice.shuffled(pool, "cards", kind)[:count], copies)
    return [{"card": card, "copies": copies} for card, copies in deck.items()]


def cards_played(table):
    for event in (event for change in table.changes for event in change.events):
        match event:
            case events.UnitSummoned(unit=holder) | events.CardEquipped(worn=holder):
                yield holder.card.id
            case events.SupportPlaced(support=holder):
                yield holder.card.id
            case events.CardPlayed():
                yield event.card.id


def conserves_runes(table, stake):
    """Each rune that a seat lost, by the events, is a rune that the other is paid. Loot stays in its cap."""
    lost = [0, 0]
    for event in (event for change in table.changes for event in change.events):
        if isinstance(event, events.RunesLost):
            lost[event.seat] += event.amount
    payouts = (stake - lost[0] + lost[1], stake - lost[1] + lost[0])
    return table.finished.payouts == payouts and max(*lost, *table.finished.loot) <= stake


def study(numbers):
    played, leaks, rounds = set(), 0, []
    decided, scores = defaultdict(list), defaultdict(list)
    reasons = Counter()
    for number in numbers:
        block, is_random = number // 4, number % 4 == 3
        stake = STAKES[block // 2 % len(STAKES)]
        decks = PAIRINGS[(block * 3 + number % 4) % len(PAIRINGS)]
        if is_random:
            decks = [random_deck(Dice(f"deck {number} {seat}")) for seat in (0, 1)]
        table = Table(GAME, {"decks": decks, "stake": stake}, seed=number, undo=False)
        starter = table.state.lead
        finished = table.play_out(["duellist", "duellist"])
        played.update(cards_played(table))
        leaks += not conserves_runes(table, stake)
        rounds.append(table.state.round)
        reasons[finished.reason] += 1
        decided[stake].append(finished.reason != "round_limit")
        points = [(1 + finished.ranks[1 - seat] - finished.ranks[seat]) / 2 for seat in (0, 1)]
        scores["seat 0"].append(points[0])
        scores["coin's winner"].append(points[starter])
        for seat in () if is_random else (0, 1):
            scores[decks[seat]].append(points[seat])
            scores[f"{decks[seat]} v {decks[1 - seat]}"].append(points[seat])
    return {
        "matches": len(rounds),
        "never_played": [card.name for card in DECK_CARDS if card.id not in played],
        "matches_that_leak_runes": leaks,
        "endings": dict(reasons),
        "ended_before_the_limit": {
            stake: statistics.mean(map(float, each)) for stake, each in decided.items()
        },
        "win_rates": {name: statistics.mean(scores[name]) for name in sorted(scores)},
        "median_rounds": statistics.median(rounds),
    }


def misses(report):
    if report["never_played"]:
        yield "a card was never played"
    if report["matches_that_leak_runes"]:
        yield "runes were not conserved"
    for stake, share in report["ended_before_the_limit"].items():
        if share < 0.9:
            yield f"at a stake of {stake:,}, over one match in ten reaches the round limit"
    for name, rate in report["win_rates"].items():
        margin = 0.05 if name in ("seat 0", "coin's winner") else 0.1
        if not 0.5 - margin <= rate <= 0.5 + margin:
            yield f"{name} wins {rate:.1%}"
    if not 6 <= report["median_rounds"] <= 20:
        yield "the median match is outside 6 to 20 rounds"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=2_000)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.matches < 1:
        parser.error("--matches must be at least 1")
    console = Console(stderr=True)
    report = study(track(range(options.matches), "Playing", console=console, disable=not console.is_terminal))
    report["misses"] = list(misses(report))
    if options.json:
        print(json.dumps(report))
    else:
        for name, value in report.items():
            if name in ("win_rates", "ended_before_the_limit"):
                value = "".join(f"\n  {key}: {share:.1%}" for key, share in value.items())
            print(f"{name.replace('_', ' ')}: {'none' if value == [] else value}")
    return 1 if report["misses"] else 0


if __name__ == "__main__":
    sys.exit(main())
