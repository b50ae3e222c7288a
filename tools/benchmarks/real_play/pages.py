"""The requests that this build's pages make, apart from those for files, which a browser keeps.

tests/browser/test_benchmark_requests.py compares them with a real browser's.
"""

import asyncio

from msgspec.json import decode

from tools.benchmarks.real_play.browser import Browser, Subscription

INCLUDE = ["view", "moves", "narration", "previews", "side"]
EVERY_PART = ["view", "moves", "text", "narration", "previews", "side"]
DELTAS = {"deltas": True, "part_deltas": True}
JOIN_QUEUE = {"type": "join_queue", "game": "elementar", "seats": 2, "bots": True, "fee": {}}
PLAY_BOT = {"type": "play_bot", "game": "elementar"}


async def arrive(browser: Browser) -> Subscription:
    """What any page does first. Gives the profile."""
    await (browser.get("/v1/account") if browser.login else browser.join_as_guest())
    await browser.get("/v1/streams/rewards", include="view")
    await browser.connect()
    await browser.subscribe("inbox", include=["view"], **DELTAS)
    return await browser.subscribe("profile", include=["view"], **DELTAS)


async def open_lobby(browser: Browser) -> int:
    """Gives the number of matches that it offers to watch."""
    await browser.get("/v1/games")
    if all(each.request["stream"] != "social" for each in browser.subscriptions.values()):
        await browser.subscribe("social", include=["view"], **DELTAS)
    # The page asks for no past matches if the profile that it follows says that there are none.
    followed = (each.latest for each in browser.subscriptions.values() if each.request["stream"] == "profile")
    profile = next((decode(latest.view) for latest in followed if latest), {"recent": True})
    *_, live = await asyncio.gather(
        browser.get("/v1/playing"),
        *([browser.get("/v1/history", limit=8)] if profile["recent"] else []),
        browser.get("/v1/matches", status="running", limit=16),
    )
    others = [match for match in decode(live)["matches"] if browser.actor not in match["seats"]][:8]
    await _names(browser, [seat for match in others for seat in match["seats"]])
    return len(others)


async def open_match(browser: Browser, stream: str) -> Subscription:
    return await browser.subscribe(stream, include=INCLUDE, intro=True, **DELTAS)


async def open_shop(browser: Browser) -> Subscription:
    """Gives the album."""
    await asyncio.gather(browser.get("/v1/cards"), browser.get("/v1/shop"))
    await browser.get("/v1/games/tcg/content")
    album, _ = await asyncio.gather(
        *(browser.subscribe(kind, include=["view"], **DELTAS) for kind in ("album", "wallet"))
    )
    if decode(album.whole().view)["seed_hash"] is None:
        await browser.send("album", {"type": "open_album"})
    return album


async def _names(browser: Browser, actors: list[str]) -> None:
    if players := [actor for actor in dict.fromkeys(actors) if actor.startswith("player.")]:
        await browser.get("/v1/names", actor=players)
