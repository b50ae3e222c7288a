import pytest

from runebus_contracts import matchmaking as m
from runebus_contracts.matchmaking_lobbies import TicketsPaired, invitation_of
from runebus_domain import matchmaking
from tests.matchmaking.live import ANN, BOB, CAT, GAMES

DAY = 86_400


def do(world, player, command):
    assert world.ask(player, command) is None
    world.run()


def invite(world, **options):
    do(world, ANN, m.Invite("wager", **options))
    return world.profile(ANN).invitation.code


def seen(world, code):
    return matchmaking.invitation_view(world.state(invitation_of(code)))


def own(world):
    return matchmaking.view(world.profile(ANN), GAMES, world.sources).invitation


@pytest.mark.parametrize("wait", [True, False])
def test_a_host_who_is_away_is_called_back_and_no_match_starts_without_them(world, wait):
    code = invite(world, wait=wait)
    world.wait(DAY - 100)
    do(world, BOB, m.AcceptInvitation(code))
    assert (own(world).guests, own(world).ready, world.matches()) == ({BOB: True}, True, [])
    assert (seen(world, code).status, seen(world, code).players) == ("open", (BOB,))

    do(world, ANN, m.AcceptInvitation(code))
    (match,) = world.matches()
    assert (world.state(match).created.seats, seen(world, code).match, own(world)) == (
        (ANN, BOB),
        match,
        None,
    )


def test_no_match_starts_without_a_guest_who_has_stepped_away(world):
    code = invite(world, wait=False)
    do(world, BOB, m.AcceptInvitation(code))
    do(world, BOB, m.CancelTicket(away=True))
    assert (own(world).guests, own(world).ready) == ({BOB: False}, False)
    do(world, ANN, m.AcceptInvitation(code))
    assert world.matches() == []
    do(world, BOB, m.AcceptInvitation(code))
    assert len(world.matches()) == 1


def test_the_host_plays_something_else_meanwhile(world):
    code = invite(world)
    do(world, ANN, m.CancelTicket(away=True))
    world.duel(ANN, CAT)
    do(world, ANN, m.JoinQueue("army"))
    do(world, ANN, m.CancelTicket())
    assert (own(world).code, seen(world, code).status) == (code, "open")


@pytest.mark.parametrize(
    ("ending", "told"),
    [(None, "has run out"), (m.WithdrawInvitation(), "has withdrawn"), (m.Invite("army"), "has withdrawn")],
)
def test_a_waiting_guest_reads_why_it_is_over(world, ending, told):
    code = invite(world, wait=False)
    world.wait(DAY - 10)
    do(world, BOB, m.AcceptInvitation(code))
    do(world, ANN, ending) if ending else world.wait(10)
    assert told in world.profile(BOB).closed.message
    assert (seen(world, code).status, seen(world, code).expired) == ("closed", ending is None)
    assert own(world) is None or own(world).code != code


def test_a_table_that_both_leave_before_it_is_claimed_is_free_again(world):
    code = invite(world)
    world.ask(BOB, m.AcceptInvitation(code))
    world.run(until=lambda: world.events("invitation", TicketsPaired))
    for player in (ANN, BOB):
        assert world.ask(player, m.CancelTicket(away=True)) is None
    world.run()
    assert (seen(world, code).status, seen(world, code).match) == ("open", None)
    for player in (CAT, ANN):
        do(world, player, m.AcceptInvitation(code))
    assert len(world.matches()) == 1


def test_a_player_who_opens_a_used_link_again_does_not_reopen_it(world):
    code = invite(world)
    for _ in range(2):
        do(world, BOB, m.AcceptInvitation(code))
    assert (world.profile(BOB).closed.code, seen(world, code).status) == ("invitation_full", "paired")


@pytest.mark.parametrize("request_", [m.Invite, m.PlayBot])
def test_a_setup_that_cannot_be_played_is_refused_when_it_is_made(world, request_):
    assert world.ask(ANN, request_("elementar", setup={"factions": ["fire", "custard"]})) == "bad_setup"
    assert "custard" in world.logs["profile"][-1].error.message


def test_a_rematch_is_declined_and_the_asker_is_told(world):
    match = world.duel(ANN, BOB)
    assert world.ask(ANN, m.DeclineRematch()) == "no_rematch"
    do(world, BOB, m.Rematch())
    do(world, ANN, m.DeclineRematch(match))
    assert (world.profile(BOB).open, world.profile(BOB).closed.code) == (None, "rematch_declined")
    assert world.profile(ANN).recent[match].rematch_wanted_by == ()


def test_a_spectator_cannot_follow_a_match_to_its_rematch(world):
    match = world.duel(ANN, BOB)
    for player in (ANN, BOB):
        do(world, player, m.Rematch())
    view = matchmaking.invitation_view(world.state(match.replace("match", "invitation", 1)))
    assert (view.status, view.match) == ("paired", None)
