"""The Limgrave set, its prices, and card files as designers save them."""

import json
import shutil
import statistics
from collections import Counter

import msgspec
import pytest

from runebus.host.content.loading import load_content
from runebus.host.content.text import FileError
from runebus_domain.games.tcg import GAME
from runebus_domain.games.tcg.model.cards import CATEGORIES
from tests.tcg.duels import CONTENT

SHOP = {card.name: card for card in GAME.collection.cards(CONTENT)}
RATES = {"legendary": 0.016, "epic": 0.092, "rare": 0.15, "uncommon": 0.25, "common": 0.492}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(GAME.content.path, tmp_path / "content")


def edit(folder, file, change):
    cards = json.loads((folder / file).read_text())
    change(cards)
    (folder / file).write_text(json.dumps(cards))


def test_the_set_has_every_category_ten_classes_and_six_bosses():
    counts = Counter(card.category for card in SHOP.values())
    assert (set(counts), counts["classes"], len(SHOP)) == (set(CATEGORIES), 10, len(CONTENT.cards))
    assert len(SHOP) >= 120
    assert counts["bosses"] >= 6


def test_an_id_is_a_serial_and_a_category_and_the_folder_is_the_area():
    assert [(SHOP[name].id, SHOP[name].area) for name in ("Arrow", "Longsword")] == [
        (101, "limgrave"),
        (418, "limgrave"),
    ]


def test_every_rarity_has_cards_that_a_banner_cannot_run_out_of():
    counts = Counter(card.rarity for card in SHOP.values() if card.find and card.dupl)
    assert min(counts[rarity] for rarity in RATES) >= 5


@pytest.mark.parametrize(
    ("name", "price"),
    [
        ("Fire Grease", 90),
        ("Kaiden Helm", 150),
        ("Godrick the Grafted", 2000),
        ("Hero", None),
        ("Troll", 320),
        ("Comet Azur", 500),
        ("Fia", 500),
        ("Banished Knight Oleg", 600),
        ("Longsword", 100),
        ("Great Turtle Shell", 200),
        ("Mistwood", None),
    ],
)
def test_cards_sell_by_the_sources_table_and_by_rarity_except_npcs_and_bosses(name, price):
    assert SHOP[name].sell_price == price


def test_a_pack_resells_for_far_less_than_half_its_price():
    def mean_price(rarity):
        return statistics.mean(
            each.sell_price or 0 for each in SHOP.values() if each.find and each.rarity == rarity
        )

    assert 5 * sum(rate * mean_price(rarity) for rarity, rate in RATES.items()) < 1000


def test_weapons_classes_and_spirits_take_upgrades():
    upgrades = {(card.category, card.upgrade) for card in SHOP.values() if card.upgrade}
    assert upgrades == {("weapons", "weapon"), ("classes", "class"), ("spirits", "spirit")}


def test_the_starter_deck_is_legal_and_has_a_class():
    deck = GAME.collection.starter_deck(CONTENT)
    assert GAME.collection.check_deck(deck, CONTENT) is None
    assert "classes" in {CONTENT.cards[entry.card].category for entry in deck}


def test_locations_are_the_arenas_and_some_are_checkpoints():
    arenas = [(each.trophies, each.checkpoint) for each in GAME.stakes.arenas(CONTENT)]
    assert arenas[:3] == [(0, True), (120, False), (300, True)]


def test_the_content_survives_being_stored():
    assert msgspec.json.decode(msgspec.json.encode(CONTENT), type=GAME.content.type) == CONTENT


def test_files_as_designers_save_them_load_the_same(folder):
    def loosen(cards):
        for card in cards[::-1]:
            card.update(id=f"0{card['id']}", rarity=f" {card['rarity'].title()}", dupl=bool(card["dupl"]))
            card.update({"weapon": str(card["weapon"])} if "weapon" in card else {})
            card.update({"hp": float(card["hp"]), "runes": str(card["runes"])} if "hp" in card else {})
            card.update({"tags": [f"{tag.upper()} " for tag in card["tags"]]} if "tags" in card else {})

    for file in (folder / "limgrave").iterdir():
        edit(folder, file, loosen)
        text = json.dumps(json.loads(file.read_text())[::-1], indent=2)
        file.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert msgspec.json.encode(load_content(GAME.content, folder)) == msgspec.json.encode(CONTENT)


