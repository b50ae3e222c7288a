"""Tournaments among the installed services and games, and without some of them."""

import shutil
from dataclasses import replace

import msgspec

from runebus.features.ledger.service import SERVICE as LEDGER
from runebus.features.matchmaking.service import matchmaking_service
from runebus.features.tournaments.service import tournaments_service
from runebus.host.deployment import find_deployment
from runebus.testing import SimulatedBus
from runebus_contracts import gacha
from runebus_contracts import tournaments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.match import Resign
from tests.tournaments.hall import ANN, BOB, DUEL, OPERATOR, STREAM, Hall


def test_a_fee_in_another_currency_is_pooled_and_paid_out_in_it_without_an_inventory(tmp_path):
    shutil.copytree(LEDGER.content["ledger"].path, folder := tmp_path / "ledger")
    (folder / "currencies.toml").write_text('[gems]\nname = "Gems"\nstarting = 50\n')
    content = {"ledger": msgspec.structs.replace(LEDGER.content["ledger"], path=folder)}
    games = {"duel": DUEL}
    services = (tournaments_service(games), matchmaking_service(games), replace(LEDGER, content=content))
    hall = Hall("knockout", 2, bus=SimulatedBus(*services, games=[DUEL]), fee=20, currency="gems", rake=10)
    hall.play_out()
    assert [hall.bus.state(f"wallet.0.p{n}").balance_in("gems") for n in range(2)] == [66, 30]
    assert hall.gains() == [0, 0]

    terms = messages.TournamentTerms("duel", "swiss", prizes=(Bundle({"gems": 1}),))
    refused = hall.bus.send("tournament.0.other", messages.CreateTournament(terms), actor=OPERATOR)
    assert "need the inventory" in refused.error.message


def test_a_player_whose_deck_is_missing_plays_with_the_starter_deck_and_packs_can_be_won():
    hall = Hall(
        "knockout", 0, game="tcg", bus=SimulatedBus(), start=False, prizes=(Bundle(packs={"standard": 2}),)
    )
    hall.do(gacha.TakeStarterPack(), ANN, "album.0.p0")
    [deck] = hall.bus.state("album.0.p0").decks
    hall.do(messages.JoinTournament(deck), ANN)
    hall.do(messages.JoinTournament("gone"), BOB)
    hall.do(messages.StartTournament())
    events = [event for record in hall.bus.records(STREAM) for event in record.events]
    orders = [each["orders"][0]["decks"] for each in events if each["type"] == "matches_ordered"]
    assert orders == [{ANN: deck, BOB: "gone"}, {ANN: deck}]
    hall.do(Resign(), BOB, hall.live[0].match)
    assert "packs_granted" in [
        each["type"] for record in hall.bus.records("album.0.p0") for each in record.events
    ]
    assert hall.bus.audit() == []


def test_without_matchmaking_there_are_no_tournaments():
    service = tournaments_service({}).adapt(["match", "ledger"])
    assert (service.requires, service.aggregates, service.web) == ((), (), None)
    assert messages.KIND in find_deployment().aggregates
