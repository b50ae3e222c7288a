"""Friends' presence, chat and reports. Friendships themselves are commands to the player's own stream."""

from typing import Annotated

from litestar import get, post
from litestar.params import JSONBody, QueryParameter
from msgspec import Meta, Struct

from runebus.extension.http import (
    DEFAULT_LIMIT,
    Before,
    Denied,
    GatewayCode,
    GatewayRequest,
    Limit,
    Offset,
    PlayerInPath,
    StreamInPath,
)
from runebus.features.social import chat, history, reports
from runebus.features.social.filters import installed_filters
from runebus.features.social.friends import Friend, read_contacts, read_friends
from runebus.features.social.rooms import room_at
from runebus_contracts.ids import CommandId, Token
from runebus_contracts.social import Player, Silence
from runebus_contracts.social_chat import ChatMessage, Complaint, MessageKey

DAY_SECONDS = 24 * 60 * 60
# Each is a count, and the seconds in which it is allowed.
MESSAGES = ((10, 10), (2_000, DAY_SECONDS))
MESSAGES_IN_A_TOURNAMENT = (50, 10)
REPORTS = (20, DAY_SECONDS)
SEARCHES = (30, 60)

# A broken filter must stop the gateway's start, and not its first message.
installed_filters()


class Friends(Struct, frozen=True):
    """`names` has those of your friends, of requests either way, and of whom you have blocked or muted."""

    friends: list[Friend]
    names: dict[str, str | None]


class FoundPlayer(Struct, frozen=True):
    player: str
    name: str


class NamedChatPage(chat.ChatPage, frozen=True):
    names: dict[str, str | None]


class Unread(Struct, frozen=True):
    """The players whose latest message to you isn't marked as read, with their names."""

    players: list[str]
    names: dict[str, str | None]


class NewMessage(Struct, frozen=True, forbid_unknown_fields=True):
    """A message that is sent again under the same `id` appears once. Choose ids that nobody can guess."""

    id: CommandId
    text: str


class ReadMark(Struct, frozen=True, forbid_unknown_fields=True):
    number: Annotated[int, Meta(ge=0, le=2**53)]


class NewReport(Struct, frozen=True, forbid_unknown_fields=True):
    """`player` and `id` are the message's."""

    player: Player
    id: Token
    complaint: Complaint


class PlayerContacts(Struct, frozen=True):
    friends: tuple[str, ...]
    blocked: tuple[str, ...]
    muted: tuple[str, ...]
    silence: Silence | None


class FiledReport(Struct, frozen=True):
    report: str


@get("/v1/friends", access="player")
async def read_own_friends(request: GatewayRequest) -> Friends:
    """Your friends, with those who are playing or online first."""
    contacts = await read_contacts(request.store, request.user.actor)
    friends = await read_friends(request.store, contacts)
    known = {*contacts.links, *contacts.unheard}
    request.charge_for_reading(len(known) + 10 * sum(friend.status != "offline" for friend in friends))
    return Friends(friends, await request.names(sorted(known)))


@get("/v1/friends/search", access="player")
async def find_player(
    request: GatewayRequest, name: Annotated[str, QueryParameter(max_length=200)]
) -> FoundPlayer:
    """The player who has this whole name, in any case."""
    await request.limit_rate("searches", *SEARCHES)
    player = await request.player_named(name)
    if player is None or (shown := (await request.names([player]))[player]) is None:
        raise Denied(GatewayCode.NOT_FOUND, "nobody has that name")
    return FoundPlayer(player, shown)


@get("/v1/chat", access="player")
async def read_unread(request: GatewayRequest) -> Unread:
    """Who has written to you since you last read."""
    players = await chat.unread(request.store, request.user.actor)
    return Unread(players, await request.names(players))


@get("/v1/chat/{room:str}", access="player")
async def read_chat(
    request: GatewayRequest,
    room: StreamInPath,
    after: Annotated[int, QueryParameter(ge=0, le=2**53, description="Only messages after this number.")] = 0,
    before: Before = None,
    limit: Limit = DEFAULT_LIMIT,
) -> NamedChatPage:
    """The newest messages of your match, party or tournament, or between you and another player."""
    player = request.user.actor
    page = await chat.read(
        request.store, player, room_at(player, room), limit=limit, after=after, before=before
    )
    request.charge_for_reading(len(page.messages))
    names = await request.names(sorted({message.player for message in page.messages}))
    return NamedChatPage(page.messages, page.earlier, page.latest, names)


@post("/v1/chat/{room:str}", access="player")
async def post_message(
    request: GatewayRequest, room: StreamInPath, data: JSONBody[NewMessage]
) -> ChatMessage:
    """Write to a room. Its members who are online get the signal `chat_posted`."""
    where = room_at(request.user.actor, room)

    async def count() -> None:
        for limit in MESSAGES:
            await request.limit_rate("messages", *limit)
        if where.place == "tournament":
            await request.limit_rate("messages in this chat", *MESSAGES_IN_A_TOURNAMENT, key=where.id)

    return await chat.post(request.store, request.user.actor, where, data.id, data.text, count)


@post("/v1/chat/{room:str}/read", access="player", status_code=204)
async def mark_read(request: GatewayRequest, room: PlayerInPath, data: JSONBody[ReadMark]) -> None:
    """Say that you have read a friend's messages, up to this number."""
    await history.mark_read(request.store, request.user.actor, room, data.number)


@post("/v1/chat/{room:str}/reports", access="player", status_code=202)
async def report_message(
    request: GatewayRequest, room: StreamInPath, data: JSONBody[NewReport]
) -> FiledReport:
    """Ask the operators to review a message. They also see the few before it."""
    reporter, key = request.user.actor, MessageKey(data.player, data.id)
    await request.limit_rate("reports", *REPORTS)
    return FiledReport(
        await reports.file_report(request.store, reporter, room_at(reporter, room), key, data.complaint)
    )


@get("/v1/operator/reports", access="support")
async def list_reports(
    request: GatewayRequest,
    closed: Annotated[bool, QueryParameter()] = False,
    offset: Offset = 0,
    limit: Limit = DEFAULT_LIMIT,
) -> reports.ReportPage:
    """Reports of chat with their messages: the open ones, oldest first, or the closed ones, newest first."""
    return await reports.list_reports(request.store, closed=closed, offset=offset, limit=limit)


@get("/v1/operator/players/{player:str}/contacts", access="support")
async def read_player_contacts(request: GatewayRequest, player: PlayerInPath) -> PlayerContacts:
    """A player's friends, whom they have blocked or muted, and any silence."""
    await request.require_player(player)
    contacts = await read_contacts(request.store, player)
    return PlayerContacts(
        contacts.friends, contacts.blocked, contacts.muted, contacts.silence_at(request.now)
    )


ROUTES = [
    read_player_contacts,
    read_own_friends,
    find_player,
    read_unread,
    read_chat,
    post_message,
    mark_read,
    report_message,
    list_reports,
]
