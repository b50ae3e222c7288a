import pytest

from runebus.testing import SimulatedBus, given
from runebus_contracts import bundles, matchmaking, notifications, social
from runebus_contracts.match import Resign
from runebus_contracts.notifications import MAX_NOTIFICATIONS, Notice, NotificationAdded, Notify
from runebus_domain.kernel import Change
from runebus_domain.notifications.checks import Inboxes
from runebus_domain.notifications.inbox import INBOX, KEEP_MS, view

ANN, BOB, OWN = "player.0.ann", "player.0.bob", "inbox.0.ann"
STUDIO = "service.clans"
CALL = Notice("clan", "{sender} calls you.", "clans/red", sender=BOB)


def seen(bus, inbox=OWN):
    bus.run_until_quiet()
    shown = view(bus.state(inbox), bus.now).notifications
    return [(each.sort, each.link, each.is_unread) for each in shown]


def as_player(bus, player, command):
    assert bus.send(player.replace("player", "social"), command, actor=player).ok
    bus.run_until_quiet()


def test_a_full_inbox_drops_what_was_read_first_and_then_the_oldest():
    inbox = given(INBOX, stream=OWN)
    for _ in range(MAX_NOTIFICATIONS):
        inbox = inbox.when(Notify(CALL), actor=STUDIO)
    numbers = [each.added.number for each in inbox.state.entries]
    inbox = inbox.when(notifications.ReadNotifications((numbers[5],)), actor=ANN)
    for dropped in (numbers[5], numbers[0]):
        inbox = inbox.when(Notify(CALL), actor=STUDIO)
        assert inbox.events[0] == notifications.NotificationsRemoved(ANN, (dropped,))
        assert len(inbox.state.entries) == MAX_NOTIFICATIONS


def test_a_notification_is_over_at_its_time_and_leaves_after_thirty_days():
    notice = Notice("raid", "Join the raid.", "raids", until=5_000)
    state = given(INBOX, stream=OWN, at=1_000).when(Notify(notice), actor=STUDIO).state
    assert (view(state, 1_000).unread, view(state, 1_000).changes_at) == (1, 5_000)
    (over,) = view(state, 5_000).notifications
    assert (over.is_over, over.link, view(state, 5_000).unread) == (True, None, 0)
    assert view(state, 1_000 + KEEP_MS).notifications == ()
    given(INBOX, stream=OWN, at=KEEP_MS).when(Notify(CALL, at=0), actor=STUDIO).then_refused("too_late")


def test_only_a_service_adds_to_an_inbox_and_a_link_stays_on_the_site():
    inbox = given(INBOX, stream=OWN)
    inbox.when(Notify(CALL), actor=ANN).then_refused("forbidden")
    for link in ("javascript:alert(1)", "//example.com"):
        inbox.when(Notify(Notice("clan", "Look.", link)), actor=STUDIO).then_refused("bad_command")


def test_requests_challenges_and_gifts_arrive_and_a_block_or_an_erasure_clears_them():
    bus = SimulatedBus()
    as_player(bus, BOB, social.AddFriend(ANN))
    assert seen(bus) == [("friend_request", "friends", True)]
    as_player(bus, ANN, social.AddFriend(BOB))
    assert (seen(bus), seen(bus, "inbox.0.bob")) == ([], [("friend", "friends", True)])

    as_player(bus, BOB, social.ChallengeFriend(ANN, "abcde12345", "elementar"))
    assert seen(bus) == [("challenge", "invitation/abcde12345", True)]
    as_player(bus, ANN, social.DeclineInvitation(BOB))
    assert seen(bus) == [("challenge", None, False)]

    gift = bundles.give(ANN, bundles.Bundle({"runes": 5}), "test:1", "gift")
    assert bus.send(gift.stream, gift.command, actor=gift.actor, id=gift.id).ok
    as_player(bus, ANN, social.BlockPlayer(BOB))
    assert bus.send(OWN, Notify(CALL), actor=STUDIO).error.code == "sender_blocked"
    assert seen(bus) == [("gift", None, True)]

    bus.announce(ANN, "erased")
    assert bus.send(OWN, Notify(Notice("clan", "Come back.")), actor=STUDIO).error.code == "erased"
    assert (seen(bus), bus.audit()) == ([], [])


def test_a_rematch_that_has_begun_is_no_longer_offered_to_either_player():
    bus = SimulatedBus()

    def ask(player, command):
        assert bus.send(player.replace("player", "profile"), command, actor=player).ok
        bus.run_until_quiet()

    for player in (ANN, BOB):
        ask(player, matchmaking.JoinQueue("race", "casual"))
    bus.advance(5)
    (first,) = bus.state("profile.0.ann").playing
    assert bus.send(first, Resign(), actor=ANN).ok
    bus.run_until_quiet()
    ask(BOB, matchmaking.Rematch())
    assert seen(bus) == [("rematch", f"match/{first}", True)]
    ask(ANN, matchmaking.Rematch())
    assert bus.state("profile.0.ann").playing
    assert seen(bus) == seen(bus, "inbox.0.bob") == [("rematch", None, False)]


def test_news_from_a_server_whose_clock_is_a_little_ahead_keeps_the_time_that_the_audit_looks_for():
    inbox = given(INBOX, stream=OWN, at=1_000)
    times = [inbox.when(Notify(CALL, at), actor=STUDIO).events[0].at for at in (1_040, 10**12)]
    assert times == [1_040, 61_000]


def test_the_bundled_services_news_is_accepted_and_passes_the_audit_under_faults():
    sorts, wanted = set(), {"round", "prize", "result", "rematch", "clan"}
    for seed in range(60):
        bus = SimulatedBus(seed=seed, faults=True)
        assert bus.play_scenes(count=6) == [], seed
        events = [
            event for each in bus.streams("inbox") for record in bus.records(each) for event in record.events
        ]
        sorts |= {event.get("sort") for event in events}
        if sorts >= wanted:
            break
    assert sorts >= wanted


CHALLENGE = NotificationAdded(ANN, 1, 7, "challenge", "Play!", sender=BOB)


@pytest.mark.parametrize(
    ("events", "fault"),
    [
        ([CHALLENGE], None),
        ([CHALLENGE, CHALLENGE], "more challenges"),
        ([notifications.BlockedSenderNoted(BOB, True), CHALLENGE], "while they were blocked"),
        ([notifications.InboxErased(ANN), CHALLENGE], "after its player was erased"),
    ],
)
def test_the_audit_finds_a_planted_fault(events, fault):
    check = Inboxes()
    check.see("social.0.ann", Change(1, "service.social", 7, (social.ChallengeReceived(BOB, "c", "tcg", 9),)))
    check.see(OWN, Change(1, "service.notifications", 8, tuple(events)))
    assert [fault in cause for _, cause in check.differences(100)] == ([True] if fault else [])
