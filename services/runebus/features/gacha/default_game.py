"""Albums store the default game's cards without its name, so another default would make them its own."""

from runebus.extension import RunebusError, Store
from runebus_contracts import gacha
from runebus_domain.gacha import NAME, Stockroom, album_decider
from runebus_domain.gacha.shop.content import Shop

ALBUMS_SEARCHED = 200


async def check_default_game(stockroom: Stockroom, store: Store, name: str, shop: Shop) -> None:
    if (stored := await _game_of_stored_cards(stockroom, store)) in (None, shop.default_game):
        return
    raise RunebusError(
        f"{name}: shop.toml: game: players have cards of {stored}, which would be taken for another game's. "
        f'Keep `game = "{stored}"`, and name the new game in its banners or in `other_games`; '
        "or begin with an empty store"
    )


async def _game_of_stored_cards(stockroom: Stockroom, store: Store) -> str | None:
    """The default game of the shop that was last read for the newest album with such cards."""
    decider, searched = album_decider(stockroom), 0
    async for album in store.streams(gacha.KIND):
        if (await store.load(decider, album)).state.cards and (digest := await _last_shop(store, album)):
            return await _default_game(store, digest)
        if (searched := searched + 1) == ALBUMS_SEARCHED:
            break
    return None


async def _last_shop(store: Store, album: str) -> str | None:
    for version in range(await store.version(album), 0, -1):
        async for record in store.records(album, version - 1, version):
            if record.inputs and NAME in (content := record.inputs.content or {}):
                return content[NAME]
    return None


async def _default_game(store: Store, digest: str) -> str:
    return await store.with_content(lambda sources: sources.content(digest, Shop).default_game)
