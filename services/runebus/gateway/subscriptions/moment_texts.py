"""What one moment's watchers are sent. Each text is made once for all who get it."""

from runebus.gateway.access.kind import StreamVersion
from runebus.gateway.socket.outbox import as_text
from runebus.gateway.subscriptions.deltas import Form, SplitUpdate
from runebus.gateway.subscriptions.visibility import Visibility


class MomentTexts:
    __slots__ = ("_made", "_updates", "moment")

    def __init__(self, moment: StreamVersion) -> None:
        self.moment = moment
        self._made: dict[tuple[Form, SplitUpdate | None], tuple[SplitUpdate | None, bytes]] = {}
        self._updates: dict[Visibility, bytes] = {}

    def after(self, form: Form, before: SplitUpdate | None) -> tuple[SplitUpdate | None, bytes]:
        """What `form.after` gives for this moment's update."""
        if (made := self._made.get((form, before))) is None:
            if (update := self._updates.get(form.visibility)) is None:
                update = self._updates[form.visibility] = as_text(form.visibility.update(self.moment))
            made = self._made[form, before] = form.after(before, update)
        return made
