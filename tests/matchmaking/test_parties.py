import random

import pytest
from msgspec.structs import replace

from runebus.features.ledger.service import SERVICE as LEDGER
from runebus.features.matchmaking.service import matchmaking_service
from runebus.testing import SimulatedBus
from runebus_contracts import ledger
from runebus_contracts import matchmaking as m
from runebus_contracts import matchmaking_parties as parties
from runebus_contracts.matchmaking_pairing import PairingFailed
from runebus_contracts.players import stream_of
from runebus_domain.matchmaking import redact_party
from tests.ledger.wallets import OPERATOR
from tests.matchmaking.live import ANN, BOB, CAT, DAN
from tests.matchmaking.wager import TEAM_GAME, Declare
from tests.matchmaking.world import World

EVE, FAY = "player.0.eve", "player.0.fay"
QUEUE = "queue.0.tug-ladder-4"


def party(world, leader, *friends):
    assert world.ask(leader, m.CreateParty()) is None
    world.run()
    for friend in friends:
        assert join(world, friend, world.profile(leader).party.code) is None
    return world.profile(leader).party.party


def join(world, player, code):
    """Why the player isn't let in, or None."""
    refused = world.ask(player, m.JoinParty(code))
    world.run()
    return refused or (None if world.profile(player).party else why_out(world, player))


def why_out(world, player):
    return world.events(stream_of(player, "profile"), m.PartyLeft)[-1].code


def queue(world, *players, party=True, game="tug", **options):
    for player in players:
        assert world.join(player, game, party=party, **options) is None
        world.run()


def closed(world, *players):
    return [(why := world.profile(each).closed) and why.code for each in players]


def partner(world, player):
    seating = list(world.profile(player).playing.values())[-1]
    return seating.seats[seating.seat - 2]


def test_a_party_sits_on_one_team_wins_together_and_queues_again(world):
    stream = party(world, ANN, BOB)
    for wins in (1, 2):
        queue(world, CAT, DAN, party=False)
        queue(world, ANN)
        world.wait(30)
        assert not world.profile(ANN).playing
        queue(world, BOB)
        world.wait(30)
        assert (partner(world, ANN), world.state(stream).tickets) == (BOB, {})
        (seating,) = world.profile(ANN).playing.values()
        world.send(seating.match, Declare(seating.seat), ANN)
        world.run()
        assert [world.profile(each).standing("tug").trophies for each in (ANN, BOB)] == [30 * wins] * 2


def test_friends_are_partners_all_day_but_meet_the_same_opponents_three_times(world):
    party(world, ANN, BOB)
    for opponents in [(CAT, DAN)] * 4 + [(EVE, FAY)]:
        queue(world, *(each for each in (ANN, BOB) if not world.profile(each).open))
        queue(world, *opponents, party=False)
        world.wait(40)
        for seating in world.profile(ANN).playing.values():
            world.send(seating.match, Declare(None), ANN)
        world.run()
    assert world.profile(ANN).met == {CAT: 3, DAN: 3, EVE: 1, FAY: 1}


@pytest.mark.parametrize(("bots", "mate"), [(True, [BOB]), (False, [])])
def test_bots_fill_a_casual_table_if_every_member_allows_them(world, bots, mate):
    party(world, ANN, BOB)
    queue(world, ANN, mode="casual")
    queue(world, BOB, mode="casual", bots=bots)
    world.wait(21)
    assert [partner(world, ANN) for _ in world.profile(ANN).playing] == mate


ENDINGS = {
    "cancelled": lambda world, _: world.ask(BOB, m.CancelTicket()),
    "expired": lambda world, _: (world.wait(60), world.ask(ANN, m.KeepTicket()), world.wait(31)),
    "suspended": lambda world, _: world.send("profile.0.bob", m.SetAccountStatus("suspended")),
    "party_stopped": lambda world, _: world.ask(BOB, m.LeaveParty()),
}


@pytest.mark.parametrize("code", ENDINGS)
def test_when_one_members_ticket_ends_the_party_leaves_the_queue(world, code):
    stream = party(world, ANN, BOB)
    queue(world, ANN, BOB)
    assert world.state(QUEUE).waiting.players == 2
    ENDINGS[code](world, stream)
    world.run()
    assert (closed(world, ANN, BOB), world.state(QUEUE).waiting.players) == (["party_stopped", code], 0)
    assert (BOB in world.state(stream).members) == (code in ("cancelled", "expired"))


