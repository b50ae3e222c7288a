from tests.support.gateway import bearer
from tests.support.wire import add


async def test_narration_is_the_sentences_of_text_without_its_drawing(http, client, tally, ann):
    await client.send(tally, add(4), actor=ann.account.actor)
    path = f"/v1/streams/{tally}/updates?after=1&include="
    (told,), (drawn,) = [
        (await http.get(path + part, headers=bearer(ann))).json()["updates"] for part in ("narration", "text")
    ]
    assert drawn.pop("text")
    assert told == drawn
    assert told["narration"] == [[["added amount=4 total=4", ""]]]
