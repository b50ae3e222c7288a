from runebus.bus.job import Bus
from runebus.cli.flags.common import By, Json, Why, operator
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json
from runebus.features.matchmaking.commands.lobby import open_lobby
from runebus.matches.reader import MatchReader
from runebus_contracts.match import AbortMatch
from runebus_contracts.matchmaking_pairing import pairing_of

GROUP = "Operate"


def abort(
    match: str, /, *, why: Why, by: By = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """End a live match with no result, on record under your name. Its stakes are released.

    Parameters
    ----------
    match
        Its id, as in match.0.k3f9.
    """
    name = operator(by)

    async def work(bus: Bus) -> int:
        await MatchReader(bus.redis).last_version(match)
        async with open_lobby(bus) as lobby:
            await lobby.send(match, AbortMatch(why), name)
            return (await lobby.settled(match)).stake if pairing_of(match) else 0

    stake = run(store, work)
    if json:
        say_json({"match": match, "by": name, "stake_released": stake})
    else:
        say(f"{match} is aborted" + (f", and each stake of {stake:,} runes is released." if stake else "."))
