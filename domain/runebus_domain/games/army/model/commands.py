"""What may be asked for, and the codes with which it may be refused. The kernel adds undo, redo, resign."""

from enum import StrEnum
from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from runebus_domain.games.army.model.content import MAX_UNITS
from runebus_domain.games.army.model.state import Formation
from runebus_domain.kernel import Command


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    """A match's setup."""

    formation: Formation = "column"
    budget: int | None = None
    archer_range: Annotated[int, Meta(ge=1, le=2 * MAX_UNITS)] | None = None
    stack_ups: bool = False


class Recruit(Command, frozen=True, omit_defaults=True):
    units: tuple[str, ...] = ()
    random: bool = False


class Step(Command, frozen=True):
    pass


class PlayOut(Command, frozen=True):
    pass


AnyCommand: TypeAlias = Recruit | Step | PlayOut


class Illegal(StrEnum):
    BAD_BUDGET = "bad_budget"
    EMPTY_ARMY = "empty_army"
    ARMY_TOO_LARGE = "army_too_large"
    OVER_BUDGET = "over_budget"
    UNKNOWN_UNIT = "unknown_unit"
    UNIT_NOT_INSTALLED = "unit_not_installed"
    ALREADY_RECRUITED = "already_recruited"
    STILL_RECRUITING = "still_recruiting"
