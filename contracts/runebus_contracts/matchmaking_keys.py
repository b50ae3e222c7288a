"""Matchmaking's own Redis keys. They are derived from the profiles, and can be rebuilt."""


def leaderboard(game: str) -> str:
    """A sorted set of players by trophies."""
    return f"rb:{{leaderboard.{game}}}:trophies"


def leaderboard_versions(game: str) -> str:
    """A hash of the profile version that each player's score comes from."""
    return f"rb:{{leaderboard.{game}}}:versions"


def leaderboard_rebuild(game: str) -> str:
    """A hash while a rebuild runs: its `token`, and `first` if there was no board when it began."""
    return f"rb:{{leaderboard.{game}}}:rebuild"
