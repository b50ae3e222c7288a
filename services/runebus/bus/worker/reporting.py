"""Tells metrics, logs and traces of what a worker has committed."""

import logging
from collections.abc import Callable

import msgspec
import structlog

from runebus.bus.metrics import COMMANDS
from runebus.bus.worker.commit import Commit
from runebus_contracts.errors import Code
from runebus_contracts.record import Record

# Like logging, tracing is set up once for the process.
TRACERS: list[Callable[[Record], None]] = []

_RECORD = msgspec.json.Decoder(Record)

log = structlog.get_logger()


def outcome_of(record: Record) -> str:
    if record.retry:
        return "retry"
    if record.error is None:
        return "accepted"
    return "dead_letter" if record.error.code == Code.INTERNAL_ERROR else "refused"


def report_commit(kind: str, commit: Commit) -> None:
    # Accepted commands are the hot path, so they are only counted unless somebody is listening.
    is_listening = bool(TRACERS) or log.is_enabled_for(logging.DEBUG)
    rows = [row for row in commit.rows if is_listening or row.stream_key is None]
    COMMANDS.labels(kind, "accepted").inc(len(commit.rows) - len(rows))
    causes = {letter.entry: letter.error.strip().rpartition("\n")[2] for letter in commit.dead_letters}
    for row in rows:
        record = _RECORD.decode(row.record)
        outcome = outcome_of(record)
        COMMANDS.labels(kind, outcome).inc()
        # Never the command's body or its events, which may hold secrets.
        address = {"correlation": record.correlation, "stream": record.stream, "id": record.id}
        if row.entry in causes:
            log.error("dead letter", **address, entry=row.entry, cause=causes[row.entry])
        elif is_listening:
            log.debug("command", **address, outcome=outcome, code=record.error and record.error.code)
        for trace in TRACERS:
            trace(record)
