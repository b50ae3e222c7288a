"""What is taken, what is refused, and that a refusal is in the sender's words."""

import re
from enum import IntEnum
from typing import Annotated, Any, Literal

import msgspec
import pytest
from msgspec import Meta, Struct, inspect

from runebus_contracts import gateway
from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import Token
from runebus_contracts.mismatch import Mismatch, expected, read_as
from runebus_domain.kernel.decider import read_command
from tests.fuzz.mutation import mutated
from tests.fuzz.runs import fuzzed
from tests.fuzz.test_commands import TARGETS, a_position, shapes, words
from tests.fuzz.world import FOLDERS, GAMES


class Size(IntEnum):
    SMALL = 1


class Heal(Struct, tag="heal"):
    hp: int = 1


class Shoot(Struct, tag="shoot"):
    reach: int

    def __post_init__(self):
        if self.reach == 13:
            raise ValueError("13 is unlucky")


class Unit(Struct, forbid_unknown_fields=True):
    at: tuple[int, int]
    hp: Annotated[int, Meta(ge=1, le=1_000)] = 5
    id: Token = "a"
    mode: Literal["casual", "ladder"] = "casual"
    size: Size = Size.SMALL
    speed: float = 0.5
    limit: int | None = 9
    brave: bool = False
    orders: tuple[str, ...] = ()
    skills: dict[Token, Heal | Shoot] = {}
    note: Any = 0


@pytest.mark.parametrize(
    ("field", "sent", "meant"),
    [
        ("hp", 7.0, 7),
        ("hp", 1e3, 1_000),
        ("hp", None, 5),
        ("size", 1.0, Size.SMALL),
        ("speed", 2.0, 2.0),
        ("note", 2.0, 2.0),
        ("note", {}, {}),
        ("limit", None, None),
        ("orders", {}, ()),
        ("skills", [], {}),
        ("skills", {"a": {"type": "shoot", "reach": 2.0}}, {"a": Shoot(2)}),
        ("skills", {"a": {"type": "heal", "hp": None}}, {"a": Heal(1)}),
    ],
)
def test_the_type_says_what_a_spelling_means(field, sent, meant):
    assert repr(getattr(read_as({"at": [1.0, -0.0], field: sent}, Unit), field)) == repr(meant)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"hp": 1.5}, "hp: expected a whole number from 1 to 1,000, not 1.5"),
        ({"hp": 0.0}, "hp: expected a whole number from 1 to 1,000, not 0"),
        ({"hp": "7"}, 'hp: expected a whole number from 1 to 1,000, not "7" in quotes'),
        ({"hp": True}, "hp: expected a whole number from 1 to 1,000, not true"),
        ({"brave": 1.0}, "brave: expected true or false, not 1.0"),
        ({"limit": "null"}, 'limit: expected a whole number, not "null"'),
        ({"limit": 2.0**53}, "limit: expected a whole number, not 9007199254740992.0 (too large to be exact"),
        ({"at": None}, "at: expected a list of 2 items, not null"),
        ({"at": [1]}, "at: expected a list of 2 items, not a list of 1 item"),
        ({"at": [1, None]}, "at[1]: expected a whole number, not null"),
        ({"orders": {"1": "a"}}, "orders: expected a list, not an object of 1 key"),
        ({"id": 7.0}, "id: expected an id of 1 to 64 of a-z, 0-9, _ and -, not 7.0"),
        ({"id": "a\x1b "}, 'id: expected an id of 1 to 64 of a-z, 0-9, _ and -, not "a\\x1b "'),
        ({"mode": "Casual"}, 'mode: expected "casual" or "ladder", not "Casual"'),
        ({"hpp": None}, "unknown field `hpp`; the fields are: at, hp, id"),
        ({"skills": {"A": {}}}, 'skills: the name "A" must be an id of 1 to 64'),
        ({"skills": {"a": {}}}, 'skills.a: `type` is missing; expected "heal" or "shoot"'),
        ({"skills": {"a": {"type": "x"}}}, 'skills.a.type: expected "heal" or "shoot", not "x"'),
        ({"skills": {"a": {"type": "shoot"}}}, "skills.a: `reach` is missing; expected a whole number"),
        ({"skills": {"a": {"type": "shoot", "reach": 13}}}, "skills.a: 13 is unlucky"),
    ],
)
def test_a_refusal_names_the_key_and_what_was_expected(fields, message):
    with pytest.raises(Mismatch) as raised:
        read_as({"at": [1.0, 0.0]} | fields, Unit)
    assert str(raised.value).startswith(message)


@fuzzed(300)
def test_no_refusal_of_a_command_is_in_the_librarys_words(random):
    target = random.choice(TARGETS)
    command = mutated(random, a_position(random, target).envelope["command"], words(target), 2)
    if isinstance(command, dict):
        read = read_command(command, {shape.tag: shape.cls for shape in shapes(target)})
        assert not re.search(r"Expected `|Object |Invalid |at `\$", getattr(read, "message", ""))


def test_every_pattern_that_input_is_held_to_has_words():
    def texts(shape):
        inner = shape.type if isinstance(shape, inspect.Metadata) else shape
        if isinstance(inner, inspect.StrType):
            yield expected(shape)
        elif id(inner) not in seen:
            seen.add(id(inner))
            for part in msgspec.structs.astuple(inner):
                for each in part if isinstance(part, tuple) else [part]:
                    if isinstance(each, inspect.Type | inspect.Field):
                        yield from texts(each)

    seen = set()
    others = [Envelope, gateway.ClientMessage, *(each.type for each in FOLDERS.values())]
    every = [shape for target in TARGETS for shape in shapes(target)]
    every += inspect.multi_type_info([*others, *(game.options for game in GAMES.values())])
    found = {text for shape in every for text in texts(shape)}
    assert "one capital letter" in found
    assert [text for text in found if text.startswith("text of the form")] == []
