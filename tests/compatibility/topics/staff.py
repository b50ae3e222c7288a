"""Servers' keys, the role `support` with its limits, a suspension for a time, and the log of actions."""

import time

import pytest

from runebus.client import Refused
from runebus.client.gateway import GatewayClient
from tests.compatibility.driving import PASSWORD
from tests.compatibility.stage import still_lasts
from tests.support.processes import runebus

LIMIT = 30
HOUR_MS = 60 * 60 * 1000


async def live_through(stage):
    create = ("player", "create", "test-support", "--role", "support", "--by", "tester")
    runebus(*create, "--redis", stage.url, stdin=PASSWORD)
    limit = ("--set", "thing=gems", "--set", f"each={LIMIT}", "--set", "daily=1000")
    await stage.operate("actions", "run", "set_support_limit", *limit)
    async with GatewayClient(stage.gateway) as support:
        await support.log_in("test-support", PASSWORD)
        await _grant(stage, support, "first", LIMIT)
    keys = {name: await stage.operate("key", "create", name, "--scope", "read") for name in ("kept", "old")}
    await stage.operate("key", "revoke", "old")
    await stage.operate("actions", "run", "suspend", "test-dan", "--set", "hours=1")
    await stage.sees("dan", "profile", "rank_hidden")
    await stage.operate("actions", "run", "reinstate", "test-dan")
    await stage.sees("dan", "profile", "rank_restored")
    await stage.operate("actions", "run", "suspend", "test-benched", "--set", "hours=24")
    await stage.sees("benched", "profile", "account_status_set")
    seats = [stage.cast["cat"], stage.cast["benched"]]
    await stage.send("pairing.0.mm-suspended", "start_match", game="elementar", seats=seats)
    await stage.event("pairing.0.mm-suspended", "pairing_failed")
    until = int(time.time() * 1000) + 24 * HOUR_MS
    return {"keys": {name: made["key"] for name, made in keys.items()}, "suspended_until": until}


def questions(cast, facts):
    return [("key", "list"), ("actions", "log", "--limit", "200"), ("player", "show", "test-support")]


async def carry_on(stage, facts):
    async with GatewayClient(stage.gateway, token=facts["keys"]["kept"], timeout=60) as server:
        assert await server.get(f"/v1/operator/players/{stage.cast['cat']}/statement")
    async with GatewayClient(stage.gateway, token=facts["keys"]["old"], timeout=60) as server:
        with pytest.raises(Refused, match="unauthenticated"):
            await server.get(f"/v1/operator/players/{stage.cast['cat']}/statement")
    async with GatewayClient(stage.gateway, timeout=60) as client:
        await client.log_in("test-support", PASSWORD)
        with pytest.raises(Refused, match=f"may give {LIMIT} gems"):
            await _grant(stage, client, "too-much", LIMIT + 1)
        # The log knows this id, so it gives nothing more.
        await _grant(stage, client, "first", LIMIT)
        events = [e for each in await stage.client.read(stage.stream("eve", "wallet")) for e in each.events]
        assert [e.get("reason") for e in events].count("from support") == 1
        if still_lasts(facts["suspended_until"]):
            with pytest.raises(Refused, match="suspended"):
                await client.log_in("test-benched", PASSWORD)
        else:
            await stage.sees("benched", "profile", "account_status_set", status="active")
            await client.log_in("test-benched", PASSWORD)


async def _grant(stage, support, id, amount):
    fields = {"amount": amount, "currency": "gems"}
    body = {"id": id, "subject": stage.cast["eve"], "fields": fields, "reason": "from support"}
    await support.request("POST", "/v1/operator/actions/grant", body)
