"""Signing in with OpenID Connect, against a provider on loopback."""

import asyncio
import json
import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from runebus.client.gateway import GatewayClient
from runebus.errors import RunebusError
from runebus.gateway.accounts import provider_keys
from runebus.gateway.accounts.issuers import client_ids_by_issuer
from runebus.gateway.settings import GatewaySettings
from runebus.web import WEB
from runebus_contracts import gateway_keys
from tests.support.gateway import bearer, code, gateway_on, http_client
from tests.support.node import run_node
from tests.support.provider import CLIENT_ID, Provider, local_provider

LINKS = "/v1/account/links"


@pytest.fixture
async def provider():
    async with local_provider() as running:
        yield running


@pytest.fixture
async def gateway(url, redis, provider):
    async with gateway_on(url, redis, oidc=(f"{provider.issuer}/={CLIENT_ID},our-app",)) as opened:
        yield opened


@pytest.fixture(autouse=True)
def pass_time(monkeypatch):
    """The keys' clock, which moves only when a test says so or when it is read."""
    now = [0.0]

    def monotonic():
        now[0] += 1e-6
        return now[0]

    def skip(seconds):
        now[0] += seconds

    monkeypatch.setattr(provider_keys, "monotonic", monotonic)
    monkeypatch.setattr(provider_keys, "REFETCH_SECONDS", 0.05)
    monkeypatch.setattr(provider_keys, "FETCH_SECONDS", 60)
    return skip


def sign_in(http, token, **more):
    return http.post("/v1/logins/oidc", json={"id_token": token, **more})


def link(http, login, token, **more):
    return http.post(LINKS, json={"id_token": token, **more}, headers=bearer(login))


async def everything_in(redis):
    keys = [key async for key in redis.scan_iter("rb:{accounts}:*") if await redis.type(key) == b"hash"]
    return repr([(key, await redis.hgetall(key)) for key in keys])


async def test_one_person_gets_one_account_however_many_sign_in_at_once(http, provider, redis):
    answers = await asyncio.gather(*(sign_in(http, provider.token(), name="Ann") for _ in range(10)))
    (account,) = {tuple(answer.json()["account"].items()) for answer in answers}
    assert (dict(account)["name"], dict(account)["guest"], provider.fetches) == ("Ann", False, 1)
    assert code(await sign_in(http, provider.token("bob"), name="ann")) == "name_taken"
    other = (await sign_in(http, f" {provider.token('bob', aud='our-app')}\r\n")).json()["account"]
    assert other["actor"] != dict(account)["actor"]
    assert (await sign_in(http, provider.token("bob"), name="Ann")).json()["account"] == other
    assert (await sign_in(http, provider.token("bob"), name="Bob")).json()["account"]["name"] == "Bob"
    assert await redis.hlen(gateway_keys.LINKS) == 2
    stored = await everything_in(redis)
    assert "mail.example" not in stored
    assert "ann-at-provider" not in stored
    listed = (await http.get("/v1/providers")).json()
    assert listed == [{"issuer": provider.issuer, "client_ids": [CLIENT_ID, "our-app"]}]


async def test_a_token_must_have_the_nonce_that_the_client_gives(http, provider, ann):
    for wrong in (provider.token(nonce="earlier"), provider.token()):
        for answer in (await sign_in(http, wrong, nonce="n-1"), await link(http, ann, wrong, nonce="n-1")):
            assert (code(answer), "nonce" in answer.text) == ("bad_login", True)
    for given in ({"nonce": "n-1"}, {}):
        assert code(await sign_in(http, provider.token(nonce="n-1"), **given)) == "ok"


