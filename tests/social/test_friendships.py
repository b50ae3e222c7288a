"""The rules of friends, alone and on the simulated bus."""

import random
from collections import deque

import pytest

from runebus.features.matchmaking.service import SERVICE as MATCHMAKING
from runebus.features.social.service import SERVICE
from runebus.host.games import GAMES
from runebus.testing import SimulatedBus, given
from runebus_contracts import matchmaking, social, social_chat
from runebus_contracts.errors import Refusal
from runebus_contracts.match import Resign
from runebus_contracts.players import stream_of
from runebus_domain.kernel import Change, Context
from runebus_domain.social.checks import Friendships, Silences
from runebus_domain.social.decider import contacts_decider, decide
from runebus_domain.social.reactions import news_of
from runebus_domain.social.reports import REPORT
from runebus_domain.social.state import DAY_MS, Contacts, evolve
from runebus_domain.social.viewer import redact, view

ANN, BOB, CAT = "player.0.ann", "player.0.bob", "player.0.cat"
OTHER = {ANN: BOB, BOB: ANN}
CONTACTS = contacts_decider(GAMES)
OPERATOR, CODE = "operator.ada", "abcdefghjk"
FRIENDS_WITH_BOB = social.FriendAdded(BOB, 1, 1, "you")


class Pair:
    """Two streams, with the news between them held back until it is delivered."""

    def __init__(self):
        self.contacts = {ANN: Contacts(), BOB: Contacts()}
        self.versions = {ANN: 0, BOB: 0}
        self.on_the_way = {ANN: deque(), BOB: deque()}
        self.check = Friendships()

    def send(self, player, command):
        stream = stream_of(player, social.KIND)
        context = Context(stream, self.versions[player], player, 0, None)
        if isinstance(events := decide(GAMES, self.contacts[player], command, context), Refusal):
            return
        self.versions[player] += 1
        self.check.see(stream, Change(self.versions[player], player, 0, tuple(events)))
        for event in events:
            self.contacts[player] = evolve(self.contacts[player], event)
            self.on_the_way[OTHER[player]] += [news.command for news in news_of(player, event)]

    def act(self, player, command):
        self.send(player, command(OTHER[player]))

    def deliver(self, player):
        if self.on_the_way[player]:
            self.send(player, self.on_the_way[player].popleft())

    def settle(self):
        while any(self.on_the_way.values()):
            self.deliver(ANN)
            self.deliver(BOB)
        assert list(self.check.differences(1)) == []
        are_friends = {bool(contacts.friends) for contacts in self.contacts.values()}
        assert len(are_friends) == 1
        return are_friends.pop()


def test_crossed_requests_make_friends():
    pair = Pair()
    pair.act(ANN, social.AddFriend)
    pair.act(BOB, social.AddFriend)
    assert pair.settle()


def test_a_block_that_races_an_acceptance_wins():
    pair = Pair()
    pair.act(ANN, social.AddFriend)
    pair.settle()
    pair.act(BOB, social.AddFriend)
    pair.act(ANN, social.BlockPlayer)
    assert not pair.settle()
    assert pair.contacts[ANN].links == pair.contacts[BOB].links == {}


def test_a_blocked_player_sees_just_what_one_who_is_removed_and_ignored_sees():
    def bobs_side(ending):
        pair = Pair()
        for player, command in [
            (ANN, social.AddFriend),
            (BOB, social.AddFriend),
            (ANN, ending),
            (BOB, social.AddFriend),
        ]:
            pair.act(player, command)
            pair.settle()
        return pair.contacts[BOB], pair.versions[BOB], pair.contacts[ANN].requests_received

    blocked, removed = bobs_side(social.BlockPlayer), bobs_side(social.RemoveFriend)
    assert blocked[:2] == removed[:2]
    assert (blocked[2], removed[2]) == ((), (BOB,))


