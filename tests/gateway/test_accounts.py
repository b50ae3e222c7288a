import asyncio
import json
import time
from hashlib import sha256

import jwt
import pytest

from runebus.archive.archiver.service import Archiver
from runebus.archive.archiver.settings import ArchiveSettings
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.errors import RunebusError
from runebus.gateway.accounts.logins import MAX_LOGINS
from runebus.gateway.denial import Denied
from runebus.gateway.settings import GatewaySettings
from runebus_contracts import gateway_keys as keys
from runebus_contracts.gateway import Closing
from runebus_contracts.ids import Partition
from tests.support.gateway import bearer, code, gateway_on, http_client, talking
from tests.support.processes import runebus

ADA = {"name": "Ada <b>", "password": "correct horse"}


def auth(answer):
    return {"authorization": f"Bearer {answer['token']}"}


async def everything_in(redis):
    """Every key and value, as text."""
    readers = {b"hash": redis.hgetall, b"string": redis.get, b"stream": redis.xrange}
    keys = [(key, await redis.type(key)) async for key in redis.scan_iter()]
    return repr([(key, await readers[kind](key)) for key, kind in keys if kind in readers])


async def test_a_guest_upgrades_logs_in_again_and_changes_password(http, redis):
    guest = (await http.post("/v1/guests")).json()
    upgraded = (await http.put("/v1/account/credentials", json=ADA, headers=auth(guest))).json()
    assert upgraded == guest["account"] | {"name": "Ada <b>", "guest": False}
    assert code(await http.put("/v1/account/credentials", json=ADA, headers=auth(guest))) == "not_a_guest"

    login = (await http.post("/v1/logins", json=ADA | {"name": "  ADA  <B> "})).json()
    assert login["account"] == upgraded
    names = await http.get("/v1/names", params={"actor": [upgraded["actor"], "bot.x"]}, headers=auth(login))
    assert names.json() == {upgraded["actor"]: "Ada <b>", "bot.x": None}

    change = {"password": ADA["password"], "new_password": "battery staple"}
    assert (
        code(await http.put("/v1/account/password", json=change | {"password": "wrong"}, headers=auth(login)))
        == "bad_login"
    )
    changed = (await http.put("/v1/account/password", json=change, headers=auth(login))).json()
    assert [code(await http.get("/v1/account", headers=auth(each))) for each in (guest, login, changed)] == [
        "unauthenticated",
        "unauthenticated",
        "ok",
    ]
    assert code(await http.post("/v1/logins", json=ADA)) == "bad_login"
    stored = await everything_in(redis)
    assert "$argon2id$" in stored
    assert not any(
        secret in stored for secret in ("battery", changed["token"], changed["refresh_token"].split("~")[2])
    )


async def test_bad_names_and_passwords_are_refused_by_name_and_a_name_is_given_once(http):
    for name in ("a", "x" * 33, "two\x00words", "zero\u200bwidth", "\u202eflip", "Player.0.x7", "   "):
        assert code(await http.post("/v1/accounts", json=ADA | {"name": name})) == "bad_name", name
    for password in ("short", "x" * 257):
        assert code(await http.post("/v1/accounts", json=ADA | {"password": password})) == "bad_password"
    assert code(await http.post("/v1/accounts", json=ADA | {"role": "operator"})) == "bad_request"
    spellings = ("Zo\u00eb", "ZOE\u0308", "\uff5ao\u00eb")
    answers = await asyncio.gather(
        *(http.post("/v1/accounts", json=ADA | {"name": name}) for name in spellings)
    )
    assert sorted(map(code, answers)) == ["name_taken", "name_taken", "ok"]


async def test_login_attempts_and_signups_are_limited_across_gateways(url, redis, http):
    await http.post("/v1/accounts", json=ADA)
    async with gateway_on(url, redis, signups_per_minute=2) as other, http_client(other) as second:
        guesses = [
            await each.post("/v1/logins", json=ADA | {"password": "a guess"}) for each in (http, second) * 5
        ]
        assert set(map(code, guesses)) == {"bad_login"}
        refused = await second.post("/v1/logins", json=ADA)
        assert (refused.status_code, int(refused.headers["retry-after"]) > 200) == (429, True)
        await other.attempts.count_login("192.0.2.7", ADA["name"])
        assert [code(await second.post("/v1/guests")) for _ in range(3)] == ["ok", "ok", "rate_limited"]


