"""Unopened packs. They come and go with bundles, whose sagas can't take a refusal, so none is made here."""

from runebus_contracts import gacha
from runebus_contracts.messages import Event
from runebus_domain.gacha.album.state import Album
from runebus_domain.gacha.shop.content import NAME, Shop
from runebus_domain.kernel import Context


def grant(command: gacha.GrantPacks, context: Context) -> list[Event]:
    shop = context.sources.current_content(NAME)
    is_known = command.banner in context.sources.content(shop, Shop).banners
    return [gacha.PacksGranted(command.banner, command.packs, command.cause, shop if is_known else None)]


def revoke(album: Album, command: gacha.RevokePacks) -> list[Event]:
    taken = min(album.unopened(command.banner).count, command.packs)
    return [gacha.PacksRevoked(command.banner, taken, command.packs - taken, command.cause)]