def effect(**fields):
    return {"effects": [{"when": "hit", "do": "bleed", "target": "target", "amount": 5} | fields]}


@pytest.mark.parametrize(
    ("file", "fields", "words"),
    [
        ("weapons", {"rarity": "mythic"}, "card 118 (Great Knife), field rarity"),
        ("weapons", {"id": "1x8"}, "card 1x8 (Great Knife), field id"),
        ("weapons", {"id": 119}, "field id: its last two digits"),
        ("weapons", {"id": 218}, "card 218 (Short Sword), field id: Great Knife in limgrave/weapons.json"),
        ("weapons", {"dupl": 2}, "field dupl"),
        ("weapons", {"range": 4}, "field range"),
        ("weapons", {"stats": {"attack": "high"}}, "field stats.attack"),
        ("weapons", {"stats": {"attack": 10**7}}, "field stats.attack: must be from"),
        ("weapons", {"atack": 5}, "(Great Knife): unknown field `atack`"),
        ("weapons", {"hp": 5}, "field hp: this kind of card doesn't use it"),
        ("weapons", {"text": "Wins the duel."}, "field text"),
        ("weapons", {"area": "caelid"}, "field area"),
        ("weapons", {"name": "Knife\x1b[2J"}, "field name"),
        ("weapons", {"moveset": "whip"}, "field moveset: movesets.json has unarmed"),
        ("weapons", effect(when="use"), "field effects[0].when"),
        ("weapons", effect(target="allies"), "field effects[0].target"),
        ("weapons", effect(do="poison"), "field effects[0].turns: this effect needs it"),
        ("weapons", effect(chance=0), "field effects[0].chance"),
        ("creatures", {"hp": 0}, "card 106 (Wolf), field hp"),
        ("creatures", {"moves": [{"name": "Hex", "kind": "magic", "fp": 5}]}, "field moves[2].fp"),
        ("creatures", {"stamina": 25}, "field moves[1].stamina"),
        ("bosses", {"tribute": {"tag": "dragon", "count": 1}}, "field tribute.tag: no card has this tag"),
        ("npcs", {"weapon": 101}, "card 113 (Roderika), field weapon"),
        ("helms", {"time": 3}, "field time"),
        ("talismans", {"effects": []}, "field effects: the card does nothing"),
    ],
)
def test_an_error_names_the_file_the_card_and_the_field(folder, file, fields, words):
    edit(folder, f"limgrave/{file}.json", lambda cards: cards[0].update(fields))
    with pytest.raises(FileError) as error:
        load_content(GAME.content, folder)
    assert str(error.value).startswith(f"{folder}/limgrave/{file}.json: card ")
    assert words in str(error.value)
    assert str(error.value).isprintable()


def test_a_ready_made_deck_is_checked_on_load(folder):
    edit(folder, "decks.json", lambda decks: decks["academy"][0].update(copies=4))
    with pytest.raises(FileError, match=r"decks\.json: deck academy: a deck holds at most 3 of Astrologer"):
        load_content(GAME.content, folder)


def test_a_new_area_is_a_new_folder_and_its_cards_need_no_code(folder):
    (folder / "caelid").mkdir()
    card = {"id": 9917, "name": "Rot Charm", "rarity": "rare"} | effect(do="poison", turns=2, chance=40)
    (folder / "caelid" / "charms.json").write_text(json.dumps([card]))
    charm = load_content(GAME.content, folder).cards[9917]
    assert (charm.area, charm.category) == ("caelid", "talismans")
    assert charm.text.endswith("40% chance to poison each unit hit for 5 damage a turn for 2 turns.")
