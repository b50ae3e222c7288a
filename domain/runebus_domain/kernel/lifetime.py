"""How long the store keeps an aggregate at hand, and remembers the outcomes of its commands."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from msgspec import Struct

from runebus_contracts import match
from runebus_domain.kernel.decider import Decider

S = TypeVar("S")


class Lifetime(Struct, Generic[S], frozen=True, kw_only=True):
    """A decider states one as its `lifetime`. By default, an aggregate and its outcomes stay for ever.

    One that `has_ended` is moved to the archive, and a later command brings it back first, so this changes no
    decision. With `outcome_seconds`, a command that is sent again after that long may be taken as new.
    """

    has_ended: Callable[[S], bool] | None = None
    outcome_seconds: int | None = None


_BY_KIND: dict[str, Lifetime[Any]] = {
    match.KIND: Lifetime(has_ended=lambda state: state is not None and state.finished is not None)
}


def lifetime_of(decider: Decider[S]) -> Lifetime[S]:
    return getattr(decider, "lifetime", None) or _BY_KIND.get(decider.kind, Lifetime())
