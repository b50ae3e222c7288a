import asyncio
import secrets
import sys

import msgspec

from runebus.bus.job import Bus
from runebus.bus.publish import publish_all
from runebus.cli.flags.players import actor_for
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json
from runebus.cli.serving.services import client_with_services
from runebus.client import BusClient, OutcomeUnknown, Refused
from runebus.errors import RunebusError
from runebus.gateway.accounts.fork_seats import CANCELLED, check_fork_seats
from runebus.host.deployment import find_deployment
from runebus.matches.reader import MatchReader
from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import partition_of
from runebus_contracts.match import AbortMatch, ForkMatch, MatchCreated
from runebus_domain.kernel.bots import bot_seated_as, bots_of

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
        Others for the seats, with commas between them: a name, an actor, or a bot such as bot.random.
    json
        Print the new match's id as JSON.
    """

    async def work(bus: Bus) -> None:
        created = (await MatchReader(bus.redis).step_at(match, at)).state.created
        game, seats = created.game, await _seats(bus, created, players)
        async with client_with_services(bus, "match") as client:
            forked = await _fork(bus, client, ForkMatch(match, at, seats))
        if json:
            say_json({"stream": forked, "game": game, "origin": {"stream": match, "version": at}})
        else:
            say(forked)
            print(f"Play it: runebus play {game} --match {forked}{store.flags()}", file=sys.stderr)

    run(store, work)


async def _seats(bus: Bus, origin: MatchCreated, players: str | None) -> tuple[str, ...] | None:
    deployment = find_deployment()
    game = deployment.games[origin.game]
    if players is None:
        # The server would play a fork of bots to its end before anybody could look at it.
        is_all_bots = all(bot_seated_as(game, actor) for actor in origin.seats)
        return (f"player.0.{secrets.token_hex(4)}", *origin.seats[1:]) if is_all_bots else None
    names = [name.strip() for name in players.split(",")]
    if not all(names):
        raise RunebusError("--players has an empty name; give one for each seat, with commas between them")
    numbered = {f"bot.{bot}" for bot in bots_of(game)}
    seats = [
        f"{name}.{seat}" if name in numbered else await actor_for(bus.redis, name)
        for seat, name in enumerate(names)
    ]
    await check_fork_seats(bus.redis, deployment.owned_kinds, game, origin.seats, seats)
    return tuple(seats)


async def _fork(bus: Bus, client: BusClient, command: ForkMatch) -> str:
    stream = await client.new_stream()
    try:
        record = await client.send(stream, command)
    except (asyncio.CancelledError, OutcomeUnknown):
        # The command stays on the bus, and would start a match that nobody has been told of.
        abort = Envelope("cancel", stream, client.actor, msgspec.to_builtins(AbortMatch(CANCELLED)))
        await publish_all(bus.redis, [(partition_of(stream), msgspec.json.encode(abort))])
        raise
    if record.error is not None:
        raise Refused(record.error)
    return stream
