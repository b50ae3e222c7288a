"""Accounts' names, as people type them."""

import pytest
from argon2 import PasswordHasher

from runebus.gateway.denial import Denied
from runebus_contracts import gateway_keys as keys
from tests.support.gateway import bearer, code

PASSWORD = "correct horse"
PERSIAN = "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627"
ASTRONAUT = "Kim \U0001f469\u200d\U0001f680"
SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


def register(http, name):
    return http.post("/v1/accounts", json={"name": name, "password": PASSWORD})


async def actor_at_login(http, name):
    return (await http.post("/v1/logins", json={"name": name, "password": PASSWORD})).json()["account"][
        "actor"
    ]


async def old_account(redis, actor, name):
    """As 0.1.0 stored it."""
    fields = {"name": name, "name_key": name.casefold(), "password": PasswordHasher(1, 64).hash(PASSWORD)}
    await redis.hset(keys.account(actor), mapping=fields | {"role": "player", "created_at": 1})
    await redis.hset(keys.NAMES, name.casefold(), actor)


async def test_a_name_that_looks_like_one_in_use_is_taken(http):
    twins = {
        "Ada": ["Ada\ufe0f", "\u0410da", "\ufeffAda\u200e ", "Ada\u2800"],
        "Mara": ["M\u0430ra", "\u041c\u0410RA", "rnara"],
        "Ian": ["lan", "IAN"],
        PERSIAN: [PERSIAN.replace("\u200c", "")],
    }
    for name, others in twins.items():
        assert code(await register(http, name)) == "ok"
        for other in others:
            assert code(await register(http, other)) == "name_taken", ascii(other)


async def test_real_names_are_kept_as_they_are_spelt_and_log_in_without_their_invisible_characters(http):
    sinhala, chinese = "\u0dc1\u0dca\u200d\u0dbb\u0dd3", "\u7ea6\u7ff0\u00b7\u53f2\u5bc6\u65af"
    heart, shaking_face = "Jo \u2764\ufe0f\u200d\U0001f525", "Al \U0001fae8"
    for name in (
        PERSIAN,
        ASTRONAUT,
        sinhala,
        chinese,
        heart,
        shaking_face,
        f"Mo {SCOTLAND}",
        "Jos\u00e9",
        "Jose",
    ):
        account = (await register(http, name)).json()["account"]
        assert account["name"] == name
        assert (
            await actor_at_login(http, f" {name} ".replace("\u200c", "").replace("\ufe0f", ""))
            == account["actor"]
        )


async def test_a_blank_name_or_a_hidden_character_is_refused_with_its_cause(http):
    causes = {
        "\u3164\u3164": "U+3164 HANGUL FILLER",
        "\u2800\u2800": "2 to 32",
        "\ufe0f\ufe0f": "2 to 32",
        "A\u200dda": "U+200D",
        "Ada\U000e0041": "U+E0041",
        "pl\u0430yer.0.x7": "can't begin with",
    }
    for name, cause in causes.items():
        error = (await register(http, name)).json()["error"]
        assert (error["code"], cause in error["message"]) == ("bad_name", True), error


async def test_old_twins_each_log_in_and_no_new_twin_joins_them_until_all_are_erased(http, redis, gateway):
    old = {
        "player.0.a": "Ada",
        "player.0.b": "Ada\ufe0f",
        "player.0.c": "\u0410da",
        "player.0.d": "A\u034fda",
    }
    for actor, name in old.items():
        await old_account(redis, actor, name)
    assert code(await register(http, "Ad\u0430")) == "name_taken"
    for actor, name in old.items():
        assert await actor_at_login(http, name) == actor
        assert (await gateway.logins.directory.find(name)).actor == actor
    for actor in old:
        assert code(await register(http, "Ada")) == "name_taken"
        await gateway.logins.directory.erase(actor)
    assert code(await register(http, "Ada")) == "ok"


async def test_a_studios_own_player_gets_in_under_a_name_that_is_taken(http, gateway, operator):
    async def mint(external_id, name):
        body = {"external_id": external_id, "name": name}
        return (await http.post("/v1/operator/logins", json=body, headers=bearer(operator))).json()["account"]

    owner = (await register(http, "Ada")).json()["account"]["actor"]
    first, _ = await mint("crm-1", "Ada"), await mint("crm-2", "Bo")
    renamed = await mint("crm-2", "ada")
    assert (first["name"], renamed["name"], await mint("crm-1", "Ada")) == ("Ada", "ada", first)
    assert await mint("crm-1", "\u3164\u3164") == first
    assert code(await register(http, "Bo")) == "ok"
    with pytest.raises(Denied, match="3 players have that name"):
        await gateway.logins.directory.find("Ada")
    await gateway.logins.directory.erase(first["actor"])
    assert await actor_at_login(http, "Ada") == owner
