"""Names on the wire: streams, actors and command ids."""

import re
from typing import Annotated, NamedTuple

from msgspec import Meta

# By pattern, what a refusal says was expected.
PATTERN_WORDS: dict[str, str] = {}


def whole(pattern: str, words: str | None = None) -> str:
    """Anchor a pattern in a way that Python and JSON Schema agree on: `$` alone allows a final newline."""
    anchored = rf"^(?:{pattern})$(?!\n)"
    return anchored if words is None else worded(anchored, words)


def worded(pattern: str, words: str) -> str:
    """`pattern` itself, which refusals will call by these words."""
    PATTERN_WORDS[pattern] = words
    return pattern


TOKEN = r"[a-z0-9_-]{1,64}"
STREAM = rf"[a-z][a-z_]{{0,31}}\.(?:0|[1-9][0-9]{{0,3}})\.{TOKEN}"
ACTOR = r"[A-Za-z0-9][A-Za-z0-9_.:@-]{0,127}"
COMMAND_ID = r"[!-~]{1,200}"

Token = Annotated[str, Meta(pattern=whole(TOKEN, "an id of 1 to 64 of a-z, 0-9, _ and -"))]
StreamName = Annotated[str, Meta(pattern=whole(STREAM, "a stream id such as match.0.k3f9"))]
Actor = Annotated[
    str, Meta(pattern=whole(ACTOR, "an actor such as player.0.x7, in up to 128 of A-Z a-z 0-9 _ . : @ -"))
]
CommandId = Annotated[
    str, Meta(pattern=whole(COMMAND_ID, "1 to 200 visible ASCII characters, with no space"))
]
Version = Annotated[int, Meta(ge=0, le=2**53)]

_STREAM = re.compile(STREAM)


class Partition(NamedTuple):
    """One kind's share of the store, such as `match.0`. Its keys share a hash tag."""

    kind: str
    number: int

    def __str__(self) -> str:
        return f"{self.kind}.{self.number}"


def partition_of(stream: str) -> Partition:
    if not _STREAM.fullmatch(stream):
        raise ValueError(
            f"{stream!r} is not a stream id: expected <kind>.<partition>.<token>, as in match.0.k3f9"
        )
    kind, number, _ = stream.split(".")
    return Partition(kind, int(number))


def is_operator(actor: str) -> bool:
    return actor.startswith("operator.")


def is_service(actor: str) -> bool:
    return actor.startswith("service.")
