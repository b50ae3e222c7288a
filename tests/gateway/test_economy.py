import json

import msgspec

from runebus_domain.gacha import Receipt, why_unproven
from tests.support.gateway import bearer, code, talking


async def test_a_player_pulls_and_can_prove_it_but_never_sees_the_secret_seed_early(
    gateway, http, client, services, ann
):
    answers = []

    async def get(path, **query):
        answers.append(await http.get(path, params=query, headers=bearer(ann)))
        return answers[-1].json()

    banner = (await get("/v1/shop"))["banners"][0]
    assert (await http.get("/v1/odds")).json()["banners"][0] == banner
    async with talking(gateway, ann) as talk:
        for number, kind in enumerate(("wallet", "album")):
            await talk.say("subscribe", subscription=number, stream=kind, include=["view"])
        starting = (await talk.until(type="update"))[-1]["view"]["balance"]
        assert code(await talk.send("album", {"type": "take_starter_pack"})) == "ok"
        await talk.say(
            "send",
            id="pull",
            stream="album",
            command={"type": "pull", "banner": banner["id"], "seed": "mine"},
        )
        album = talk.welcome["streams"]["album"]
        delivery = (await talk.until(type="update", stream=album, version=3))[-1]["events"][0]

        assert (await get("/v1/streams/wallet"))["view"]["balance"] == starting - banner["price"]
        assert {card["card"] for card in delivery["cards"]} <= {card["id"] for card in await get("/v1/cards")}
        assert [(deck["name"], deck["fault"]) for deck in await get("/v1/decks")] == [("starter", None)]
        history = (await get("/v1/streams/album/updates", include="view"))["updates"]
        assert ["view" in update for update in history] == [False, False, True]
        assert len((await get("/v1/receipts"))["receipts"]) == 1
        seed = (await client.read(album))[0].events[1]["seed"]
        assert len(seed) >= 32
        assert seed not in "".join([*talk.heard, *(answer.text for answer in answers)])

        await talk.send("album", {"type": "rotate_seed"})
    (receipt,) = (await get("/v1/receipts"))["receipts"]
    assert seed in json.dumps(receipt)
    assert why_unproven(msgspec.convert(receipt, Receipt)) is None
    assert await get("/v1/receipts", offset=1) == {"receipts": [], "next": None}
