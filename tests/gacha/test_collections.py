"""One album, and two games whose cards have the same ids."""

from msgspec.structs import replace

from runebus_contracts import gacha as m
from runebus_contracts.decks import DeckCard
from runebus_domain.gacha import view
from runebus_domain.gacha.album.needs import game_needed
from tests.gacha.arcade import Album
from tests.gacha.trinkets import KNIGHT, RAT, SWORD
from tests.ledger.wallets import OPERATOR, SERVICE


def with_both_starters():
    album = Album()
    for game in (None, "toys"):
        assert album.send(m.TakeStarterPack(game))[-1].game == game
    return album


def test_all_that_is_done_to_one_games_cards_leaves_the_others_alone():
    album = with_both_starters()
    before = view(album.state)
    album.send(m.GrantCards(RAT, "a test", 6, game="toys"), OPERATOR)
    album.send(m.RevokeCards(RAT, "a test", game="toys"), OPERATOR)
    album.send(m.SellCards(RAT, game="toys"))
    album.send(m.StarUp(RAT, "toys"))
    album.buy(m.UpgradeCard(KNIGHT, "toys"))
    album.send(m.SaveDeck("rats", (m.DeckEntry(RAT, 3),), "toys"))
    album.send(m.DeleteDeck("starter", "toys"))
    after = view(album.state)
    assert replace(after, other_games={}) == replace(before, other_games={})
    toys = after.other_games["toys"]
    owned = [(each.card, each.copies, each.stars, each.level) for each in toys.cards]
    assert (owned, list(toys.decks)) == ([(RAT, 3, 1, 0), (SWORD, 2, 0, 0), (KNIGHT, 1, 0, 1)], ["rats"])
    assert album.decider.read_snapshot(album.decider.write_snapshot(album.state)) == album.state


def test_a_match_gets_the_deck_of_its_own_game():
    album = with_both_starters()
    album.buy(m.UpgradeCard(KNIGHT, "toys"))
    copies = [album.send(m.CopyDeck("starter", game, "c"), SERVICE)[0] for game in ("trinkets", "toys", "go")]
    assert [copy.cards[0] for copy in copies[:2]] == [DeckCard(KNIGHT), DeckCard(KNIGHT, level=1)]
    assert copies[2].message == "the album's decks are for trinkets and toys, not go"


def test_naming_the_default_game_is_the_same_as_naming_none():
    named, plain = Album(), Album()
    assert named.send(m.TakeStarterPack("trinkets")) == plain.send(m.TakeStarterPack())
    assert named.send(m.TakeStarterPack()) == "starter_taken"
    assert named.send(m.TakeStarterPack("go")) == "unknown_collection"


def test_an_open_upgrade_holds_up_only_its_own_games_card():
    album = with_both_starters()
    album.send(m.UpgradeCard(KNIGHT, "toys"))
    assert album.send(m.UpgradeCard(KNIGHT, "toys")) == "upgrade_pending"
    assert album.send(m.UpgradeCard(KNIGHT))[0].game is None


def test_a_banners_cards_go_to_its_game():
    album = Album()
    album.send(m.OpenAlbum())
    pulled = album.buy(m.Pull("toys", "mine", 4))
    assert sum(each.copies for each in album.state.of("toys").cards.values()) == len(pulled.cards) > 0
    assert (pulled.game, album.state.cards) == ("toys", {})


def test_a_hidden_game_takes_only_its_own_part_of_the_shop_with_it():
    album = Album()
    shown = album.shop("toys", hidden={"trinkets"})
    assert ([each.id for each in shown.banners], shown.games) == (["hats", "toys"], ("toys",))
    commands = [m.Pull("hats", "s"), m.Pull("toys", "s"), m.StarUp(RAT, "toys"), m.StarUp(RAT)]
    needed = [game_needed(album.stockroom, album.state, each, album.sources) for each in commands]
    assert needed == [None, "toys", "toys", "trinkets"]