def impoverish(world, player):
    world.send(stream_of(player, "wallet"), ledger.Debit(9_900, "shop", "pull", "test"))


def test_a_member_without_the_runes_stops_the_party_and_the_others_wait_on(world):
    party(world, ANN, BOB)
    impoverish(world, BOB)
    queue(world, ANN, BOB)
    queue(world, CAT, DAN, party=False)
    world.wait(1)
    assert closed(world, ANN, BOB, CAT, DAN) == ["party_stopped", "insufficient_runes", None, None]
    assert set(world.state(QUEUE).waiting.tickets) == {CAT, DAN}


def test_a_party_comes_back_whole_when_an_opponent_fails(world):
    party(world, ANN, BOB)
    impoverish(world, CAT)
    queue(world, ANN, BOB)
    queue(world, CAT, DAN, party=False)
    world.wait(1)
    assert (closed(world, ANN, BOB, CAT), world.state(QUEUE).waiting.players) == (
        [None, None, "insufficient_runes"],
        3,
    )
    queue(world, EVE, party=False)
    world.wait(1)
    assert partner(world, ANN) == BOB


def test_a_party_is_told_why_it_cannot_queue(world):
    assert world.join(ANN, "tug", party=True) == "no_party"
    party(world, ANN)
    queue(world, ANN)
    assert closed(world, ANN) == ["party_too_small"]
    code = world.profile(ANN).party.code
    assert [join(world, each, code) for each in (BOB, CAT)] == [None, None]
    assert world.join(ANN, "wager", party=True, seats=3) == "no_teams"
    queue(world, BOB, ANN)
    assert closed(world, BOB, ANN) == ["not_leader", "party_too_large"]
    queue(world, ANN, seats=6)
    queue(world, BOB, seats=8)
    assert (closed(world, ANN, BOB), join(world, DAN, code)) == ([None, "other_queue"], "party_searching")


def test_a_code_is_read_as_people_type_it_and_a_player_has_one_party(world):
    party(world, ANN)
    code = world.profile(ANN).party.code
    assert join(world, BOB, f" {code[:5].upper()}-{code[5:]}") is None
    assert [join(world, *each) for each in ((BOB, code), (CAT, "a" * 10), (CAT, "a"))] == [
        "in_party",
        "unknown_party",
        "bad_command",
    ]


def test_a_party_has_sixteen_members_at_most(world):
    party(world, *(f"player.0.p{number}" for number in range(16)))
    assert join(world, ANN, world.profile("player.0.p0").party.code) == "party_full"


def test_only_the_leader_removes_a_member_who_then_stays_out(world):
    stream = party(world, ANN, BOB, CAT)
    assert [world.send(stream, parties.RemoveMember(CAT), each) for each in (DAN, BOB, ANN)] == [
        "no_party",
        "not_leader",
        None,
    ]
    world.run()
    assert (world.profile(CAT).party, why_out(world, CAT)) == (None, "removed_from_party")
    assert join(world, CAT, world.profile(ANN).party.code) == "removed_from_party"
    assert world.send(stream, parties.AddMember(CAT, 1, founds=False), ANN) == "forbidden"


def test_the_lead_is_passed_on_and_the_party_ends_with_its_last_member(world):
    stream, code = party(world, ANN, BOB, CAT), world.profile(ANN).party.code
    assert world.send(stream, parties.PassLead(CAT), ANN) is None
    for leader in (CAT, ANN, BOB):
        assert world.state(stream).leader == leader
        world.ask(leader, m.LeaveParty())
        world.run()
    assert (join(world, DAN, code), world.ask(BOB, m.LeaveParty())) == ("unknown_party", "no_party")


def test_an_idle_party_expires(world):
    party(world, ANN, BOB)
    world.wait(parties.IDLE_SECONDS - 1)
    assert world.profile(BOB).party
    world.wait(1)
    assert [why_out(world, each) for each in (ANN, BOB)] == ["party_expired"] * 2


def test_members_do_not_see_each_others_bids(world):
    stream = party(world, ANN, BOB)
    queue(world, ANN, BOB, bid=777)
    world.ask(ANN, m.CancelTicket())
    world.run()
    events = world.events(stream, parties.EVENTS)
    assert ("bid=777" in repr(events), "bid=777" in repr([*map(redact_party, events)])) == (True, False)


