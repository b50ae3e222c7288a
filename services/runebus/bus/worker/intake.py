"""Turns a command entry, whatever it holds, into an envelope for this partition or a refusal."""

from msgspec import Struct

from runebus.store.connection import Entry
from runebus_contracts.envelope import Envelope, read_envelope, salvage_address
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.ids import Partition, partition_of


class Incoming(Struct, frozen=True, gc=False):
    """With a `fault`, the envelope holds only what could be read of it."""

    entry: str
    at: int
    envelope: Envelope
    fault: Refusal | None = None


def read_incoming(entries: list[Entry], partition: Partition) -> list[Incoming]:
    prefix = f"{partition}."
    batch = []
    for entry_id, fields in entries:
        entry = entry_id.decode()
        at = int(entry.partition("-")[0])
        raw = fields.get(b"json")
        envelope = _NO_JSON if raw is None else read_envelope(raw)
        if type(envelope) is Refusal:
            batch.append(
                Incoming(entry, at, salvage_address(raw or next(iter(fields.values()), b"")), envelope)
            )
        elif envelope.stream.startswith(prefix):
            batch.append(Incoming(entry, at, envelope))
        else:
            cause = f"{envelope.stream} belongs to partition {partition_of(envelope.stream)}, not {partition}"
            batch.append(Incoming(entry, at, envelope, Refusal(Code.WRONG_PARTITION, cause)))
    return batch


_NO_JSON = Refusal(Code.BAD_ENVELOPE, "the entry has no field called `json`")
