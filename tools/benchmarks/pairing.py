"""What pairing costs as a queue grows, and what players get: their wait, and their gap in skill.

Cost is the processor time to decide, encode and fold every round until a full queue has nothing left to pair.
Waits and gaps come from tickets that arrive at random at a steady rate. Skills are normal, and the arena
follows the skill loosely. Everything goes through the queue's own decider, with no store.
"""

import argparse
import gc
import json
import random
import statistics
import sys
import time
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from runebus.host.content.loading import load_content
from runebus_contracts.clock import Wake
from runebus_contracts.matchmaking_lobbies import EnterParty, EnterTicket, TicketsPaired, queue_for
from runebus_contracts.matchmaking_tickets import MatchTerms, Skill, Ticket
from runebus_domain.kernel.decider import Accepted, Context, handle
from runebus_domain.matchmaking import CONTENT, QUEUE
from tests.ledger.wallets import Sources

TARGET_RATIO = 15
SIZES = (10_000, 100_000)
ARRIVALS_PER_SECOND = (0.1, 1, 10, 100)
ARRIVALS = 4_000
TERMS = MatchTerms("tcg", "ladder", 2, 90, True)
STREAM = queue_for(TERMS)
# Seats, and the size of a party.
TEAM_TABLES = ((4, 1), (4, 2), (16, 1), (16, 3))


class Line:
    def __init__(self, stream: str = STREAM) -> None:
        self.stream = stream
        self.state = QUEUE.initial
        self.sources = Sources(matchmaking=load_content(CONTENT))
        self.waits: list[float] = []
        self.gaps: list[float] = []
        self.same_arena = 0

    def send(self, command: object, at: int) -> None:
        context = Context(self.stream, 1, "service.benchmark", at, self.sources)
        outcome = handle(QUEUE, self.state, msgspec.to_builtins(command), context)
        assert isinstance(outcome, Accepted), outcome
        self.state = outcome.state
        for event in outcome.change.events:
            if isinstance(event, TicketsPaired):
                seated = event.tickets
                self.waits += [(at - ticket.since) / 1000 for ticket in seated]
                one, other = (sum(ticket.skill.mu for ticket in seated[side::2]) for side in (0, 1))
                self.gaps.append(abs(one - other) / (len(seated) // 2) / 1000)
                self.same_arena += seated[0].arena == seated[1].arena

    def run_until(self, end: float) -> None:
        while self.state.due is not None and self.state.due <= end:
            self.send(Wake(self.state.due), self.state.due)

    def quality(self) -> dict[str, float]:
        return {
            "median_wait_seconds": statistics.median(self.waits),
            "p95_wait_seconds": statistics.quantiles(self.waits, n=20)[-1],
            "median_skill_gap": statistics.median(self.gaps),
            "p95_skill_gap": statistics.quantiles(self.gaps, n=20)[-1],
            "same_arena": self.same_arena / len(self.gaps),
        }


def tickets(count: int, per_second: float | None) -> Iterator[Ticket]:
    chance, at = random.Random(count), 0.0
    for _ in range(count):
        at += chance.expovariate(per_second) * 1000 if per_second else 0
        mu = chance.gauss(25, 6)
        arena = min(max(round((mu - 15) / 5 + chance.gauss(0, 1)), 0), 6)
        skill = Skill(round(mu * 1000), 4_000)
        yield Ticket(f"player.0.{chance.getrandbits(64):x}", 1, STREAM, int(at), TERMS, None, skill, arena)


def backlog(count: int) -> dict[str, float]:
    line = Line()
    began = time.process_time()
    for ticket in tickets(count, None):
        line.send(EnterTicket(ticket), ticket.since)
    entered = time.process_time()
    snapshot = QUEUE.write_snapshot(line.state)
    written = time.process_time()
    assert len(QUEUE.read_snapshot(snapshot).waiting.tickets) == count
    read = time.process_time()
    gc.collect()
    start = time.process_time()
    line.run_until(float("inf"))
    seconds = time.process_time() - start
    assert len(line.waits) == count
    return {
        "tickets": count,
        "pairing_seconds": seconds,
        "entering_seconds": entered - began,
        "snapshot_megabytes": len(snapshot) / 1e6,
        "snapshot_write_seconds": written - entered,
        "snapshot_read_seconds": read - written,
        **line.quality(),
    }


def steady(per_second: float) -> dict[str, float]:
    line = Line()
    for ticket in tickets(ARRIVALS, per_second):
        line.run_until(ticket.since)
        line.send(EnterTicket(ticket), ticket.since)
    line.run_until(float("inf"))
    return {"arrivals_per_second": per_second, **line.quality()}


def team_backlog(seats: int, party_size: int) -> dict[str, float]:
    """Two teams. Where `party_size` is above 1, about half the players come in parties of that size."""
    terms = replace(TERMS, seats=seats, teams=tuple(seat % 2 for seat in range(seats)))
    line, players = Line(queue_for(terms)), [replace(each, terms=terms) for each in tickets(SIZES[0], None)]
    in_parties = len(players) // (2 * party_size) * party_size if party_size > 1 else 0
    for first in range(0, in_parties, party_size):
        party = f"party.0.{first}"
        members = tuple(replace(each, lobby=party) for each in players[first : first + party_size])
        line.send(EnterParty(party, 1, members), 0)
    for ticket in players[in_parties:]:
        line.send(EnterTicket(ticket), 0)
    start = time.process_time()
    line.run_until(float("inf"))
    seconds = time.process_time() - start
    gap = statistics.median(line.gaps)
    return {
        "seats": seats,
        "party_size": party_size,
        "seated": len(line.waits),
        "pairing_seconds": seconds,
        "median_team_gap": gap,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    runs: dict[int, list[dict[str, float]]] = {size: [] for size in SIZES}
    for _ in range(options.rounds):
        for size, measured in runs.items():
            measured.append(backlog(size))
            print(f"{size:>7,} tickets: {measured[-1]['pairing_seconds']:.2f} s", file=sys.stderr)
    small, large = (
        sorted(each, key=lambda run: run["pairing_seconds"])[len(each) // 2] for each in runs.values()
    )
    ratio = large["pairing_seconds"] / small["pairing_seconds"]
    flows = [steady(rate) for rate in ARRIVALS_PER_SECOND]
    teams = [team_backlog(*table) for table in TEAM_TABLES]
    if options.json:
        print(json.dumps({"backlogs": [small, large], "steady": flows, "teams": teams, "ratio": ratio}))
    else:
        for figures in (small, large, *flows, *teams):
            print(", ".join(f"{name.replace('_', ' ')} {value:,.6g}" for name, value in _rounded(figures)))
        print(f"ratio: {ratio:.1f} (target: at most {TARGET_RATIO})")
    return 0 if ratio <= TARGET_RATIO else 1


def _rounded(figures: dict[str, float]) -> list[tuple[str, float]]:
    return [(name, round(value, 3)) for name, value in figures.items()]


if __name__ == "__main__":
    sys.exit(main())
