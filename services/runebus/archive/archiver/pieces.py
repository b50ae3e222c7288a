"""What to write of a stream that has been in the archive before.

Writing it whole each time would grow the archive by the square of its length. So the new piece has only what
is new, and takes in the pieces before it until each is over twice as large as the next. A stream of n
commands is then in at most log2(n) + 1 pieces, and a record is written again only into a much larger piece.
"""

from redis.asyncio import Redis

from runebus.archive.storage.sealed import UnreadableFile
from runebus.bus.streams.archived import ArchivedStream, Piece, Tombstone, read_pieces


async def split(
    redis: Redis, whole: ArchivedStream, stored: bytes | None
) -> tuple[tuple[Piece, ...], ArchivedStream]:
    """The pieces of its last tombstone that stay, and the rest of the stream.

    They are read and compared first, since Redis is about to lose its own copy of them.
    """
    if stored is None:
        return (), whole
    try:
        tombstone = Tombstone.parse(stored)
        earlier = await read_pieces(redis, whole.stream, tombstone)
    except UnreadableFile:
        return (), whole
    if [entry for piece in earlier for entry in piece.entries] != whole.entries[: tombstone.version]:
        return (), whole
    rest = _after(earlier, whole)
    while earlier and _size(earlier[-1]) <= 2 * _size(rest):
        earlier.pop()
        rest = _after(earlier, whole)
    return tombstone.pieces[: len(earlier)], rest


def _after(earlier: list[ArchivedStream], whole: ArchivedStream) -> ArchivedStream:
    known = {sender: outcome for piece in earlier for sender, outcome in piece.outcomes.items()}
    return ArchivedStream(
        whole.stream,
        whole.entries[sum(len(piece.entries) for piece in earlier) :],
        {sender: outcome for sender, outcome in whole.outcomes.items() if known.get(sender) != outcome},
        whole.snapshot,
    )


def _size(piece: ArchivedStream) -> int:
    return max(len(piece.entries), len(piece.outcomes))
