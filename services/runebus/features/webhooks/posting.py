"""One signed request. httpx is slow to import, so this is loaded only where there is a webhook."""

import asyncio
import ssl
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from http import HTTPStatus
from typing import NamedTuple

import httpx
from standardwebhooks import Webhook

from runebus.features.webhooks.endpoints import Endpoint

ANSWER_SECONDS = 15.0
MAX_ANSWER_BYTES = 64 * 1024

_UNAVAILABLE = (429, 502, 503, 504)


class Fault(NamedTuple):
    """`is_outage` if the receiver can take no message at present, and not merely this one."""

    cause: str
    is_outage: bool
    retry_after_seconds: int = 0


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


async def new_client() -> httpx.AsyncClient:
    """It takes neither a proxy nor a password from the environment."""
    tls = await asyncio.to_thread(_tls)
    return httpx.AsyncClient(verify=tls, trust_env=False, follow_redirects=False, timeout=None)


async def post(client: httpx.AsyncClient, endpoint: Endpoint, id: str, body: bytes) -> Fault | None:
    """None if it was delivered. No word of an answer is kept, since it could be anything."""
    now = datetime.now(UTC)
    secrets = endpoint.secrets_at(int(now.timestamp() * 1000))
    headers = {
        "content-type": "application/json",
        "user-agent": "Runebus",
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(secret).sign(id, now, body) for secret in secrets),
    }
    fault: Fault | None = Fault(f"no answer in {ANSWER_SECONDS:g} s", is_outage=True)
    has_answered = False
    try:
        with suppress(TimeoutError):
            request = client.stream("POST", endpoint.url, content=body, headers=headers)
            async with asyncio.timeout(ANSWER_SECONDS), request as answer:
                fault, has_answered, size = _fault_in(answer), True, 0
                # The status settles it. The rest is read only so that the connection can be used again.
                async for chunk in answer.aiter_raw():
                    if (size := size + len(chunk)) > MAX_ANSWER_BYTES:
                        break
    except (httpx.HTTPError, OSError) as error:
        if not has_answered:
            fault = Fault(_cause_of(error), is_outage=True)
    client.cookies.clear()
    return fault


def _fault_in(answer: httpx.Response) -> Fault | None:
    if answer.is_success:
        return None
    status, wait = answer.status_code, answer.headers.get("retry-after", "")
    phrase = next((f" {each.phrase}" for each in HTTPStatus if each == status), "")
    redirect = ", and redirects aren't followed" if answer.is_redirect else ""
    seconds = int(wait[:9]) if wait.isascii() and wait.isdigit() else 0
    return Fault(f"answered {status}{phrase}{redirect}", status in _UNAVAILABLE, seconds)


def _cause_of(error: Exception) -> str:
    if isinstance(error, httpx.ConnectError):
        return f"can't connect: {str(error)[:200] or 'no cause given'}"
    return "the answer was cut off, or wasn't HTTP"
