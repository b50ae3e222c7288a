"""Which matches count for nothing because an operator aborted or voided them, and who, when and why."""

import asyncio
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from runebus.extension.service import Service
from runebus.extension.store import Store
from runebus.matches.listing import Annulment, Summary
from runebus_contracts.match import AbortMatch
from runebus_contracts.messages import type_name

AT_ONCE = 10


async def annulments_of(
    store: Store, services: Mapping[str, Service], matches: Sequence[Summary]
) -> dict[str, Annulment]:
    """By stream."""
    found: list[Annulment | None] = []
    for start in range(0, len(matches), AT_ONCE):
        page = matches[start : start + AT_ONCE]
        found += await asyncio.gather(*(_annulment(store, services, match) for match in page))
    return {match.stream: each for match, each in zip(matches, found, strict=True) if each}


def marked(matches: Sequence[Summary], annulments: Mapping[str, Annulment]) -> list[Summary]:
    voided = {stream for stream, each in annulments.items() if each.how == "voided"}
    return [replace(match, voided=match.stream in voided) for match in matches]


async def _annulment(store: Store, services: Mapping[str, Service], match: Summary) -> Annulment | None:
    if match.status == "running":
        return None
    if not match.outcomes:
        async for last in store.records(match.stream, match.version - 1, match.version):
            if last.command["type"] == type_name(AbortMatch):
                return Annulment(
                    "aborted", last.at, last.command.get("by") or last.actor, last.command["reason"]
                )
    for service in services.values():
        if service.void_of is not None and (void := await service.void_of(store, match.stream)):
            return void
    return None
