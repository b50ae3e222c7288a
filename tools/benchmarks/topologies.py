"""What a cluster and waiting for replicas cost: the batching benchmark's load on one partition of each.

Every server syncs each write and runs on this machine. Each rate is given as a share of one server's with a
replica that nobody waits for.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

import uvloop

from tests.cluster.servers import LOGIN, Node, primary_and_replica, running_cluster
from tests.support.processes import worker_process
from tools.benchmarks.batching import moves_per_second

TARGET_RATIO = 0.4


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=3.0)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as folder,
        primary_and_replica(Path(folder)) as (primary, _),
        Node(Path(folder)) as lone,
        running_cluster(Path(folder)) as cluster,
    ):
        urls = {"server": f"redis://{LOGIN}{primary.name}", "cluster": cluster.url}
        urls["lone server"] = f"redis://{LOGIN}{lone.name}"
        urls |= {f"{name}, replicas=0": f"{url}?replicas=0" for name, url in urls.items()}
        rates: dict[str, list[float]] = {name: [] for name in urls}
        for _ in range(options.rounds):
            for name, url in urls.items():
                primary("FLUSHALL")
                lone("FLUSHALL")
                cluster.empty()
                with worker_process(url):
                    rates[name].append(uvloop.run(moves_per_second(url, options.matches, options.seconds)))
                print(f"{name}: {rates[name][-1]:,.0f} moves/s", file=sys.stderr)
    medians = {name: statistics.median(measured) for name, measured in rates.items()}
    ratios = {name: rate / medians["server, replicas=0"] for name, rate in medians.items()}
    if options.json:
        print(json.dumps({"rates": medians, "ratios": ratios}))
    else:
        for name, ratio in ratios.items():
            print(f"{name}: {medians[name]:,.0f} moves/s, ratio {ratio:.2f} (target {TARGET_RATIO})")
    return 0 if min(ratios.values()) >= TARGET_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
