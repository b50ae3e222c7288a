"""The table of the kinds of stream that players can reach."""

from collections.abc import Mapping
from functools import partial

from redis.asyncio import Redis

from runebus.gateway.clock import now_ms
from runebus.gateway.kinds.kind import Kind
from runebus.gateway.kinds.matches import Matches
from runebus.gateway.kinds.owned import Owned, Posted
from runebus.gateway.published import Published
from runebus.matches.reader import MatchReader
from runebus_domain import gacha, ledger, matchmaking
from runebus_domain.kernel.game import AnyGame


def open_kinds(redis: Redis, games: Mapping[str, AnyGame], published: Published) -> dict[str, Kind]:
    kinds: list[Kind] = [
        Matches(games, MatchReader(redis, games)),
        Owned(
            ledger.WALLET,
            ledger.redact,
            lambda wallet, terms: ledger.view(wallet, terms, now_ms()),
            content=partial(published.now, ledger.current_terms),
        ),
        Owned(gacha.album_decider(published.stockroom), gacha.redact, lambda album, _: gacha.view(album)),
        Owned(
            matchmaking.PROFILE,
            matchmaking.redact,
            lambda profile, sources: matchmaking.view(profile, games, sources),
            content=partial(published.at_hand, matchmaking.content_folders(games)),
        ),
        Posted(
            matchmaking.INVITATION,
            matchmaking.redact_invitation,
            lambda invitation, _: matchmaking.invitation_view(invitation),
        ),
    ]
    return {kind.decider.kind: kind for kind in kinds}
