from runebus_contracts import gacha as m
from runebus_domain.gacha import view
from tests.gacha.trinkets import RAT, SWORD, Album


def test_the_view_says_what_each_star_really_costs():
    album = Album()
    album.give(RAT, 16)
    costs = view(album.state).star_costs
    assert [album.send(m.StarUp(RAT))[0].copies for _ in costs] == list(costs) == [1, 2, 3, 4, 5]


def test_decks_share_copies_so_the_view_gives_the_greatest_need():
    album = Album()
    album.send(m.TakeStarterPack())
    album.give(SWORD, 2)
    others = tuple(entry for entry in album.state.decks["starter"] if entry.card != SWORD)
    for name, copies in (("more", 3), ("fewer", 2)):
        assert album.send(m.SaveDeck(name, (*others, m.DeckEntry(SWORD, copies))))[0].name == name
    assert view(album.state).in_decks[SWORD] == 3
    assert album.send(m.SellCards(SWORD, 2)) == "needed_by_deck"
