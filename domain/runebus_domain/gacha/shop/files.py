"""From the shop's parsed files to its content, however a designer has spelt them."""

import calendar
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from runebus_contracts.ids import TOKEN
from runebus_contracts.mismatch import shown
from runebus_domain.gacha.shop.content import DAY_MS, Banner, Settings, Shop
from runebus_domain.gacha.shop.rates import Rates
from runebus_domain.kernel import ContentError, ContentFolder, convert, names

_LAST_YEAR = 2242
# The year comes first, so that the day can't be taken for the month. Spreadsheets add a midnight.
_DATE = re.compile(r"([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})(?:[T ]00:00(?::00(?:\.0+)?)?(?:Z|\+00:00)?)?")


def read_banner(data: Any, file: str) -> Banner:
    if isinstance(data, dict) and isinstance(pool := data.get("pool"), dict):
        ids = {
            key: list(map(_id, pool[key])) for key in ("cards", "without") if isinstance(pool.get(key), list)
        }
        data = {**data, "pool": pool | ids}
    if isinstance(data, dict) and isinstance(items := data.get("items"), dict):
        # A tier's name alone stands for one of the item.
        entries = {id: {"tier": each} if isinstance(each, str) else each for id, each in items.items()}
        data = {**data, "items": entries}
    banner = convert(data, Banner, file)
    tiers = [fold(tier.name) for tier in banner.tiers]
    for id, item in (banner.items or {}).items():
        if fold(item.tier) not in tiers:
            cause = f"no tier is called {shown(item.tier)}; there are {', '.join(tiers)}"
            raise ContentError(file, f"items.{id}: {cause}")
    if banner.game and banner.pool is None:
        raise ContentError(file, "game: a banner of a game's cards needs a `[pool]`")
    try:
        Rates(banner.tiers)
    except ValueError as error:
        raise ContentError(file, str(error)) from None
    return banner


def folded(banner: Banner) -> Banner:
    """The banner with the names that must match the cards' in one spelling."""
    tiers = tuple(replace(tier, name=fold(tier.name)) for tier in banner.tiers)
    if (pool := banner.pool) is not None:
        pool = replace(pool, areas=tuple(map(fold, pool.areas)), categories=tuple(map(fold, pool.categories)))
    if banner.items:
        items = {id: replace(item, tier=fold(item.tier)) for id, item in sorted(banner.items.items())}
        banner = replace(banner, items=items)
    return replace(banner, tiers=tiers, pool=pool)


def fold(name: str) -> str:
    return names.folded(name)


def assemble(files: Mapping[str, Any]) -> Shop:
    paths: dict[str, str] = {}
    for file in files:
        stem = str(PurePosixPath(file).with_suffix("")).lower()
        if not re.fullmatch(f"shop|banners/{TOKEN}", stem):
            raise ContentError(file, "expected shop.toml, or banners/ID.toml with an id of a-z, 0-9, _ and -")
        if paths.setdefault(stem, file) != file:
            raise ContentError(file, f"{paths[stem]} already holds this")
    if (main := paths.pop("shop", None)) is None:
        raise ContentError("", "shop.toml is missing")
    banners = {stem.removeprefix("banners/"): _for_sale(files[file], file) for stem, file in paths.items()}
    shop = Shop(convert(_with_day_number(files[main], main), Settings, main), dict(sorted(banners.items())))
    if not shop.default_game:
        # A project's files lie over the bundled ones, whose card banners it has no other way to remove.
        kept = {
            id: each
            for id, each in shop.banners.items()
            if each.pool is None or each.game or id in shop.ever_on_sale
        }
        shop = replace(shop, banners=kept)
    if fault := _fault_in(shop):
        raise ContentError(main, fault)
    return shop


def _for_sale(data: Any, file: str) -> Banner:
    banner = folded(read_banner(data, file))
    if banner.price is None or (banner.pool is None and not banner.items):
        raise ContentError(file, "a banner in the shop needs a `price` and a `[pool]`, `[items]` or both")
    return banner


def _fault_in(shop: Shop) -> str | None:
    settings = shop.settings
    rotating = settings.rotation.banners if settings.rotation else ()
    always = settings.always or ()
    for field, listed in (
        ("standard", [settings.standard]),
        ("always", always),
        ("rotation.banners", rotating),
    ):
        if missing := [name for name in listed if name not in shop.banners]:
            return f"`{field}` names {missing[0]}, and there is no banners/{missing[0]}.toml"
    if both := [name for name in rotating if name in always]:
        return f"`rotation.banners` names {both[0]}, which `always` keeps on sale"
    if not settings.game and (settings.other_games or any(each.pool for each in shop.banners.values())):
        return "`game` is missing: a shop that has cards must name its default game"
    if settings.standard in rotating:
        return f"`rotation.banners` names {settings.standard}, which is the standard banner"
    for kind, costs in settings.upgrades.items():
        for level, cost in enumerate(costs, 1):
            if unknown := cost.materials.keys() - settings.materials.keys():
                return f"`upgrades.{kind}`, level {level}: {min(unknown)} is not among the `materials`"
    return None


def _id(value: Any) -> Any:
    return int(value) if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,10}\s*", value) else value


def _with_day_number(data: Any, file: str) -> Any:
    """`rotation.starts` is written as a date, and stored as the days since 1970."""
    rotation = data.get("rotation") if isinstance(data, dict) else None
    if not isinstance(rotation, dict) or (starts := rotation.get("starts")) is None:
        return data
    if found := _DATE.fullmatch(str(starts).strip()):
        year, month, day = map(int, found.groups())
        if (
            1970 <= year <= _LAST_YEAR
            and 1 <= month <= 12
            and 1 <= day <= calendar.monthrange(year, month)[1]
        ):
            days = calendar.timegm((year, month, day, 0, 0, 0)) * 1000 // DAY_MS
            return {**data, "rotation": {**rotation, "starts": days}}
    wanted = f"a UTC date from 1970 to {_LAST_YEAR}, written year-month-day as in 2024-01-31"
    raise ContentError(file, f"rotation.starts: expected {wanted}, not {shown(starts)}")


CONTENT = ContentFolder(Shop, Path(__file__).parents[1] / "content", assemble)
