"""Odds as `odds` and `shop show` print them."""

from collections.abc import Sequence

from runebus.extension.cli import say_table
from runebus_domain.gacha.shop.odds import TierOdds
from runebus_domain.gacha.shop_view import CardOdds, ItemOdds


def say_tiers(tiers: Sequence[TierOdds]) -> None:
    rows = [
        (
            tier.name,
            f"{tier.base_rate:.6%}",
            f"{tier.long_run_rate:.6%}",
            "never" if tier.mean_pulls is None else f"{tier.mean_pulls:.6f}",
            f"+{tier.soft_pity_step * 100:g}% from {tier.soft_pity_from}" if tier.soft_pity_step else "",
            str(tier.hard_pity or ""),
        )
        for tier in tiers
    ]
    say_table(("Tier", "Base rate", "Long-run rate", "Mean pulls", "Soft pity", "Hard pity"), rows)


def say_cards(cards: Sequence[CardOdds]) -> None:
    rows = [
        (
            str(card.card),
            card.name,
            card.rarity,
            f"{card.base_rate:.6%}",
            f"{card.long_run_rate:.6%}",
            "until owned" if card.single else "",
        )
        for card in cards
    ]
    if rows:
        say_table(("Card", "Name", "Rarity", "Base rate", "Long-run rate", ""), rows)


def say_items(items: Sequence[ItemOdds]) -> None:
    rows = [
        (
            each.item,
            each.name,
            str(each.count),
            each.rarity,
            f"{each.base_rate:.6%}",
            f"{each.long_run_rate:.6%}",
        )
        for each in items
    ]
    if rows:
        say_table(("Item", "Name", "Count", "Rarity", "Base rate", "Long-run rate"), rows)
