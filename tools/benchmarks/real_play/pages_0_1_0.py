"""The requests that the pages of 0.1.0 make. They never change, so they share no code with `pages`."""

import asyncio

from msgspec.json import decode

from tools.benchmarks.real_play.browser import Browser, Subscription, read_message

INCLUDE = ["view", "moves", "text", "previews"]
EVERY_PART = ["view", "moves", "text", "previews"]
DELTAS: dict[str, bool] = {}
UPDATES_RECALLED = 60
JOIN_QUEUE = {"type": "join_queue", "game": "elementar", "seats": 2, "bots": True}
PLAY_BOT = {"type": "play_bot", "game": "elementar"}


async def arrive(browser: Browser) -> Subscription:
    """What any page does first. Gives the profile."""
    if not browser.login:
        await browser.join_as_guest()
    await browser.connect()
    return await browser.subscribe("profile", include=["view"])


async def open_lobby(browser: Browser) -> int:
    """Gives the number of matches that it offers to watch."""
    await browser.get("/v1/games")
    _, live = await asyncio.gather(
        browser.get("/v1/history", limit=8), browser.get("/v1/matches", status="running", limit=16)
    )
    others = [match for match in decode(live)["matches"] if browser.actor not in match["seats"]][:8]
    await _names(browser, [seat for match in others for seat in match["seats"]])
    return len(others)


async def open_match(browser: Browser, stream: str) -> Subscription:
    present = read_message(await browser.get(f"/v1/streams/{stream}", include=INCLUDE))
    after = max(0, present.version - UPDATES_RECALLED)
    await asyncio.gather(
        browser.get(f"/v1/matches/{stream}/content"),
        _names(browser, decode(present.match)["seats"]),
        browser.get(
            f"/v1/streams/{stream}/updates", after=after, limit=present.version - after, include="text"
        ),
        browser.get("/v1/games"),
    )
    return await browser.subscribe(stream, present, after=present.version, include=INCLUDE)


async def open_shop(browser: Browser) -> Subscription:
    """Gives the album."""
    await asyncio.gather(browser.get("/v1/cards"), browser.get("/v1/shop"))
    await browser.get("/v1/games/tcg/content")
    album, _ = await asyncio.gather(
        *(browser.subscribe(kind, include=["view"]) for kind in ("album", "wallet"))
    )
    if decode(album.latest.view)["seed_hash"] is None:
        await browser.send("album", {"type": "open_album"})
    return album


async def _names(browser: Browser, actors: list[str]) -> None:
    if players := [actor for actor in dict.fromkeys(actors) if actor.startswith("player.")]:
        await browser.get("/v1/names", actor=players)
