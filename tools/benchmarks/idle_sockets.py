"""What 10,000 idle sockets cost a gateway in memory, and what one that never reads does to the rest.

Each idle socket is another guest's, has said hello and follows its wallet. Then matches are played through
sockets, in turn with and without one spectator who follows all their views and never reads. A move counts
when the opponent has its update. Run it with `make bench-parts`.
"""

import argparse
import asyncio
import json
import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import psutil
import uvloop
from redis.asyncio import Redis
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from runebus.client import BusClient
from runebus.gateway.accounts.logins import Logins
from runebus.gateway.settings import GatewaySettings
from runebus.operations.http.server import allow_open_files
from runebus.store.connection import connect as connect_to_store
from runebus.store.embedded.server import embedded_server
from runebus_contracts.gateway import MAX_SUBSCRIPTIONS, SOCKET_PATH
from runebus_contracts.gateway_http import Login
from tests.support.gateway import gateway_process
from tests.support.processes import RUNEBUS, until_ready

TARGET_MB = 500
TARGET_RATIO = 0.8
AT_ONCE = 100
# A move and its undo, which can go on for ever.
MOVES = ({"type": "move", "unit": "A1", "to": [2, 0]}, {"type": "undo"})


async def guests(redis: Redis, count: int) -> list[Login]:
    logins = await Logins.open(redis, GatewaySettings())

    async def guest() -> Login:
        return await logins.begin(await logins.directory.create())

    made: list[Login] = []
    while len(made) < count:
        made += await asyncio.gather(*(guest() for _ in range(min(AT_ONCE, count - len(made)))))
    return made


async def follower(
    address: str, login: Login, streams: Sequence[str], *include: str, **options
) -> ClientConnection:
    """A socket that has had the present of each stream."""
    opened = await connect(f"ws{address[4:]}{SOCKET_PATH}", compression=None, ping_interval=None, **options)
    await opened.send(json.dumps({"type": "hello", "token": login.token}))
    for number, stream in enumerate(streams):
        await opened.send(
            json.dumps({"type": "subscribe", "subscription": number, "stream": stream, "include": include})
        )
    kinds = [json.loads(await opened.recv())["type"] for _ in range(1 + 2 * len(streams))]
    assert kinds.count("update") == len(streams), kinds
    return opened


async def idle_megabytes(url: str, gateway, count: int) -> float:
    async with connect_to_store(url) as redis:
        logins = await guests(redis, count)
    sockets: list[ClientConnection] = []
    for start in range(0, count, AT_ONCE):
        batch = logins[start : start + AT_ONCE]
        sockets += await asyncio.gather(
            *(follower(gateway.url, login, ["wallet"], "view") for login in batch)
        )
        if len(sockets) % 2_000 == 0:
            print(f"{len(sockets):,} sockets", file=sys.stderr)
    megabytes = psutil.Process(gateway.pid).memory_info().rss / 1e6
    for opened in sockets:
        await opened.send('{"type": "ping"}')
    for opened in sockets:
        assert json.loads(await opened.recv())["type"] == "pong"
        opened.transport.abort()
    return megabytes


async def stalled_reader(address: str, login: Login, streams: Sequence[str]) -> ClientConnection:
    host, _, port = address.removeprefix("http://").partition(":")
    raw = socket.socket()
    raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4_096)
    raw.connect((host, int(port)))
    opened = await follower(address, login, streams, "view", "text", sock=raw)
    opened.transport.pause_reading()
    return opened


async def moves_per_second(
    url: str, address: str, matches: int, seconds: float, *, stalled: bool
) -> tuple[float, bool]:
    """And whether the stalled reader had been dropped by the end."""
    async with connect_to_store(url) as redis, BusClient(url) as bus:
        spectator, *players = await guests(redis, 1 + 2 * matches)
        pairs = list(zip(players[::2], players[1::2], strict=True))
        setup = {"factions": ["air", "water"]}
        streams = [
            await bus.create_match("elementar", [a.account.actor, b.account.actor], setup=setup, seed=7)
            for a, b in pairs
        ]
    moves, is_running = 0, True

    async def play(stream: str, mover: ClientConnection, opponent: ClientConnection) -> None:
        nonlocal moves
        turn = 0
        while is_running:
            await mover.send(
                json.dumps({"type": "send", "id": str(turn), "stream": stream, "command": MOVES[turn % 2]})
            )
            assert '"error"' not in await mover.recv()
            await opponent.recv()
            turn, moves = turn + 1, moves + 1
        await asyncio.gather(mover.close(), opponent.close())

    tables = [
        (stream, await follower(address, a, []), await follower(address, b, [stream]))
        for stream, (a, b) in zip(streams, pairs, strict=True)
    ]
    reader = await stalled_reader(address, spectator, streams) if stalled else None
    playing = asyncio.gather(*(play(*table) for table in tables))
    began = time.perf_counter()
    await asyncio.sleep(seconds)
    rate, is_running = moves / (time.perf_counter() - began), False
    await playing
    if reader is None:
        return rate, False
    reader.transport.resume_reading()
    try:
        async with asyncio.timeout(5):
            while True:
                await reader.recv()
    except ConnectionClosed:
        return rate, True
    except TimeoutError:
        return rate, False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sockets", type=int, default=10_000)
    parser.add_argument(
        "--matches",
        type=int,
        default=MAX_SUBSCRIPTIONS,
        choices=range(1, MAX_SUBSCRIPTIONS + 1),
        metavar="1..64",
    )
    parser.add_argument("--seconds", type=float, default=5.0)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    allow_open_files(options.sockets)

    rates: dict[bool, list[float]] = {False: [], True: []}
    drops = 0
    with tempfile.TemporaryDirectory() as data, embedded_server(Path(data)) as url:
        with gateway_process(url) as gateway:
            empty = psutil.Process(gateway.pid).memory_info().rss / 1e6
            full = uvloop.run(idle_megabytes(url, gateway, options.sockets))
        with until_ready(*RUNEBUS, "serve", "match", "--redis", url), gateway_process(url) as gateway:
            for _ in range(options.rounds):
                for stalled, measured in rates.items():
                    rate, was_dropped = uvloop.run(
                        moves_per_second(url, gateway.url, options.matches, options.seconds, stalled=stalled)
                    )
                    measured.append(rate)
                    drops += was_dropped
                    print(f"{'with' if stalled else 'without':>7} it: {rate:>6,.0f} moves/s", file=sys.stderr)
    without, with_it = map(statistics.median, rates.values())
    ratio = with_it / without
    if options.json:
        figures = {
            "sockets": options.sockets,
            "empty_mb": empty,
            "full_mb": full,
            "without": without,
            "with": with_it,
        }
        print(json.dumps(figures | {"ratio": ratio, "dropped": drops}))
    else:
        print(
            f"{options.sockets:,} idle sockets: {full:.0f} MB, from {empty:.0f} MB (target under {TARGET_MB})"
        )
        print(f"a reader that never reads: {with_it:,.0f} moves/s against {without:,.0f}")
        print(f"it was dropped in {drops} rounds of {options.rounds}")
        print(f"ratio: {ratio:.2f} (target {TARGET_RATIO})")
    return 0 if full < TARGET_MB and ratio >= TARGET_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
