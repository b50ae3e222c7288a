"""The audits of friendships and of reports."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from runebus_contracts import social, social_chat
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of, stream_of
from runebus_domain.kernel import Change
from runebus_domain.social.state import Contacts, Link, evolve, invitation_in

_REACHING = (
    social.FriendRequestReceived,
    social.FriendAdded,
    social.ChallengeReceived,
    social.PartyInvitationReceived,
)


class Friendships:
    """Both players agree on what stands between them, and nothing of a blocked player's gets through."""

    kinds = (social.KIND,)

    def __init__(self) -> None:
        self._contacts: defaultdict[str, Contacts] = defaultdict(Contacts)
        # By pair of players, in either order.
        self._changed: defaultdict[frozenset[str], int] = defaultdict(int)
        # Pairs of a player and one whom they have ever blocked.
        self._blocks: set[tuple[str, str]] = set()
        # Each as its sender, its recipient and its code. One that was received has the time too.
        self._sent: set[tuple[str, str, str]] = set()
        self._received: dict[tuple[str, str, str], int] = {}
        self._faults: list[tuple[str, str]] = []

    def see(self, stream: str, change: Change) -> None:
        owner = owner_of(stream)
        for event in change.events:
            if isinstance(event, _REACHING) and event.player in self._contacts[owner].blocked:
                self._faults.append((stream, f"{event.player} reached it while they were blocked"))
            if other := getattr(event, "player", None):
                pair = frozenset((owner, other))
                self._changed[pair] = max(self._changed[pair], change.at)
            self._note(owner, event, change.at)
            self._contacts[owner] = evolve(self._contacts[owner], event)

    def _note(self, owner: str, event: Event, at: int) -> None:
        match event:
            case social.PlayerBlocked(player):
                self._blocks.add((owner, player))
            case social.ChallengeSent() | social.PartyInvitationSent():
                self._sent.add((owner, event.player, invitation_in(event).code))
            case social.ChallengeReceived() | social.PartyInvitationReceived():
                self._received[event.player, owner, event.code] = at

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        yield from self._faults
        for owner, contacts in self._contacts.items():
            for other, link in contacts.links.items():
                is_settled = self._changed[frozenset((owner, other))] < settled_before
                if is_settled and (fault := self._disagreement(owner, other, link)):
                    yield stream_of(owner, social.KIND), fault
        for (sender, owner, code), at in self._received.items():
            if at < settled_before and (sender, owner, code) not in self._sent:
                yield stream_of(owner, social.KIND), f"it has an invitation that {sender} never sent"

    def _disagreement(self, owner: str, other: str, link: Link) -> str | None:
        if other in self._contacts[owner].blocked:
            return f"it has blocked {other}, and still has a request or a friendship with them"
        contacts = self._contacts.get(other) or Contacts()
        if contacts.link(owner) == Link(link.theirs, link.own):
            return None
        may_ignore = (other, owner) in self._blocks or contacts.is_erased
        if link.theirs is None and owner not in contacts.links:
            return None if may_ignore else f"its request never reached {other}"
        return f"it and {other} disagree on whether they are friends, or who has asked"

    def figures(self) -> dict[str, int]:
        sides = sum(len(contacts.friends) for contacts in self._contacts.values())
        return {"friendships": sides // 2} if self._changed else {}


class Silences:
    """A report that was upheld with a silence has silenced its author once, and no other report has."""

    kinds = (social.KIND, social_chat.REPORT)

    def __init__(self) -> None:
        # By report and player, with the time.
        self._ordered: dict[tuple[str, str], int] = {}
        self._given: dict[tuple[str, str], int] = {}
        self._times: Counter[tuple[str, str]] = Counter()
        self._erased: set[str] = set()
        self._reports = self._open = 0

    def see(self, stream: str, change: Change) -> None:
        for event in change.events:
            match event:
                case social_chat.ReportFiled():
                    self._reports += 1
                    self._open += 1
                case social_chat.ReportResolved() | social_chat.ReportExpired():
                    self._open -= 1
                    if isinstance(event, social_chat.ReportResolved) and event.silence_seconds:
                        self._ordered[stream, event.player] = change.at
                case social.PlayerSilenced() if event.report is not None:
                    self._given[event.report, owner_of(stream)] = change.at
                    self._times[event.report, owner_of(stream)] += 1
                case social.ContactsErased():
                    self._erased.add(owner_of(stream))

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        for (report, player), at in self._ordered.items():
            times = self._times[report, player]
            if times > 1 or (not times and at < settled_before and player not in self._erased):
                yield report, f"it should have silenced {player} once, and did so {times} times"
        for (report, player), at in self._given.items():
            if at < settled_before and (report, player) not in self._ordered:
                yield report, f"{player} was silenced in its name, which it didn't order"

    def figures(self) -> dict[str, int]:
        return {"reports": self._reports, "reports_open": self._open} if self._reports else {}
