"""Times the pairing of each round of a large Swiss, and the decisions that go with it.

Pairing runs in a worker process. The decisions run in the tournaments' own, so a result must cost the same in
any field.
"""

import argparse
import json
import statistics
import sys
import time
from random import Random

import msgspec

from runebus.features.tournaments.service import SERVICE
from runebus.features.tournaments.swiss import pair_swiss
from runebus_contracts import tournaments as messages
from runebus_domain.kernel import Context
from runebus_domain.kernel.decider import Accepted, handle
from runebus_domain.tournaments.schedules import pasts

TARGET_SECONDS = 5
TARGET_RATIO = 2
SMALL = 64


class Sources:
    def entropy(self):
        return "a benchmark"

    def partitions(self):
        return 1


def play(entrants, rounds):
    """A fifth of the matches are drawn, which makes more groups of equal points."""
    decider, random, state = SERVICE.aggregates[0].decider, Random(0), None

    def send(command):
        nonlocal state
        context = Context("tournament.0.bench", 0, "operator.bench", 1, Sources())
        body, began = msgspec.to_builtins(command), time.process_time()
        accepted = handle(decider, state, body, context)
        assert isinstance(accepted, Accepted), accepted
        state = accepted.state
        return time.process_time() - began, len(accepted.events_json)

    send(
        messages.CreateTournament(
            messages.TournamentTerms("race", "swiss", rounds=rounds, bots=entrants, starts_at=0)
        )
    )
    pairings, decisions, results = [], [], []
    for round in range(1, rounds + 1):
        began = time.process_time()
        groups = pair_swiss(dict(enumerate(pasts(state))), rounds - round)
        pairings.append(time.process_time() - began)
        decisions.append(send(messages.PairRound(round, tuple(groups))))
        for match in (each.ordered for each in state.boards(round) if each.ordered):
            send(messages.ReportMatch(match, "began"))
            [ranks] = random.choices([(1, 2), (2, 1), (1, 1)], [2, 2, 1])
            results.append(send(messages.ReportMatch(match, "finished", ranks))[0])
    return {
        "entrants": entrants,
        "slowest_pairing_seconds": max(pairings),
        "slowest_check_of_pairs_ms": max(seconds for seconds, _ in decisions) * 1e3,
        "largest_round_kib": max(size for _, size in decisions) / 1024,
        "median_result_us": statistics.median(results) * 1e6,
        "worst_lead_of_a_seat": max(abs(sum(past.seats)) for past in pasts(state)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=1_024)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    small, large = (play(each, options.rounds) for each in (SMALL, options.entrants))
    ratio = large["median_result_us"] / small["median_result_us"]
    if options.json:
        print(json.dumps({"small": small, "large": large, "result_ratio": ratio}))
    else:
        for figures in (small, large):
            print(
                ", ".join(f"{name.replace('_', ' ')} {round(value, 2):,}" for name, value in figures.items())
            )
        print(f"a result costs {ratio:.2f} times as much in the large field (target: at most {TARGET_RATIO})")
        print(f"target for a pairing: under {TARGET_SECONDS} s")
    return 0 if large["slowest_pairing_seconds"] < TARGET_SECONDS and ratio <= TARGET_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
