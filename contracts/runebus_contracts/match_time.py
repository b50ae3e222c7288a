"""A match's banks of time. `runebus_contracts.match` exports them."""

from typing import Annotated

from msgspec import Meta, Struct

from runebus_contracts.limits import MAX_BANK_SECONDS, MAX_TURN_SECONDS


class TimeBank(Struct, frozen=True, forbid_unknown_fields=True):
    """Each seat has `seconds` for the whole match, and gains `increment_seconds` with each turn it plays."""

    seconds: Annotated[int, Meta(ge=1, le=MAX_BANK_SECONDS)]
    increment_seconds: Annotated[int, Meta(ge=0, le=MAX_TURN_SECONDS)] = 0


class Banks(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`left` is each seat's time in ms at the deadline's `since`. It runs down for the `running` seats.

    `turn_due` is when the turn's own limit ends, if it has one, and `turn_since` is when that was set.
    Outages have been made up for until `checked`. `done` has the seats that have played their part of this
    turn, `earned` those that have just gained the increment, and `same_turn` says that no turn began.
    """

    left: tuple[int, ...]
    running: tuple[int, ...]
    checked: int
    turn_due: int | None = None
    turn_since: int = 0
    done: tuple[int, ...] = ()
    earned: tuple[int, ...] = ()
    same_turn: bool = False
