"""What follows from each record. A reaction may run twice, and its commands are still applied once."""

from collections.abc import Iterator

from clans import messages as m
from clans.membership import MEMBERSHIP
from runebus.extension import Announcement, Record, SendCommand, events_in
from runebus_contracts.matchmaking import ResultRecorded
from runebus_contracts.players import owner_of, stream_of


def membership_of(player: str) -> str:
    return stream_of(player, MEMBERSHIP.kind)


def from_clan(record: Record) -> Iterator[SendCommand]:
    for applied in events_in(record, m.PlayerApplied):
        yield SendCommand(membership_of(applied.player), m.Enter(record.stream))
    for removed in events_in(record, m.MemberRemoved):
        yield SendCommand(membership_of(removed.player), m.Release(record.stream))


def from_membership(record: Record) -> Iterator[SendCommand]:
    player = owner_of(record.stream)
    for event in events_in(record, *MEMBERSHIP.events):
        match event:
            case m.Entered(clan):
                yield SendCommand(clan, m.Admit(player))
            case m.EntryDeclined(clan) | m.Left(clan):
                yield SendCommand(clan, m.Remove(player))
            case m.WinRecorded(match, _, str(clan)):
                yield SendCommand(clan, m.AddWin(player, match))


def count_win(record: Record) -> Iterator[SendCommand]:
    for result in events_in(record, ResultRecorded):
        if result.outcome == "win":
            yield SendCommand(membership_of(owner_of(record.stream)), m.RecordWin(result.match, record.at))


def from_accounts(announcement: Announcement) -> Iterator[SendCommand]:
    if announcement.change == "erased":
        yield SendCommand(membership_of(announcement.actor), m.Erase())