def test_the_audit_finds_a_party_on_two_teams_and_a_member_that_only_one_side_knows():
    world = World()
    party(world, ANN, BOB)
    queue(world, ANN, BOB)
    queue(world, CAT, DAN, party=False)
    world.wait(1)
    changes = world.changes[world.matches()[0]]
    created, *rest = changes[0].events
    changes[0] = replace(changes[0], events=(replace(created, teams=(0, 0, 1, 1)), *rest))
    world.down.add("party")
    world.ask(BOB, m.LeaveParty())
    world.run()
    disagreement, split = world.differences()
    assert ("disagree" in disagreement, "several teams" in split) == (True, True)


def storm(seed):
    world, chance, players = World(), random.Random(seed), [f"player.0.p{number}" for number in range(8)]
    for leader, friend in (players[:2], players[2:4]):
        party(world, leader, friend)
    for player in players:
        world.send(stream_of(player, "profile"), m.ConfirmAccount())
    for _ in range(5_000):
        roll, kind = chance.random(), chance.choice(list(world.deciders))
        if roll < 0.1:
            player, other = chance.sample(players, 2)
            own, theirs = world.profile(player).party, world.profile(other).party
            profile, match = (
                stream_of(player, "profile"),
                chance.choice(world.matches()[-3:] or ["match.0.x"]),
            )
            options = [
                (
                    30,
                    profile,
                    m.JoinQueue("tug", "ladder", party=bool(own) and chance.random() < 0.9),
                    player,
                ),
                (2, profile, m.CancelTicket(), player),
                (0.4, profile, m.LeaveParty(), player),
                (0.2, profile, m.CreateParty(), player),
                (0.6, profile, m.JoinParty(theirs.code if theirs else "a" * 10), player),
                (0.5, own.party if own else "party.0.x", parties.RemoveMember(other), player),
                (0.3, stream_of(player, "wallet"), ledger.Debit(9_600, "shop", "pull", "test"), OPERATOR),
                (8, match, Declare(chance.randrange(2)), player),
            ]
            world.post(*chance.choices(options, [each[0] for each in options])[0][1:])
        elif roll < 0.103:
            world.down = {kind} if chance.random() < 0.4 else set()
        elif roll < 0.11:
            world.cursors[kind] = max(world.cursors[kind] - chance.randrange(8), 0)
        elif roll < 0.111:
            world.seen = {sender for sender in world.seen if not sender[0].startswith("queue.")}
        elif roll < 0.15:
            world.at += chance.choice([300] * 30 + [5_000, 31_000])
            world.ring()
        elif steps := world.steps():
            step, kind = chance.choice(steps)
            step(kind)
    return world, players


def test_parties_stay_whole_and_nothing_is_left_over_whatever_the_order():
    together = failed = 0
    for seed in range(4):
        world, players = storm(seed)
        for stream, state in world.states.items():
            decider = world.deciders[stream.partition(".")[0]]
            assert decider.read_snapshot(decider.write_snapshot(state)) == state
        world.down = set()
        world.run()
        # Once all is quiet, each party holds exactly its members' open tickets.
        held = {
            (stream, each.player, each.entry)
            for stream, state in world.states.items()
            if parties.is_party(stream)
            for each in state.tickets.values()
        }
        tickets = [open.ticket for each in players if (open := world.profile(each).open)]
        assert held == {
            (each.lobby, each.player, each.entry) for each in tickets if parties.is_party(each.lobby)
        }
        world.wait(2 * parties.IDLE_SECONDS)
        assert world.differences() == []
        assert not any(world.profile(each).open or world.profile(each).party for each in players)
        together += sum(bool(each.party) for each in world.events("profile", m.TicketMatched))
        failed += len(world.events("pairing", PairingFailed))
    assert min(together, failed) > 4


@pytest.mark.long
def test_the_simulator_plays_parties_through_faults():
    seated = 0
    # Few scenes are a party's, and few of those reach a match.
    for seed in range(40):
        if seated and seed >= 6:
            break
        service = matchmaking_service({"tug": TEAM_GAME}, has_albums=False)
        bus = SimulatedBus(service, LEDGER, games=[TEAM_GAME], seed=seed, faults=True)
        assert bus.play_scenes(8) == [], bus.trace
        events = (
            each
            for stream in bus.streams("party")
            for record in bus.records(stream)
            for each in record.events
        )
        seated += sum(event["type"] == "party_matched" for event in events)
    assert seated
