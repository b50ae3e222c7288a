"""What a live match of ElementarClash costs a worker in memory."""

import tempfile
from pathlib import Path

import psutil
import uvloop

from runebus.bench.log_senders import log_senders
from runebus.bench.scripts import scripts_for
from runebus.bench.system import runebus_process
from runebus.bench.target import BOT_SEATS, Target, for_each
from runebus.client import BusClient
from runebus.store.connection import connect
from runebus.store.embedded.server import embedded_server


def kilobytes_per_match(few: int, many: int) -> float:
    """The growth of the worker's resident size from `few` matches to `many`, each played to its middle."""

    async def measure() -> float:
        async with connect(url) as redis, BusClient(url) as client, log_senders(redis, "match") as senders:
            stage, scripts = Target(redis, client, 1), await scripts_for(redis, "elementar")

            async def play_half(number: int) -> None:
                creation, moves = scripts[number % len(scripts)]
                stream, moves = await stage.open_match(number, creation), list(moves)
                for seat, command, version in moves[: len(moves) // 2]:
                    await senders.to(stream).send(stream, BOT_SEATS[seat], command, version)

            await for_each(range(few), play_half)
            before = psutil.Process(pid).memory_info().rss
            await for_each(range(few, many), play_half)
            return (psutil.Process(pid).memory_info().rss - before) / (many - few) / 1000

    with (
        tempfile.TemporaryDirectory() as data,
        embedded_server(Path(data)) as url,
        runebus_process("serve", "match", "--redis", url, "--cache-size", many) as (pid, _),
    ):
        return uvloop.run(measure())
