import pytest

from runebus_contracts import clock
from runebus_contracts import matchmaking as m
from runebus_contracts.match import MatchCreated, Resign
from runebus_contracts.matchmaking_lobbies import EnterTicket, TicketsPaired, invitation_of, queue_of
from runebus_contracts.matchmaking_pairing import VoidMatch, pairing_of
from runebus_contracts.messages import PlayerCommand
from runebus_domain import matchmaking
from tests.matchmaking.live import ANN, BOB, CAT, DAN, GAMES

QUEUE = "queue.0.wager-ladder-2"


def invite(world, host=ANN, game="wager", **options):
    assert world.ask(host, m.Invite(game, **options)) is None
    world.run()
    return world.profile(host).open.code


def accept(world, guest, code, **options):
    assert world.ask(guest, m.AcceptInvitation(code, **options)) is None
    world.run()


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (m.JoinQueue("chess"), "unknown_game"),
        (m.JoinQueue("army", seats=3), "bad_seats"),
        (m.JoinQueue("elementar", seats=17), "bad_command"),
        (m.JoinQueue("army", deck="mine"), "no_decks"),
        (m.JoinQueue("tcg", bid=500), "bad_bid"),
        (m.JoinQueue("army", "ladder", bid=500), "bad_bid"),
        (m.JoinQueue("tcg", "ladder", bid=499), "bad_bid"),
        (m.JoinQueue("tcg", "ladder", bid=900, max_stake=899), "bad_bid"),
        (m.JoinQueue("tcg", "ladder", bid=10**9 + 1), "bad_command"),
        ({"type": "join_queue", "game": "tcg", "mode": "ladder", "bid": 500.5}, "bad_command"),
        ({"type": "play_bot", "game": "army", "seed": 7}, "bad_command"),
        (m.PlayBot("army", "nobody"), "unknown_bot"),
        (m.PlayBot("tcg", setup={"stake": 9_000}), "bad_setup"),
        (m.PlayBot("tcg", setup={"decks": []}), "bad_setup"),
        (m.Invite("army", setup={"formation": "heap"}), "bad_setup"),
        (m.Invite("elementar", setup={"factions": ["x" * 9_000]}), "bad_setup"),
        (m.Invite("army", bots=("general",)), "bad_seats"),
        (m.AcceptInvitation("../match.0"), "bad_command"),
        (m.Rematch(), "unknown_match"),
        (m.KeepTicket(), "no_ticket"),
        (m.CancelTicket(), "no_ticket"),
    ],
)
def test_a_bad_request_is_refused_by_name(world, command, code):
    world.send("profile.0.ann", m.ConfirmAccount())
    assert (world.ask(ANN, command), world.profile(ANN).open) == (code, None)


def test_only_a_staked_ladder_needs_an_account_and_no_player_can_vouch_for_one(world):
    assert world.ask(ANN, m.ConfirmAccount()) == "forbidden"
    assert world.ask(ANN, m.JoinQueue("tcg", "ladder")) == "account_needed"
    assert world.ask(ANN, m.JoinQueue("army", "ladder")) is None
    assert world.send("profile.0.ann", m.CancelTicket(), BOB) == "forbidden"
    assert {each for each in m.COMMANDS if issubclass(each, PlayerCommand)} == {
        *(m.JoinQueue, m.Invite, m.AcceptInvitation, m.PlayBot, m.Rematch, m.KeepTicket, m.CancelTicket),
        *(m.CreateParty, m.JoinParty, m.LeaveParty, m.WithdrawInvitation, m.DeclineRematch),
    }


def test_no_player_may_command_a_lobby_or_a_pairing(world):
    match = world.duel(ANN, BOB)
    world.join(ANN)
    enter = EnterTicket(world.profile(ANN).open.ticket)
    for stream, command in (
        (QUEUE, enter),
        ("invitation.0.x", enter),
        (pairing_of(match), VoidMatch("lost")),
    ):
        assert world.send(stream, command, BOB) == "forbidden"


def test_a_player_has_one_ticket_and_is_never_paired_with_themself(world):
    world.join(ANN)
    assert [world.join(ANN), world.ask(ANN, m.PlayBot("army"))] == ["ticket_open"] * 2
    world.ask(ANN, m.CancelTicket())
    world.join(ANN)
    world.wait(60)
    assert (list(world.state(QUEUE).waiting.tickets), world.matches()) == ([ANN], [])


def test_a_cancel_that_beats_the_claim_wins_and_the_other_player_keeps_their_place(world):
    world.join(BOB)
    since = world.at
    world.wait(5)
    world.join(ANN)
    world.wait(1, until=lambda: world.events("queue", TicketsPaired))
    assert world.ask(ANN, m.CancelTicket()) is None
    world.join(ANN, "army")
    world.wait(1)

    assert (world.matches(), world.profile(ANN).open.pairing) == ([], None)
    assert world.state(QUEUE).waiting.tickets[BOB].since == since


def test_a_cancel_that_follows_the_claim_is_refused(world):
    world.join(ANN), world.join(BOB)
    world.wait(1, until=lambda: world.profile(ANN).open.pairing)
    assert world.ask(ANN, m.CancelTicket()) == "already_paired"
    world.run()
    assert len(world.matches()) == 1


