"""What the command line and the console share: ids, and terms as people type and read them."""

import hashlib
import re
from datetime import UTC, datetime
from functools import partial

from runebus.extension import RunebusError, Store
from runebus_contracts import bundles
from runebus_contracts import tournaments as messages
from runebus_contracts.bundles import Bundle
from runebus_domain.tournaments.creation import names_in_force
from runebus_domain.tournaments.decider import TOURNAMENT
from runebus_domain.tournaments.state import Tournament

_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_SPAN = re.compile(r"(\d{1,9}) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)")
_PART = re.compile(r"(?:(currencies|items|packs)\.)?([a-z0-9_-]+)(?: ?= ?(\d{1,13}))?")


def new_tournament(operator: str, id: str) -> str:
    """The same stream in each retry."""
    return f"{messages.KIND}.0.{hashlib.blake2b(f'{operator} {id}'.encode(), digest_size=6).hexdigest()}"


async def find_tournament(store: Store, stream: str) -> Tournament:
    is_id = re.fullmatch(rf"{messages.KIND}\.(0|[1-9]\d{{0,2}})\.[a-z0-9_-]{{1,64}}", stream)
    if not is_id or (state := (await store.load(TOURNAMENT, stream)).state) is None:
        raise RunebusError(f"there is no tournament {stream}; `runebus tournament list` has their ids")
    return state


async def current_names(store: Store) -> bundles.Names:
    has_items, has_packs = store.has_content(bundles.KIND), store.has_content("shop")
    return await store.with_content(partial(names_in_force, has_items=has_items, has_packs=has_packs))


def read_span(text: str, what: str) -> int:
    """In seconds. Nothing is 0."""
    if not (text := text.strip().lower()) or text == "0":
        return 0
    if not (found := _SPAN.fullmatch(text)):
        raise RunebusError(f"{what} takes a length of time such as 30s, 15m, 2h, 1d or 1w, not {text!r}")
    return int(found[1]) * _SECONDS[found[2][0]]


def read_start(text: str, now: int) -> int | None:
    """In ms since 1970, where 0 is at once. A time without an offset is in UTC."""
    if (text := text.strip()).lower() in ("", "full", "now"):
        return 0 if text.lower() == "now" else None
    if _SPAN.fullmatch(span := text.lower().removeprefix("in ")):
        return now + read_span(span, "the start") * 1000
    try:
        moment = datetime.fromisoformat(text)
        at = int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)
    except (ValueError, OverflowError):
        wanted = "now, full, a wait such as 15m, or a time such as 2030-01-05T18:00"
        raise RunebusError(f"the start takes {wanted}, not {text!r}") from None
    if at < now:
        raise RunebusError(f"{text} has passed; to start at once, say now")
    return at


def in_utc(at: int) -> str:
    return f"at {datetime.fromtimestamp(at // 1000, UTC):%Y-%m-%d %H:%M} UTC" if at else "at once"


def read_shares(text: str) -> tuple[int, ...]:
    if not all(re.fullmatch(r"\d{1,3}", each) for each in re.findall(r"[^,%\s]+", text)):
        raise RunebusError(f"the shares are whole percentages such as 50,30,20, not {text!r}")
    return tuple(map(int, re.findall(r"\d+", text))) or (100,)


def read_prize(text: str, names: bundles.Names) -> Bundle:
    """From `runes=500,red_back`. An id that is of two sorts is written as `packs.standard=2`."""
    parts: dict[str, dict[str, int]] = {"currencies": {}, "items": {}, "packs": {}}
    for part in filter(None, map(str.strip, text.lower().split(","))):
        if not (found := _PART.fullmatch(part)):
            raise RunebusError(f"a prize is written as runes=500,ITEM,BANNER=2, and not as {text!r}")
        sort, id, count = found.groups()
        sorts = [each for each in parts if id in getattr(names, each) and sort in (None, each)]
        if not sorts:
            known = ", ".join((*names.currencies, *names.items, *names.packs))
            raise RunebusError(f"no currency, item or banner is called {id}; there are {known}")
        if len(sorts) > 1:
            raise RunebusError(f"{id} is of two sorts; write {sorts[0]}.{id} or {sorts[1]}.{id}")
        parts[sorts[0]][id] = parts[sorts[0]].get(id, 0) + int(count or 1)
    return Bundle(**parts)


def amount_in_words(amount: int, currency: str, names: bundles.Names) -> str:
    return bundles.in_words(Bundle({currency: amount}), names)


def prize_in_words(prize: messages.PrizeAwarded, names: bundles.Names) -> str:
    currencies = dict(prize.bundle.currencies)
    if prize.amount:
        currencies[prize.currency] = currencies.get(prize.currency, 0) + prize.amount
    return bundles.in_words(Bundle(currencies, prize.bundle.items, prize.bundle.packs), names)
