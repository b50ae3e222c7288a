"""Which files to merge, and which to delete."""

from collections.abc import Sequence

from runebus.analytics.tables.file_names import FileSlice, TableFile

FEWEST_TO_MERGE = 8
MOST_TO_MERGE = 256
# A file of this size is left alone.
FULL_BYTES = 32 * 2**20
# How long a replaced file stays, for the queries that began with it.
GRACE_MS = 5 * 60 * 1000


def worth_merging(pieces: Sequence[FileSlice]) -> list[FileSlice]:
    """The first run of small files in which none outweighs all the others together.

    So a row's file at least doubles with each merge, and the row is rewritten only a few times.
    """
    for first in range(len(pieces)):
        run: list[FileSlice] = []
        total = 0
        for piece in pieces[first : first + MOST_TO_MERGE]:
            if piece.part.size >= FULL_BYTES or (total >= FULL_BYTES and len(run) >= FEWEST_TO_MERGE):
                break
            run.append(piece)
            total += piece.part.size
        if len(run) >= FEWEST_TO_MERGE and 2 * max(piece.part.size for piece in run) <= total:
            return run
    return []


def superseded(parts: Sequence[TableFile], now: int) -> list[TableFile]:
    """Those whose every row has been in one other file for the length of the grace."""
    found = []
    earliest = None
    for part in sorted(parts, key=TableFile.preference):
        if earliest is not None and earliest <= part.after:
            found.append(part)
        elif part.written + GRACE_MS <= now:
            earliest = part.after
    return found
