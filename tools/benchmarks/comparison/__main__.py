"""Runebus beside boardgame.io, Colyseus and pyeventsourcing. Each round runs everything once, in turn."""

import argparse
import shutil
import sys
from statistics import median

from msgspec.structs import replace

from runebus.bench.driver import Pacing
from runebus.cli.output.logs import configure_logs
from runebus.cli.output.printing import say_json
from tools.benchmarks.comparison import memory, replay
from tools.benchmarks.comparison.report import machine, say_report
from tools.benchmarks.comparison.runs import Run, install_peers, run_durable_colyseus, run_peer, run_runebus
from tools.benchmarks.comparison.targets import FLOOR, Round, ratios
from tools.benchmarks.peers import eventsourcing_replay

REPLAYED = {"matches": 40, "moves": 500}
REPLAYS = 5


def play_round(title: str, matches: int, pacing: Pacing, *, is_short: bool) -> Round:
    runs: dict[str, Run] = {}

    def note(name: str, run: Run) -> None:
        runs[name] = run
        print(
            f"{title}  {name:<20} {run.per_second:>7,.0f} a second, p99 {run.p99_ms:>7,.1f} ms",
            file=sys.stderr,
        )

    # Each stands next to the one that it is compared with, as a machine's speed drifts.
    if not is_short:
        note("elementar", run_runebus("elementar", matches, pacing))
    note("boardgame.io", run_peer("boardgame", matches, pacing))
    note("sockets", run_runebus("sockets", matches, pacing))
    note("colyseus, durable", run_durable_colyseus(matches, pacing))
    if is_short:
        return Round(runs)
    note("sockets, under up", run_runebus("sockets", matches, pacing, under_up=True))
    note("sockets, tenfold", run_runebus("sockets", 10 * matches, pacing))
    note("colyseus", run_peer("colyseus", matches, pacing))
    for workload in ("bus", "tcg", "pulls", "ledger"):
        note(workload, run_runebus(workload, matches, pacing))
    paced = replace(pacing, rate=runs["boardgame.io"].per_second / 2)
    note("sockets, one match", run_runebus("sockets", 1, pacing))
    note("sockets, paced", run_runebus("sockets", matches, paced))
    note("boardgame.io, paced", run_peer("boardgame", matches, paced))
    note("colyseus, paced", run_peer("colyseus", matches, paced))

    print(f"{title}  replay, and the worker's memory", file=sys.stderr)
    with replay.stored(**REPLAYED) as ours, eventsourcing_replay.stored(**REPLAYED) as theirs:
        rates = [(ours(), theirs(), theirs(tuned=True)) for _ in range(REPLAYS)]
    names = ("runebus", "pyeventsourcing", "pyeventsourcing, tuned")
    replays = dict(zip(names, map(median, zip(*rates, strict=True)), strict=True))
    return Round(runs, replays, memory.kilobytes_per_match(matches, 10 * matches))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=9.0)
    parser.add_argument("--warm-up", type=float, default=3.0)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--short", action="store_true", help="only WebSockets, boardgame.io and durable Colyseus"
    )
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if min(options.matches, options.seconds, options.rounds) <= 0 or options.warm_up < 0:
        parser.error("each number must be above 0")
    if not (shutil.which("node") and shutil.which("npm")):
        parser.error("the peers need Node.js 20 or later, and npm. `runebus bench` needs neither")
    configure_logs("error")
    install_peers()

    pacing = Pacing(seconds=options.seconds, warm_up=options.warm_up)
    rounds = [
        play_round(f"{number}/{options.rounds}", options.matches, pacing, is_short=options.short)
        for number in range(1, options.rounds + 1)
    ]
    found = ratios(rounds)
    if options.json:
        say_json({"machine": machine(), "rounds": rounds, "ratios": found})
    else:
        say_report(rounds, found)
    return 0 if found[0].value >= FLOOR else 1


if __name__ == "__main__":
    sys.exit(main())
