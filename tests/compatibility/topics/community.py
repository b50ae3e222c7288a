"""Friends, blocks, a party, reports of chat, a silence and inboxes. No backup has a message's text."""

from runebus.client.gateway import GatewayClient
from tests.compatibility.driving import PASSWORD
from tests.compatibility.stage import still_lasts

TABLES = {
    "contacts": "player, version, type, other",
    "chat_reports": "report, reporter, player, status, silence_seconds",
    "notifications": "player, number, sort, sender, read_at",
}


async def live_through(stage):
    cast = stage.cast
    for name in ("dan", "eve", "gone"):
        await _befriend(stage, name)
    await stage.does("eve", "social", "add_friend", player=cast["dan"])
    await stage.sees("dan", "social", "friend_request_received", player=cast["eve"])
    await stage.does("dan", "social", "remove_friend", player=cast["eve"])
    for command in ("mute_player", "unmute_player", "mute_player", "block_player", "unblock_player"):
        await stage.does("dan", "social", command, player=cast["gone"])
    party = await _party(stage)
    await stage.does("cat", "social", "block_player", player=cast["benched"])
    await stage.event(party["stream"], "kept_out")
    await stage.ask("friends", "challenge", "test-cat", "test-dan", "army")
    await stage.sees("dan", "social", "challenge_received")
    await stage.does("dan", "social", "decline_invitation", player=cast["cat"])
    await stage.does("cat", "profile", "withdraw_invitation")

    upheld, waiting = await _reports(stage, "rude", "ruder")
    await stage.operate("reports", "uphold", upheld, "--silence-hours", 1)
    await stage.operate("chat", "unsilence", "test-dan")
    first = await stage.sees("cat", "inbox", "notification_added", sort="gift")
    await stage.does("cat", "inbox", "read_notifications", numbers=[first["number"]])
    await stage.does("cat", "inbox", "dismiss_notifications", numbers=[first["number"]])
    await stage.operate("actions", "run", "erase", "test-gone")
    await stage.sees("gone", "social", "contacts_erased")
    await stage.sees("gone", "inbox", "inbox_erased")
    report = {"stream": waiting, "until": (await stage.event(waiting, "report_filed"))["until"]}
    return {"party": party, "upheld": upheld, "report": report}


def questions(cast, facts):
    return [
        ("friends", "list", cast["cat"]),
        ("friends", "list", cast["dan"]),
        ("party", "show", cast["cat"]),
        ("reports", "list"),
        ("reports", "list", "--closed"),
    ]


async def carry_on(stage, facts):
    cast, party, report = stage.cast, facts["party"], facts["report"]
    to_blocked = {"type": "add_friend", "player": cast["benched"]}
    refused = await stage.client.send(stage.stream("cat", "social"), to_blocked, actor=cast["cat"])
    assert refused.error.code == "blocked_by_you"
    await stage.does("eve", "social", "remove_friend", player=cast["cat"])
    await stage.sees("cat", "social", "friend_removed", player=cast["eve"])
    inbox = len(await stage.client.read(stage.stream("cat", "inbox")))
    await stage.does("eve", "social", "add_friend", player=cast["cat"])
    await stage.sees("cat", "inbox", "notification_added", after=inbox)
    if still_lasts(party["until"]):
        await stage.does("cat", "profile", "leave_party")
    await stage.event(party["stream"], "member_left", player=cast["cat"])
    if still_lasts(report["until"]):
        assert (await stage.operate("reports", "dismiss", report["stream"]))["status"] == "dismissed"
    else:
        await stage.event(report["stream"], "report_expired")


async def _befriend(stage, name):
    await stage.does("cat", "social", "add_friend", player=stage.cast[name])
    await stage.sees(name, "social", "friend_request_received", player=stage.cast["cat"])
    await stage.does(name, "social", "add_friend", player=stage.cast["cat"])
    await stage.sees("cat", "social", "friend_added", player=stage.cast[name])


async def _party(stage):
    asked = await stage.does("cat", "profile", "create_party", until="party_requested")
    await stage.sees("cat", "profile", "party_joined")
    await stage.does("cat", "social", "invite_to_party", player=stage.cast["dan"], code=asked["code"])
    await stage.sees("dan", "social", "party_invitation_received")
    for name in ("dan", "eve"):
        await stage.does(name, "profile", "join_party", code=asked["code"], until="party_joined")
    removal = await stage.send(asked["party"], "remove_member", actor="cat", player=stage.cast["eve"])
    return {"stream": asked["party"], "until": removal.events[-1]["expires"]}


async def _reports(stage, *texts):
    dan, reports = stage.cast["dan"], []
    async with GatewayClient(stage.gateway) as author, GatewayClient(stage.gateway) as reader:
        await author.log_in("test-dan", PASSWORD)
        await reader.log_in("test-cat", PASSWORD)
        for text in texts:
            sent = await author.request("POST", f"/v1/chat/{stage.cast['cat']}", {"id": text, "text": text})
            complaint = {"player": dan, "id": sent["id"], "complaint": "abuse"}
            reports.append((await reader.request("POST", f"/v1/chat/{dan}/reports", complaint))["report"])
    return reports
