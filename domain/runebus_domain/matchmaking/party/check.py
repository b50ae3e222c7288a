"""The audit of parties: profiles and parties agree on who is where, and a party sits on one team."""

from collections import defaultdict
from collections.abc import Iterator

from runebus_contracts import match, matchmaking
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts import matchmaking_parties as parties
from runebus_contracts.matchmaking_tickets import Ticket
from runebus_contracts.players import owner_of
from runebus_domain.kernel import Change


class Parties:
    kinds = (parties.KIND, matchmaking.KIND, pairings.KIND, match.KIND)

    def __init__(self) -> None:
        # Pairs of party and player, as each side has them, and when either last changed.
        self._by_party: set[tuple[str, str]] = set()
        self._by_profile: set[tuple[str, str]] = set()
        self._changed: defaultdict[tuple[str, str], int] = defaultdict(int)
        # Each party's searches, and the parties of each match, as their tickets' players and entries.
        self._queued: set[frozenset[tuple[str, int]]] = set()
        self._paired: dict[str, tuple[list[list[Ticket]], int]] = {}
        self._teams: dict[str, dict[str, int]] = {}

    def see(self, stream: str, change: Change) -> None:
        for event in change.events:
            match event:
                case parties.MemberJoined() | parties.MemberLeft():
                    self._note(self._by_party, (stream, event.player), event, change.at)
                case matchmaking.PartyRequested() | matchmaking.PartyLeft():
                    self._note(self._by_profile, (event.party, owner_of(stream)), event, change.at)
                case parties.PartyQueued():
                    self._queued.add(frozenset((each.player, each.entry) for each in event.tickets))
                case pairings.PairingStarted():
                    self._see_pairing(pairings.match_of(stream), event.tickets, change.at)
                case match.MatchCreated() if event.teams and event.pairing:
                    self._teams[stream] = dict(zip(event.seats, event.teams, strict=True))

    def _note(self, side: set[tuple[str, str]], pair: tuple[str, str], event: object, at: int) -> None:
        (side.discard if isinstance(event, parties.MemberLeft | matchmaking.PartyLeft) else side.add)(pair)
        self._changed[pair] = max(self._changed[pair], at)

    def _see_pairing(self, name: str, tickets: tuple[Ticket, ...], at: int) -> None:
        if lobbies := sorted({ticket.lobby for ticket in tickets if parties.is_party(ticket.lobby)}):
            self._paired[name] = [[each for each in tickets if each.lobby == lobby] for lobby in lobbies], at

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        for party, player in sorted(self._by_party ^ self._by_profile):
            if self._changed[party, player] < settled_before:
                yield party, f"it and {player}'s profile disagree on whether the player is a member"
        for name, (groups, at) in self._paired.items():
            for tickets in groups:
                players = ", ".join(ticket.player for ticket in tickets)
                entries = frozenset((ticket.player, ticket.entry) for ticket in tickets)
                if at < settled_before and entries not in self._queued:
                    yield name, f"it was paired with a part of a party: {players}"
                if (teams := self._teams.get(name)) and len({teams.get(each.player) for each in tickets}) > 1:
                    yield name, f"a party sits on several teams: {players}"

    def figures(self) -> dict[str, int]:
        return {"parties_open": len({party for party, _ in self._by_party})} if self._changed else {}
