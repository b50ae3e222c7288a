"""Finds the pots in content that no match could be played for."""

from collections.abc import Mapping
from typing import Any

from runebus_contracts import ledger
from runebus_contracts.matchmaking_tickets import MAX_TABLE_SEATS, SERVICE
from runebus_contracts.pots import Pot
from runebus_domain.kernel import AnyGame, seats_by_team, teams_of


def why_unplayable(game: AnyGame, mode: str, pot: Pot, daily_winnings: int | None) -> str | None:
    """The cause begins with the key, from the mode on."""
    if mode == "ladder" and game.stakes is not None:
        return f"{mode}: {game.name}'s ladder has stakes of its own, so it can have no entry fee"
    tables = range(max(game.min_seats, 2), min(game.max_seats, MAX_TABLE_SEATS) + 1)
    teams = {seats: found for seats in tables if isinstance(found := teams_of(game, seats), tuple)}
    places = max((len(seats_by_team(each, seats)) for seats, each in teams.items()), default=0)
    if len(pot.shares) > places:
        return f"{mode}.shares: {game.name} has at most {places} places, not {len(pot.shares)}"
    to_win = pot.fee * (min(teams) - 1) if pot.currency == ledger.RUNES else 0
    if daily_winnings is not None and to_win > daily_winnings:
        return (
            f"{mode}.fee: even the smallest table could win a player {to_win:,} runes, so nobody could join; "
            f"lower it, or raise ladder.daily_winnings in terms.toml from {daily_winnings:,}"
        )
    return None


def why_unknown_currency(content: Mapping[str, Any]) -> str | None:
    """`content` is all content, by name."""
    for game, pots in content[SERVICE].pots.items():
        for mode, pot in pots.items():
            if pot.currency not in (known := ledger.currency_names(content[ledger.SERVICE])):
                cause = f"the ledger has no currency {pot.currency!r}; there are: {', '.join(known)}"
                return f"{SERVICE}/pots.toml: {game}.{mode}.currency: {cause}"
    return None
