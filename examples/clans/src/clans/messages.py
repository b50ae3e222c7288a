"""The commands and events. Players may send only a `PlayerCommand`."""

from runebus_contracts.messages import Command, Event, PlayerCommand

# The actor of the service's reactors, which send the commands that aren't for players or operators.
SENDER = "service.clans"

# To a clan, and from it.


class Found(PlayerCommand, frozen=True):
    name: str


class Join(PlayerCommand, frozen=True): ...


class Rename(Command, frozen=True):
    """For operators."""

    name: str


class Admit(Command, frozen=True):
    player: str


class Remove(Command, frozen=True):
    player: str


class AddWin(Command, frozen=True):
    player: str
    match: str


class ClanFounded(Event, frozen=True):
    name: str


class ClanRenamed(Event, frozen=True):
    name: str


class PlayerApplied(Event, frozen=True):
    player: str


class ApplicantRemoved(Event, frozen=True):
    player: str


class MemberAdmitted(Event, frozen=True):
    player: str


class MemberRemoved(Event, frozen=True):
    player: str


class WinAdded(Event, frozen=True):
    player: str
    match: str


class ClanEnded(Event, frozen=True): ...


# To a player's membership, and from it. Times are in ms since 1970.


class Leave(PlayerCommand, frozen=True): ...


class Enter(Command, frozen=True):
    clan: str


class Release(Command, frozen=True):
    clan: str


class Erase(Command, frozen=True): ...


class RecordWin(Command, frozen=True):
    match: str
    at: int


class Entered(Event, frozen=True):
    clan: str
    at: int


class EntryDeclined(Event, frozen=True):
    clan: str


class Left(Event, frozen=True):
    clan: str
    at: int


class Released(Event, frozen=True): ...


class Erased(Event, frozen=True): ...


class WinRecorded(Event, frozen=True):
    match: str
    at: int
    clan: str | None
