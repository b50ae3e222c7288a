"""Decides a batch against loaded state, and drafts its commit. The cache is untouched until that succeeds."""

from collections.abc import Mapping
from functools import partial
from typing import Generic, TypeVar

import msgspec

from runebus.bus.budget import GUARD
from runebus.bus.content.sources import NotLoaded, StoreSources
from runebus.bus.crashes import describe_crash
from runebus.bus.streams.reading import DamagedStream
from runebus.bus.worker.cache import LoadedAggregate, write_snapshot
from runebus.bus.worker.commit import NEVER, Commit, CommitRow, NewDeadLetter, Touched
from runebus.bus.worker.deferring import NOT_UNDERSTOOD, Deferring
from runebus.bus.worker.intake import Incoming
from runebus.bus.worker.unarchiving import ArchiveAway
from runebus.bus.worker.waiting import DraftWaiting
from runebus_contracts import clock
from runebus_contracts.archive import RESTING, ArchiveKeys
from runebus_contracts.envelope import Envelope
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.messages import Command, type_names
from runebus_contracts.record import FORMAT, StoredRecord
from runebus_contracts.retries import is_retry
from runebus_domain.kernel.decider import Accepted, Context, Decider, handle
from runebus_domain.kernel.versions import RulesNotInstalled

S = TypeVar("S")

_encode = msgspec.json.Encoder().encode
_REFUSAL = msgspec.json.Decoder(Refusal)
_NO_EVENTS = msgspec.Raw(b"[]")
_NEWER = "a worker that has the rules for it"


