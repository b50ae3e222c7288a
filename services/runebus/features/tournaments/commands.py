"""`runebus tournament`."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from cyclopts import App, Parameter

from runebus.client import Refused
from runebus.extension import RunebusError, events_in
from runebus.extension.actions import Fields
from runebus.extension.cli import (
    DEFAULT_CLOCKS,
    DEFAULT_STORE,
    By,
    CliContext,
    ClockFlags,
    Json,
    Once,
    Player,
    StoreFlags,
    Why,
    read_setup,
    run,
    say,
    say_json,
)
from runebus.features.tournaments import actions, printing
from runebus.features.tournaments.organising import current_names, find_tournament
from runebus_contracts import tournaments as messages
from runebus_contracts.ledger import RUNES
from runebus_contracts.messages import Command
from runebus_domain.tournaments import viewer
from runebus_domain.tournaments.viewer import TournamentSummary

GROUP = "Play"
NO_REASON = "from the command line"

tournament = App(help="Create, enter and follow tournaments.")

Id = Annotated[str, Parameter(help="The tournament, such as tournament.0.5c1f09d2a7be.")]
Repeated = Annotated[tuple[str, ...], Parameter(negative=())]


@Parameter(name="*", group="Times")
@dataclass(frozen=True, kw_only=True)
class Times:
    """
    Parameters
    ----------
    start
        now, a wait such as 15m, or a local time such as 2030-01-05T18:00. With full, it starts when it is
        full, or at `tournament start`.
    check_in
        How long before the start the check-in opens, such as 15m. By default there is none.
    pause
        The break between two rounds, such as 30s.
    every
        It recurs at this interval, such as 1d or 1w.
    editions
        How often it is held. By default, until one is cancelled.
    """

    start: str = "full"
    check_in: str = ""
    pause: str = ""
    every: str = ""
    editions: int | None = None


@Parameter(name="*", group="Fees and prizes")
@dataclass(frozen=True, kw_only=True)
class Money:
    """
    Parameters
    ----------
    fee
        What each player pays into the pool.
    currency
        The fee's currency.
    shares
        Each place's percentage of the pool, such as 50,30,20.
    rake
        The percentage of the pool that the house keeps.
    prize
        A place's prize besides the pool, such as runes=500,ITEM,BANNER=2. Repeat it for each place.
    """

    fee: int = 0
    currency: str = RUNES
    shares: str = "100"
    rake: int = 0
    prize: Repeated = ()


_NO_TIMES, _NO_MONEY = Times(), Money()


@tournament.command
def create(
    game: str,
    /,
    *,
    format: messages.Format = "swiss",
    name: str = "",
    rounds: int | None = None,
    bots: int = 0,
    bot: str | None = None,
    min_entrants: int = 2,
    max_entrants: int | None = None,
    rated: bool = False,
    setup: Repeated = (),
    times: Times = _NO_TIMES,
    money: Money = _NO_MONEY,
    clocks: ClockFlags = DEFAULT_CLOCKS,
    why: Why = NO_REASON,
    id: Once = None,
    by: By = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Create a tournament, and print its id.

    Parameters
    ----------
    game
        The game's name.
    format
        How the entrants are paired.
    name
        What players see it called.
    rounds
        A Swiss tournament's rounds. By default, as many as a knockout would have.
    bots
        How many bots are entered.
    bot
        Which of the game's bots they are. By default, its first.
    min_entrants
        With fewer at its start, it is cancelled.
    max_entrants
        The most that may enter.
    rated
        Its matches count on the game's ladder.
    setup
        A setup option of its matches, as name=value or a JSON object. May be repeated.
    """
    turn_seconds, bank = clocks.read()
    fields = actions.NewTerms(
        game=game,
        format=format,
        name=name,
        start=_with_offset(times.start),
        check_in=times.check_in,
        rounds=rounds,
        pause=times.pause,
        every=times.every,
        editions=times.editions,
        min_entrants=min_entrants,
        max_entrants=max_entrants,
        bots=bots,
        bot=bot,
        fee=money.fee,
        currency=money.currency,
        shares=money.shares,
        rake=money.rake,
        prizes="\n".join(money.prize),
        rated=rated,
        turn_seconds=turn_seconds,
        bank=bank,
        setup=read_setup(setup) or None,
    )

    async def work(context: CliContext) -> TournamentSummary:
        stream = (await context.act(actions.CREATE, "", fields, by=by, why=why, id=id)).data["id"]
        return viewer.summary(stream, await find_tournament(context.store, stream))

    created = run(store, work, services=[messages.SERVICE])
    _tell(created, f"{created.id}\n{printing.headline(created)}", json)


