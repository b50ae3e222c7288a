"""The `search` bot at connect four: against `random`, and against OpenSpiel's MCTS bot at equal simulations.

It fails if `search` wins under 95% against the first, or scores under 45% against the second. Seats
alternate, and a draw is half a win. Run it with `make bench-parts`, which installs OpenSpiel for the run.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from statistics import fmean, stdev

import pyspiel
from rich.progress import track

from examples.connect_four.connect_four import GAME, Drop
from runebus.matches.table import Table
from runebus_domain.kernel.search import STRENGTHS

# As in OpenSpiel's own example: this constant, one random playout from each leaf, and the solver on.
UCT_C, PLAYOUTS, MEMORY_MB = 2.0, 1, 1_000

Opponent = Callable[[Table, int], Drop]


def at_random(seed: int) -> Opponent:
    return lambda table, seat: table.bot_move(seat, "random")


def open_spiel(seed: int) -> Opponent:
    game, evaluator = pyspiel.load_game("connect_four"), pyspiel.RandomRolloutEvaluator(PLAYOUTS, seed)
    bot = pyspiel.MCTSBot(game, evaluator, UCT_C, STRENGTHS["search"], MEMORY_MB, True, seed, False)

    def move(table: Table, seat: int) -> Drop:
        state = game.new_initial_state()
        for change in table.changes[1:]:
            state.apply_action(change.events[0].column)
        assert not state.is_terminal(), "the two disagree on the rules"
        return Drop(bot.step(state))

    return move


def play(opponent_for: Callable[[int], Opponent], seed: int) -> tuple[float, list[float], list[float]]:
    """What `search` scores, and the seconds of each move: its own, and the opponent's."""
    table, ours, opponent = Table(GAME, seed=seed), seed % 2, opponent_for(seed)
    seconds: list[list[float]] = [[], []]
    while table.finished is None:
        (seat,), began = table.waiting, time.process_time()
        move = table.bot_move(seat, "search") if seat == ours else opponent(table, seat)
        seconds[seat].append(time.process_time() - began)
        table.play(seat, move)
    ranks = table.finished.ranks
    return (1 + ranks[1 - ours] - ranks[ours]) / 2, seconds[ours], seconds[1 - ours]


def contest(
    name: str, opponent_for: Callable[[int], Opponent], matches: int, jobs: int | None
) -> list[float]:
    """Prints the outcome, and returns what `search` scored in each match."""
    scores, seconds = [], {"search": [], name: []}
    with ProcessPoolExecutor(jobs) as pool:
        played = pool.map(partial(play, opponent_for), range(matches))
        for score, ours, others in track(played, f"Against {name}", matches, transient=True):
            scores.append(score)
            seconds["search"] += ours
            seconds[name] += others
    counts, margin = Counter(scores), 1.96 * stdev(scores) / matches**0.5
    print(f"Against {name}: {counts[1]} won, {counts[0.5]} drawn, {counts[0]} lost")
    print(f"  score {fmean(scores):.1%} ± {margin:.1%} (95%)")
    for who, each in seconds.items():
        print(f"  {who}: {fmean(each) * 1000:.2f} ms of processor time a move")
    # A move of `random` can be too quick for the processor's clock to show.
    if theirs := fmean(seconds[name]):
        print(f"  time of search to time of {name}: {fmean(seconds['search']) / theirs:.1f}")
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=300, help="against OpenSpiel")
    parser.add_argument("--random-matches", type=int, default=100)
    parser.add_argument("--jobs", type=int, help="processes; by default, one for each core")
    flags = parser.parse_args()
    print(f"{STRENGTHS['search']} simulations a move; OpenSpiel {version('open_spiel')}, its bot in C++")
    wins = contest("random", at_random, flags.random_matches, flags.jobs).count(1) / flags.random_matches
    score = fmean(contest("OpenSpiel", open_spiel, flags.matches, flags.jobs))
    if wins < 0.95 or score < 0.45:
        sys.exit("search must win 95% against random, and score 45% against OpenSpiel")


if __name__ == "__main__":
    main()
