import sys

from runebus.bus.duty import Bus
from runebus.cli.output import say, say_json
from runebus.cli.services import served_client
from runebus.cli.store import DEFAULT_STORE, Store, run
from runebus.reading.matches import MatchReader

GROUP = "Play"


def fork(
    stream: str, /, *, at: int, seats: str | None = None, json: bool = False, store: Store = DEFAULT_STORE
) -> None:
    """Start a new, unrated match from any step of another. It gets a new seed.

    Parameters
    ----------
    stream
        The match to start from.
    at
        The version to start from.
    seats
        Other actors for the seats, with commas between them.
    json
        Print the new match's id as JSON.
    """

    async def work(bus: Bus) -> None:
        game = (await MatchReader(bus.redis).step_at(stream, at)).state.created.game
        async with served_client(bus, "match") as client:
            actors = None if seats is None else [actor.strip() for actor in seats.split(",")]
            forked = await client.fork_match(stream, at, seats=actors)
        if json:
            say_json({"stream": forked, "game": game, "origin": {"stream": stream, "version": at}})
        else:
            say(forked)
            print(f"Play it: runebus play {game} --match {forked}{store.flags()}", file=sys.stderr)

    run(store, work)
