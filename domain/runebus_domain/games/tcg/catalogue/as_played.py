"""A card with its stars and level, as a duel deals it, for the album to show."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import asdict, replace

from runebus_contracts.decks import DeckCard
from runebus_domain.games.tcg.catalogue.decks import choices_of, deal
from runebus_domain.games.tcg.catalogue.text import card_text
from runebus_domain.games.tcg.catalogue.upgrades import strengthened
from runebus_domain.games.tcg.model.cards import ON_UNITS, Card, Effect
from runebus_domain.games.tcg.model.content import Content
from runebus_domain.kernel import PlayedCard

_AMOUNTS = {"bleed": "blood loss", "heal": "healing", "restore": "FP restored"}


def as_played(entry: DeckCard, content: Content) -> PlayedCard:
    (card,) = deal((entry,), content)
    if choices_of(printed := content.cards[entry.card]):
        # A duel keeps only the moves that its deck chose, and an album shows them all.
        card = replace(card, moves=strengthened(printed, card.bonus).moves)
        card = replace(card, text=card_text(card))
    figures: dict[str, int] = {}
    for name, value in _figures(card):
        if value:
            figures[f"{name} ({len(figures) + 1})" if name in figures else name] = value
    return PlayedCard(figures, msgspec.to_builtins(card))


def _figures(card: Card) -> Iterator[tuple[str, int]]:
    yield from (("HP", card.hp), ("FP", card.fp), ("stamina", card.stamina), *asdict(card.stats).items())
    for move in card.moves:
        yield f"{move.name} power", move.power
        yield from _amounts(move.effects, f"{move.name} ")
    yield from _amounts(card.effects, "")
    if card.mimic:
        yield "the copy's strength in %", 100 + card.bonus


def _amounts(effects: Iterable[Effect], prefix: str) -> Iterator[tuple[str, int]]:
    for effect in effects:
        if effect.do in ON_UNITS:
            what = f"{effect.stat} boost" if effect.stat else _AMOUNTS.get(effect.do, effect.do)
            yield prefix + what, effect.amount
