import sys
from collections.abc import Mapping
from functools import partial
from typing import Annotated

from cyclopts import App, Parameter
from msgspec import Struct
from msgspec.structs import replace

from runebus.extension import RunebusError
from runebus.extension.cli import (
    DEFAULT_CLOCKS,
    DEFAULT_STORE,
    By,
    CliContext,
    ClockFlags,
    Json,
    Player,
    StoreFlags,
    operator,
    read_setup,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.matchmaking.commands.results import gains, ladder_wait
from runebus.features.matchmaking.commands.waiting import seat_for, settled
from runebus.features.matchmaking.profiles import profile_stream, profile_view, read_history
from runebus_contracts import matchmaking as messages
from runebus_contracts.ledger import RUNES
from runebus_contracts.messages import Command
from runebus_contracts.pots import Pot
from runebus_contracts.record import Record
from runebus_domain.kernel import events_in, seats_by_team, unknown_game
from runebus_domain.matchmaking import QUEUE
from runebus_domain.matchmaking.pots import amount_in_words, pot_in_words, pots_of

GROUP = "Play"

queue = App(help="Find a match for a player: by queue, by invitation, against a bot, or as a rematch.")

Game = Annotated[str, Parameter(help="The game's name, such as tcg.")]
Seats = Annotated[int | None, Parameter(help="From 2 to 16. By default, the fewest that the game takes.")]
Deck = Annotated[str | None, Parameter(help="One of the player's decks.")]
Setup = Annotated[list[str] | None, Parameter(help="A setup option, as in budget=500. May be repeated.")]
Team = Annotated[int | None, Parameter(help="In a game with teams, the team's number, as the game gives it.")]
Play = Annotated[bool, Parameter(help="Play the match here, once it is found.")]
Fee = Annotated[int | None, Parameter(help="Agree to this entry fee, which `queue fees` shows.")]
FeeCurrency = Annotated[str, Parameter(help="The currency of --fee.")]


@queue.command
def fees(game: Game, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """A game's entry fees, and how each pot is shared."""

    async def work(context: CliContext) -> Mapping[str, Pot]:
        if game not in context.store.games:
            raise RunebusError(unknown_game(game, context.store.games).message)
        return await context.store.with_content(partial(pots_of, game))

    pots = run(store, work)
    if json:
        say_json({"pots": pots})
    else:
        say(
            "\n".join(f"{mode}: {pot_in_words(pot)}" for mode, pot in pots.items())
            or f"{game} has no entry fees."
        )


def _price(fee: int | None, currency: str) -> dict[str, int] | None:
    return None if fee is None else {currency: fee} if fee else {}


@queue.command
def join(
    player: Player,
    game: Game,
    /,
    *,
    ladder: bool = False,
    seats: Seats = None,
    deck: Deck = None,
    bid: int | None = None,
    max_stake: int | None = None,
    no_bots: bool = False,
    party: bool = False,
    fee: Fee = None,
    currency: FeeCurrency = RUNES,
    play: Play = False,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Wait in a queue until there is a match. Ctrl-C cancels the ticket.

    Parameters
    ----------
    ladder
        Play for trophies, and for runes where the game has stakes.
    bid
        The runes to bid on a staked ladder. By default, the least.
    max_stake
        The most runes that may be staked. By default, the bid.
    no_bots
        Wait for people, however long it takes.
    party
        Wait with the player's party, and sit on one team. Each member asks, the leader first.
    """
    request = messages.JoinQueue(
        game,
        "ladder" if ladder else "casual",
        seats,
        deck,
        bid,
        max_stake,
        bots=not no_bots,
        party=party,
        fee=_price(fee, currency),
    )
    _find(store, player, request, play, json)


@queue.command
def invite(
    player: Player,
    game: Game,
    /,
    *,
    seats: Seats = None,
    deck: Deck = None,
    setup: Setup = None,
    bot: Annotated[list[str] | None, Parameter(help="A bot for one of the seats. May be repeated.")] = None,
    clocks: ClockFlags = DEFAULT_CLOCKS,
    no_undo: Annotated[bool, Parameter(help="Play without undo.")] = False,
    team: Team = None,
    fee: Fee = None,
    currency: FeeCurrency = RUNES,
    no_wait: Annotated[bool, Parameter(help="Print the code and stop. Come back with `accept`.")] = False,
    play: Play = False,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Print a code for a private match, and wait for the guests."""
    options = read_setup(setup or ()) or None
    turn_seconds, bank = clocks.read()
    request = messages.Invite(
        game, seats, deck, options, tuple(bot or ()), turn_seconds, not no_undo, team=team, bank=bank
    )
    if no_wait and play:
        raise RunebusError("--play doesn't go with --no-wait")
    _find(store, player, replace(request, wait=not no_wait, fee=_price(fee, currency)), play, json)


@queue.command
def accept(
    player: Player,
    code: Annotated[str, Parameter(help="The invitation's code.")],
    /,
    *,
    deck: Deck = None,
    team: Team = None,
    fee: Fee = None,
    currency: FeeCurrency = RUNES,
    play: Play = False,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Take a seat in a private match, as a guest or as its host."""
    code = code.strip()
    if not (len(code) == messages.CODE_LENGTH and code.isascii() and code.isalnum()):
        raise RunebusError(f"a code is {messages.CODE_LENGTH} letters and digits, not {code!r}")
    _find(store, player, messages.AcceptInvitation(code, deck, team, _price(fee, currency)), play, json)


@queue.command
def bot(
    player: Player,
    game: Game,
    /,
    *,
    vs: Annotated[str | None, Parameter(help="The bot. By default, the game's best.")] = None,
    seats: Seats = None,
    deck: Deck = None,
    setup: Setup = None,
    play: Play = False,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Start a match against the server's bots."""
    _find(store, player, messages.PlayBot(game, vs, seats, deck, read_setup(setup or ()) or None), play, json)


@queue.command
def rematch(
    player: Player,
    match: Annotated[str | None, Parameter(help="By default, the player's last match.")] = None,
    /,
    *,
    deck: Deck = None,
    play: Play = False,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Ask for a friendly match with the same players, or agree to one."""
    _find(store, player, messages.Rematch(match, deck), play, json)


@queue.command
def cancel(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Cancel a player's ticket."""
    actor = _send(store, player, messages.CancelTicket())
    say_json({"cancelled": actor}) if json else say("The ticket is cancelled.")


@queue.command
def withdraw(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Withdraw a player's invitation."""
    actor = _send(store, player, messages.WithdrawInvitation())
    say_json({"withdrawn": actor}) if json else say("The invitation is withdrawn.")


@queue.command
def decline(
    player: Player,
    match: Annotated[str | None, Parameter(help="By default, the last that anybody asks about.")] = None,
    /,
    *,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Decline a rematch."""
    actor = _send(store, player, messages.DeclineRematch(match))
    say_json({"declined": actor}) if json else say("The rematch is declined.")


@queue.command
def confirm(
    player: Player,
    /,
    *,
    revoke: Annotated[bool, Parameter(help="Say that the player no longer has one.")] = False,
    by: By = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Say that a player has a named account, which a staked ladder needs."""
    _send(store, player, messages.ConfirmAccount(not revoke), operator(by))
    may = "may no longer" if revoke else "may"
    say_json({"named": not revoke}) if json else say(f"{player} {may} join a staked ladder.")


class _QueueLength(Struct):
    queue: str
    waiting: int
    longest_wait_seconds: int


@queue.command(name="list")
def list_queues(*, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Each queue that has been used, and how many wait in it."""

    async def work(context: CliContext) -> list[_QueueLength]:
        found = []
        for stream in sorted([stream async for stream in context.store.streams(QUEUE.kind)]):
            waiting = (await context.store.load(QUEUE, stream)).state.waiting
            now = await context.store.now(stream)
            since = next((ticket.since for ticket in waiting.oldest_first()), now)
            found.append(_QueueLength(stream, waiting.players, (now - since) // 1000))
        return found

    found = run(store, work)
    if json:
        say_json(found)
    elif found:
        rows = [(each.queue, f"{each.waiting:,}", f"{each.longest_wait_seconds:,} s") for each in found]
        say_table(("Queue", "Waiting", "Longest wait"), rows)
    else:
        say("Nobody has queued yet.")


def _send(store: StoreFlags, player: str, command: Command, sender: str | None = None) -> str:
    """By default the player sends it. Returns their actor."""

    async def work(context: CliContext) -> str:
        actor = await context.find_player(player, may_be_new=isinstance(command, messages.ConfirmAccount))
        await context.send(profile_stream(actor), command, actor=sender or actor)
        return actor

    return run(store, work)


def _find(store: StoreFlags, player: str, request: Command, play: bool, json: bool) -> None:
    if play and json:
        raise RunebusError("--play doesn't go with --json")

    async def work(context: CliContext) -> None:
        actor = await context.find_player(player, may_be_new=not isinstance(request, messages.Rematch))
        issued = await context.send_to_player(actor, messages.KIND, request)
        if isinstance(request, messages.Invite):
            ticket = next(events_in(issued, messages.InvitationMade))
            say_json({"code": ticket.code}) if json else say(f"The code is {ticket.code}")
            if ticket.ticket.team is not None and not json:
                print(f"A partner accepts with --team {ticket.ticket.team}.", file=sys.stderr)
            if not request.wait:
                return
        if not json:
            _say_terms(request, issued)
            print("Waiting for a match. Ctrl-C cancels.", file=sys.stderr)
        seated = await seat_for(context, issued)
        if json:
            say_json(seated)
            return
        stake = f", for {seated.stake:,} runes each" if seated.stake else ""
        if pot := seated.terms.pot:
            stake = f", for {amount_in_words(pot.fee, pot.currency)} each"
        sides = seats_by_team(seated.terms.teams, len(seated.seats))
        lineup = " v ".join(" & ".join(seated.seats[seat] for seat in side) for side in sides)
        say(f"{seated.match}: {lineup}{stake}")
        if not (play and await _play(context, seated)):
            command = f"runebus play {seated.terms.game} --match {seated.match} --seat {seated.seat}"
            print(f"While `runebus up` runs, play it with: {command}{store.flags()}", file=sys.stderr)

    run(store, work)


def _say_terms(request: Command, issued: Record) -> None:
    ticket = next(events_in(issued, messages.TicketIssued)).ticket
    if ticket.terms and ticket.terms.pot:
        print(pot_in_words(ticket.terms.pot), file=sys.stderr)
    most = ticket.max_stake
    if isinstance(request, messages.JoinQueue) and most < (request.max_stake or request.bid or 0):
        cause = "A newcomer's stakes, and anybody's winnings in a day, have a limit"
        print(f"{cause}, so this player stakes at most {most:,} runes in this match.", file=sys.stderr)


async def _play(context: CliContext, seated: messages.TicketMatched) -> bool:
    """False if the player leaves before the end."""
    if not await context.play(seated.match, seated.seat):
        return False
    await settled(context, seated.match)
    for past in (await read_history(context.store, seated.seats[seated.seat])).matches:
        if past.result.match == seated.match and gains(past.result):
            say(gains(past.result))
    if wait := await ladder_wait(context.store, await profile_view(context.store, seated.seats[seated.seat])):
        say(wait)
    return True