async def test_a_wrong_token_is_refused_with_its_cause_and_makes_no_account(http, provider, redis):
    now, named = int(time.time()), {"kid": provider.key_id}
    stranger = Provider()
    stranger.issuer = provider.issuer
    forged = stranger.token()
    stranger.rotate(rsa.generate_private_key(65537, 2048), "RS256")
    secret = "a shared secret of at least 32 bytes"
    provider.published.append(
        jwt.get_algorithm_by_name("HS256").to_jwk(secret, as_dict=True) | {"kid": "shared"}
    )
    wrong = [
        (provider.token(iss=f"{provider.issuer}/other"), "issuer"),
        (provider.token(iss=None), "issuer"),
        (provider.token(aud="their-game"), "another application"),
        (provider.token(aud=[CLIENT_ID, "their-game"], azp="their-game"), "another application"),
        (provider.token(aud=None), "no `aud`"),
        (provider.token(exp=now - 120), "expired"),
        (provider.token(exp=None), "no `exp`"),
        (provider.token(nbf=now + 3_000), "not valid yet"),
        (provider.token(""), "no `sub`"),
        (provider.token(None), "no `sub`"),
        (jwt.encode(provider.claims(), None, "none", named), "public-key algorithm"),
        (jwt.encode(provider.claims(), secret, "HS256", {"kid": "shared"}), "public-key algorithm"),
        (jwt.encode(provider.claims(), stranger.key, "RS256", named), "another algorithm"),
        (jwt.encode(provider.claims(), stranger.key, "RS256", {"kid": "shared"}), "doesn't publish"),
        (forged, "wrong signature"),
        (stranger.token(), "doesn't publish"),
        ("", "can't be read"),
        ("not.a.tökén", "can't be read"),
    ]
    for token, cause in wrong:
        answer = await sign_in(http, token)
        assert (answer.status_code, code(answer)) == (401, "bad_login"), cause
        assert cause in answer.json()["error"]["message"]
    assert not await redis.exists(gateway_keys.LINKS)
    assert code(await sign_in(http, provider.token(aud=[CLIENT_ID, "an-api"], azp=CLIENT_ID))) == "ok"
    provider.rotate(stranger.key, "RS256")
    provider.rotate(stranger.key, "RS256")
    assert code(await sign_in(http, provider.token())) == "ok"


async def test_a_new_key_works_at_once_and_a_withdrawn_one_stops(http, provider, pass_time):
    old = provider.token()
    assert code(await sign_in(http, old)) == "ok"
    provider.rotate()
    assert [code(await sign_in(http, token)) for token in (provider.token(), old)] == ["ok", "ok"]
    assert provider.fetches == 2
    del provider.published[0]
    pass_time(provider_keys.FRESH_SECONDS + 1)
    assert [code(await sign_in(http, token)) for token in (old, provider.token())] == ["bad_login", "ok"]
    assert provider.fetches == 3


async def test_tokens_with_unknown_keys_share_their_fetches(gateway, provider):
    await gateway.id_tokens.identity(provider.token())
    tokens = []
    for _ in range(40):
        provider.rotate(publish=False)
        tokens.append(provider.token())
    began = time.monotonic()
    refusals = await asyncio.gather(*map(gateway.id_tokens.identity, tokens), return_exceptions=True)
    assert {each.refusal.code for each in refusals} == {"bad_login"}
    assert provider.fetches == 2
    assert time.monotonic() - began >= provider_keys.REFETCH_SECONDS * 0.9


async def test_a_slow_provider_holds_up_nobody_else(http, provider, ann):
    old = provider.token()
    await sign_in(http, old)
    provider.rotate()
    provider.asked.clear()
    provider.may_answer.clear()
    waiting = asyncio.create_task(sign_in(http, provider.token()))
    await provider.asked.wait()
    assert code(await http.get("/v1/account", headers=bearer(ann))) == code(await sign_in(http, old)) == "ok"
    assert not waiting.done()
    provider.may_answer.set()
    assert code(await waiting) == "ok"


async def test_known_keys_outlast_an_outage_for_a_day(http, provider, pass_time):
    await sign_in(http, provider.token())
    provider.status = 500
    pass_time(provider_keys.FRESH_SECONDS + 1)
    assert [code(await sign_in(http, provider.token())) for _ in range(3)] == ["ok"] * 3
    assert provider.fetches == 2
    pass_time(provider_keys.STALE_SECONDS)
    assert code(await sign_in(http, provider.token())) == "busy"
    provider.status = 200
    for provider.discovery in ({"issuer": "another"}, {"jwks_uri": "keys"}, {"padding": "x" * 300_000}):
        assert code(await sign_in(http, provider.token())) == "busy"
    provider.discovery = {}
    assert code(await sign_in(http, provider.token())) == "ok"


