"""What analysts get of friends and reports. Chat itself leaves no record, so they get none of it."""

from collections.abc import AsyncIterator

from msgspec import Struct

from runebus.extension import Record, Store, events_in
from runebus.extension.tables import Shown, StoredTable, Time, View
from runebus_contracts import social, social_chat
from runebus_contracts.messages import Event, type_name
from runebus_contracts.players import owner_of

# A code opens a match or a party, a party's room holds its code, and a reason might quote a message.
CONTACTS_SHOWN = Shown(
    ["player", "game", "to", "sent", "declined", "heard", "accepted_by", "until", "by", "report"]
)
REPORT_SHOWN = Shown(
    ["reporter", "player", "place", "complaint", "until", "verdict", "silence_seconds", "by"]
)

_BETWEEN_PLAYERS: tuple[type[Event], ...] = (
    social.FriendRequestSent,
    social.FriendAdded,
    social.FriendRemoved,
    social.PlayerBlocked,
    social.PlayerUnblocked,
    social.PlayerMuted,
    social.PlayerUnmuted,
    social.ChallengeSent,
    social.PartyInvitationSent,
)
_TYPES = frozenset(map(type_name, _BETWEEN_PLAYERS))


class ContactRow(Struct, frozen=True):
    player: str
    version: int
    time: Time
    type: str
    other: str
    game: str | None


async def contact_rows(record: Record, store: Store) -> AsyncIterator[ContactRow]:
    player, time = owner_of(record.stream), Time(record.at)
    for event in record.events:
        if event["type"] in _TYPES:
            yield ContactRow(player, record.version, time, event["type"], event["player"], event.get("game"))


class FiledRow(Struct, frozen=True):
    report: str
    time: Time
    reporter: str
    player: str
    place: str
    complaint: str


async def filed_rows(record: Record, store: Store) -> AsyncIterator[FiledRow]:
    for filed in events_in(record, social_chat.ReportFiled):
        yield FiledRow(
            record.stream, Time(record.at), filed.reporter, filed.player, filed.place, filed.complaint
        )


class ClosedRow(Struct, frozen=True):
    report: str
    closed_at: Time
    status: str
    operator: str | None
    silence_seconds: int | None


async def closed_rows(record: Record, store: Store) -> AsyncIterator[ClosedRow]:
    for resolved in events_in(record, social_chat.ReportResolved):
        yield ClosedRow(
            record.stream, Time(record.at), resolved.verdict, resolved.by, resolved.silence_seconds
        )
    for _ in events_in(record, social_chat.ReportExpired):
        yield ClosedRow(record.stream, Time(record.at), "expired", None, None)


TABLES: list[StoredTable | View] = [
    StoredTable(
        "contacts",
        "each request, challenge, block and mute, and each side of a friendship's start and end",
        row=ContactRow,
        kind=social.KIND,
        rows=contact_rows,
        events=_BETWEEN_PLAYERS,
    ),
    View(
        "friends",
        "each present friend of each player",
        """SELECT player, other AS friend, max(time) AS since FROM contacts
           WHERE type IN ('friend_added', 'friend_removed')
           GROUP BY ALL HAVING arg_max(type, version) = 'friend_added'""",
    ),
    StoredTable(
        "reports_filed",
        "each report's filing",
        row=FiledRow,
        kind=social_chat.REPORT,
        rows=filed_rows,
        events=[social_chat.ReportFiled],
        listed=False,
    ),
    StoredTable(
        "reports_closed",
        "each report's end",
        row=ClosedRow,
        kind=social_chat.REPORT,
        rows=closed_rows,
        events=[social_chat.ReportResolved, social_chat.ReportExpired],
        listed=False,
    ),
    View(
        "chat_reports",
        "each report of a chat message, without its text",
        """SELECT report, time, reporter, player, place, complaint, coalesce(status, 'open') AS status,
                  closed_at, operator, silence_seconds
           FROM stored.reports_filed LEFT JOIN stored.reports_closed USING (report)""",
    ),
]