def _with_offset(start: str) -> str:
    """A time that is typed here is local."""
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(start.strip()).astimezone().isoformat()
    return start


@tournament.command
def show(
    id: Id, /, *, round: int | None = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Show a tournament's standings and its latest round. The JSON has every round.

    Parameters
    ----------
    round
        Show this round instead.
    """

    async def work(context: CliContext) -> None:
        report = viewer.report(id, await find_tournament(context.store, id))
        if round is not None and not 1 <= round <= report.round:
            raise RunebusError(f"there is no round {round}: {report.round} have been paired")
        if json:
            say_json(report)
        else:
            printing.say_report(report, round or report.round, await current_names(context.store))

    run(store, work)


@tournament.command(name="list")
def list_tournaments(
    *,
    limit: Annotated[int, Parameter(help="The most to list.")] = 20,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """List the tournaments, the newest first."""
    if limit < 1:
        raise RunebusError(f"--limit takes 1 or more, not {limit}")

    async def work(context: CliContext) -> list[TournamentSummary]:
        found = []
        async for stream in context.store.streams(messages.KIND):
            found.append(viewer.summary(stream, await find_tournament(context.store, stream)))
            if len(found) == limit:
                break
        return found

    (say_json if json else printing.say_list)(run(store, work))


@tournament.command
def join(
    id: Id,
    player: Player,
    /,
    *,
    deck: Annotated[str | None, Parameter(help="A deck from the player's album.")] = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Enter a player, who pays any fee."""

    async def work(context: CliContext) -> TournamentSummary:
        await find_tournament(context.store, id)
        actor = await context.find_player(player)
        record = await context.send(id, messages.JoinTournament(deck), actor=actor)

        async def look() -> bool | None:
            state = await find_tournament(context.store, id)
            return None if actor in state.paying else actor in state.entrants

        if not await context.wait_for(look, "the fee is asked for"):
            later = [each async for each in context.store.records(id, record.version)]
            declined = (each for record in later for each in events_in(record, messages.FeeDeclined))
            if fault := next((each.fault for each in declined if each.player == actor), None):
                raise Refused(fault)
            raise RunebusError("the entries closed while the fee was being paid, and it is refunded")
        return viewer.summary(id, await find_tournament(context.store, id))

    summary = run(store, work, services=[messages.SERVICE, "ledger"])
    _tell(summary, f"{player} is entered. {printing.headline(summary)}", json)


@tournament.command
def check_in(id: Id, player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Confirm that a player has come, while the check-in is open."""
    _tell(_send(store, id, messages.CheckIn(), player), f"{player} has checked in.", json)


@tournament.command
def withdraw(id: Id, player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Take a player out. Before the start their fee is refunded, and after it they win no prize."""
    _tell(_send(store, id, messages.WithdrawEntry(), player), f"{player} has withdrawn.", json)


@tournament.command
def start(
    id: Id, /, *, why: Why = NO_REASON, by: By = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Start a tournament at once, with all who have entered, checked in or not."""
    summary = _change(store, id, lambda context: context.act(actions.START, id, Fields(), by=by, why=why))
    _tell(summary, printing.headline(summary), json)


@tournament.command
def cancel(
    id: Id,
    /,
    *,
    why: Why,
    keep_series: Annotated[
        bool, Parameter(help="A recurring tournament's next edition is still held.")
    ] = False,
    by: By = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Cancel a tournament, abort its live matches, and refund every entry fee."""
    fields = actions.Cancellation(keep_series)
    summary = _change(store, id, lambda context: context.act(actions.CANCEL, id, fields, by=by, why=why))
    _tell(summary, printing.headline(summary), json)


def _send(store: StoreFlags, id: str, command: Command, player: str) -> TournamentSummary:
    async def send(context: CliContext) -> None:
        await context.send(id, command, actor=await context.find_player(player))

    return _change(store, id, send)


def _change(
    store: StoreFlags, id: str, change: Callable[[CliContext], Awaitable[object]]
) -> TournamentSummary:
    async def work(context: CliContext) -> TournamentSummary:
        await find_tournament(context.store, id)
        await change(context)
        return viewer.summary(id, await find_tournament(context.store, id))

    return run(store, work, services=[messages.SERVICE])


def _tell(summary: TournamentSummary, words: str, json: bool) -> None:
    if json:
        say_json(summary)
    else:
        for line in words.splitlines():
            say(line)
