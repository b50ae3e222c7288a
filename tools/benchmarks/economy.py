"""How many packs a player opens in a day, on the simulated bus with the real services and content.

    python -m tools.benchmarks.economy [--days 28] [--matches 3] [--games elementar army tcg] [--script]

The player claims the daily reward, plays against bots, and buys a pack whenever they can pay. They spend
their starting runes before the first day. With `--script`
they win every match at once that they can at their first move instead.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle

from msgspec import Struct, json

from runebus.extension import GAMES, events_in
from runebus.extension.cli import load_content, progress_bar
from runebus.testing import SimulatedBus
from runebus_contracts import gacha, ledger, matchmaking, rewards
from runebus_contracts.players import stream_of
from runebus_domain.gacha import CONTENT as SHOP
from runebus_domain.kernel import Dice, bot_move, bots_of, waiting_seats
from runebus_domain.rewards import CONTENT, RewardsContent

PLAYER = "player.0.sim"
DAY_SECONDS = 86_400
BUNDLED_GAMES = ("elementar", "army", "tcg")


class Figures(Struct):
    """`runes` is what came in over all the days, by purpose."""

    days: int
    matches: int
    wins: int
    packs: int
    days_with_a_pack: int
    runes: dict[str, int]


def most_runes(content: RewardsContent) -> tuple[int, int]:
    """What the streak and the quests can pay one account: on its best day, and in a week."""

    def best(quests: dict) -> int:
        by_pool: Counter = Counter()
        for id, quest in quests.items():
            pool = (quest.pool, None if quest.pool else id)
            by_pool[pool] = max(by_pool[pool], quest.reward.currencies.get(ledger.RUNES, 0))
        return by_pool.total()

    streak = [each.currencies.get(ledger.RUNES, 0) for each in content.streak.rewards] or [0]
    week = max(sum((streak * 8)[first : first + 7]) for first in range(len(streak)))
    daily, weekly = best(content.daily), best(content.weekly)
    return max(streak) + daily + weekly, week + 7 * daily + weekly


class Player:
    def __init__(self, seed: int) -> None:
        self.bus, self.seed = SimulatedBus(seed=seed), seed
        self.contents = {name: game.content and load_content(game.content) for name, game in GAMES.items()}
        self.banner = load_content(SHOP).settings.standard

    def send(self, kind: str, command: object) -> None:
        record = self.bus.send(stream_of(PLAYER, kind), command, actor=PLAYER)
        assert record.ok, record.error
        self.bus.run_until_quiet()

    def play(self, name: str, setup: dict | None = None) -> None:
        """As well as their opponent, which is the game's weakest bot but `random`."""
        game, bus = GAMES[name], self.bus
        bot = [*game.bots][-1] if game.bots else "random"
        self.send(matchmaking.KIND, matchmaking.PlayBot(name, bot, setup=setup))
        (stream,) = bus.state(stream_of(PLAYER, matchmaking.KIND)).playing
        while (match := bus.state(stream)).finished is None:
            seat, content = match.created.seats.index(PLAYER), self.contents[name]
            if seat in waiting_seats(game, match, content):
                dice = Dice(f"{self.seed} {bus.now}")
                bus.send(stream, bot_move(bots_of(game)[bot], game, match, seat, content, dice), actor=PLAYER)
            bus.advance(1)
        bus.advance(1)

    def buy_packs(self) -> int:
        """Until the wallet says no."""
        packs = 0
        while True:
            self.send(gacha.KIND, gacha.Pull(self.banner, seed="sim"))
            if not any(events_in(self.bus.records(stream_of(PLAYER, gacha.KIND))[-1], gacha.PullDelivered)):
                return packs
            packs += 1

    def events(self, kind: str, sort: type) -> list:
        return [
            each for record in self.bus.records(stream_of(PLAYER, kind)) for each in events_in(record, sort)
        ]


def simulate(
    days: int, matches: int, games: Sequence[str], seed: int, *, script: bool = False
) -> Iterator[Figures]:
    """The figures after each day. The first is a Monday."""
    player, turns = Player(seed), cycle(games)
    player.bus.advance((4 * DAY_SECONDS - player.bus.now // 1000) % (7 * DAY_SECONDS) + 60)
    player.send(gacha.KIND, gacha.TakeStarterPack())
    player.buy_packs()
    packs: list[int] = []
    for day in range(days):
        player.send(rewards.KIND, rewards.ClaimStreak())
        for _ in range(matches):
            player.play(*(("race", {"goal": 1}) if script else (next(turns),)))
        packs.append(player.buy_packs())
        results, runes = player.events(matchmaking.KIND, matchmaking.ResultRecorded), Counter[str]()
        for credit in player.events(ledger.KIND, ledger.RunesCredited):
            if credit.purpose != ledger.Purpose.START:
                runes[credit.purpose] += credit.amount
        wins = sum(each.outcome == "win" for each in results)
        yield Figures(day + 1, len(results), wins, sum(packs), sum(map(bool, packs)), dict(runes))
        player.bus.advance(DAY_SECONDS - player.bus.now // 1000 % DAY_SECONDS + 60)
    if faults := player.bus.audit():
        raise SystemExit("\n".join(faults))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--days", type=int, default=28)
    parser.add_argument("--matches", type=int, default=3, help="in a day")
    parser.add_argument(
        "--games", nargs="+", choices=sorted(GAMES), default=BUNDLED_GAMES, help="played in turn"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--script", action="store_true")
    parser.add_argument("--json", action="store_true")
    flags = parser.parse_args()
    if flags.days < 1:
        parser.error("--days is at least 1")
    with progress_bar() as bar:
        days = simulate(flags.days, flags.matches, flags.games, flags.seed, script=flags.script)
        *_, figures = bar.track(days, total=flags.days, description="Days")
    best_day, week = most_runes(load_content(CONTENT))
    if flags.json:
        sys.stdout.buffer.write(
            json.encode({"figures": figures, "most_in_a_day": best_day, "most_in_a_week": week}) + b"\n"
        )
        return
    print(f"{figures.days} days, {figures.matches} matches, {figures.wins} won")
    print(
        f"{figures.packs} packs, {figures.packs / figures.days:.2f} a day, on {figures.days_with_a_pack} days"
    )
    for purpose, runes in sorted(figures.runes.items()):
        print(f"  {purpose}: {runes / figures.days:,.0f} runes a day")
    print(f"The streak and the quests pay at most {best_day:,} runes in a day, and {week:,} in a week.")


if __name__ == "__main__":
    main()
