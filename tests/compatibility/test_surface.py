"""What programs are written against may grow, and never shrinks. docs/compatibility.md says what to do."""

from typing import Annotated, Literal

import msgspec
import pytest
from msgspec import Meta

from tests.compatibility.surface import (
    arguments_of,
    breaks,
    current_surface,
    fields_of,
    read_record,
)


def test_all_that_a_release_offered_is_still_there():
    record = read_record()
    assert {owner.split()[0] for owner in record} == {
        "python",
        "command",
        "route",
        "http",
        "schema",
        "codes",
    }
    assert "\n".join(breaks(record, current_surface())) == ""


def send(stream, command, *, actor=None): ...


async def awaited(stream, command, *, actor=None): ...


@pytest.mark.parametrize(
    ("later", "faults"),
    [
        (lambda stream, command=None, actor=None, *, id=None: None, []),
        (lambda stream, command: None, ["actor is gone"]),
        (lambda stream, command, *, actor: None, ["actor is now required"]),
        (lambda stream, command, *, id, actor=None: None, ["id is new, and required"]),
        (lambda stream, *, command, actor=None: None, ["command is no longer #1"]),
        (awaited, ["call is no longer plain"]),
    ],
)
def test_a_function_may_only_gain_optional_arguments(later, faults):
    found = breaks({"send": arguments_of(send)}, {"send": arguments_of(later)})
    assert list(found) == [f"send: {fault}" for fault in faults]


Packs, Mode = Annotated[int, Meta(ge=1, le=10)], Literal["casual", "ladder"]


@pytest.mark.parametrize(
    ("later", "faults"),
    [
        (
            [
                ("packs", Annotated[int, Meta(le=20)], 1),
                ("mode", Literal[Mode, "cup"], "cup"),
                ("bid", int, 0),
            ],
            [],
        ),
        ([("packs", Annotated[int, Meta(ge=1, le=5)]), ("mode", Mode)], ["packs is now <=5"]),
        ([("packs", str), ("mode", Mode)], ["packs is no longer integer"]),
        ([("packs", Packs), ("mode", Literal["casual"])], ["mode is no longer 'ladder'"]),
        ([("count", Packs), ("mode", Mode)], ["packs is gone", "count is new, and required"]),
    ],
)
def test_a_message_may_only_come_to_accept_more(later, faults):
    def surface(fields):
        return {"pull": fields_of(msgspec.json.schema(msgspec.defstruct("Pull", fields))["$defs"]["Pull"])}

    found = breaks(surface([("packs", Packs), ("mode", Mode)]), surface(later))
    assert list(found) == [f"pull: {fault}" for fault in faults]
