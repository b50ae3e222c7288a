"""The commands as an operator runs them, with no server up, and where a message's text ends up."""

import asyncio
import json

import pytest

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.features.social.reports import file_report
from runebus.features.social.rooms import room_at
from runebus.host.deployment import find_deployment
from runebus.store.connection import connect
from runebus.store.embedded.server import embedded_server
from runebus_contracts.social_chat import MessageKey
from tests.support.processes import runebus

INSULT, REPLY = "a-most-personal-insult", "a-most-personal-reply"


async def report(url, reporter, message):
    async with connect(url) as redis:
        store = find_deployment().store(Bus(url, redis, BusSettings()))
        key = MessageKey(message["player"], message["id"])
        return await file_report(store, reporter, room_at(reporter, key.player), key, "abuse")


def files_with(folder, text):
    return [path.name for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.mark.long
def test_friends_chat_and_reports_from_a_shell_leave_no_text_behind(tmp_path):
    data = tmp_path / "data"

    def run(*words, **options):
        return runebus(*words, "--data", data, **options).stdout

    with embedded_server(data) as url:
        ann, bob = (
            json.loads(run("player", "create", name, "--json", stdin="correct horse\n"))["actor"]
            for name in ("Ann", "Bob")
        )
        assert "has asked" in run("friends", "add", "Ann", "Bob")
        assert "are friends" in run("friends", "add", "Bob", "Ann")
        code = json.loads(run("friends", "challenge", "Ann", "Bob", "elementar", "--json"))["code"]
        assert "runebus party join" in run("friends", "invite", "Ann", "Bob")
        assert f"invites to elementar: {code}" in run("friends", "list", "Bob")
        run("friends", "decline", "Bob", "Ann")

        run("chat", "say", "Ann", "Bob", REPLY)
        filed = asyncio.run(report(url, ann, json.loads(run("chat", "say", "Bob", "Ann", INSULT, "--json"))))
        assert INSULT in run("chat", "show", "Ann", "Bob")
        assert "for 2 hours" in run("chat", "silence", "Ann", "--hours", "2", "--why", "spam")
        assert json.loads(run("chat", "unsilence", "Ann", "--why", "a slip", "--json"))["until"] is None
        assert INSULT in run("reports", "list")
        assert "silenced for 24 h" in run(
            "reports", "uphold", filed, "--why", "abuse", "--silence-hours", "24"
        )
        assert "silenced" in runebus("chat", "say", "Bob", "Ann", "hi", "--data", data, status=1).stderr

        query = "SELECT (SELECT count(*) FROM friends) AS sides, player, status FROM chat_reports"
        assert json.loads(run("sql", query, "--json")) == [{"sides": 2, "player": bob, "status": "upheld"}]
        events = run("sql", "FROM events", "--json")
        assert "challenge_sent" in events
        assert code not in events

        run("backup", backup := tmp_path / "backup")
        run_elsewhere = ("--data", restored := tmp_path / "restored")
        runebus("restore", backup, *run_elsewhere)
        assert (
            json.loads(runebus("reports", "show", filed, "--json", *run_elsewhere).stdout)["messages"][0][
                "text"
            ]
            is None
        )
        assert files_with(restored, "a-most-personal") == []

        assert files_with(data, INSULT)
        run("player", "erase", "Bob")
        assert files_with(data, INSULT) == []
        assert REPLY in run("reports", "show", filed)
        run("audit")
