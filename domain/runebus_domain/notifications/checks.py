"""The audit of inboxes."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from runebus_contracts import inventory, notifications, social, tournaments
from runebus_contracts.players import owner_of, stream_of
from runebus_domain.kernel import Change

_ACTOR = f"service.{notifications.SERVICE}"


class Inboxes:
    """Nothing comes from a blocked sender or after an erasure, and no news is made up or told twice."""

    kinds = (notifications.KIND, social.KIND, tournaments.KIND, inventory.KIND)

    def __init__(self) -> None:
        self._blocked: defaultdict[str, set[str]] = defaultdict(set)
        self._erased: set[str] = set()
        # By player and time, for each kind: its challenges, bundles or prizes, and the news of them.
        self._happened: dict[str, Counter[tuple[str, int]]] = {}
        self._told: Counter[tuple[str, str, int]] = Counter()
        self._faults: list[tuple[str, str]] = []
        self._added = 0

    def see(self, stream: str, change: Change) -> None:
        owner = owner_of(stream)
        happened = self._happened.setdefault(stream.partition(".")[0], Counter())
        for event in change.events:
            match event:
                case notifications.NotificationAdded():
                    self._see_added(stream, change.actor, event)
                case notifications.BlockedSenderNoted(sender, blocked):
                    (self._blocked[owner].add if blocked else self._blocked[owner].discard)(sender)
                case notifications.InboxErased():
                    self._erased.add(owner)
                case social.ChallengeReceived() | inventory.BundleGiven():
                    happened[owner, change.at] += 1
                case tournaments.PrizeAwarded():
                    happened[event.player, change.at] += 1

    def _see_added(self, stream: str, actor: str, added: notifications.NotificationAdded) -> None:
        owner = owner_of(stream)
        self._added += 1
        if added.sender in self._blocked.get(owner, ()):
            self._faults.append((stream, f"{added.sender} reached it while they were blocked"))
        if owner in self._erased:
            self._faults.append((stream, "it got a notification after its player was erased"))
        if actor == _ACTOR and added.sort == "challenge":
            self._told[social.KIND, owner, added.at] += 1
        elif actor == _ACTOR and added.bundle is not None:
            self._told[tournaments.KIND if added.link else inventory.KIND, owner, added.at] += 1

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        yield from self._faults
        for (kind, player, at), times in self._told.items():
            # The audit sees no stream of a service that is left out.
            if at < settled_before and kind in self._happened and times > self._happened[kind][player, at]:
                cause = f"it tells of more challenges, gifts or prizes at {at} than there were"
                yield stream_of(player, notifications.KIND), cause

    def figures(self) -> dict[str, int]:
        return {"notifications": self._added} if self._added else {}
