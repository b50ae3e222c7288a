"""The audit of rewards: each has a ground, is earned once, and is given once and whole."""

from collections.abc import Iterator

from runebus_contracts import inventory, matchmaking
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts import rewards as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of
from runebus_domain.kernel import Change
from runebus_domain.rewards.quests import may_count
from runebus_domain.rewards.state import Rewards, evolve

_OURS = f"{messages.SERVICE}:"

# By player, and by a cause, a match or an achievement.
_Key = tuple[str, str]


class RewardsGiven:
    kinds = (messages.KIND, messages.GIFT, inventory.KIND, matchmaking.KIND, pairings.KIND)

    def __init__(self, *, has_matches: bool = True) -> None:
        # While matchmaking is left out, its results and achievements aren't read.
        self._has_matches = has_matches
        self._states: dict[str, Rewards] = {}
        # Each of these has its time too.
        self._earned: dict[_Key, tuple[messages.RewardEarned, int]] = {}
        self._revoked: dict[_Key, tuple[Bundle, int]] = {}
        self._given: dict[_Key, tuple[Bundle, int]] = {}
        self._taken: dict[_Key, tuple[Bundle, int]] = {}
        self._achieved: dict[_Key, tuple[Bundle, int]] = {}
        self._counted: dict[_Key, int] = {}
        self._voided: dict[str, int] = {}
        self._results: set[_Key] = set()
        self._gifts: dict[str, Bundle] = {}
        self._faults: list[tuple[str, str]] = []

    def see(self, stream: str, change: Change) -> None:
        player = owner_of(stream)
        for event in change.events:
            match event:
                case inventory.BundleGiven() if event.cause.startswith(_OURS):
                    self._given[player, event.cause] = (event.bundle, change.at)
                case inventory.BundleTakenBack() if event.cause.startswith(_OURS):
                    self._taken[player, event.cause] = (event.bundle, change.at)
                case matchmaking.AchievementEarned() if event.reward:
                    self._achieved[player, event.achievement] = (event.reward, change.at)
                case pairings.ResultsOrdered():
                    self._results.update(
                        (who, each.match) for who, each in event.results.items() if may_count(each)
                    )
                case pairings.MatchVoided():
                    self._voided[pairings.match_of(stream)] = change.at
                case messages.GiftCreated():
                    self._gifts[stream] = event.bundle
                case _ if isinstance(event, messages.EVENTS):
                    if fault := self._see_own(player, event, change.at):
                        self._faults.append((f"{stream}@{change.version}", fault))

    def _see_own(self, player: str, event: Event, at: int) -> str | None:
        before = self._states.get(player) or Rewards()
        self._states[player] = evolve(before, event)
        match event:
            case messages.RewardEarned():
                is_again = (player, event.cause) in self._earned
                self._earned[player, event.cause] = (event, at)
                if is_again or event.id in before.earned.get(event.period or "", {}):
                    return f"the {event.source} {event.id} is rewarded a second time"
            case messages.RewardRevoked():
                self._revoked[player, event.cause] = (event.bundle, at)
            case messages.MatchCounted():
                if (player, event.match) in self._counted:
                    return f"{event.match} is counted a second time"
                self._counted[player, event.match] = at
        return None

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        yield from self._faults
        earned = {key: (each.bundle, at) for key, (each, at) in self._earned.items()}
        achievements = {
            (player, each.id): (each.bundle, at)
            for (player, _), (each, at) in self._earned.items()
            if each.source == "achievement" and self._has_matches
        }
        for first, then, did, followed in (
            (earned, self._given, "earned", "given"),
            (self._revoked, self._taken, "revoked", "taken back"),
            (self._achieved, achievements, "achieved", "rewarded"),
        ):
            for (player, name), (bundle, at) in first.items():
                if (player, name) in then and then[player, name][0] != bundle:
                    yield player, f"{name} was {followed} with another bundle than was {did}"
                elif (player, name) not in then and at < settled_before:
                    yield player, f"{name} was {did}, and not {followed}"
            for (player, name), (_, at) in then.items():
                if (player, name) not in first and at < settled_before:
                    yield player, f"{name} was {followed}, and not {did}"
        yield from self._groundless(settled_before)

    def _groundless(self, settled_before: int) -> Iterator[tuple[str, str]]:
        for (player, _), (each, at) in self._earned.items():
            is_gift = each.source == "gift" and at < settled_before
            if is_gift and self._gifts.get(messages.gift_stream(each.id)) != each.bundle:
                yield player, f"the gift {each.id} isn't what an operator gave under that name"
        for (player, match), at in self._counted.items():
            if self._has_matches and at < settled_before and (player, match) not in self._results:
                yield player, f"{match} counts for quests, and gave the player no result that may"
            is_void = max(self._voided.get(match, settled_before), at) < settled_before
            if is_void and match in self._states[player].matches:
                yield player, f"{match} is void, and still counts for quests"

    def figures(self) -> dict[str, int]:
        owed = len(self._earned.keys() - self._given.keys()) + len(self._revoked.keys() - self._taken.keys())
        return {"rewards_earned": len(self._earned), "rewards_owed": owed}
