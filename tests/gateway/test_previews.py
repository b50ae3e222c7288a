from tests.support.gateway import bearer

UNITS = [
    {"id": "F1", "type": "inferno_warrior", "at": [0, 0]},
    {"id": "E1", "type": "stone_golem", "at": [1, 0]},
]


async def test_a_preview_is_what_the_attack_then_does_and_only_the_mover_gets_it(
    http, client, matches, ann, bob, operator
):
    setup = {"factions": ["fire", "earth"], "units": UNITS}
    stream = await client.create_match("elementar", [ann.account.actor, bob.account.actor], setup=setup)

    async def read(login, path="", **query):
        return (await http.get(f"/v1/streams/{stream}{path}", params=query, headers=bearer(login))).json()

    assert "previews" not in await read(ann, include=["view", "moves", "text"])
    for other in (bob, operator):
        assert (await read(other, include="previews"))["previews"] == []
    [preview] = (await read(ann, include="previews"))["previews"]

    await client.send(stream, preview["move"], actor=ann.account.actor)
    [attacked] = (await read(ann, "/updates", after=1))["updates"][0]["events"]
    assert preview["outcome"] == {name: attacked[name] for name in ("damage", "steps", "hp_after")}
