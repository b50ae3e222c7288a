"""An earned achievement reaches its player's rewards, and every reward reaches the inventory."""

from collections.abc import Iterator

from runebus_contracts import bundles, matchmaking
from runebus_contracts import rewards as messages
from runebus_contracts.players import owner_of, stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import SendCommand, events_in

# The purpose of the wallet's entry when a void takes a reward back.
REVOKED = "quest_voided"


def from_rewards(record: Record) -> Iterator[SendCommand]:
    player = owner_of(record.stream)
    for event in events_in(record, messages.RewardEarned, messages.RewardRevoked):
        if isinstance(event, messages.RewardEarned):
            reason = event.name if event.by else None
            yield bundles.give(player, event.bundle, event.cause, event.source, by=event.by, reason=reason)
        elif isinstance(event, messages.RewardRevoked):
            yield bundles.take_back(
                player, event.bundle, event.cause, REVOKED, by=event.by, reason=event.reason
            )


def from_profile(record: Record) -> Iterator[SendCommand]:
    for earned in events_in(record, matchmaking.AchievementEarned):
        if earned.reward:
            command = messages.RewardAchievement(earned.achievement, earned.name, earned.match, earned.reward)
            yield SendCommand(stream_of(owner_of(record.stream), messages.KIND), command)
