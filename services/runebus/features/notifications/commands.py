from runebus.extension.cli import (
    DEFAULT_STORE,
    CliContext,
    Json,
    Player,
    StoreFlags,
    moment,
    run,
    say,
    say_json,
    say_table,
)
from runebus_contracts.notifications import KIND, InboxView, Notification
from runebus_contracts.players import stream_of
from runebus_domain.notifications.inbox import INBOX, view

GROUP = "Operate"


def notifications(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Show a player's inbox, the newest first. Nothing is marked as read."""

    async def work(context: CliContext) -> tuple[InboxView, dict[str, str | None]]:
        inbox = await context.store.load(INBOX, stream_of(await context.find_player(player), KIND))
        seen = view(inbox.state, await context.store.now())
        return seen, await context.names({each.sender for each in seen.notifications if each.sender})

    seen, names = run(store, work)
    if json:
        say_json(seen)
        return
    if rows := [(moment(each.at), _status(each), _in_words(each, names)) for each in seen.notifications]:
        say_table(("When", "Status", "Notification"), rows)
    say(f"Unread: {seen.unread} of {len(rows)}.")


def _status(notification: Notification) -> str:
    return "over" if notification.is_over else "unread" if notification.is_unread else "read"


def _in_words(notification: Notification, names: dict[str, str | None]) -> str:
    text, sender = notification.text.replace("{game}", notification.game or "{game}"), notification.sender
    return text.replace("{sender}", names[sender] or sender) if sender else text
