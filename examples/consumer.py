"""Prints each match's result, in plain FastStream. Run it as: python consumer.py redis://127.0.0.1:6379"""

import asyncio
import json
import sys

from faststream import FastStream
from faststream.redis import RedisBroker, StreamSub

broker = RedisBroker(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__), logger=None)


@broker.subscriber(stream=StreamSub("rb:{match.0}:log", group="results", consumer="results-1"))
async def on_record(entry: dict) -> None:
    for event in json.loads(entry["json"])["events"]:
        if event["type"] == "match_finished":
            print(entry["stream"], event["reason"], event["ranks"], flush=True)


asyncio.run(FastStream(broker).run())
