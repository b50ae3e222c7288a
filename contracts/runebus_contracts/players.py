"""`player.P.T` owns one stream of each personal kind, such as `wallet.P.T` and `album.P.T`."""

from typing import Annotated

from msgspec import Meta

from runebus_contracts.ids import partition_of, whole, worded

KIND = "player"
# The code for a number that is zero, negative, fractional or too large, in a wallet's or an album's command.
BAD_AMOUNT = "bad_amount"

# Why an operator did something, in their own words.
Reason = Annotated[str, Meta(max_length=200, pattern=worded(r"\S", "a reason of 1 to 200 characters"))]
OperatorName = Annotated[
    str, Meta(pattern=whole(r"operator\.[A-Za-z0-9_.:@-]{1,119}", "an operator such as operator.ada"))
]


def is_player(actor: str) -> bool:
    """Whether the actor can own streams. A bot, an operator and a service can't."""
    try:
        return partition_of(actor).kind == KIND
    except ValueError:
        return False


def stream_of(player: str, kind: str) -> str:
    """The player's stream of this kind. Raises `ValueError` for an actor that can own none."""
    if not is_player(player):
        raise ValueError(
            f"{player!r} is not a player: expected player.<partition>.<token>, as in player.0.x7"
        )
    return kind + player.removeprefix(KIND)


def owner_of(stream: str) -> str:
    return f"{KIND}.{stream.partition('.')[2]}"
