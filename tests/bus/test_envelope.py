import msgspec
import pytest

from runebus_contracts.envelope import Envelope, read_envelope
from runebus_contracts.errors import Refusal

SOUND = {"id": "c1", "stream": "match.0.a", "actor": "ann", "command": {"type": "add"}}
SPOILT = ("", " ", "a b", "a\n", "é", "a" * 201)


def read(**fields):
    return read_envelope(msgspec.json.encode(SOUND | fields))


def test_an_envelope_is_read_with_every_field():
    fields = {"expect": 3, "reply": "me", "correlation": "match.0.a@1"}
    assert read(**fields) == Envelope(**SOUND, **fields)


@pytest.mark.parametrize("field", ["id", "stream", "actor", "reply", "correlation"])
def test_a_refusal_names_the_field_that_is_wrong(field):
    for value in (*SPOILT, 5):
        refusal = read(**{field: value})
        assert isinstance(refusal, Refusal)
        assert refusal.message.startswith(f"{field}: expected ")


@pytest.mark.parametrize(
    "names", [("c1 match.0.a", "", "ann"), ("c1 match.0.a", "ann", ""), ("", "c1 match.0.a", "ann")]
)
def test_one_name_cannot_stand_in_for_its_neighbour(names):
    assert isinstance(read(**dict(zip(("id", "stream", "actor"), names, strict=True))), Refusal)
