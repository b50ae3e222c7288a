import sys

from runebus.bus.duty import Bus
from runebus.cli.output import say, say_json
from runebus.cli.players import actor_for
from runebus.cli.services import served_client
from runebus.cli.store import DEFAULT_STORE, Store, run
from runebus.reading.matches import MatchReader

GROUP = "Play"


def fork(
    match: str, /, *, at: int, players: str | None = None, json: bool = False, store: Store = DEFAULT_STORE
) -> None:
    """Start a new, unrated match from any step of another. It gets a new seed.

    Parameters
    ----------
    match
        The match to start from.
    at
        The version to start from.
    players
        Others for the seats: an account's name or an actor for each, with commas between them.
    json
        Print the new match's id as JSON.
    """

    async def work(bus: Bus) -> None:
        game = (await MatchReader(bus.redis).step_at(match, at)).state.created.game
        actors = None
        if players is not None:
            actors = [await actor_for(bus.redis, name.strip()) for name in players.split(",")]
        async with served_client(bus, "match") as client:
            forked = await client.fork_match(match, at, seats=actors)
        if json:
            say_json({"stream": forked, "game": game, "origin": {"stream": match, "version": at}})
        else:
            say(forked)
            print(f"Play it: runebus play {game} --match {forked}{store.flags()}", file=sys.stderr)

    run(store, work)
