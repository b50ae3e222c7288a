from collections.abc import Iterator

import msgspec
from cyclopts import App

from runebus.extension import events_in
from runebus.extension.cli import (
    DEFAULT_STORE,
    CliContext,
    Json,
    Player,
    StoreFlags,
    countdown,
    moment,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.rewards.commands.delivery import wait_for_delivery
from runebus.features.rewards.commands.gift import gift
from runebus_contracts.bundles import Names, in_words, names_in_force
from runebus_contracts.players import stream_of
from runebus_contracts.rewards import KIND, ClaimStreak, RewardEarned
from runebus_domain.rewards import REWARDS, Rewards, RewardsView, current_content, view

GROUP = "Economy"

rewards = App(help="Read a player's streak and quests, and give gifts.")
rewards.command(gift)


@rewards.command
def show(player: Player | None = None, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Today's streak and quests. With a player, their progress and what they were lately given too."""

    async def work(context: CliContext) -> None:
        state, actor = Rewards(), player and await context.find_player(player)
        if actor:
            state = (await context.store.load(REWARDS, stream_of(actor, KIND))).state
        now = await context.store.now()
        seen = view(state, await context.store.with_content(current_content), now, context.store.hidden)
        if json:
            say_json({"player": actor, **msgspec.to_builtins(seen)})
        else:
            _print(seen, await names_in_force(context.store), now)

    run(store, work)


@rewards.command
def claim(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Take today's reward of a player's daily streak."""

    async def work(context: CliContext) -> None:
        record = await context.send_to_player(await context.find_player(player), KIND, ClaimStreak())
        await wait_for_delivery(context, [record])
        if json:
            say_json({"version": record.version, "events": record.events})
            return
        for earned in events_in(record, RewardEarned):
            say(
                f"{earned.name} of the streak: {in_words(earned.bundle, await names_in_force(context.store))}"
            )

    run(store, work)


def _print(seen: RewardsView, names: Names, now: int) -> None:
    streak = seen.streak
    if streak.rewards:
        days = "1 day" if streak.length == 1 else f"{streak.length:,} days"
        status = "is waiting" if streak.can_claim else "is claimed"
        say(f"Streak: {days}. Today's reward, {in_words(streak.rewards[streak.today], names)}, {status}.")
        say()
    if rows := list(_quest_rows(seen, names, now)):
        say_table(("Quest", "Progress", "Reward", "Ends in", ""), rows)
    else:
        say("There are no quests.")
    if seen.latest:
        say()
        say_table(
            ("Given", "What", "For", ""),
            [
                (moment(each.at), in_words(each.bundle, names), each.source, " ".join(each.name.split()))
                for each in seen.latest
            ],
        )


def _quest_rows(seen: RewardsView, names: Names, now: int) -> Iterator[tuple[str, ...]]:
    for period in (seen.daily, seen.weekly):
        for each in period.quests:
            progress = "earned" if each.earned else f"{each.progress:,}/{each.goal:,}"
            yield (
                each.name,
                progress,
                in_words(each.reward, names),
                countdown(period.ends_at - now),
                each.text,
            )