def test_however_commands_cross_both_sides_agree_and_can_still_become_friends():
    commands = [
        *[social.AddFriend] * 4,
        *[social.RemoveFriend] * 2,
        social.BlockPlayer,
        *[social.UnblockPlayer] * 2,
    ]
    outcomes = set()
    for seed in range(1_500):
        chance, pair = random.Random(seed), Pair()
        for _ in range(chance.randint(2, 24)):
            player = chance.choice([ANN, BOB])
            pair.act(player, chance.choice(commands)) if chance.random() < 0.6 else pair.deliver(player)
        outcomes.add(pair.settle())
        for command in (social.UnblockPlayer, social.RemoveFriend, social.AddFriend):
            for player in (ANN, BOB):
                pair.act(player, command)
            are_friends = pair.settle()
        assert are_friends, seed
    assert outcomes == {True, False}


def test_what_a_player_may_not_ask_is_refused_by_name():
    ann = given(CONTACTS, FRIENDS_WITH_BOB, social.PlayerBlocked(CAT))
    for command, code in [
        (social.AddFriend(ANN), "yourself"),
        (social.AddFriend(BOB), "already_asked"),
        (social.AddFriend(CAT), "blocked_by_you"),
        (social.ChallengeFriend(CAT, CODE, "race"), "not_friends"),
        (social.InviteToParty(CAT, CODE), "not_friends"),
        (social.ChallengeFriend(BOB, CODE, "any-words-at-all"), "unknown_game"),
        (social.HearRequest(CAT, 1), "forbidden"),
        (social.LiftSilence("please"), "forbidden"),
    ]:
        ann.when(command, actor=ANN).then_refused(code)


def test_every_list_has_a_limit():
    def many(count, event):
        return given(
            CONTACTS, *(event(f"player.0.p{number}") for number in range(count)), at=0, stream="social.0.ann"
        )

    full = many(social.MAX_FRIENDS, lambda player: social.FriendAdded(player, 1, 1, "you"))
    full.when(social.AddFriend(BOB), actor=ANN).then_refused("too_many_friends")
    many(social.MAX_BLOCKED, social.PlayerBlocked).when(social.BlockPlayer(BOB), actor=ANN).then_refused(
        "list_full"
    )
    many(social.MAX_MUTED, social.PlayerMuted).when(social.MutePlayer(BOB), actor=ANN).then_refused(
        "list_full"
    )
    asked = many(social.MAX_REQUESTS_RECEIVED, lambda player: social.FriendRequestReceived(player, 1))
    asked.when(social.HearRequest(BOB, 7), actor="service.social").then(
        social.FriendRequestEnded("player.0.p0", None, 1), social.FriendRequestReceived(BOB, 7)
    )
    pest = many(social.MAX_ASKED_A_DAY, lambda _: social.FriendRequestSent(CAT, 1, 0))
    pest.when(social.AddFriend(BOB), actor=ANN).then_refused("too_many_requests")
    assert pest.when(social.AddFriend(BOB), actor=ANN, at=DAY_MS).state.asked == 1


def test_a_challenge_and_a_silence_run_out_and_the_operator_stays_unnamed():
    silenced = social.PlayerSilenced(50, OPERATOR, "spam", "report.0.r")
    contacts = given(
        CONTACTS, FRIENDS_WITH_BOB, social.ChallengeReceived(BOB, CODE, "race", 100), silenced
    ).state
    seen = [view(contacts, now) for now in (0, 50, 100)]
    assert [(each.changes_at, bool(each.silence), len(each.invitations_received)) for each in seen] == [
        (50, True, 1),
        (100, False, 1),
        (None, False, 0),
    ]
    assert redact(silenced) == social.PlayerSilenced(50, "operator", "spam", None)


def test_a_report_gets_one_verdict_or_expires():
    filing = social_chat.FileReport(ANN, "match", "match.0.m", "spam", (social_chat.MessageKey(BOB, "m1"),))
    given(REPORT).when(filing, actor=ANN).then_refused("forbidden")
    filed = given(REPORT).when(filing, actor="service.social")
    filed.when(social_chat.ResolveReport("dismissed", "fine", 60), actor=OPERATOR).then_refused("bad_command")
    upheld = filed.when(verdict := social_chat.ResolveReport("upheld", "spam", 60), actor=OPERATOR)
    upheld.when(verdict, actor=OPERATOR).then_refused("report_closed")
    filed.when_time_runs_out().then(social_chat.ReportExpired())


