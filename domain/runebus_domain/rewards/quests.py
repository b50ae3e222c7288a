"""What a finished match adds to a player's quests, and how a void takes that off again."""

from collections.abc import Iterator, Mapping, Sequence

from runebus_contracts import match
from runebus_contracts import rewards as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.matchmaking import RecordResult
from runebus_contracts.messages import Event
from runebus_contracts.record import Record
from runebus_contracts.rewards import RewardsCode
from runebus_domain.kernel import Context, GoalCounter, events_in
from runebus_domain.rewards.content import RewardsContent, current_content
from runebus_domain.rewards.periods import DAY_MS, KEPT_DAYS, period_named, periods_of
from runebus_domain.rewards.state import Rewards


def may_count(result: RecordResult) -> bool:
    return result.may_count


def counts_in(
    records: Sequence[Record], results: Mapping[str, RecordResult], content: RewardsContent
) -> Iterator[tuple[str, messages.CountMatch]]:
    """From a finished match's records, the command for each player to whose quests it adds."""
    created, last = next(events_in(records[0], match.MatchCreated)), records[-1]
    # An upgrade pays nothing for the matches that came before it.
    if created.kernel_rules < 2:
        return
    periods = periods_of(last.at // DAY_MS)
    quests = {f"{each.every}.{id}": quest for each in periods for id, quest in content.on_offer(each).items()}
    counter = GoalCounter(created, quests)
    for record in records:
        counter.see(record)
    counted, moves = counter.by_actor(), counter.moves()
    for player, result in results.items():
        if player in counted and result.counts(moves[player], content.terms.min_moves):
            counts: dict[str, dict[str, int]] = {"daily": {}, "weekly": {}}
            for key, count in counted[player].items():
                every, _, id = key.partition(".")
                counts[every][id] = count
            yield player, messages.CountMatch(last.stream, last.at, counts["daily"], counts["weekly"])


def count(rewards: Rewards, command: messages.CountMatch, context: Context) -> list[Event] | Refusal:
    day, today = command.ended // DAY_MS, context.at // DAY_MS
    if command.match in rewards.matches:
        return Refusal(RewardsCode.ALREADY_COUNTED, f"{command.match} is counted already")
    # The match's partition has a clock of its own, which may be in tomorrow already.
    if not max(today, rewards.day) - KEPT_DAYS <= day <= today + 1:
        return Refusal(RewardsCode.QUESTS_CLOSED, f"{command.match} didn't end in the last {KEPT_DAYS} days")
    content = current_content(context.sources)
    counts: dict[str, dict[str, int]] = {}
    progress: dict[str, dict[str, int]] = {}
    earned: list[Event] = []
    for period, done in zip(periods_of(day), (command.daily, command.weekly), strict=True):
        name = str(period)
        for id, quest in content.on_offer(period).items():
            if id not in done:
                continue
            # It counts on past the goal, so that a void of one match needn't cost the reward.
            total = quest.progress(rewards.progress.get(name, {}).get(id, 0), done[id])
            counts.setdefault(name, {})[id] = done[id]
            progress.setdefault(name, {})[id] = total
            if total >= quest.goal and id not in rewards.earned.get(name, {}):
                # With the version, since a reward that a void took back can be earned again.
                cause = f"{messages.SERVICE}:quest:{name}:{id}@{context.version + 1}"
                earned.append(
                    messages.RewardEarned(
                        "quest",
                        id,
                        quest.name,
                        quest.reward,
                        cause,
                        context.at,
                        name,
                        quest.goal,
                        command.match,
                    )
                )
    return [messages.MatchCounted(command.match, day, counts, progress), *earned]


def discount(rewards: Rewards, command: messages.DiscountMatch, context: Context) -> list[Event] | Refusal:
    if command.match not in rewards.matches:
        return Refusal(RewardsCode.NOT_COUNTED, f"{command.match} isn't among the last counted matches")
    content = current_content(context.sources)
    others = [counts for name, counts in rewards.matches.items() if name != command.match]
    progress: dict[str, dict[str, int]] = {}
    revoked: list[Event] = []
    for period, counts in rewards.matches[command.match].items():
        quests = content.quests(period_named(period).every)
        for id, added in counts.items():
            total = rewards.progress[period][id]
            if id not in quests or quests[id].scope == "career":
                total = max(total - added, 0)
            elif added >= total:
                total = max((each.get(period, {}).get(id, 0) for each in others), default=0)
            progress.setdefault(period, {})[id] = total
            if (paid := rewards.earned.get(period, {}).get(id)) and total < (paid.goal or 0):
                revoked.append(
                    messages.RewardRevoked(id, period, paid.bundle, paid.cause, command.by, command.reason)
                )
    return [messages.MatchDiscounted(command.match, progress), *revoked]