def test_an_entry_that_a_forgetful_queue_takes_twice_gives_one_match(world):
    world.down.add("match")
    world.join(ANN), world.join(BOB)
    ticket = world.profile(ANN).open.ticket
    world.wait(1)
    world.send(QUEUE, EnterTicket(ticket))
    world.join(CAT)
    world.wait(1)
    world.down.clear()
    world.run()

    assert [set(each.seats) for each in world.events("match", MatchCreated)] == [{ANN, BOB}]
    assert (len(world.profile(ANN).playing), list(world.state(QUEUE).waiting.tickets)) == (1, [CAT])


def test_a_ticket_expires_unless_it_is_kept_and_an_idle_queue_writes_nothing(world):
    world.join(ANN)
    for _ in range(20):
        world.wait(89)
        assert world.ask(ANN, m.KeepTicket()) is None
    assert len(world.logs["queue"]) == 1
    world.wait(90)
    assert (world.profile(ANN).closed.code, len(world.state(QUEUE).waiting.tickets)) == ("expired", 0)


def test_an_outage_does_not_expire_a_ticket(world):
    world.join(ANN)
    due, began = world.profile(ANN).open.expires, world.at
    world.at += 600_000
    world.send("profile.0.ann", clock.Wake(due, ((began + 1_000, world.at),)), clock.ACTOR)
    assert world.profile(ANN).open.expires == world.at + 90_000


def test_bots_fill_a_casual_table_after_a_wait_but_only_for_those_who_take_them(world):
    for player, bots in ((ANN, True), (BOB, False), (CAT, True)):
        world.join(player, "elementar", "casual", seats=4, bots=bots)
    world.wait(19.9)
    assert world.matches() == []
    world.wait(1)
    (created,) = world.events("match", MatchCreated)
    assert (set(created.seats[:2]), created.bots) == ({ANN, CAT}, (None, None, "tactician", "tactician"))
    assert world.profile(BOB).open is not None


def test_a_player_can_be_in_only_so_many_matches(world):
    for _ in range(m.MAX_LIVE_MATCHES):
        assert world.ask(ANN, m.PlayBot("wager")) is None
        world.run()
    assert world.ask(ANN, m.PlayBot("wager")) == "too_many_matches"
    world.wait(600)
    assert world.profile(ANN).playing == {}


def test_guests_may_leave_and_are_turned_away_when_the_host_does(world):
    code = invite(world, seats=4)
    accept(world, BOB, code), accept(world, CAT, code)
    world.ask(CAT, m.CancelTicket())
    world.run()
    assert matchmaking.invitation_view(world.state(invitation_of(code))).players == (ANN, BOB)

    world.ask(ANN, m.CancelTicket())
    world.run()
    accept(world, DAN, code)
    assert [world.profile(each).closed.code for each in (BOB, DAN)] == ["invitation_closed"] * 2


def test_a_guests_missing_deck_costs_the_host_nothing(world):
    code = invite(world, game="tcg")
    accept(world, BOB, code, deck="none")
    assert (world.profile(BOB).closed.code, world.profile(ANN).open.code) == ("unknown_deck", code)
    accept(world, BOB, code)
    assert [each.seats for each in world.events("match", MatchCreated)] == [(ANN, BOB)]


def test_a_ladder_rematch_is_friendly_and_an_offer_can_be_taken_back(world):
    match = world.duel(ANN, BOB)
    for command, wanted_by in ((m.Rematch(), (BOB,)), (m.CancelTicket(), ()), (m.Rematch(match), (BOB,))):
        world.ask(BOB, command)
        world.run()
        assert world.profile(ANN).recent[match].rematch_wanted_by == wanted_by
    assert world.ask(CAT, m.Rematch(match)) == "unknown_match"
    world.ask(ANN, m.Rematch())
    world.run()

    (again,) = world.profile(ANN).playing.values()
    assert (again.stake, again.terms.mode, world.state(again.match).created.rated) == (0, "private", False)
    assert world.profile(ANN).recent[match].rematch_wanted_by == ()


def test_a_rematch_against_bots_starts_at_once(world):
    world.ask(ANN, m.PlayBot("army", "random", setup={"formation": "wall"}))
    world.run()
    world.send(world.matches()[0], Resign(), ANN)
    world.run()
    world.ask(ANN, m.Rematch())
    world.run()
    second = world.state(world.matches()[1])
    assert (second.created.bots, second.state.terms.formation) == ((None, "random"), "wall")


def test_an_invitation_shows_nothing_of_a_ticket_but_its_player(world):
    world.down.add("album")
    code = invite(world, game="tcg", deck="my-secret-plan")
    accept(world, BOB, code, deck="my-secret-plan")
    events = world.events("invitation", object)
    assert "secret" in repr(events)
    assert "secret" not in repr([matchmaking.redact_invitation(event) for event in events])


def test_the_owners_view_follows_the_ticket_to_its_match(world):
    def view():
        return matchmaking.view(world.profile(ANN), GAMES, world.sources)

    world.join(ANN, bid=700), world.join(BOB)
    assert (view().ticket.status, view().ticket.max_stake) == ("waiting", 700)
    world.wait(1, until=lambda: view().ticket.status == "pairing")
    world.run()
    assert (view().ticket, [each.match for each in view().playing]) == (None, world.matches())


def test_games_with_long_names_get_queues_of_their_own():
    one, other = (queue_of("g" * 63 + last, "ladder", 2) for last in "ab")
    assert one != other
    assert len(one.split(".")[2]) <= 64
