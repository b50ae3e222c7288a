from runebus_domain.gacha import Stockroom, album_decider
from runebus_domain.gacha.album.state import Album


def test_the_snapshot_of_an_album_without_cards_equals_its_state_as_the_audit_requires():
    decider, album = album_decider(Stockroom({})), Album(opened=True, materials={"glovewort": 2})
    assert decider.read_snapshot(decider.write_snapshot(album)) == album
