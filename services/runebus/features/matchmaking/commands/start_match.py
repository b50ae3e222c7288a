import secrets
from typing import Annotated

from cyclopts import Parameter

from runebus.extension import RunebusError
from runebus.extension.cli import (
    DEFAULT_STORE,
    By,
    CliContext,
    Json,
    Once,
    StoreFlags,
    operator,
    read_setup,
    run,
    say,
    say_json,
)
from runebus_contracts.matchmaking_starts import BOT_PREFIX, MatchStart, StartMatch, pairing_for
from runebus_contracts.mismatch import Mismatch, read_as
from runebus_contracts.pots import Pot
from runebus_domain.matchmaking import PAIRING
from runebus_domain.matchmaking.pairing.arranging import start_of

GROUP = "Operate"


def start_match(
    game: str,
    /,
    *seats: str,
    rated: bool = False,
    stake: int = 0,
    fee: int | None = None,
    currency: str | None = None,
    shares: str | None = None,
    rake: int | None = None,
    setup: Annotated[tuple[str, ...], Parameter(negative=())] = (),
    deck: Annotated[tuple[str, ...], Parameter(negative=())] = (),
    turn_seconds: int | None = None,
    undo: bool = False,
    id: Once = None,
    by: By = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Start a match between players that you name, and print its id. It is settled as any other is.

    Parameters
    ----------
    game
        The game's name.
    seats
        In seat order: an account's name, an actor such as player.0.x7, or a bot such as bot.random.
    rated
        The result moves trophies and skill on the game's ladder.
    stake
        The runes that are held from each player, and paid out by the result.
    fee
        An entry fee that each player pays into a pot.
    currency
        The fee's currency. By default, runes.
    shares
        Each place's percentage of the pot, as in 70,30. By default, first place takes all.
    rake
        The percentage of the pot that the house keeps.
    setup
        A setup option, as name=value or a JSON object. May be repeated.
    deck
        A deck from a player's album, as PLAYER=DECK. May be repeated.
    turn_seconds
        The time for each turn. By default, that of the ladder or of a private match.
    undo
        Let the players take moves back.
    """
    name, command_id, options = operator(by), id or secrets.token_hex(8), read_setup(setup)
    if wrong := [each for each in deck if "=" not in each]:
        raise RunebusError(f"--deck takes PLAYER=DECK, not {wrong[0]!r}")

    pot = _read_pot(fee, currency, shares, rake)

    async def work(context: CliContext) -> MatchStart:
        actors = [each if each.startswith(BOT_PREFIX) else await context.find_player(each) for each in seats]
        named = (each.partition("=") for each in deck)
        decks = {await context.find_player(player): chosen for player, _, chosen in named}
        start = StartMatch(
            game, tuple(actors), rated, stake, options or None, decks, turn_seconds, undo=undo, pot=pot
        )
        stream = pairing_for(start, name, command_id)
        await context.send(stream, start, actor=name, id=command_id)

        async def look() -> MatchStart | None:
            return start_of(stream, (await context.store.load(PAIRING, stream)).state)

        return await context.wait_for(look, f"the match is asked for under --id {command_id}")

    started = run(store, work)
    if json:
        say_json(started)
    if started.error is not None:
        cause = f"{started.player}: {started.error.message}" if started.player else started.error.message
        raise RunebusError(f"the match didn't start ({started.error.code}): {cause}")
    if not json:
        say(str(started.match))


def _read_pot(fee: int | None, currency: str | None, shares: str | None, rake: int | None) -> Pot | None:
    typed = (shares or "").replace(",", " ").replace("%", " ").split()
    parts = [int(each) if each.isdecimal() else each for each in typed] or None
    flags = {"fee": fee, "currency": currency, "shares": parts, "rake": rake}
    if not (given := {name: value for name, value in flags.items() if value is not None}):
        return None
    if fee is None:
        raise RunebusError(f"--{next(iter(given))} needs --fee")
    try:
        return read_as(given, Pot)
    except Mismatch as error:
        raise RunebusError(f"the pot: {error}") from None