class Draft(Generic[S]):
    """`first_outcomes` holds, by stream and sender, what the store remembers of the batch's retries."""

    def __init__(
        self,
        decider: Decider[S],
        keys: PartitionKeys,
        sources: StoreSources,
        loaded: Mapping[str, LoadedAggregate[S] | DamagedStream],
        first_outcomes: Mapping[tuple[str, str], str],
        deferring: Deferring | None = None,
        waiting: DraftWaiting | None = None,
    ) -> None:
        self.waiting = waiting or DraftWaiting()
        self._deferring = deferring
        # Only matches have this.
        self._check_rules = getattr(decider, "check_rules", None)
        self._archive_keys = ArchiveKeys(keys)
        self._lifetime = decider.lifetime
        self.commit = Commit(keys, self._archive_keys)
        self.aggregates = {
            stream: found for stream, found in loaded.items() if isinstance(found, LoadedAggregate)
        }
        self.has_alarm = self.has_due_alarm = False
        self._decider = decider
        self._keys = keys
        self._sources = sources
        self._loaded = loaded
        self._outcomes = dict(first_outcomes)
        self._reply_keys: dict[str, int] = {}

    def add(self, incoming: Incoming) -> None:
        """Draft exactly one record. Raises `NotLoaded`, having drafted nothing, if the decision must wait."""
        envelope = incoming.envelope
        if incoming.fault is not None:
            self._answer(incoming, 0, incoming.fault)
            self.waiting.answer(incoming)
            return
        stream, sender = envelope.stream, f"{envelope.actor} {envelope.id}"
        if (first := self._outcomes.get((stream, sender))) is not None:
            self._repeat(incoming, first)
            self.waiting.answer(incoming)
            return
        if (aggregate := self.aggregates.get(stream)) is None:
            damage = self._loaded[stream]
            assert isinstance(damage, DamagedStream)
            self._fail(incoming, damage)
            return

        self._sources.inputs = None
        context = Context(stream, aggregate.version, envelope.actor, incoming.at, self._sources)
        activity, detail = envelope.command.get("type"), (envelope.actor, envelope.command, envelope.expect)
        try:
            outcome, refusal_json, alarm, ended = GUARD.run(
                stream, aggregate.version, activity, detail, self._decide, aggregate, envelope, context
            )
        except NotLoaded:
            raise
        except Exception as crash:
            self._fail(incoming, crash)
            return
        if (
            type(outcome) is Refusal
            and outcome.code in NOT_UNDERSTOOD
            and self._deferring is not None
            and self._deferring.defers_refusal(aggregate.state, envelope.command, outcome)
        ):
            self._defer(incoming, _NEWER, outcome.message)
            return
        if self.waiting.commands:
            # Only now, since one that must wait anyway needs no timed retry.
            if self.waiting.is_behind(incoming):
                self._defer(incoming, "an earlier one", "that is deferred")
                self.waiting.needs_retry = True
                return
            self.waiting.answer(incoming)

        touched = self._touch(stream, aggregate.version, incoming.at)
        touched.ended = ended or touched.ended
        if type(outcome) is Refusal:
            row = self._answer(incoming, aggregate.version, outcome)
        else:
            row = self._accept(incoming, outcome)
            touched.after += 1
            if alarm:
                touched.alarm = alarm
                self.has_alarm |= alarm != NEVER
                self.has_due_alarm |= alarm != NEVER and int(alarm) <= incoming.at
            row.stream_key, row.version = touched.stream_key, touched.after
            self.aggregates[stream] = LoadedAggregate(
                outcome.state, touched.after, aggregate.snapshot_version
            )
        row.seen_key, row.sender = touched.seen_key, sender
        row.outcome = self._outcomes[stream, sender] = f"{envelope.digest()} {touched.after} {refusal_json}"

    def dead_letter(self, incoming: Incoming, crash: Exception) -> None:
        """Send a command to the dead letters. It isn't remembered, so it can be sent again after a fix."""
        envelope = incoming.envelope
        # An exception's text may quote hidden state, so only operators get it, with the dead letter.
        cause = type(crash).__name__
        refusal = Refusal(
            Code.INTERNAL_ERROR, f"the server failed on this command ({cause}); nothing changed"
        )
        self._answer_for_now(incoming, refusal)
        letter = NewDeadLetter(
            incoming.entry, envelope.stream, _encode(envelope).decode(), describe_crash(crash)
        )
        self.commit.dead_letters.append(letter)
        self.waiting.answer(incoming)

    def decided(self) -> dict[str, LoadedAggregate[S]]:
        """What may be cached after the commit. A stream that had only retries wasn't checked by it."""
        return {stream: self.aggregates[stream] for stream in self.commit.touched}

    def add_snapshots(self, every: int) -> None:
        for stream, touched in self.commit.touched.items():
            aggregate = self.aggregates[stream]
            if aggregate.version - aggregate.snapshot_version >= every:
                self.aggregates[stream] = LoadedAggregate(
                    aggregate.state, aggregate.version, aggregate.version
                )
                try:
                    touched.snapshot = write_snapshot(self._decider, aggregate, stream)
                except Exception:
                    continue  # A state that can't be written only loads more slowly.
                touched.snapshot_key = self.commit.declare(self._keys.snapshot(stream))

    def _fail(self, incoming: Incoming, fault: Exception) -> None:
        if isinstance(fault, RulesNotInstalled) and self._deferring and self._deferring.defers_fault(fault):
            # The name of an unknown event could be a secret.
            cause = "the stream has an unknown event" if fault.may_be_damage else str(fault)
            self._defer(incoming, _NEWER, cause)
        elif isinstance(fault, ArchiveAway) and self._lifetime.may_rest is not None:
            # It may be a saga's step, such as a payout, which nobody else would send again.
            self._defer(incoming, "the archive", "its stream can't be read from there yet")
            self.waiting.cause, self.waiting.needs_retry = str(fault), True
        else:
            self.dead_letter(incoming, fault)

    def _defer(self, incoming: Incoming, awaited: str, cause: str) -> None:
        message = f"the command waits for {awaited}: {cause}"
        self._answer_for_now(incoming, Refusal(Code.DEFERRED, message))
        self.waiting.defer(incoming, cause)

    def _answer_for_now(self, incoming: Incoming, refusal: Refusal) -> None:
        """With a refusal that isn't remembered."""
        envelope = incoming.envelope
        row = self._answer(incoming, self._version(envelope.stream), refusal)
        # It may yet be the retry of a command that once went through.
        row.seen_key = self.commit.declare(self._keys.seen(envelope.stream))
        row.sender = f"{envelope.actor} {envelope.id}"
        if self._lifetime.may_rest is not None and (version := self._version(envelope.stream)):
            # That outcome would be missed if the stream had been archived since it was cached.
            self._touch(envelope.stream, version, incoming.at).loaded = True

    def _decide(
        self, before: LoadedAggregate[S], envelope: Envelope, context: Context
    ) -> tuple[Accepted[S] | Refusal, str, str, str]:
        """All that runs the decider's code: the outcome, a refusal's JSON, the alarm and when it ended."""
        if self._check_rules is not None:
            self._check_rules(before.state, envelope.command)
        outcome = handle(self._decider, before.state, envelope.command, context, envelope.expect)
        if type(outcome) is Refusal:
            refusal_json, alarm = _checked(outcome), ""
        else:
            refusal_json, alarm = "", self._alarm(envelope, before.state, outcome.state)
        return outcome, refusal_json, alarm, self._ended(before, outcome, context.at)

    def _alarm(self, envelope: Envelope, before: S, after: S) -> str:
        """The alarm to store, as `Touched` takes it."""
        alarm = self._decider.alarm(after)
        # An alarm that has rung is gone from the store, though the state may want the same one again.
        if alarm == self._decider.alarm(before) and envelope.actor != clock.ACTOR:
            return ""
        return NEVER if alarm is None else str(alarm)

    def _ended(self, before: LoadedAggregate[S], outcome: Accepted[S] | Refusal, at: int) -> str:
        """As `Touched` takes it. The commit checks that a stream which has one hasn't been archived."""
        has_ended, may_rest = self._lifetime.has_ended, self._lifetime.may_rest
        if type(outcome) is Refusal and not before.version:
            return ""
        state = before.state if type(outcome) is Refusal else outcome.state
        if has_ended is not None and has_ended(state):
            return str(at)
        if may_rest is not None:
            return str(RESTING + at) if may_rest(state) else NEVER
        return NEVER if has_ended is not None and before.version and has_ended(before.state) else ""

    def _version(self, stream: str) -> int:
        return self.aggregates[stream].version if stream in self.aggregates else 0

    def _touch(self, stream: str, version: int, at: int) -> Touched:
        if (touched := self.commit.touched.get(stream)) is None:
            declare, keys = self.commit.declare, self._keys
            touched = Touched(
                stream, declare(keys.stream(stream)), declare(keys.seen(stream)), version, version, at
            )
            if (seconds := self._lifetime.outcome_seconds) is not None:
                touched.senders_key = declare(self._archive_keys.senders(stream))
                touched.forget_before = str(at - seconds * 1000)
            self.commit.touched[stream] = touched
        return touched

    def _repeat(self, incoming: Incoming, first: str) -> None:
        digest, version, refusal_json = first.split(" ", 2)
        envelope = incoming.envelope
        if is_retry(digest, envelope.command, envelope.expect, partial(self._read, envelope)):
            self._answer(
                incoming, int(version), _REFUSAL.decode(refusal_json) if refusal_json else None, True
            )
        else:
            cause = f"{envelope.actor} has used the id {envelope.id!r} for another command on this stream"
            self._answer(incoming, self._version(envelope.stream), Refusal(Code.ID_REUSED, cause))

    def _read(self, envelope: Envelope) -> Command | Refusal:
        """Reading runs a game's `__post_init__`, whose failure must not fail the batch."""
        stream, command = envelope.stream, envelope.command
        state = self.aggregates[stream].state if stream in self.aggregates else self._decider.initial
        about = (
            stream,
            self._version(stream),
            command.get("type"),
            (envelope.actor, command, envelope.expect),
        )
        try:
            return GUARD.run(*about, self._decider.read_command, state, command)
        except Exception as crash:
            return Refusal(Code.INTERNAL_ERROR, type(crash).__name__)

    def _answer(
        self, incoming: Incoming, version: int, error: Refusal | None, retry: bool = False
    ) -> CommitRow:
        """A record without events: a refusal, or the answer to a retry."""
        envelope = incoming.envelope
        record = StoredRecord(
            FORMAT,
            envelope.id,
            envelope.stream,
            envelope.actor,
            version,
            incoming.at,
            envelope.correlation or f"{envelope.stream}@{incoming.entry if error else version}",
            envelope.command,
            _NO_EVENTS,
            expect=envelope.expect,
            error=error,
            retry=retry,
        )
        return self._row(incoming, "", record)

    def _accept(self, incoming: Incoming, accepted: Accepted[S]) -> CommitRow:
        envelope, change = incoming.envelope, accepted.change
        record = StoredRecord(
            FORMAT,
            envelope.id,
            envelope.stream,
            envelope.actor,
            change.version,
            incoming.at,
            envelope.correlation or f"{envelope.stream}@{change.version}",
            envelope.command,
            msgspec.Raw(accepted.events_json),
            expect=envelope.expect,
            undoes=change.undoes,
            redoes=change.redoes,
            rules=self._decider.rules(accepted.state),
            inputs=self._sources.inputs,
        )
        return self._row(incoming, type_names(change.events), record)

    def _row(self, incoming: Incoming, types: str, record: StoredRecord) -> CommitRow:
        reply = incoming.envelope.reply
        row = CommitRow(incoming.entry, record.stream, types, _encode(record).decode())
        if reply is not None:
            if reply not in self._reply_keys:
                self._reply_keys[reply] = self.commit.declare(self._keys.reply(reply))
            row.reply_key = self._reply_keys[reply]
        self.commit.rows.append(row)
        return row


def _checked(refusal: Refusal) -> str:
    """The refusal's JSON. One that can't be read back must fail now, and not each time it is retried."""
    encoded = _encode(refusal)
    _REFUSAL.decode(encoded)
    return encoded.decode()
