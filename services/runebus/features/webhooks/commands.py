from typing import Annotated, Any

from cyclopts import App, Parameter

from runebus.extension import RunebusError
from runebus.extension.actions import Action, Fields
from runebus.extension.cli import (
    DEFAULT_STORE,
    By,
    CliContext,
    Json,
    StoreFlags,
    Why,
    moment,
    run,
    say,
    say_json,
    say_table,
)
from runebus.extension.screening import Screening
from runebus.features.webhooks import actions
from runebus.features.webhooks.endpoints import require_endpoint
from runebus.features.webhooks.outbox import (
    MAX_FAILURES_LOGGED,
    Outbox,
    WebhookFailure,
    WebhookStatus,
    all_statuses,
)

GROUP = "Operate"
NO_REASON = "from the command line"

webhooks = App(help="Tell your other systems of events, over HTTP.")

Id = Annotated[str, Parameter(help="The webhook's id, such as wh_5c1f09d2a7be.")]


@webhooks.command
def add(
    url: Annotated[str, Parameter(help="Where to send them, such as https://example.com/runebus.")],
    /,
    *,
    events: Annotated[
        list[str],
        Parameter(
            help="Their types, such as match_finished,runes_credited.", consume_multiple=True, negative=()
        ),
    ],
    why: Why = NO_REASON,
    by: By = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Send events to a URL from now on, and print the secret that signs them."""
    _act(store, actions.ADD, "", actions.NewWebhook(url, ",".join(events)), by, why, json)


@webhooks.command(name="list")
def list_all(*, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """List the webhooks, and how their deliveries stand."""
    found = run(store, lambda context: all_statuses(context.store))
    if json:
        say_json({"webhooks": found})
    elif found:
        rows = [
            (
                each.id,
                _state(each),
                *(f"{n:,}" for n in (each.delivered, each.waiting, each.given_up)),
                each.url,
                ",".join(each.events),
            )
            for each in found
        ]
        say_table(("Webhook", "State", "Delivered", "Waiting", "Given up", "URL", "Events"), rows)
    else:
        say("There is no webhook. Add one with `runebus webhooks add URL --events match_finished`.")


def _state(status: WebhookStatus) -> str:
    behind = f", behind since {moment(status.behind_since)}" if status.behind_since else ""
    return ("failing" if status.failures else "working") + (", full" if status.is_full else "") + behind


@webhooks.command
def failures(
    id: Id,
    /,
    *,
    limit: Annotated[int, Parameter(help="How many to show.")] = 50,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """List a webhook's failed attempts, the newest first."""
    if not 1 <= limit <= MAX_FAILURES_LOGGED:
        raise RunebusError(f"--limit is from 1 to {MAX_FAILURES_LOGGED:,}")

    async def work(context: CliContext) -> list[WebhookFailure]:
        return await Outbox(context.store, (await require_endpoint(context.store, id)).id).failures(0, limit)

    found = run(store, work)
    if json:
        say_json({"failures": found})
    elif found:
        rows = [
            (
                moment(each.at),
                each.message,
                each.type,
                str(each.attempt),
                str(each.status).replace("_", " "),
                each.cause,
            )
            for each in found
        ]
        say_table(("When", "Message", "Event", "Attempt", "Now", "Cause"), rows)
    else:
        say("No attempt has failed.")


@webhooks.command
def redeliver(
    id: Id,
    /,
    *,
    message: Annotated[str, Parameter(help="Only this one of those that failed.", show_default=False)] = "",
    hours: Annotated[float, Parameter(help="Also all of the last hours, delivered or not.")] = 0,
    why: Why = NO_REASON,
    by: By = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Send the messages that have failed again at once, even those that were given up."""
    if not 0 <= hours <= actions.MAX_HOURS:
        raise RunebusError(f"--hours is from 0 to {actions.MAX_HOURS:,}")
    _act(store, actions.REDELIVER, id, actions.Redelivery(message, hours), by, why, json)


@webhooks.command
def rotate(
    id: Id, /, *, why: Why = NO_REASON, by: By = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Give a webhook a new secret, and print it. The old one signs too for a day."""
    _act(store, actions.ROTATE, id, Fields(), by, why, json)


@webhooks.command
def remove(
    id: Id, /, *, why: Why = NO_REASON, by: By = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Remove a webhook, with all that waits for it."""
    _act(store, actions.REMOVE, id, Fields(), by, why, json)


@webhooks.command(name="events")
def list_events(*, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """List the events that a webhook can ask for, each with the kinds of stream or the games that have it."""

    async def work(context: CliContext) -> dict[str, list[str]]:
        return Screening(context.store).event_types()

    found = run(store, work)
    if json:
        say_json({"events": found})
    else:
        say_table(("Event", "From"), [(name, ", ".join(places)) for name, places in found.items()])


def _act(
    store: StoreFlags, action: Action[Any], id: str, fields: Fields, by: str | None, why: str, json: bool
) -> None:
    result = run(
        store, lambda context: context.act(action, id, fields, by=by, why=why), services=["webhooks"]
    )
    if json:
        say_json(result.data)
        return
    say(result.text)
    if secret := result.data.get("secret"):
        say(f"Its secret is shown only this once: {secret}")
