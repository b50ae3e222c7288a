"""The service's part of `runebus audit`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from clans import messages as m
from runebus.extension import Change
from runebus_contracts.players import owner_of


@dataclass
class Side:
    """What the clans, or the membership, say of a player: their clans, and their wins by clan and match."""

    clans: set[str] = field(default_factory=set)
    wins: Counter[tuple[str, str]] = field(default_factory=Counter)


class ClansAgree:
    """The clans and a player's membership agree on where the player is, and count each win once."""

    kinds = ("clan", "membership")

    def __init__(self) -> None:
        self.by_clans: defaultdict[str, Side] = defaultdict(Side)
        self.by_membership: defaultdict[str, Side] = defaultdict(Side)
        self.last_step: dict[str, int] = {}

    def see(self, stream: str, change: Change) -> None:
        for event in change.events:
            player = owner_of(stream)
            match event:
                case m.PlayerApplied(player) | m.MemberAdmitted(player):
                    self.by_clans[player].clans.add(stream)
                case m.ApplicantRemoved(player) | m.MemberRemoved(player):
                    self.by_clans[player].clans.discard(stream)
                case m.WinAdded(player, match):
                    self.by_clans[player].wins[stream, match] += 1
                case m.Entered(clan):
                    self.by_membership[player].clans.add(clan)
                case m.Left(clan):
                    self.by_membership[player].clans.discard(clan)
                case m.WinRecorded(match, _, str(clan)):
                    self.by_membership[player].wins[clan, match] = 1
                case m.ClanFounded() | m.ClanRenamed() | m.ClanEnded():
                    continue
            self.last_step[player] = max(change.at, self.last_step.get(player, 0))

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        for player, at in self.last_step.items():
            if at >= settled_before:
                continue  # A reactor's command may still be on its way.
            listed, own = self.by_clans[player], self.by_membership[player]
            if listed.clans != own.clans:
                yield player, f"is listed by {sorted(listed.clans)}, but has entered {sorted(own.clans)}"
            for clan, match in listed.wins | own.wins:
                if (count := listed.wins[clan, match]) != (due := own.wins[clan, match]):
                    yield player, f"{clan} counts {count} wins in {match}, and should count {due}"

    def figures(self) -> dict[str, int]:
        sides = self.by_clans.values()
        return {
            "clan_members": sum(len(each.clans) for each in sides),
            "clan_wins": sum(each.wins.total() for each in sides),
        }
