"""The sagas of friends, parties, reports and accounts, with their notifications."""

from runebus_contracts.gateway_keys import ANNOUNCEMENTS
from runebus_contracts.leaderboards import PLAYERS
from runebus_contracts.players import stream_of
from tests.compatibility.mid_saga_logs import ending
from tests.compatibility.sagas.stage import WHY, Saga, own, sent


def _notified(player, sort):
    return ending(stream_of(player, "inbox"), "notification_added", sort=sort)


async def _asked(stage):
    asker, other = stage.player(), stage.player()
    await stage.do(asker, "social", {"type": "add_friend", "player": other})
    await stage.until(other, "social", "friend_request_received")
    return asker, other


async def _friends(stage):
    asker, other = await _asked(stage)
    await stage.do(other, "social", {"type": "add_friend", "player": asker})
    await stage.until(asker, "social", "friend_added")
    return asker, other


async def _party(stage, founder):
    requested = await stage.do(founder, "profile", {"type": "create_party"})
    await stage.until(founder, "profile", "party_joined")
    return requested


async def friend_request(stage):
    asker, other = stage.player(), stage.player()
    return Saga(
        [own(asker, "social", {"type": "add_friend", "player": other})],
        [ending(stream_of(other, "social"), "friend_request_received")],
        [_notified(other, "friend_request")],
    )


async def friend_request_accepted(stage):
    asker, other = await _asked(stage)
    return Saga(
        [own(other, "social", {"type": "add_friend", "player": asker})],
        [ending(stream_of(asker, "social"), "friend_added")],
        [_notified(asker, "friend")],
    )


async def _challenge(stage):
    host, friend = await _friends(stage)
    made = await stage.do(host, "profile", {"type": "invite", "game": "army", "wait": False})
    return host, friend, {"type": "challenge_friend", "player": friend, "code": made["code"], "game": "army"}


async def challenge(stage):
    host, friend, command = await _challenge(stage)
    received = ending(stream_of(friend, "social"), "challenge_received")
    return Saga([own(host, "social", command)], [received], [_notified(friend, "challenge")])


async def challenge_withdrawn(stage):
    host, friend, command = await _challenge(stage)
    await stage.do(host, "social", command)
    await stage.until(friend, "social", "challenge_received")
    return Saga(
        [own(host, "profile", {"type": "withdraw_invitation"})],
        [ending(stream_of(friend, "social"), "friend_invitation_ended")],
        [ending(stream_of(friend, "inbox"), "notification_ended", number=3)],
    )


async def block(stage):
    player, other = await _friends(stage)
    party = (await _party(stage, player))["party"]
    ends = [
        ending(stream_of(other, "social"), "friend_removed"),
        ending(stream_of(player, "profile"), "block_noted"),
        ending(stream_of(player, "inbox"), "blocked_sender_noted"),
    ]
    return Saga(
        [own(player, "social", {"type": "block_player", "player": other})], ends, [ending(party, "kept_out")]
    )


async def party_joined(stage):
    party, player = await _party(stage, stage.player()), stage.player()
    # A party that has lain idle breaks up, and may do so before the player is in.
    return Saga(
        [own(player, "profile", {"type": "join_party", "code": party["code"]})],
        [],
        [ending(stream_of(player, "profile"), "party_joined")],
    )


async def party_member_removed(stage):
    leader, member = stage.player(), stage.player()
    party = await _party(stage, leader)
    await stage.do(member, "profile", {"type": "join_party", "code": party["code"]})
    await stage.until(member, "profile", "party_joined")
    remove = sent(party["party"], {"type": "remove_member", "player": member}, leader)
    return Saga([remove], [ending(stream_of(member, "profile"), "party_left")])


async def report_upheld(stage):
    report, reporter, author = stage.name("report.0.r"), stage.player(), stage.player()
    message = {"place": "friend", "room": author, "messages": [{"player": author, "id": "m1"}]}
    await stage.operate(report, {"type": "file_report", "reporter": reporter, "complaint": "spam", **message})
    uphold = {"type": "resolve_report", "verdict": "upheld", "silence_seconds": 3_600, **WHY}
    return Saga([sent(report, uphold)], [ending(stream_of(author, "social"), "player_silenced")])


async def erasure(stage):
    player, friend = await _friends(stage)
    ends = [
        ending(stream_of(friend, "social"), "friend_removed"),
        ending(stream_of(player, "inbox"), "inbox_erased"),
        ending(stream_of(player, "profile"), "account_status_set"),
        ending(PLAYERS, "barred_set", player=player),
    ]
    return Saga([(ANNOUNCEMENTS, {"actor": player, "change": "erased"})], ends)


STEPS = {
    friend_request: 3,
    friend_request_accepted: 3,
    challenge: 3,
    challenge_withdrawn: 4,
    block: 3,
    party_joined: 3,
    party_member_removed: 2,
    report_upheld: 2,
    erasure: 3,
}
