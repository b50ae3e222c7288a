"""Builds the content from its files: four at the top, and a folder of card files for each area."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, NoReturn, get_args

from msgspec import to_builtins
from msgspec.structs import astuple, replace

from runebus_contracts.decks import Deck
from runebus_contracts.mismatch import Mismatch, read_as
from runebus_domain.games.tcg.catalogue.checks import faults
from runebus_domain.games.tcg.catalogue.decks import check_deck
from runebus_domain.games.tcg.catalogue.prices import FIXED_PRICE
from runebus_domain.games.tcg.catalogue.text import card_text
from runebus_domain.games.tcg.model.cards import ARMOUR, CATEGORIES, SINGLE, Card, Move, Name, Rarity, Stats
from runebus_domain.games.tcg.model.content import Content, Rules
from runebus_domain.kernel import ContentError
from runebus_domain.kernel.content import convert

MAX_CARDS = 5_000

_TOP: dict[str, Any] = {
    "rules.json": Rules,
    "movesets.json": dict[Name, tuple[Move, ...]],
    "decks.json": dict[Name, Deck],
    "starter.json": Deck,
}
_FLAGS = ("dupl", "find", "support", "consumable", "check", "bow", "mimic")
# A tag that differed from a boss's by a capital would quietly be no tribute.
_LABELS = ("rarity", "tags", "tag")
_NAMES = ("name", "moveset", "light", "heavy")


def assemble(files: Mapping[str, Any]) -> Content:
    files = {name.lower() if name.lower() in _TOP.keys() - files else name: files[name] for name in files}
    for name in _TOP:
        if name not in files:
            raise ContentError("", f"{name} is missing")
    rules, movesets, decks, starter = (convert(_tidy(files[name]), _TOP[name], name) for name in _TOP)
    _check_rules(rules)
    cards: dict[int, Card] = {}
    homes: dict[int, str] = {}
    for file in sorted(files.keys() - _TOP.keys()):
        for card in _read_cards(file, files[file], movesets):
            if card.id in cards:
                _refuse(file, card, "id", f"{cards[card.id].name} in {homes[card.id]} has it too")
            if len(cards) == MAX_CARDS:
                raise ContentError(file, f"the content holds at most {MAX_CARDS:,} cards")
            cards[card.id], homes[card.id] = card, file
    tags = {tag for card in cards.values() for tag in card.tags}
    for card in cards.values():
        if card.tribute is not None and card.tribute.tag not in tags:
            _refuse(homes[card.id], card, "tribute.tag", "no card has this tag")
    whole = [_equipped(cards[each], cards, homes[each]) for each in sorted(cards)]
    content = Content(rules, {card.id: replace(card, text=card_text(card)) for card in whole}, decks, starter)
    if not decks:
        raise ContentError("decks.json", "there must be a ready-made deck")
    named = [("decks.json", f"deck {name}: ", deck) for name, deck in decks.items()]
    for file, prefix, deck in (*named, ("starter.json", "", starter)):
        if refusal := check_deck(deck, content):
            raise ContentError(file, prefix + refusal.message)
    return content


def _tidy(value: Any, field: str = "") -> Any:
    """Forgives what spreadsheets do: numbers as strings, flags as 0 and 1, labels in any case."""
    if isinstance(value, dict):
        return {name: _tidy(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_tidy(inner, field) for inner in value]
    if isinstance(value, str):
        value = unicodedata.normalize("NFC", value).strip()
        if field in _LABELS:
            return unicodedata.normalize("NFKC", value).casefold().removesuffix(".")
        if field not in _NAMES and re.fullmatch(r"-?[0-9]{1,18}", value):
            value = int(value)
    return bool(value) if field in _FLAGS and value in (0, 1) else value


def _check_rules(rules: Rules) -> None:
    for field, wanted in (("sell_prices", FIXED_PRICE), ("rarity_percent", get_args(Rarity))):
        if set(getattr(rules, field)) != set(wanted):
            raise ContentError("rules.json", f"{field} needs exactly: {', '.join(wanted)}")
    if rules.base_stake < rules.min_stake:
        raise ContentError("rules.json", "base_stake is below min_stake")


def _read_cards(file: str, data: Any, movesets: Mapping[str, tuple[Move, ...]]) -> list[Card]:
    area, *rest = PurePosixPath(file).parts
    if not rest:
        raise ContentError(file, f"card files go in an area's folder; only {', '.join(_TOP)} stand outside")
    if not isinstance(data, list) and data != {}:
        raise ContentError(file, "a card file is a JSON list of cards")
    cards = []
    for number, fields in enumerate(data, 1):
        card = _read_card(file, number, fields)
        if not 1 <= card.id % 100 <= len(CATEGORIES):
            _refuse(file, card, "id", f"its last two digits are its category, from 01 to {len(CATEGORIES)}")
        if card.category or card.area:
            _refuse(file, card, "category" if card.category else "area", "the id and the folder give these")
        if card.moveset and card.moveset not in movesets:
            _refuse(file, card, "moveset", f"movesets.json has {', '.join(movesets)}")
        moves = (*movesets.get(card.moveset, ()), *card.moves)
        moves = tuple(replace(move, range=move.range or card.range or SINGLE) for move in moves)
        card = replace(card, category=CATEGORIES[card.id % 100 - 1], area=area, moves=moves)
        for field, cause in faults(card):
            _refuse(file, card, field, cause)
        cards.append(card)
    return cards


def _read_card(file: str, number: int, fields: Any) -> Card:
    try:
        return read_as(_tidy(fields), Card)
    except Mismatch as error:
        known = fields if isinstance(fields, dict) else {}
        card = _label(known.get("id", f"number {number}"), known.get("name", "unnamed"))
        raise ContentError(file, f"{card}, field {error}" if error.key else f"{card}: {error}") from None


def _equipped(card: Card, cards: Mapping[int, Card], file: str) -> Card:
    """A fighting NPC takes the stats of its built-in gear, and its weapon's moves and effects on a hit."""
    if not card.weapon:
        return card
    for field, wanted, ids in (("weapon", ("weapons",), (card.weapon,)), ("armour", ARMOUR, card.armour)):
        for each in ids:
            if each not in cards or cards[each].category not in wanted:
                _refuse(file, card, field, f"there is no {field} with the id {each}")
    if any(move.kind != "magic" for move in card.moves):
        _refuse(file, card, "moves", "an NPC's light and heavy attacks are its weapon's")
    weapon = cards[card.weapon]
    parts = [astuple(part.stats) for part in (card, weapon, *(cards[each] for each in card.armour))]
    stats = Stats(*(max(sum(column), 0) for column in zip(*parts, strict=True)))
    effects = (*card.effects, *(effect for effect in weapon.effects if effect.when == "hit"))
    # Converting it again checks the limits on how many moves and effects a card has.
    return _read_card(
        file, 0, to_builtins(replace(card, stats=stats, moves=weapon.moves + card.moves, effects=effects))
    )


def _refuse(file: str, card: Card, field: str, cause: str) -> NoReturn:
    raise ContentError(file, f"{_label(card.id, card.name)}, field {field}: {cause}")


def _label(card: object, name: object) -> str:
    return "".join(each if each.isprintable() else "?" for each in f"card {card!s:.20} ({name!s:.64})")