async def test_a_token_expires_on_the_socket_too_and_is_refreshed(gateway, http, ann):
    brief = await gateway.logins.begin(ann.account, token_seconds=3)
    async with talking(gateway, brief) as lapsing, talking(gateway, brief) as renewing:
        fresh = (await http.post("/v1/tokens", json={"refresh_token": brief.refresh_token})).json()
        assert (await renewing.ask("hello", token=fresh["token"]))["expires_in"] > 800
        assert (code(await lapsing.hear()), await lapsing.hear()) == (
            "token_expired",
            Closing.UNAUTHENTICATED,
        )
        await asyncio.sleep(0.01)
        assert await renewing.is_quiet()
    assert code(await http.get("/v1/account", headers=bearer(brief))) == "token_expired"
    for wrong in ("", brief.token, brief.refresh_token[:-4] + "0000"):
        assert code(await http.post("/v1/tokens", json={"refresh_token": wrong})) == "unauthenticated"


async def test_only_a_token_signed_with_the_stores_own_secret_is_believed(url, redis, gateway, ann):
    claims = jwt.decode(ann.token, options={"verify_signature": False}) | {"exp": time.time() + 60}
    for token in (
        jwt.encode(claims, "x" * 64),
        jwt.encode(claims, None, "none"),
        ann.refresh_token,
        "",
        "é.é.é",
    ):
        async with talking(gateway) as talk:
            assert code(await talk.ask("hello", token=token)) == "unauthenticated"
    async with gateway_on(url, redis) as agreeing, gateway_on(url, redis, secret="s" * 32) as rotated:
        assert agreeing.logins.claims(ann.token)[0] == ann.account.actor
        with pytest.raises(Denied):
            rotated.logins.claims(ann.token)
        assert rotated.logins.claims((await rotated.logins.refresh(ann.refresh_token)).token)
    with pytest.raises(RunebusError, match="at least 32"):
        GatewaySettings(secret="hunter2")


async def test_logging_out_closes_that_logins_sockets_on_every_gateway(url, redis, gateway, http, ann):
    phone = await gateway.logins.begin(ann.account)
    async with gateway_on(url, redis) as other, talking(other, ann) as ended, talking(other, phone) as kept:
        await http.delete("/v1/logins", headers=bearer(ann))
        assert (code(await ended.hear()), await ended.hear()) == ("unauthenticated", Closing.UNAUTHENTICATED)
        assert await kept.is_quiet()
        assert (
            code(await http.post("/v1/tokens", json={"refresh_token": ann.refresh_token}))
            == "unauthenticated"
        )
        await http.delete(
            "/v1/logins?everywhere=true", headers=bearer(await gateway.logins.begin(ann.account))
        )
        assert code(await kept.hear()) == "unauthenticated"


async def test_an_account_keeps_only_its_latest_logins(gateway, redis, ann):
    for _ in range(MAX_LOGINS + 2):
        newest = await gateway.logins.begin(ann.account)
    fields = await redis.hkeys(f"rb:{{accounts}}:player:{ann.account.actor}")
    assert sum(field.startswith(b"login:") for field in fields) == MAX_LOGINS
    await gateway.logins.refresh(newest.refresh_token)


async def test_a_demoted_operator_loses_what_they_were_watching(gateway, http, operator, ann):
    async with talking(gateway, operator) as talk:
        await talk.say("subscribe", subscription=1, stream=ann.account.actor.replace("player", "wallet"))
        await talk.until(type="update")
        await gateway.logins.directory.set_role(operator.account.actor, "player")
        assert (code(await talk.hear()), await talk.hear()) == ("busy", 1013)
    assert code(await http.get("/v1/operator/account?player=x", headers=bearer(operator))) == "forbidden"


async def test_a_studio_mints_logins_for_its_own_players(http, operator):
    async def mint(**body):
        return (await http.post("/v1/operator/logins", json=body, headers=bearer(operator))).json()

    racing = await asyncio.gather(*(mint(external_id="steam:76561", name="Kim") for _ in range(3)))
    renamed, another = (
        await mint(external_id="steam:76561", name="Kimberly"),
        await mint(external_id="steam:2", name="Kim"),
    )
    assert len({login["account"]["actor"] for login in (*racing, renamed)}) == 1
    assert another["account"]["actor"] != renamed["account"]["actor"]
    assert (await http.get("/v1/account", headers=auth(racing[0]))).json()["name"] == "Kimberly"
    assert code(await http.post("/v1/logins", json={"name": "Kim", "password": ""})) == "bad_login"


