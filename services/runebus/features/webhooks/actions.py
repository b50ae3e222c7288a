"""What operators do with webhooks. Support reads the log, so no sentence has a secret or a whole URL."""

import difflib
import re
import secrets
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from runebus.extension import RunebusError, Store
from runebus.extension.actions import Action, ActionContext, Done, Fields
from runebus.extension.screening import Screening
from runebus.features.webhooks import endpoints
from runebus.features.webhooks.endpoints import Endpoint, Rotation, host_of, require_endpoint
from runebus.features.webhooks.outbox import Outbox

ABOUT = "webhook"
MAX_URL_CHARS = 2_000
MAX_EVENTS = 100
MAX_HOURS = 366 * 24
OLD_SECRET_HOURS = 24

_ONCE = "The secret is given only once, and the console saves it as a file."


class NewWebhook(Fields, frozen=True):
    url: Annotated[str, Meta(title="URL", description="Such as https://example.com/runebus.")]
    events: Annotated[str, Meta(title="Events", description="Such as match_finished, notification_added.")]


class Redelivery(Fields, frozen=True):
    message: Annotated[str, Meta(extra={"input": "hidden"})] = ""
    hours: Annotated[
        float,
        Meta(
            title="Hours to send again",
            description="For a receiver that has lost what it took. 0 sends only what has failed.",
            ge=0,
            le=MAX_HOURS,
        ),
    ] = 0


def read_url(text: str) -> str:
    import httpx  # It is slow to import, and few commands need it.

    text = text.strip()
    if len(text) > MAX_URL_CHARS:
        raise RunebusError(f"a webhook's URL takes at most {MAX_URL_CHARS:,} characters")
    try:
        url = httpx.URL(text)
        is_sound = url.scheme in ("http", "https") and url.host and not re.search(r"\s", text)
    except (httpx.InvalidURL, UnicodeError):
        is_sound = False
    if not is_sound or not 0 < (url.port if url.port is not None else 80) < 2**16:
        raise RunebusError("a webhook needs a whole URL with no space, such as https://example.com/runebus")
    if url.userinfo:
        raise RunebusError("leave the name and password out of the URL; the signature shows who is sending")
    return str(url.copy_with(fragment=None))


def read_events(store: Store, text: str) -> tuple[str, ...]:
    names, known = tuple(dict.fromkeys(re.findall(r"[^\s,]+", text.lower()))), Screening(store).event_types()
    if not 1 <= len(names) <= MAX_EVENTS:
        raise RunebusError(f"name 1 to {MAX_EVENTS} events, such as match_finished")
    for name in (each for each in names if each not in known):
        near = "".join(f" Did you mean {each}?" for each in difflib.get_close_matches(name[:100], known, 1))
        raise RunebusError(f"no event is called {name[:100]!r}.{near} `runebus webhooks events` lists them")
    return names


def _counted(count: int) -> str:
    return f"{count:,} message{'' if count == 1 else 's'}"


async def _preview_add(context: ActionContext, fields: NewWebhook) -> str:
    host, events = host_of(read_url(fields.url)), ", ".join(read_events(context.store, fields.events))
    if len(await endpoints.all_endpoints(context.store)) >= endpoints.MAX_WEBHOOKS:
        raise endpoints.too_many()
    return f"{host} will be told of {events} from now on. {_ONCE}"


async def _add(context: ActionContext, fields: NewWebhook) -> Done:
    wanted = Endpoint(
        id=f"wh_{context.cause[-12:]}",
        url=read_url(fields.url),
        events=read_events(context.store, fields.events),
        since=await context.store.now(),
        by=context.by,
        secret=endpoints.new_secret(),
        salt=secrets.token_hex(16),
    )
    added = await endpoints.add_endpoint(context.store, wanted)
    return _with_secret(
        f"The webhook {added.id} tells {host_of(added.url)} of {', '.join(added.events)}.", added
    )


def _with_secret(text: str, endpoint: Endpoint) -> Done:
    data = {"id": endpoint.id, "url": endpoint.url, "events": endpoint.events, "secret": endpoint.secret}
    return Done(text, data, file=f"{endpoint.id}-secret.json")


