"""This process's Prometheus metrics. Labels hold only names of ours, never what a client wrote."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)

COMMANDS = Counter("runebus_commands", "Command entries handled", ["kind", "outcome"], registry=REGISTRY)
BATCH_ENTRIES = Histogram(
    "runebus_batch_entries",
    "Entries in a batch",
    ["duty"],
    buckets=(1, 4, 16, 64, 256, 1024),
    registry=REGISTRY,
)
BATCH_SECONDS = Histogram(
    "runebus_batch_seconds",
    "Time to handle and commit a batch",
    ["duty"],
    buckets=_SECONDS,
    registry=REGISTRY,
)
RESTARTS = Counter("runebus_subscriber_restarts", "Subscribers restarted", ["duty"], registry=REGISTRY)
PARTITIONS_HELD = Gauge(
    "runebus_partitions_held", "Partitions that this process serves", ["duty"], registry=REGISTRY
)
