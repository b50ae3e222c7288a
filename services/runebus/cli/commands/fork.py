import sys

from runebus.bus.job import Bus
from runebus.cli.flags.players import actor_for
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json
from runebus.cli.serving.services import client_with_services
from runebus.matches.reader import MatchReader

GROUP = "Play"


def fork(
    match: str,
    /,
    *,
    at: int,
    players: str | None = None,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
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
        async with client_with_services(bus, "match") as client:
            forked = await client.fork_match(match, at, seats=actors)
        if json:
            say_json({"stream": forked, "game": game, "origin": {"stream": match, "version": at}})
        else:
            say(forked)
            print(f"Play it: runebus play {game} --match {forked}{store.flags()}", file=sys.stderr)

    run(store, work)
