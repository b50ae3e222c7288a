"""A whole turn is one event. Its parts travel as arrays, since a battle can have tens of thousands."""

from typing import TypeAlias

from msgspec import Struct

from runebus_domain.games.army.model.state import Army, Terms, Unit
from runebus_domain.kernel import Event


class _Part(Struct, frozen=True, array_like=True, forbid_unknown_fields=True, gc=False):
    pass


class _Deed(_Part, frozen=True):
    by: str
    target: str


class Struck(_Deed, frozen=True, tag="struck"):
    damage: int


class Shot(_Deed, frozen=True, tag="shot"):
    damage: int


class Healed(_Deed, frozen=True, tag="healed"):
    hp: int


class Equipped(_Deed, frozen=True, tag="equipped"):
    up: str
    attack: int
    defence: int


class Broke(_Deed, frozen=True, tag="broke"):
    up: str
    attack: int
    defence: int


class Cloned(_Deed, frozen=True, tag="cloned"):
    clone: str


Deed: TypeAlias = Struck | Shot | Healed | Equipped | Broke | Cloned


class Fallen(_Part, frozen=True):
    seat: int
    place: int
    unit: Unit


class Shift(_Part, frozen=True):
    """`count` survivors, `stride` places apart, go from the place `source` on to the place `target` on."""

    seat: int
    source: int
    target: int
    count: int
    stride: int


class TermsSet(Event, frozen=True):
    terms: Terms


class ArmyRecruited(Event, frozen=True):
    """`units` is empty for everybody but its seat."""

    seat: int
    units: Army


class ArmiesRevealed(Event, frozen=True):
    armies: tuple[Army, ...]


class TurnPlayed(Event, frozen=True, omit_defaults=True, gc=False):
    """The deeds happen in order, the `fallen` leave, the survivors shift, and the clones join the back.

    `quiet` is the count of turns without a death before this one.
    """

    turn: int
    first: int
    quiet: int
    deeds: tuple[Deed, ...]
    fallen: tuple[Fallen, ...] = ()
    shifts: tuple[Shift, ...] = ()


class PlayOutBegan(Event, frozen=True):
    pass


AnyEvent: TypeAlias = TermsSet | ArmyRecruited | ArmiesRevealed | TurnPlayed | PlayOutBegan
