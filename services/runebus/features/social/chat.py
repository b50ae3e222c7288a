"""Writing and reading as one player, for the routes and the commands alike."""

from collections.abc import Awaitable, Callable

from msgspec import Struct

from runebus.client import Refused
from runebus.extension import Store
from runebus.features.social import history
from runebus.features.social.filters import filtered
from runebus.features.social.friends import read_contacts
from runebus.features.social.rooms import Room, members_for
from runebus_contracts.errors import Refusal
from runebus_contracts.social import SocialCode
from runebus_contracts.social_chat import ChatMessage, ChatPosted, Draft
from runebus_domain.social.text import tidy_message

_NOT_FRIENDS = Refusal(SocialCode.NOT_FRIENDS, "you can write only to your friends")


class ChatPage(Struct, frozen=True):
    """`messages` have the oldest first. Give `earlier` as `before` for more, and `latest` as `after`."""

    messages: list[ChatMessage]
    earlier: int | None
    latest: int


async def post(
    store: Store,
    player: str,
    room: Room,
    id: str,
    typed: str,
    count: Callable[[], Awaitable[None]] | None = None,
) -> ChatMessage:
    """`count` may refuse a message that would otherwise go to the filters. Raises `Refused`."""
    members, own = await members_for(store, room, player), await read_contacts(store, player)
    if isinstance(text := tidy_message(typed), Refusal):
        raise Refused(text)
    now = await store.now()
    if silence := own.silence_at(now):
        raise Refused(Refusal(SocialCode.SILENCED, f"an operator has silenced you: {silence.reason}"))
    # Their side too, which has a block before this one has heard that the friendship is over.
    other = await read_contacts(store, room.address) if room.place == "friend" else None
    if other and not (own.link(room.address).is_friend and other.link(player).is_friend):
        raise Refused(_NOT_FRIENDS)
    if count is not None:
        await count()
    text = await filtered(Draft(player, room.place, room.address, text))
    key = history.message_key(player, room.id, id)
    if (message := await history.append(store, key, history.Written(room.id, now, text))) is None:
        raise Refused(Refusal(SocialCode.ERASED, "this account is erased"))
    if other is None:
        await store.signal(members, ChatPosted(room.address, message.number))
        return message
    if player not in other.unheard:
        await history.mark_unread(store, room.address, player, message.number)
        await store.signal([room.address], ChatPosted(player, message.number))
    await store.signal([player], ChatPosted(room.address, message.number))
    return message


async def read(
    store: Store, player: str, room: Room, *, limit: int, after: int = 0, before: int | None = None
) -> ChatPage:
    """The newest messages between two numbers, without those of whom the player has muted or blocked."""
    await members_for(store, room, player)
    listed = await history.entries(store, room.id, await store.now())
    wanted = [each for each in listed if after < each.number and (before is None or each.number < before)]
    unheard = (await read_contacts(store, player)).unheard if wanted else frozenset()
    heard = [each for each in wanted if each.key.player not in unheard]
    page = heard[-limit:]
    messages = [
        ChatMessage(key.id, number, key.player, written.at, written.text)
        for (key, number), written in zip(
            page, await history.texts(store, [e.key for e in page]), strict=True
        )
        if written is not None
    ]
    return ChatPage(
        messages, page[0].number if len(heard) > limit else None, listed[-1].number if listed else after
    )


async def unread(store: Store, player: str) -> list[str]:
    writers = await history.unread(store, player, await store.now())
    unheard = (await read_contacts(store, player)).unheard if writers else frozenset()
    return [writer for writer in writers if writer not in unheard]
