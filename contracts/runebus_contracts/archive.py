"""The Redis keys through which the archive is found. All of them are private."""

from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys

# Every key of a store begins with this.
PREFIX = "rb:"
# A hash: the archive's `url` and `id`.
LOCATION = "rb:archive"
# The branch of the analysts' tables that this store writes, if it isn't the first.
TABLES_BRANCH = "rb:archive:tables"
# While this exists, archivers wait.
HOLD = "rb:archive:hold"
# Exists from the first write of a restore to its last.
RESTORING = "rb:restoring"
# Added to the time in `ended` of a stream that only rests. It is later than any archiver takes to be due.
RESTING = 10**15


class ArchiveKeys:
    """The archive's keys for one partition, which share the hash tag of its others."""

    def __init__(self, partition: Partition | PartitionKeys) -> None:
        keys = partition if isinstance(partition, PartitionKeys) else PartitionKeys(partition)
        self._prefix = keys.log.removesuffix("log")
        # A hash. The log is in the archive up to the entry `copied`, and in Redis from the entry `floor`.
        self.progress = self._prefix + "archive"
        # A stream with an entry for each file of the log, under the id of that file's last entry.
        self.segments = self._prefix + "segments"
        # A sorted set of the streams in Redis that have ended or may rest, by their last command's time.
        self.ended = self._prefix + "ended"
        # A hash from each archived stream's token to its place in the archive. One that may rest again
        # keeps its entry when it is brought back.
        self.tombstones = self._prefix + "tombstones"
        # A hash from the fingerprint of each pack and uncommitted file that this store wrote to its state.
        self.written = self._prefix + "written"
        # A hash from each outside group that was left behind to the entries that it missed.
        self.overtaken = self._prefix + "overtaken"

    def senders(self, stream: str) -> str:
        """A sorted set of a stream's remembered senders by time, for the kinds that forget them."""
        return f"{self._prefix}senders:{stream}"
