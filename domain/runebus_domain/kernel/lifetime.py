"""How long the store keeps an aggregate at hand, and remembers the outcomes of its commands."""

from collections.abc import Callable
from typing import Generic, TypeVar

from msgspec import Struct

S = TypeVar("S")


class Lifetime(Struct, Generic[S], frozen=True, kw_only=True):
    """A decider states one as its `lifetime`. By default, an aggregate and its outcomes stay for ever.

    One that `has_ended` is moved to the archive. So is one that `may_rest`, once it has no alarm and has
    long had no command. A later command brings either back first, so this changes no decision. With
    `outcome_seconds`, a command that is sent again after that long may be taken as new.
    """

    has_ended: Callable[[S], bool] | None = None
    may_rest: Callable[[S], bool] | None = None
    outcome_seconds: int | None = None
