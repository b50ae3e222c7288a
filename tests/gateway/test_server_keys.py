"""Keys for a studio's servers."""

import asyncio
import re

import pytest
from litestar import get

from runebus.archive.backup.restore import restore_backup
from runebus.archive.backup.take import take_backup
from runebus.errors import RunebusError
from runebus.extension import Service
from runebus.extension.http import GatewayRequest
from runebus.gateway.http.app import http_app, routes_by_scope
from runebus.gateway.http.request import access_of
from runebus.host.deployment import Deployment, find_deployment
from runebus_contracts import gateway_keys
from runebus_contracts.players import stream_of
from tests.support.gateway import bearer, code, gateway_on, http_client, talking
from tests.support.processes import json_lines, runebus

MINT = "/v1/operator/logins"


async def new_key(gateway, *scopes):
    _, secret = await gateway.server_keys.create("a server", scopes, "operator.ada", 1)
    return {"authorization": f"Bearer {secret}"}


async def test_a_key_opens_the_routes_of_its_scope_and_no_others(gateway, http):
    by_scope = routes_by_scope(find_deployment())
    assert by_scope["logins"] == [f"POST {MINT}"]
    assert by_scope["matches"] == ["POST /v1/operator/matches"]
    assert all(route.startswith("GET ") for route in by_scope["read"])
    # These show live seeds and hands.
    assert not [route for route in by_scope["read"] if re.search("operator/(streams|trace|dead)", route)]
    guarded = {
        f"{method} {route.path_format}"
        for route in http_app(find_deployment()).routes
        for handler in route.route_handlers
        for method in handler.http_methods - {"OPTIONS"}
        if access_of(handler) not in ("static", "anyone")
    }
    for scope, routes in by_scope.items():
        key, opened = await new_key(gateway, scope), []
        for route in sorted(guarded):
            method, path = re.sub(r"{\w+}", "match.0.none", route).split()
            status = (await http.request(method, path, headers=key)).status_code
            assert status not in (401, 500), route
            opened += [route] * (status != 403)
        assert opened == routes


async def test_a_server_logs_players_in_starts_their_match_and_reads_it(gateway, http, services, operator):
    key = await new_key(gateway, "logins", "matches", "read")
    seats = [
        (await http.post(MINT, json={"external_id": id}, headers=headers)).json()["account"]["actor"]
        for id, headers in (("u1", key), ("u2", bearer(operator)))
    ]
    body = {"id": "m1", "game": "elementar", "seats": seats}
    first, again = [(await http.post("/v1/operator/matches", json=body, headers=key)).json() for _ in "12"]
    assert first["match"] == again["match"]
    record = await anext(gateway.store.records(first["pairing"]))
    assert record.actor == f"operator.{(await gateway.server_keys.find('a server')).id}"
    for path in (
        *(f"/v1/streams/{first['match']}", f"/v1/streams/{stream_of(seats[0], 'wallet')}/updates"),
        *("/v1/matches", f"/v1/players/{seats[0]}"),
    ):
        assert (await http.get(path, headers=key)).status_code == 200, path
    assert code(await http.get("/v1/leaderboards/elementar", headers=key)) in ("ok", "busy")
    assert code(await http.get("/v1/streams/wallet", headers=key)) == "bad_request"


async def test_a_key_gets_neither_a_socket_nor_an_operators_login(gateway, http):
    key = await new_key(gateway, "logins", "read")
    async with talking(gateway) as talk:
        assert code(await talk.ask("hello", token=key["authorization"].split()[1])) == "unauthenticated"
    account = await gateway.logins.directory.for_external_id("boss")
    await gateway.logins.directory.set_role(account.actor, "operator")
    asked = {"external_id": "boss", "name": "Renamed"}
    assert code(await http.post(MINT, json=asked, headers=key)) == "forbidden"
    assert (await gateway.logins.directory.get(account.actor)).name is None


async def test_the_commands_make_list_and_revoke_a_key_for_every_gateway(url, redis, http):
    async def cli(*words, **options):
        return await asyncio.to_thread(runebus, "key", *words, "--redis", url, **options)

    made, misspelt = await asyncio.gather(
        cli("create", "Web shop", "--scope", "Read, logins", "--by", "ada"),
        cli("create", "Other", "--scope", "raed", "--by", "ada", status=1),
    )
    assert "no route asks for the scope 'raed'; there are: " in misspelt.stderr
    secret = made.stdout.strip()
    assert secret[-64:] not in repr(await redis.hgetall(gateway_keys.SERVER_KEYS))
    async with gateway_on(url, redis) as second, http_client(second) as other:

        async def answers(key):
            headers = {"authorization": f"Bearer {key}"}
            return {code(await each.get("/v1/matches", headers=headers)) for each in (http, other)}

        assert await answers(secret) == {"ok"}
        for wrong in (secret[:-64] + "0" * 64, secret[:-1], "rbk_"):
            assert await answers(wrong) == {"unauthenticated"}
        await cli("revoke", "web shop", "--by", "bo")
        assert await answers(secret) == {"unauthenticated"}
    (listed,) = json_lines((await cli("list", "--json")).stdout)
    assert (listed["scopes"], listed["revoked_by"]) == (["logins", "read"], "operator.bo")


async def test_a_backup_carries_keys_and_their_revocations(gateway, redis, tmp_path):
    keys = gateway.server_keys
    (kept, secret), (ended, ended_secret) = [
        await keys.create("one", ["read"], "operator.a", 1) for _ in "12"
    ]
    with pytest.raises(RunebusError, match="2 keys have that name"):
        await keys.find("one")
    await keys.revoke(await keys.find(ended_secret), "operator.a", 2)
    await take_backup(gateway.bus, tmp_path / "backup")
    await redis.flushall()
    await restore_backup(gateway.bus, tmp_path / "backup")
    assert (await keys.viewer(secret)).scopes == {"read"}
    assert (await keys.find("one"), (await keys.find(ended.id)).revoked_at) == (kept, 2)
    with pytest.raises(RunebusError, match="revoked"):
        await keys.viewer(ended_secret)


@get("/v1/crates", scope="crates")
async def count_crates(request: GatewayRequest) -> str:
    return request.user.operator


@get("/v1/crates", access="anyone", scope="crates")
async def open_crates() -> None: ...


ROUTES, OPEN_ROUTES = [count_crates], [open_crates]


async def test_a_service_asks_for_a_scope_of_its_own(url, redis, ann, operator):
    service = Service("crates", routes=f"{__name__}:ROUTES")
    async with gateway_on(url, redis, [service]) as gateway, http_client(gateway) as http:
        assert routes_by_scope(gateway.deployment)["crates"] == ["GET /v1/crates"]
        callers = (
            await new_key(gateway, "crates"),
            bearer(operator),
            await new_key(gateway, "read"),
            bearer(ann),
        )
        assert [(await http.get("/v1/crates", headers=each)).status_code for each in callers] == [
            200,
            200,
            403,
            403,
        ]
    with pytest.raises(RunebusError, match="can't ask for a scope"):
        http_app(Deployment([Service("crates", routes=f"{__name__}:OPEN_ROUTES")], {}))