@pytest.mark.long
async def test_an_operator_manages_and_erases_a_player_and_the_books_stay_whole(
    url, redis, gateway, http, client, services
):
    async def cli(*arguments, **options):
        return await asyncio.to_thread(runebus, *arguments, "--redis", url, **options)

    account = json.loads(
        (await cli("player", "create", "Grace", "--json", stdin="first password\r\n")).stdout
    )
    actor, directory = account["actor"], gateway.logins.directory
    await directory.check_password("grace", "first password")
    minted, promoted, external, unknown = await asyncio.gather(
        cli("player", "token", "grace"),
        cli("player", "role", actor, "analyst"),
        cli("player", "token", "crm-77", "--external", "--json"),
        cli("player", "show", "nobody", status=1),
    )
    assert (await http.get("/v1/account", headers=auth({"token": minted.stdout.strip()}))).json()[
        "name"
    ] == "Grace"
    assert "analyst" in promoted.stdout
    assert "there is no player nobody" in unknown.stderr

    login = await gateway.logins.begin(await directory.get(actor))
    stream = await client.create_match("elementar", [actor, "bot.idle"])
    async with talking(gateway, login) as talk:
        await talk.send("wallet", {"type": "open_wallet"})
        await talk.send(stream, {"type": "resign"})
        await cli("player", "suspend", "Grace")
        assert (code(await talk.hear()), await talk.hear()) == ("suspended", Closing.FORBIDDEN)
    assert (
        code(await http.post("/v1/logins", json={"name": "Grace", "password": "first password"}))
        == "suspended"
    )
    await asyncio.gather(
        cli("player", "reinstate", "Grace"),
        cli("player", "password", "Grace", stdin="second password\n"),
        cli("player", "revoke", (outsider := json.loads(external.stdout))["account"]["actor"]),
    )
    assert code(await http.get("/v1/account", headers=auth(outsider))) == "unauthenticated"
    login = await gateway.logins.begin(await directory.check_password("Grace", "second password"))

    await directory.erase(outsider["account"]["actor"])
    async with talking(gateway, login) as talk:
        await cli("player", "erase", "Grace")
        assert code(await talk.hear()) == "unauthenticated"
    stored = (await everything_in(redis)).lower()
    assert not any(trace in stored for trace in ("'grace'", "argon2", "crm-77"))
    replay, _ = await asyncio.gather(cli("replay", stream), cli("audit"))
    assert f"{actor} resigns" in replay.stdout


@pytest.mark.parametrize("moved_by", [None, "refresh", "archiver"])
@pytest.mark.parametrize("ends_only_it", [False, True])
async def test_a_login_of_the_first_release_works_until_it_is_ended(
    gateway, url, redis, tmp_path, ann, moved_by, ends_only_it
):
    actor, login, _ = ann.refresh_token.split("~")
    await redis.hdel(keys.account(actor), keys.LOGIN + login)
    await redis.hset(keys.logins(actor), login, f"{2**33} {sha256(ann.refresh_token.encode()).hexdigest()}")
    logins = gateway.logins
    assert (await logins.viewer(actor, login, 0)).actor == actor
    with pytest.raises(Denied):
        await logins.refresh(f"{actor}~{login}~{'x' * 43}")
    if moved_by == "archiver":
        await Archiver(
            Bus(url, redis, BusSettings(), data=tmp_path), ArchiveSettings(), {}, Partition("archive", 0)
        ).tick()
    elif moved_by == "refresh":
        await logins.refresh(ann.refresh_token)
    if moved_by:
        assert await redis.keys(f"*{actor}") == [keys.account(actor).encode()]
        assert await redis.object("encoding", keys.account(actor)) == b"listpack"
        await logins.refresh(ann.refresh_token)

    await logins.directory.end_logins(actor, *[login] * ends_only_it)
    with pytest.raises(Denied):
        await logins.refresh(ann.refresh_token)