async def _preview_rotate(context: ActionContext, fields: Fields) -> str:
    host = host_of((await require_endpoint(context.store, context.subject)).url)
    overlap = f"The old one signs too for {OLD_SECRET_HOURS} hours."
    return f"The webhook to {host} will get a new secret. {overlap} {_ONCE}"


async def _rotate(context: ActionContext, fields: Fields) -> Done:
    endpoint = await require_endpoint(context.store, context.subject)
    if endpoint.rotation is None or endpoint.rotation.cause != context.cause:
        until = await context.store.now() + OLD_SECRET_HOURS * 3_600_000
        rotation = Rotation(context.cause, endpoint.secret, until)
        endpoint = replace(endpoint, secret=endpoints.new_secret(), rotation=rotation)
        await endpoints.replace_endpoint(context.store, endpoint)
    return _with_secret(f"The webhook to {host_of(endpoint.url)} has a new secret.", endpoint)


async def _preview_remove(context: ActionContext, fields: Fields) -> str:
    endpoint = await require_endpoint(context.store, context.subject)
    status = await Outbox(context.store, endpoint.id).status(endpoint)
    count = status.waiting + status.given_up
    lost = f", not even the {_counted(count)} that it has yet to take" if count else ""
    return f"{host_of(endpoint.url)} will get nothing more from this webhook{lost}."


async def _remove(context: ActionContext, fields: Fields) -> Done:
    await Outbox(context.store, context.subject).remove()
    return Done(f"The webhook {context.subject} is removed.", {"id": context.subject})


async def _to_redeliver(context: ActionContext, fields: Redelivery) -> tuple[Endpoint, int, str]:
    """With how many messages have failed, and all that is sent, in words."""
    endpoint = await require_endpoint(context.store, context.subject)
    outbox = Outbox(context.store, endpoint.id)
    count = int(await outbox.has(fields.message)) if fields.message else await outbox.count_failed()
    recent = f" and everything of the last {fields.hours:,g} h" if fields.hours else ""
    return endpoint, count, f"{_counted(count)} that failed{recent}"


async def _preview_redeliver(context: ActionContext, fields: Redelivery) -> str:
    endpoint, count, words = await _to_redeliver(context, fields)
    if fields.message and not count:
        raise RunebusError(f"this webhook has no undelivered message {fields.message[:100]!r}")
    if not (count or fields.hours):
        raise RunebusError("no message that failed is still undelivered")
    return f"{host_of(endpoint.url)} will be sent {words} at once, under the same ids."


async def _redeliver(context: ActionContext, fields: Redelivery) -> Done:
    endpoint, count, words = await _to_redeliver(context, fields)
    outbox, now = Outbox(context.store, endpoint.id), await context.store.now()
    if fields.hours:
        start = max(now - round(fields.hours * 3_600_000), endpoint.since)
        await outbox.open_gaps(await Screening(context.store).partitions(), start, now)
    await outbox.retry(fields.message)
    return Done(f"{host_of(endpoint.url)} is being sent {words}.", {"id": endpoint.id, "failed": count})


ADD = Action(
    "add_webhook",
    "Add a webhook",
    about=None,
    fields=NewWebhook,
    preview=_preview_add,
    perform=_add,
    private=["url"],
)
REDELIVER = Action(
    "redeliver_webhook",
    "Redeliver",
    about=ABOUT,
    fields=Redelivery,
    preview=_preview_redeliver,
    perform=_redeliver,
)
ROTATE = Action(
    "rotate_webhook_secret",
    "Change the secret",
    about=ABOUT,
    fields=Fields,
    preview=_preview_rotate,
    perform=_rotate,
)
REMOVE = Action(
    "remove_webhook",
    "Remove the webhook",
    about=ABOUT,
    fields=Fields,
    preview=_preview_remove,
    perform=_remove,
    irreversible=True,
)

ACTIONS: list[Action[Any]] = [ADD, REDELIVER, ROTATE, REMOVE]
