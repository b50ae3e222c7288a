"""Spectators who all get the same texts are served as one, so that each costs little more than its write."""

from typing import Protocol

from runebus.gateway.socket.frames import SharedFrames
from runebus.gateway.socket.outbox import Outbox
from runebus.gateway.socket.write_batching import WriteBatcher, Writes
from runebus.gateway.subscriptions.deltas import Form, SplitUpdate
from runebus.gateway.subscriptions.moment_texts import MomentTexts


class Member(Protocol):
    """Told of either, it calls `Crowd.leave` before it returns."""

    def on_crowd_failure(self, error: Exception) -> None: ...

    def on_reset(self) -> None: ...


class Crowd:
    """It has taken the updates up to `version`. A socket that closes before they are written must resume."""

    def __init__(self, batcher: WriteBatcher, form: Form, version: int, before: SplitUpdate | None) -> None:
        self.version = version
        self.members: dict[Outbox, Member] = {}
        self._batcher = batcher
        self._form = form
        self._before = before
        self._unsent: list[bytes] = []
        # How many of `_unsent` were there when a member joined.
        self._latecomers: dict[Outbox, int] = {}
        # What is left of the writes that are under way.
        self._due: dict[Outbox, SharedFrames] = {}

    def admit(self, outbox: Outbox, member: Member, version: int, before: SplitUpdate | None) -> bool:
        """Only if the crowd's next text can follow the member's last."""
        if version != self.version or not _are_alike(before, self._before):
            return False
        self.members[outbox] = member
        if self._unsent:
            self._latecomers[outbox] = len(self._unsent)
        return True

    def leave(self, outbox: Outbox) -> None:
        """It is given what it lacks up to `version`."""
        del self.members[outbox]
        if (frames := self._due.pop(outbox, None)) is not None:
            outbox.put_shared(frames)
        for text in self._unsent[self._latecomers.pop(outbox, 0) :]:
            outbox.put(text)

    def on_moment(self, texts: MomentTexts) -> None:
        try:
            self._before, text = texts.after(self._form, self._before)
        except Exception as error:
            for member in [*self.members.values()]:
                member.on_crowd_failure(error)
            return
        self.version = texts.moment.version
        if not self._unsent:
            self._batcher.add_crowd(self)
        self._unsent.append(text)

    def on_reset(self) -> None:
        for member in [*self.members.values()]:
            member.on_reset()

    def writes(self) -> Writes:
        texts, latecomers = self._unsent, self._latecomers
        self._unsent, self._latecomers = [], {}
        self._due = dict.fromkeys(self.members, SharedFrames(texts, len(self.members)))
        self._due |= {outbox: SharedFrames(texts[start:]) for outbox, start in latecomers.items()}
        while self._due:
            yield self._due.popitem()


def _are_alike(one: SplitUpdate | None, other: SplitUpdate | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.view == other.view and [*one.parts.items()] == [*other.parts.items()]
