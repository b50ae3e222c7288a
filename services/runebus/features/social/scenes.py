"""Friends' part in the simulator: commands that cross, challenges, and reports with their verdicts."""

from typing import Any

from runebus.extension import events_in
from runebus.testing import Scene, Scenes, Script
from runebus_contracts import matchmaking, social, social_chat
from runebus_contracts.messages import Command, Event
from runebus_contracts.players import stream_of
from runebus_domain.social.reports import report_of

_WEIGHTS = {
    social.AddFriend: 6,
    social.RemoveFriend: 2,
    social.BlockPlayer: 1.5,
    social.UnblockPlayer: 1.5,
    social.MutePlayer: 0.5,
    social.UnmutePlayer: 0.5,
}


def _as(scene: Scene, player: str, command: Command, kind: str = social.KIND) -> Any:
    return scene.send(stream_of(player, kind), command, actor=player)


def _change_minds(scene: Scene) -> Script:
    """Two players ask, remove and block each other at once."""
    first, second = scene.pick_players(2)
    scene.start(_act_on(scene, second, first))
    yield from _act_on(scene, first, second)


def _act_on(scene: Scene, player: str, other: str) -> Script:
    for command in scene.random.choices(
        list(_WEIGHTS), list(_WEIGHTS.values()), k=scene.random.randint(1, 6)
    ):
        yield _as(scene, player, command(other))
        yield scene.wait(0, 0.2)


def _invite_a_friend(scene: Scene) -> Script:
    host, friend = scene.pick_players(2)
    yield _as(scene, host, social.AddFriend(friend))
    yield _as(scene, friend, social.AddFriend(host))
    if matchmaking.KIND not in scene.kinds:
        return
    yield from scene.until(lambda: scene.state(stream_of(host, social.KIND)).link(friend).is_friend)
    yield from (_challenge if scene.happens(0.6) else _invite_to_party)(scene, host, friend)


def _challenge(scene: Scene, host: str, friend: str) -> Script:
    game = scene.random.choice(sorted(scene.games))
    record = yield _as(scene, host, matchmaking.Invite(game, wait=False), matchmaking.KIND)
    for made in events_in(record, matchmaking.InvitationMade):
        yield _as(scene, host, social.ChallengeFriend(friend, made.code, game))
        yield scene.wait(0, 0.5)
        if scene.happens(0.4):
            yield _as(scene, friend, social.DeclineInvitation(host))
        elif scene.happens(0.4):
            yield _as(scene, host, social.BlockPlayer(friend))
        yield _as(scene, host, matchmaking.WithdrawInvitation(), matchmaking.KIND)


def _invite_to_party(scene: Scene, host: str, friend: str) -> Script:
    record = yield _as(scene, host, matchmaking.CreateParty(), matchmaking.KIND)
    for made in events_in(record, matchmaking.PartyRequested):
        yield _as(scene, host, social.InviteToParty(friend, made.code))
        yield scene.wait(0.1, 0.5)
        if scene.happens(0.2):
            yield _as(scene, host, social.BlockPlayer(friend))
        if scene.happens(0.7):
            yield _as(scene, friend, matchmaking.JoinParty(made.code), matchmaking.KIND)
            yield scene.wait(0.1, 0.5)
        for player in (friend, host):
            yield _as(scene, player, matchmaking.LeaveParty(), matchmaking.KIND)


def _report(scene: Scene) -> Script:
    reporter, author = scene.pick_players(2)
    key = social_chat.MessageKey(author, f"{scene.random.getrandbits(64):x}")
    stream = report_of(reporter, key)
    filing = social_chat.FileReport(reporter, "friend", f"{reporter}+{author}", "spam", (key,))
    yield scene.send(stream, filing, actor=scene.operator)
    # A second verdict must change nothing. Without any, the report expires.
    for _ in range(scene.random.choice([1, 1, 2, 2, 0])):
        upheld = social_chat.ResolveReport("upheld", "a test", scene.random.choice([None, 60, 3_600]))
        verdict = upheld if scene.happens(0.7) else social_chat.ResolveReport("dismissed", "a test")
        yield scene.send(stream, verdict, actor=scene.operator)
    if scene.happens(0.3):
        yield scene.send(stream_of(author, social.KIND), social.LiftSilence("a test"), actor=scene.operator)


def _variant(event: Event, state: Any) -> str:
    if isinstance(event, social.FriendAdded):
        return event.accepted_by
    return event.verdict if isinstance(event, social_chat.ReportResolved) else ""


SCENES = Scenes({_change_minds: 1.5, _invite_a_friend: 0.8, _report: 0.4}, variant=_variant)
