import pytest

from runebus.testing import check_game
from runebus_contracts import gateway_keys
from runebus_domain.games.race import GAME
from tests.support.gateway import gateway_process
from tests.support.processes import json_lines, runebus
from tests.support.wire import LOG

WORKLOADS = ("sockets", "bus", "elementar", "tcg", "pulls", "ledger")
BRIEFLY = ("--matches", 4, "--seconds", 1, "--warm-up", 0, "--arrivals", 40, "--json")


def test_the_small_game_keeps_the_laws():
    assert check_game(GAME, matches=3).events["added"]


@pytest.mark.long
async def test_every_workload_runs_on_a_deployment_and_leaves_it_sound(url, redis):
    with gateway_process(url, "--partitions", 2, command=["up"]) as up:
        results = json_lines(
            runebus("bench", *WORKLOADS, "--redis", url, "--server", up.url, *BRIEFLY).stdout
        )
        wrong = runebus(
            "bench", "sockets", "--redis", url, "--server", up.url, "--secret", "s" * 32, status=1
        )

    assert [result["workload"] for result in results] == list(WORKLOADS)
    assert all(0 < result["p50_ms"] <= result["p99_ms"] <= result["max_ms"] for result in results)
    logged = [
        fields[b"types"] for log in (LOG, LOG.replace("0", "1")) for _, fields in await redis.xrange(log)
    ]
    assert logged.count(b"added") >= results[0]["steps"] + results[1]["steps"]
    assert "--secret" in wrong.stderr
    assert not await redis.keys(gateway_keys.account("*"))
    assert json_lines(runebus("matches", "--redis", url, "--status", "running", "--json").stdout) == [[]]
    runebus("audit", "--redis", url)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--matches", 0), "--matches must be from 1"),
        (("--seconds", "nan"), "--seconds must be from"),
        (("--server", "nowhere"), "URL is like http://127.0.0.1:8470, not 'nowhere'"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    assert cause in runebus("bench", *arguments, status=1).stderr
