"""The game as the shop, the album and the ladder see it."""

from runebus_domain.games.tcg.catalogue.as_played import as_played
from runebus_domain.games.tcg.catalogue.decks import check_deck, choices_of
from runebus_domain.games.tcg.catalogue.prices import sell_price
from runebus_domain.games.tcg.model.cards import UPGRADES
from runebus_domain.games.tcg.model.content import Content
from runebus_domain.kernel import Arena, Card, Collection, Stakes


def _cards(content: Content) -> list[Card]:
    return [
        Card(
            id=card.id,
            name=card.name,
            category=card.category,
            rarity=card.rarity,
            area=card.area,
            text=card.text,
            find=card.find,
            dupl=card.dupl,
            sell_price=sell_price(card, content.rules),
            upgrade=UPGRADES.get(card.category),
            choices=choices_of(card),
        )
        for card in content.cards.values()
    ]


def _arenas(content: Content) -> list[Arena]:
    locations = [card for card in content.cards.values() if card.category == "locations"]
    arenas = [Arena(card.name, card.trophies, card.check) for card in locations]
    return sorted(arenas, key=lambda arena: arena.trophies)


COLLECTION: Collection[Content] = Collection(
    cards=_cards, check_deck=check_deck, starter_deck=lambda content: content.starter, as_played=as_played
)
STAKES: Stakes[Content] = Stakes(
    minimum=lambda content: content.rules.min_stake,
    cap_percent=lambda content: content.rules.stake_cap_percent,
    arenas=_arenas,
)