@pytest.fixture
def bus():
    """Ann and Bob are friends."""
    bus = SimulatedBus(SERVICE, MATCHMAKING)
    tell(bus, ANN, social.AddFriend(BOB))
    tell(bus, BOB, social.AddFriend(ANN))
    assert contacts(bus, ANN).friends == (BOB,)
    return bus


def tell(bus, player, command):
    kind = social.KIND if type(command) in social.COMMANDS else matchmaking.KIND
    assert (record := bus.send(stream_of(player, kind), command, actor=player)).ok, record.error
    bus.run_until_quiet()


def contacts(bus, player):
    return bus.state(stream_of(player, social.KIND))


def profile(bus, player):
    return bus.state(stream_of(player, matchmaking.KIND))


def challenge(bus):
    tell(bus, ANN, matchmaking.Invite("elementar"))
    tell(bus, ANN, social.ChallengeFriend(BOB, profile(bus, ANN).invitation.code, "elementar"))
    return contacts(bus, BOB).received[0].code


def invitations(bus):
    return contacts(bus, ANN).sent + contacts(bus, BOB).received


def test_an_invitation_ends_on_both_sides_when_it_is_declined_withdrawn_or_taken_up(bus):
    challenge(bus)
    tell(bus, BOB, social.DeclineInvitation(ANN))
    assert invitations(bus) == ()
    tell(bus, ANN, matchmaking.WithdrawInvitation())
    challenge(bus)
    tell(bus, ANN, matchmaking.WithdrawInvitation())
    assert invitations(bus) == ()
    tell(bus, BOB, matchmaking.AcceptInvitation(challenge(bus)))
    assert profile(bus, BOB).playing
    assert invitations(bus) == ()

    tell(bus, ANN, matchmaking.CreateParty())
    tell(bus, ANN, social.InviteToParty(BOB, profile(bus, ANN).party.code))
    tell(bus, BOB, matchmaking.JoinParty(contacts(bus, BOB).received[0].code))
    assert profile(bus, BOB).party.joined
    assert invitations(bus) == ()
    assert bus.audit() == []


def test_an_invitation_outlasts_its_senders_own_joining_and_ends_when_they_leave(bus):
    made = bus.send(stream_of(ANN, matchmaking.KIND), matchmaking.CreateParty(), actor=ANN)
    tell(bus, ANN, social.InviteToParty(BOB, made.events[0]["code"]))
    assert len(invitations(bus)) == 2
    tell(bus, ANN, matchmaking.LeaveParty())
    assert invitations(bus) == ()


def test_a_block_takes_back_the_challenge_whose_code_the_player_holds(bus):
    code = challenge(bus)
    tell(bus, ANN, social.BlockPlayer(BOB))
    tell(bus, BOB, matchmaking.AcceptInvitation(code))
    assert (invitations(bus), profile(bus, BOB).playing) == ((), {})
    assert profile(bus, BOB).closed.message == "the invitation is over"


def test_a_block_keeps_a_player_out_of_the_party_whose_code_they_hold_until_it_ends(bus):
    tell(bus, ANN, matchmaking.CreateParty())
    tell(bus, ANN, social.InviteToParty(BOB, code := profile(bus, ANN).party.code))
    tell(bus, ANN, social.RemoveFriend(BOB))
    tell(bus, ANN, social.BlockPlayer(BOB))
    tell(bus, BOB, matchmaking.JoinParty(code))
    assert profile(bus, BOB).party is None
    assert bus.records(stream_of(BOB, matchmaking.KIND))[-1].events[-1]["code"] == "unknown_party"
    tell(bus, ANN, social.UnblockPlayer(BOB))
    tell(bus, BOB, matchmaking.JoinParty(code))
    assert profile(bus, BOB).party.joined
    assert bus.audit() == []


