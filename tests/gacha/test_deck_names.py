import msgspec
import pytest

from runebus_contracts import gacha as m
from runebus_domain.kernel.decider import Context, handle
from tests.gacha.trinkets import Album
from tests.ledger.wallets import SERVICE


@pytest.fixture
def album():
    opened = Album()
    opened.send(m.TakeStarterPack())
    opened.cards = opened.state.decks["starter"]
    return opened


def test_a_deck_is_saved_found_and_deleted_however_its_name_is_spaced(album):
    assert album.send(m.SaveDeck(" Feu  e\u0301te\u0301\u00a0", album.cards))[0].name == "Feu \u00e9t\u00e9"
    assert isinstance(album.send(m.CopyDeck("Feu \u00e9t\u00e9 ", "trinkets", "c"), SERVICE)[0], m.DeckCopied)
    assert album.send(m.DeleteDeck("\u200bFeu \u00e9t\u00e9\n")) == [m.DeckDeleted("Feu \u00e9t\u00e9")]


@pytest.mark.parametrize(
    ("name", "cause"), [("\u3164", "U+3164"), ("a\x00b", "U+0000"), ("  ", "1 to 40"), ("x" * 41, "1 to 40")]
)
def test_a_bad_name_is_refused_in_words(album, name, cause):
    assert album.send(m.SaveDeck(name, album.cards)) == "bad_command"
    assert cause in album.refusal.message


@pytest.mark.parametrize("name", ["two  spaces", "\u3164", "starter\u200b"])
def test_a_deck_that_was_saved_untidy_passes_the_audit_and_can_still_be_used(album, name):
    stored = (m.DeckSaved(name, album.cards),)
    context = Context(album.stream, 1, album.actor, album.at, album.sources, stored)
    body = msgspec.json.decode(msgspec.json.encode(m.SaveDeck(name, album.cards)))
    again = handle(album.decider, album.state, body, context)
    assert again.change.events == stored
    album.state = again.state
    assert album.send(m.DeleteDeck(name)) == [m.DeckDeleted(name)]
