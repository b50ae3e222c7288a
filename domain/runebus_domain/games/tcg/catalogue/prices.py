"""What a card sells for."""

from runebus_domain.games.tcg.model.cards import ARMOUR, SPELLS, Card
from runebus_domain.games.tcg.model.content import Rules

FIXED_PRICE = (*ARMOUR, *SPELLS, "weapons", "shields", "spirits", "talismans", "ashes", "ammunition")


def sell_price(card: Card, rules: Rules) -> int | None:
    if card.category in ("classes", "locations"):
        return None
    if card.category in ("npcs", "bosses"):
        return card.runes
    own = card.sellvalue if card.category == "items" else card.runes
    return rules.sell_prices.get(card.category, own) * rules.rarity_percent[card.rarity] // 100
