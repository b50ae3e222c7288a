import re
import secrets
from typing import Annotated

from cyclopts import App, Parameter

from runebus.extension.actions import Fields
from runebus.extension.cli import (
    DEFAULT_STORE,
    By,
    CliContext,
    Json,
    Once,
    Player,
    StoreFlags,
    Why,
    moment,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.social.actions import SILENCE, UNSILENCE, Silencing
from runebus.features.social.chat import ChatPage, post, read
from runebus.features.social.rooms import Room, room_at
from runebus_contracts import social
from runebus_contracts.ids import STREAM
from runebus_contracts.social_chat import MESSAGES_KEPT, ChatMessage

GROUP = "Play"

chat = App(help="Write and read chat as a player, and silence a player.")

Where = Annotated[
    str, Parameter(help="A match's, a party's or a tournament's id, or a friend's name or actor.")
]


@chat.command(name="say")
def write(
    player: Player,
    room: Where,
    text: Annotated[str, Parameter(help="The message.")],
    /,
    *,
    id: Once = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Write a message as the player."""

    async def work(context: CliContext) -> ChatMessage:
        actor, where = await _find(context, player, room)
        return await post(context.store, actor, where, id or secrets.token_hex(12), text)

    message = run(store, work)
    say_json(message) if json else say(f"{player}: {message.text}")


@chat.command
def show(player: Player, room: Where, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Show a room's messages as the player sees them."""

    async def work(context: CliContext) -> tuple[ChatPage, dict[str, str | None]]:
        actor, where = await _find(context, player, room)
        page = await read(context.store, actor, where, limit=MESSAGES_KEPT)
        return page, await context.names({message.player for message in page.messages})

    page, names = run(store, work)
    if json:
        say_json({"messages": page.messages, "names": names})
    elif page.messages:
        rows = [(moment(each.at), names[each.player] or each.player, each.text) for each in page.messages]
        say_table(("Time", "From", "Message"), rows)
    else:
        say("There are no messages.")


@chat.command
def silence(
    player: Player,
    /,
    *,
    hours: Annotated[float, Parameter(help="How long the player can't write in any chat.")],
    why: Why,
    by: By = None,
    id: Once = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Keep a player from writing in any chat. It replaces an earlier silence."""

    async def work(context: CliContext) -> None:
        done = await context.act(
            SILENCE, await context.find_player(player), Silencing(hours), by=by, why=why, id=id
        )
        say_json(done.data) if json else say(done.text)

    run(store, work, services=[social.SERVICE])


@chat.command
def unsilence(
    player: Player,
    /,
    *,
    why: Why,
    by: By = None,
    id: Once = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Let a silenced player write again."""

    async def work(context: CliContext) -> None:
        done = await context.act(
            UNSILENCE, await context.find_player(player), Fields(), by=by, why=why, id=id
        )
        say_json(done.data) if json else say(done.text)

    run(store, work, services=[social.SERVICE])


async def _find(context: CliContext, player: str, room: str) -> tuple[str, Room]:
    actor = await context.find_player(player)
    is_stream = re.fullmatch(STREAM, room) and room.startswith(("match.", "party.", "tournament."))
    return actor, room_at(actor, room if is_stream else await context.find_player(room))
