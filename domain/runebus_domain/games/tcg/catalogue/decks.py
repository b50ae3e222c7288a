"""Which decks are legal, and the cards that a deck brings to a duel."""

from collections import Counter

from msgspec.structs import replace

from runebus_contracts.decks import Deck, DeckCard
from runebus_domain.games.tcg.catalogue.text import card_text
from runebus_domain.games.tcg.catalogue.upgrades import strengthened
from runebus_domain.games.tcg.model.cards import UPGRADES, Card
from runebus_domain.games.tcg.model.commands import Illegal
from runebus_domain.games.tcg.model.content import Content, Rules
from runebus_domain.kernel import Refusal


def choices_of(card: Card) -> dict[str, tuple[str, ...]]:
    """A boss's light and heavy attacks. A deck that names none gets the first."""
    kinds = ("light", "heavy") if card.category == "bosses" else ()
    return {kind: tuple(_key(move.name) for move in card.moves if move.kind == kind) for kind in kinds}


def check_deck(deck: Deck, content: Content) -> Refusal | None:
    rules, copies, firsts = content.rules, Counter[int](), dict[int, DeckCard]()
    for entry in deck:
        if (card := content.cards.get(entry.card)) is None:
            return Refusal(Illegal.UNKNOWN_CARD, f"there is no card {entry.card}")
        if refusal := _check_entry(entry, card):
            return refusal
        if replace(firsts.setdefault(card.id, entry), copies=entry.copies) != entry:
            return Refusal(
                Illegal.COPIES_DIFFER, f"the copies of {card.name} differ in stars, level or moves"
            )
        copies[card.id] += entry.copies
        most = 1 if card.category == "bosses" else rules.max_copies
        if copies[card.id] > most:
            return Refusal(Illegal.TOO_MANY_COPIES, f"a deck holds at most {most} of {card.name}")
    if not rules.min_deck <= copies.total() <= rules.max_deck:
        sizes = f"{rules.min_deck} to {rules.max_deck}"
        return Refusal(Illegal.DECK_SIZE, f"a deck has {sizes} cards, not {copies.total()}")
    return None


def deal(deck: Deck, content: Content) -> tuple[Card, ...]:
    """One of each card of a legal deck, by id, with its upgrades and choices counted in."""
    entries = {entry.card: entry for entry in deck}
    return tuple(_as_dealt(content.cards[card], entries[card], content.rules) for card in sorted(entries))


def _as_dealt(card: Card, entry: DeckCard, rules: Rules) -> Card:
    chosen = {kind: entry.choices.get(kind, options[0]) for kind, options in choices_of(card).items()}
    if not (chosen or entry.stars or entry.level):
        return card
    moves = tuple(move for move in card.moves if chosen.get(move.kind) in (None, _key(move.name)))
    level = card.level + entry.level if card.category == "classes" else 0
    card = replace(card, moves=moves, level=level, stars=entry.stars, upgrade=entry.level)
    card = strengthened(card, entry.stars * rules.star_percent + entry.level * rules.level_percent)
    return replace(card, text=card_text(card))


def _check_entry(entry: DeckCard, card: Card) -> Refusal | None:
    if card.category == "locations":
        return Refusal(Illegal.NOT_A_DECK_CARD, f"{card.name} is an arena, and can't be in a deck")
    if entry.level and card.category not in UPGRADES:
        return Refusal(Illegal.NOT_UPGRADABLE, f"{card.name} takes no upgrade levels")
    choices = choices_of(card)
    for kind, name in entry.choices.items():
        if kind not in choices:
            return Refusal(Illegal.BAD_CHOICE, f"{card.name} has no choice called {kind[:64]!r}")
        if name not in choices[kind]:
            options = ", ".join(choices[kind])
            return Refusal(Illegal.BAD_CHOICE, f"the {kind} attacks of {card.name} are {options}")
    return None


def _key(name: str) -> str:
    return name.lower().replace(" ", "_")
