"""What a client publishes: a command, and who sends it where."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import astuple

from runebus_contracts import ids
from runebus_contracts.bounded_json import decode_bounded
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.limits import MAX_COMMAND_BYTES
from runebus_contracts.messages import Command
from runebus_contracts.retries import digest_of


class Envelope(msgspec.Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    id: ids.CommandId
    stream: ids.StreamName
    actor: ids.Actor
    command: dict[str, Any]
    expect: ids.Version | None = None
    reply: ids.Token | None = None
    correlation: ids.CommandId | None = None

    def digest(self) -> str:
        """Tells a retry from a reused id. Key order, spelling and the reply address may differ in a retry."""
        return digest_of(self.command, self.expect)


class SendCommand(msgspec.Struct, frozen=True):
    """By default the id derives from the record that caused it, and the actor is the reacting service."""

    stream: str
    command: Command | Mapping[str, Any]
    id: str | None = None
    actor: str | None = None


class _WithAnyNames(Envelope, frozen=True):
    id: str
    stream: str
    actor: str


_DECODER = msgspec.json.Decoder(Envelope)
_WITH_ANY_NAMES = msgspec.json.Decoder(_WithAnyNames)
# No name has a space in it.
_NAMES = re.compile(f"{ids.COMMAND_ID} {ids.STREAM} {ids.ACTOR}")


def read_envelope(raw: bytes) -> Envelope | Refusal:
    # One match for three names is twice as quick as msgspec's one each. Only those can say which is wrong.
    found = decode_bounded(raw, _WITH_ANY_NAMES, Code.BAD_ENVELOPE)
    if type(found) is _WithAnyNames and _NAMES.fullmatch(f"{found.id} {found.stream} {found.actor}"):
        return Envelope(*astuple(found))
    return decode_bounded(raw, _DECODER, Code.BAD_ENVELOPE)


_ADDRESS = {"id": ids.COMMAND_ID, "stream": ids.STREAM, "actor": ids.ACTOR, "reply": ids.TOKEN}
_ADDRESS_FIELD = re.compile(r'"(id|stream|actor|reply)"\s*:\s*"([^"\\]{1,200})"')
_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])


def salvage_address(raw: bytes) -> Envelope:
    """What can still be read of a broken envelope, so that its sender can find the refusal.

    Fields that can't be read are empty.
    """
    if len(raw) > 2 * MAX_COMMAND_BYTES:
        raw = raw[:MAX_COMMAND_BYTES] + raw[-MAX_COMMAND_BYTES:]
    text = raw.decode(errors="replace")
    try:
        # Where the outer object is sound, look only at its own fields: a command may have an `id` too.
        outer = _FIELDS.decode(text)
        text = msgspec.json.encode({name: outer[name] for name in _ADDRESS if name in outer}).decode()
    except (msgspec.DecodeError, RecursionError):
        pass
    found: dict[str, str] = {}
    for name, value in _ADDRESS_FIELD.findall(text):
        if re.fullmatch(_ADDRESS[name], value):
            found.setdefault(name, value)
    return Envelope(
        found.get("id", ""), found.get("stream", ""), found.get("actor", ""), {}, reply=found.get("reply")
    )