def test_a_blocked_players_wish_for_a_rematch_never_shows_and_they_only_wait(bus):
    tell(bus, BOB, matchmaking.AcceptInvitation(challenge(bus)))
    (match,) = profile(bus, ANN).playing
    assert bus.send(match, Resign(), actor=ANN).ok
    bus.run_until_quiet()

    def askers():
        return profile(bus, ANN).recent[match].rematch_wanted_by

    tell(bus, BOB, matchmaking.Rematch())
    assert askers() == (BOB,)
    tell(bus, ANN, social.BlockPlayer(BOB))
    assert askers() == ()
    tell(bus, BOB, matchmaking.CancelTicket())
    tell(bus, BOB, matchmaking.Rematch())
    assert askers() == ()
    assert profile(bus, BOB).open is not None
    tell(bus, ANN, social.UnblockPlayer(BOB))
    tell(bus, BOB, matchmaking.CancelTicket())
    tell(bus, BOB, matchmaking.Rematch())
    assert askers() == (BOB,)
    assert bus.audit() == []


def test_an_erased_player_leaves_every_list(bus):
    tell(bus, CAT, social.AddFriend(ANN))
    bus.announce(ANN, "erased")
    assert [contacts(bus, player).links for player in (ANN, BOB, CAT)] == [{}, {}, {}]
    assert bus.audit() == []


def test_players_who_never_use_it_get_no_stream_and_no_command():
    bus = SimulatedBus(SERVICE, MATCHMAKING)
    for command in (
        matchmaking.Invite("elementar"),
        matchmaking.WithdrawInvitation(),
        matchmaking.CreateParty(),
    ):
        tell(bus, ANN, command)
    assert "social.0.ann" not in bus.trace


@pytest.mark.parametrize("seed", range(6))
def test_its_scenes_end_well_through_faults_without_any_other_feature(seed):
    assert SimulatedBus(SERVICE, seed=seed, faults=True).play_scenes(6) == []


def test_the_audit_finds_news_that_was_never_passed_on():
    bus = SimulatedBus(SERVICE, without=["social"])
    tell(bus, ANN, social.AddFriend(BOB))
    assert any("its request never reached player.0.bob" in each for each in bus.audit())


UPHELD = social_chat.ReportResolved(BOB, "upheld", 60, OPERATOR, "spam")
SILENCED = social.PlayerSilenced(60_000, OPERATOR, "spam", "report.0.r")
BOBS_SIDE = {"social.0.bob": [social.FriendAdded(ANN, 1, 1, "them")]}


@pytest.mark.parametrize(
    ("check", "streams", "fault"),
    [
        (Friendships, {"social.0.ann": [FRIENDS_WITH_BOB]}, "disagree on whether they are friends"),
        (Friendships, {"social.0.ann": [social.FriendRequestReceived(BOB, 1)]}, "or who has asked"),
        (
            Friendships,
            {"social.0.ann": [FRIENDS_WITH_BOB, social.PlayerBlocked(BOB)], **BOBS_SIDE},
            "still has",
        ),
        (
            Friendships,
            {"social.0.ann": [social.PlayerBlocked(BOB), social.ChallengeReceived(BOB, CODE, "race", 1)]},
            "while they were blocked",
        ),
        (
            Friendships,
            {"social.0.ann": [FRIENDS_WITH_BOB, social.PartyInvitationReceived(BOB, CODE, 1)], **BOBS_SIDE},
            "never sent",
        ),
        (Silences, {"report.0.r": [UPHELD]}, "did so 0 times"),
        (Silences, {"report.0.r": [UPHELD], "social.0.bob": [SILENCED, SILENCED]}, "did so 2 times"),
        (Silences, {"social.0.bob": [SILENCED]}, "which it didn't order"),
    ],
)
def test_the_audit_finds_each_planted_fault(check, streams, fault):
    audit = check()
    for stream, events in streams.items():
        audit.see(stream, Change(1, "service.social", 0, tuple(events)))
    assert any(fault in what for _, what in audit.differences(1))