async def test_a_link_belongs_to_one_account_and_is_never_its_last_way_in_to_go(
    http, provider, ann, bob, redis
):
    linked = (await link(http, ann, provider.token())).json()
    assert (linked["actor"], linked["guest"]) == (ann.account.actor, False)
    assert (await link(http, ann, provider.token())).json() == linked
    announced = [fields for _, fields in await redis.xrange(gateway_keys.ANNOUNCEMENTS)]
    assert announced == [{b"actor": ann.account.actor.encode(), b"change": b"named"}]
    assert code(await link(http, bob, provider.token())) == "link_taken"
    assert code(await link(http, ann, provider.token("another"))) == "already_linked"
    assert (await http.get(LINKS, headers=bearer(ann))).json() == [provider.issuer]

    def unlink():
        return http.delete(LINKS, params={"issuer": provider.issuer}, headers=bearer(ann))

    assert code(await unlink()) == "last_link"
    credentials = {"name": "Ann", "password": "long enough"}
    assert code(await http.put("/v1/account/credentials", json=credentials, headers=bearer(ann))) == "ok"
    assert code(await unlink()) == code(await link(http, bob, provider.token())) == "ok"


async def test_a_suspension_keeps_them_out_and_erasing_forgets_the_link(gateway, http, provider, ann, redis):
    directory, actor = gateway.logins.directory, ann.account.actor
    await link(http, ann, provider.token())
    await directory.set_suspended(actor, True)
    assert code(await sign_in(http, provider.token())) == "suspended"
    digest = (await gateway.id_tokens.identity(provider.token())).digest
    assert digest in await everything_in(redis)
    await directory.erase(actor)
    assert digest not in await everything_in(redis)
    assert (await sign_in(http, provider.token())).json()["account"]["actor"] != actor


async def test_with_either_client_a_guest_links_and_finds_its_runes_on_another_device(
    address, provider, services
):
    async with GatewayClient(address) as guest, GatewayClient(address) as device:
        await guest.join_as_guest()
        assert (await guest.send("wallet", {"type": "open_wallet"})).error is None
        account = await guest.link(provider.token(), "Ann")
        assert (await device.sign_in(provider.token())).account == account == guest.login.account
        wallet = await device.get("/v1/streams/wallet")
        assert (wallet["version"], wallet) == (1, await guest.get("/v1/streams/wallet"))
    script = f"""
        import {{ RunebusClient }} from "{WEB.as_uri()}/client/runebus.js";
        const [guest, device] = [0, 1].map(() => new RunebusClient({address!r}));
        const {{ account }} = await guest.joinAsGuest();
        const token = {provider.token("bob", nonce="n")!r};
        for (const call of [guest.link(token, "Bob", "other"), device.signIn(token, "Bob", "other")].map(
            (promise) => promise.catch(({{ code }}) => code),
        )) if ((await call) !== "bad_login") throw new Error("the nonce wasn't sent");
        await guest.link(token, "Bob", "n");
        await device.signIn({provider.token("bob")!r});
        console.log(JSON.stringify([account, guest.login.account, device.login.account]));
    """
    before, linked, found = json.loads(await asyncio.to_thread(run_node, "--input-type=module", "-e", script))
    assert linked == found == before | {"name": "Bob", "guest": False}


async def test_no_provider_is_trusted_by_default_and_closed_sign_ups_stay_closed(url, redis, provider, http):
    assert GatewaySettings().oidc == ()
    async with gateway_on(url, redis) as plain, http_client(plain) as other:
        assert code(await sign_in(other, provider.token())) == "not_found"
    assert provider.fetches == 0
    await sign_in(http, provider.token())
    settings = {"oidc": (f"{provider.issuer}={CLIENT_ID}",), "signups_per_minute": 0}
    async with gateway_on(url, redis, **settings) as closed, http_client(closed) as other:
        assert [code(await sign_in(other, token)) for token in (provider.token(), provider.token("new"))] == [
            "ok",
            "forbidden",
        ]


def test_the_setting_is_read_as_people_type_it():
    for typed in (
        ["https://id.example/a=one", "https://id.example/a=two"],
        [" HTTPS://ID.example/a/ = one, two,"],
        ["https://id.example/a/.well-known/openid-configuration=one,https://id.example/a=two"],
    ):
        assert client_ids_by_issuer(typed) == {"https://id.example/a": ("one", "two")}
    for typed in (
        "https://id.example",
        "one",
        "https://id.example=",
        "http://id.example=one",
        "id.example=one",
    ):
        with pytest.raises(RunebusError, match="issuer"):
            GatewaySettings(oidc=(typed,))
