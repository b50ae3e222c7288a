import pytest

from clans import messages as m
from clans.service import SERVICE
from runebus.extension import events_in
from runebus.testing import SimulatedBus
from runebus_contracts import matchmaking
from runebus_contracts.match import Resign

ANN, BOB, CAT = "player.0.ann", "player.0.bob", "player.0.cat"
RED, BLUE = "clan.0.red", "clan.0.blue"


def two_clans(seed=0, faults=False):
    bus = SimulatedBus(SERVICE, seed=seed, faults=faults)
    bus.send(RED, m.Found("Red"), actor=ANN)
    bus.send(BLUE, m.Found("Blue"), actor=BOB)
    bus.run_until_quiet()
    return bus


@pytest.mark.parametrize("seed", range(6))
def test_a_player_who_joins_two_clans_is_in_one_whatever_goes_wrong(seed):
    bus = two_clans(seed, faults=True)
    bus.send(RED, m.Join(), actor=CAT)
    bus.send(BLUE, m.Join(), actor=CAT)
    assert bus.audit() == []
    assert (bus.state(RED).players + bus.state(BLUE).players).count(CAT) == 1


def test_a_win_counts_for_the_winners_clan():
    bus = two_clans()
    invited = bus.send("profile.0.ann", matchmaking.Invite("race"), actor=ANN)
    (ticket,) = events_in(invited, matchmaking.TicketIssued)
    bus.run_until_quiet()
    bus.send("profile.0.bob", matchmaking.AcceptInvitation(ticket.code), actor=BOB)
    bus.run_until_quiet()
    (matched,) = events_in(bus.records("profile.0.ann")[-1], matchmaking.TicketMatched)
    bus.send(matched.match, Resign(), actor=BOB)
    assert bus.audit() == []
    assert (bus.state(RED).wins, bus.state(BLUE).wins) == (1, 0)


def test_an_erased_player_leaves_for_good():
    bus = two_clans()
    bus.announce(ANN, "erased")
    bus.announce(ANN, "erased")
    bus.send(BLUE, m.Join(), actor=ANN)
    assert bus.audit() == []
    assert bus.state(RED).has_ended
    assert bus.state(BLUE).players == (BOB,)


@pytest.mark.parametrize(
    ("forged", "cause"), [(m.AddWin(ANN, "match.0.a"), "should count 0"), (m.Remove(ANN), "has entered")]
)
def test_the_audit_finds_a_clan_that_disagrees_with_a_membership(forged, cause):
    bus = two_clans()
    bus.send(RED, forged, actor=m.SENDER)
    (difference,) = bus.audit()
    assert cause in difference


def test_the_scenes_end_well_whatever_goes_wrong():
    wins = 0
    for seed in range(6):
        bus = SimulatedBus(SERVICE, seed=seed, faults=True)
        assert bus.play_scenes(8) == [], bus.trace
        wins += sum(bus.state(clan).wins for clan in bus.streams("clan"))
    assert wins, "no clan won anything, so the scenes proved nothing about wins"
