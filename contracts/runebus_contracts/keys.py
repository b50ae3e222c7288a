"""Every Redis key that Runebus uses."""

from runebus_contracts.ids import Partition

LAYOUT = "rb:layout"
PARTITION_COUNT = "rb:partitions"
DUTIES = "rb:{workers}:all:duties"
PROCESSES = "rb:{workers}:all:processes"
# A hash from each version of a game or a kind that has run to when it first did.
VERSIONS = "rb:{workers}:all:versions"
CURRENT_CONTENT = "rb:{content}:current"


def content(digest: str) -> str:
    return f"rb:{{content}}:blob:{digest}"


def content_history(name: str) -> str:
    return f"rb:{{content}}:history:{name}"


def workers(service: str) -> str:
    return f"rb:{{workers}}:{service}"


class PartitionKeys:
    """The keys of one partition."""

    def __init__(self, partition: Partition) -> None:
        self._prefix = f"rb:{{{partition}}}:"
        self.commands = self._prefix + "commands"
        self.log = self._prefix + "log"
        self.dead_letters = self._prefix + "dead"
        self.position = self._prefix + "position"
        self.streams = self._prefix + "streams"
        self.alarms = self._prefix + "alarms"
        self.clock = self._prefix + "clock"
        # The indexes of matches.
        self.indexed = self._prefix + "indexed"
        self.live = self._prefix + "live"
        self.running_lists = self._prefix + "running"
        self.lasting_lists = self._prefix + "lasting"
        self.feeds = self._prefix + "feeds"

    def stream(self, stream: str) -> str:
        return f"{self._prefix}stream:{stream}"

    def seen(self, stream: str) -> str:
        return f"{self._prefix}seen:{stream}"

    def snapshot(self, stream: str) -> str:
        return f"{self._prefix}snapshot:{stream}"

    def reply(self, token: str) -> str:
        return f"{self._prefix}reply:{token}"

    def feed(self, token: str) -> str:
        return f"{self.feeds}:records:{token}"

    def reader(self, name: str) -> str:
        return f"{self._prefix}reader:{name}"

    def deferred(self, job: str) -> str:
        return f"{self._prefix}deferred:{job}"

    def lease(self, service: str) -> str:
        return f"{self._prefix}lease:{service}"
