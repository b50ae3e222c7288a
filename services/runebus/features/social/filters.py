"""A studio's word filters, which are the entry points of the group `runebus.chat_filters`."""

import asyncio
import inspect
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import structlog
from msgspec.structs import replace

from runebus.client import Refused
from runebus.extension import RunebusError
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.social import SocialCode
from runebus_contracts.social_chat import Draft
from runebus_domain.social.text import tidy_message

GROUP = "runebus.chat_filters"
FILTER_SECONDS = 2

log = structlog.get_logger()


@cache
def installed_filters() -> dict[str, Callable[[Draft], Any]]:
    """In the order of their names."""
    filters = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            filters[entry.name] = entry.load()
        except Exception as error:
            raise RunebusError(f"the chat filter {entry.name} failed to load: {error!r}") from None
        if not callable(filters[entry.name]):
            raise RunebusError(f"the chat filter {entry.name} isn't a function")
    return filters


async def filtered(draft: Draft) -> str:
    """No message gets past a filter that fails. Its error may quote the text, so only the type is logged."""
    for name, apply in installed_filters().items():
        try:
            async with asyncio.timeout(FILTER_SECONDS):
                answer = apply(draft)
                answer = await answer if inspect.isawaitable(answer) else answer
            text = None if answer is None else tidy_message(answer)
        except Exception as error:
            log.error("a chat filter failed", filter=name, cause=type(error).__name__)
            raise Refused(
                Refusal(Code.INTERNAL_ERROR, "the message couldn't be checked; try again")
            ) from None
        if not isinstance(text, str):
            raise Refused(Refusal(SocialCode.FILTERED, "that message isn't allowed here"))
        draft = replace(draft, text=text)
    return draft.text
