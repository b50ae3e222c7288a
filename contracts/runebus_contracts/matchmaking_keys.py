"""Matchmaking's own Redis keys. The leaderboards are derived from the profiles, and can be rebuilt."""

from runebus_contracts.ids import Partition


def matches_with_bots(partition: Partition) -> str:
    """A hash of a match partition's live matches in which the server plays a seat."""
    return f"rb:{{{partition}}}:bots"


def leaderboard(game: str) -> str:
    """A sorted set of players by trophies."""
    return f"rb:{{leaderboard.{game}}}:trophies"


def leaderboard_versions(game: str) -> str:
    """A hash of the profile version that each player's score comes from."""
    return f"rb:{{leaderboard.{game}}}:versions"


def leaderboard_rebuild(game: str) -> str:
    """A hash while a rebuild runs: its `token`, and `first` if there was no board when it began."""
    return f"rb:{{leaderboard.{game}}}:rebuild"
