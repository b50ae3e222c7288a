"""Reads a player's profile and their match history. Neither needs a worker, nor the matches themselves."""

from collections.abc import Collection

from msgspec import Struct

from runebus.extension import RunebusError, Store, events_in
from runebus_contracts import leaderboards_schedule, matchmaking
from runebus_contracts.players import stream_of
from runebus_domain.matchmaking import PROFILE, Profile, ProfileView, view, view_in_season

MAX_PAGE = 200


class PastMatch(Struct, frozen=True):
    """`at` is when the result was recorded, in ms since 1970."""

    at: int
    result: matchmaking.ResultRecorded
    voided: bool


class History(Struct, frozen=True):
    """The newest first. `next` is the `before` of the following page, or null."""

    matches: tuple[PastMatch, ...]
    next: int | None


def profile_stream(player: str) -> str:
    try:
        return stream_of(player, matchmaking.KIND)
    except ValueError as error:
        raise RunebusError(str(error)) from None


async def read_profile(store: Store, player: str) -> Profile:
    return (await store.load(PROFILE, profile_stream(player))).state


async def profile_view(store: Store, player: str) -> ProfileView:
    return await view_of(store, await read_profile(store, player))


async def view_of(store: Store, profile: Profile) -> ProfileView:
    if not store.has_content(leaderboards_schedule.CONTENT):
        return await store.with_content(lambda sources: view(profile, store.games, sources))
    now = await store.now()
    return await store.with_content(lambda sources: view_in_season(profile, store.games, sources, now))


async def read_history(
    store: Store, player: str, *, before: int | None = None, limit: int = 20, hidden: Collection[str] = ()
) -> History:
    """Each result names the one before, so a page costs the same however long the profile's stream is."""
    if not 1 <= limit <= MAX_PAGE:
        raise RunebusError(f"a page has 1 to {MAX_PAGE} matches, not {limit}")
    profile = await read_profile(store, player)
    version = profile.last_result
    if before is not None:
        version = (await _past_match(store, player, profile, before)).result.previous
    matches: list[PastMatch] = []
    # A page that passes over many matches of `hidden` games may come short.
    for _ in range(MAX_PAGE):
        if not version or len(matches) == limit:
            break
        past = await _past_match(store, player, profile, version)
        matches += [] if past.result.game in hidden else [past]
        before, version = version, past.result.previous
    return History(tuple(matches), before if version else None)


async def _past_match(store: Store, player: str, profile: Profile, version: int) -> PastMatch:
    if 1 <= version <= profile.last_result:
        async for record in store.records(profile_stream(player), version - 1, version):
            for result in events_in(record, matchmaking.ResultRecorded):
                return PastMatch(record.at, result, result.match in profile.voided)
    raise RunebusError(f"no page of {player}'s history ends at {version}")
