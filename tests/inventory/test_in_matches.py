"""What a player has equipped comes to their matches, by each way that a match starts."""

import pytest
from msgspec.structs import replace

from runebus.features.inventory.service import SERVICE
from runebus.features.matchmaking.service import matchmaking_service
from runebus.host.games import GAMES
from runebus_contracts import bundles, matchmaking
from runebus_contracts import inventory as m
from runebus_contracts.match import BroughtItem, CreateMatch
from runebus_contracts.matchmaking_starts import StartMatch
from runebus_domain.kernel import Change, Context
from runebus_domain.matchmaking.equipment import Equipment, with_brought
from tests.inventory.shop import ANN, EVE, INVENTORY, Shop

BOB = "player.0.bob"
LUCKY = {"nameplate": BroughtItem("lucky_plate", "Lucky Nameplate", traits={"luck": 3})}
PROFILES = {ANN: "profile.0.ann", BOB: "profile.0.bob"}


def shop_with(game):
    """Ann has equipped a nameplate and a playmat."""
    shop = Shop(SERVICE, matchmaking_service({"race": game}, has_albums=False), games=[game])
    shop.publish(bundles.give(ANN, bundles.Bundle(items={"lucky_plate": 1, "mat_caelid": 1}), "c", "gift"))
    for item in ("lucky_plate", "mat_caelid"):
        assert shop.ask(m.EquipItem(item)).ok
    return shop


@pytest.fixture
def openings():
    return []


@pytest.fixture
def shop(project_content, openings):
    def setup(options, opening):
        openings.append(opening)
        return GAMES["race"].setup(options, opening)

    return shop_with(replace(GAMES["race"], slots=("nameplate",), setup=setup))


def ask(shop, player, command):
    record = shop.ask(command, player, PROFILES[player])
    assert record.ok, record.error
    return record


def queued(shop):
    for player in (BOB, ANN):
        ask(shop, player, matchmaking.JoinQueue("race"))
    shop.advance(5)


def invited(shop):
    ask(shop, BOB, matchmaking.Invite("race"))
    ask(shop, ANN, matchmaking.AcceptInvitation(shop.state(PROFILES[BOB]).open.code))


def against_a_bot(shop):
    ask(shop, ANN, matchmaking.PlayBot("race"))


def by_a_server(shop):
    assert shop.ask(StartMatch("race", (BOB, ANN)), EVE, "pairing.0.mm-x").ok


def created(shop):
    (match,) = shop.streams("match")
    return shop.state(match).created


@pytest.mark.parametrize("start", [queued, invited, against_a_bot, by_a_server])
def test_a_match_records_what_each_seat_brought_and_its_rules_read_it(shop, openings, start):
    start(shop)
    seats = created(shop).seats
    assert created(shop).brought == tuple(LUCKY if seat == ANN else {} for seat in seats)
    assert openings[-1].item_in(seats.index(ANN), "nameplate").traits == {"luck": 3}
    assert shop.audit() == []


def test_a_game_that_names_no_slot_records_nothing_and_none_takes_a_step_more(shop, project_content):
    plain = shop_with(GAMES["race"])
    for each in (shop, plain):
        by_a_server(each)
    assert "brought" not in plain.records("match.0.mm-x")[0].events[0]
    for stream in ("pairing.0.mm-x", INVENTORY, *PROFILES.values()):
        assert len(shop.records(stream)) == len(plain.records(stream))


def test_an_item_that_was_revoked_is_not_brought(shop):
    shop.ask(m.RevokeItems("lucky_plate", "cheating"), EVE)
    by_a_server(shop)
    assert created(shop).brought == ()


def test_a_player_cannot_say_what_the_seats_brought(shop):
    create = CreateMatch("race", (ANN, BOB), brought=(LUCKY, {}))
    assert shop.ask(create, ANN, "match.0.own").error.code == "forbidden"
    assert shop.ask(replace(create, brought=(LUCKY,)), EVE, "match.0.own").error.code == "bad_seats"


def test_an_old_claim_is_decided_again_as_it_was_when_its_game_has_gained_a_slot():
    claimed = matchmaking.TicketClaimed("pairing.0.mm-x")
    context = Context(PROFILES[ANN], 1, EVE, 0, None, stored=[claimed])
    assert with_brought(claimed, {"nameplate": "plate_ember"}, ["nameplate"], context) == claimed


def test_the_audit_finds_a_profile_that_missed_a_change():
    check = Equipment()
    check.see(INVENTORY, Change(1, ANN, 1, (m.ItemEquipped("hat", "fez"), m.SlotEmptied("hat", "fez"))))
    check.see(PROFILES[ANN], Change(1, "service.matchmaking", 1, (matchmaking.EquipmentNoted("hat", "fez"),)))
    assert list(check.differences(1)) == []
    assert list(check.differences(2)) == [(PROFILES[ANN], "its hat is fez, and the inventory's is empty")]
