"""What operators do to tournaments, in the console and on the command line."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from runebus.extension import RunebusError
from runebus.extension.actions import Action, ActionContext, Done, Fields
from runebus.features.tournaments import organising
from runebus.features.tournaments.organising import amount_in_words, current_names, find_tournament, read_span
from runebus_contracts import bundles, ledger
from runebus_contracts import tournaments as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.match import TimeBank
from runebus_domain.tournaments import creation
from runebus_domain.tournaments.decider import TOURNAMENT
from runebus_domain.tournaments.state import Tournament

_HIDDEN = Meta(extra={"input": "hidden"})


class NewTerms(Fields, frozen=True):
    game: str
    format: messages.Format = "swiss"
    name: Annotated[str, Meta(description="What players see it called.")] = ""
    start: Annotated[
        str,
        Meta(description="now, full (when it is), a wait such as 15m, or a UTC time: 2030-01-05 18:00."),
    ] = "full"
    check_in: Annotated[
        str, Meta(title="Check-in", description="How long before the start, such as 15m.")
    ] = ""
    rounds: Annotated[int | None, Meta(description="Of a Swiss. By default, as many as a knockout has.")] = (
        None
    )
    pause: Annotated[str, Meta(description="The break between two rounds, such as 30s.")] = ""
    every: Annotated[str, Meta(title="Recurs every", description="Such as 1d or 1w.")] = ""
    editions: Annotated[int | None, Meta(description="By default, until one is cancelled.")] = None
    min_entrants: Annotated[int, Meta(title="Fewest entrants")] = 2
    max_entrants: Annotated[int | None, Meta(title="Most entrants")] = None
    bots: int = 0
    bot: Annotated[str | None, Meta(title="Which bot", description="By default, the game's first.")] = None
    fee: Annotated[int, Meta(title="Entry fee")] = 0
    currency: str = ledger.RUNES
    shares: Annotated[str, Meta(description="Each place's percentage of the pool, such as 50,30,20.")] = "100"
    rake: Annotated[int, Meta(description="The percentage of the pool that the house keeps.")] = 0
    prizes: Annotated[
        str,
        Meta(description="A line for each place, such as runes=500,ITEM,BANNER=2.", extra={"input": "long"}),
    ] = ""
    rated: bool = False
    turn_seconds: Annotated[int | None, Meta(title="Seconds for a turn")] = None
    bank: Annotated[TimeBank | None, _HIDDEN] = None
    setup: Annotated[dict[str, Any] | None, Meta(description="The game's options, as JSON.")] = None


class Cancellation(Fields, frozen=True):
    keep_series: Annotated[bool, Meta(title="If it recurs, still hold the next one")] = False


class Removal(Fields, frozen=True):
    player: str


async def _terms(context: ActionContext, fields: NewTerms) -> messages.TournamentTerms:
    names, now = await current_names(context.store), await context.store.now()
    terms = messages.TournamentTerms(
        game=fields.game,
        format=fields.format,
        name=fields.name,
        rounds=fields.rounds,
        starts_at=organising.read_start(fields.start, now),
        check_in_seconds=read_span(fields.check_in, "the check-in"),
        break_seconds=read_span(fields.pause, "the pause"),
        every_seconds=read_span(fields.every, "the interval") or None,
        editions=fields.editions,
        min_entrants=fields.min_entrants,
        max_entrants=fields.max_entrants,
        bots=fields.bots,
        bot=fields.bot,
        fee=fields.fee,
        currency=fields.currency,
        shares=organising.read_shares(fields.shares),
        rake=fields.rake,
        prizes=tuple(organising.read_prize(each, names) for each in fields.prizes.strip().splitlines()),
        rated=fields.rated,
        setup=fields.setup,
        turn_seconds=fields.turn_seconds,
        bank=fields.bank,
    )
    games = {name: context.store.games[name] for name in await _games(context)}
    # Reading the command checks the bounds of what was typed.
    read = TOURNAMENT.read_command(None, msgspec.to_builtins(messages.CreateTournament(terms)))
    if isinstance(
        fault := read if isinstance(read, Refusal) else creation.check_terms(games, terms, names), Refusal
    ):
        raise RunebusError(fault.message.removeprefix("create_tournament: terms."))
    return terms


async def _preview_creation(context: ActionContext, fields: NewTerms) -> str:
    terms, names = await _terms(context, fields), await current_names(context.store)
    start = "when it is full" if terms.starts_at is None else organising.in_utc(terms.starts_at)
    fee = amount_in_words(terms.fee, terms.currency, names) if terms.fee else "nothing"
    prizes = "".join(
        f" Place {n} wins {bundles.in_words(each, names)}." for n, each in enumerate(terms.prizes, 1)
    )
    recurs = f", and again every {fields.every.strip()}" if terms.every_seconds else ""
    what = f"A {creation.FORMAT_NAMES[terms.format]} tournament of {terms.game}"
    return f"{what} will start {start}{recurs}. Entry costs {fee}.{prizes}"


async def _create(context: ActionContext, fields: NewTerms) -> Done:
    stream = organising.new_tournament(context.by, context.cause)
    # A start such as 15m reads differently each time, so a repeat can't be sent as a retry.
    if not await context.store.version(stream):
        await context.send(stream, messages.CreateTournament(await _terms(context, fields)))
    name = (await find_tournament(context.store, stream)).terms.name
    return Done(f"The tournament {name} was created, as {stream}.", {"id": stream})


async def _games(context: ActionContext) -> dict[str, str]:
    return {name: name for name in sorted(context.store.games) if name not in context.store.hidden}


async def _currencies(context: ActionContext) -> dict[str, str]:
    return (await current_names(context.store)).currencies


async def _subject(context: ActionContext) -> Tournament:
    if (state := await find_tournament(context.store, context.subject)).is_over:
        raise RunebusError(f"{state.terms.name} is over")
    return state


async def _is_not_over(context: ActionContext) -> bool:
    return not (await find_tournament(context.store, context.subject)).is_over


async def _is_open(context: ActionContext) -> bool:
    return (await find_tournament(context.store, context.subject)).is_open


async def _preview_start(context: ActionContext, fields: Fields) -> str:
    if not (state := await _subject(context)).is_open:
        raise RunebusError(f"{state.terms.name} has started")
    if (count := len(state.entrants)) < state.terms.min_entrants:
        raise RunebusError(f"it needs {state.terms.min_entrants:,} entrants to start, and has {count:,}")
    return f"{state.terms.name} will start at once with its {count:,} entrants, checked in or not."


async def _start(context: ActionContext, fields: Fields) -> str:
    await context.send(context.subject, messages.StartTournament())
    return f"{(await find_tournament(context.store, context.subject)).terms.name} has started."


async def _preview_cancellation(context: ActionContext, fields: Cancellation) -> str:
    state = await _subject(context)
    pool = amount_in_words(state.progress.pool, state.terms.currency, await current_names(context.store))
    results = [
        f"{state.terms.name} will be cancelled, and its entrants can read the reason.",
        "Its live matches will be aborted." if state.progress.open_boards else "",
        f"The fees of {pool} will be refunded." if state.progress.pool else "",
    ]
    if state.terms.every_seconds and state.is_open and not fields.keep_series:
        results.append("No further edition will be held.")
    return " ".join(filter(None, results))


async def _cancel(context: ActionContext, fields: Cancellation) -> str:
    await context.send(
        context.subject, messages.CancelTournament(context.reason, keep_series=fields.keep_series)
    )
    return f"{(await find_tournament(context.store, context.subject)).terms.name} was cancelled."


async def _preview_removal(context: ActionContext, fields: Removal) -> str:
    state = await _subject(context)
    if fields.player not in state.entrants or state.entrants[fields.player].left:
        raise RunebusError(f"{fields.player} isn't in {state.terms.name}")
    then = "Any fee is refunded" if state.is_open else "They play no further round, and win no prize"
    return f"{fields.player} will be taken out of {state.terms.name}. {then}."


async def _remove(context: ActionContext, fields: Removal) -> str:
    await context.send(context.subject, messages.WithdrawEntry(fields.player))
    name = (await find_tournament(context.store, context.subject)).terms.name
    return f"{fields.player} was taken out of {name}."


CREATE = Action(
    "create_tournament",
    "Create a tournament",
    about=None,
    fields=NewTerms,
    preview=_preview_creation,
    perform=_create,
    choices={"game": _games, "currency": _currencies},
    rerun=True,
)
START = Action(
    "start_tournament",
    "Start the tournament",
    about=messages.KIND,
    fields=Fields,
    preview=_preview_start,
    perform=_start,
    offered=_is_open,
    irreversible=True,
)
CANCEL = Action(
    "cancel_tournament",
    "Cancel the tournament",
    about=messages.KIND,
    fields=Cancellation,
    preview=_preview_cancellation,
    perform=_cancel,
    offered=_is_not_over,
    irreversible=True,
)
REMOVE = Action(
    "remove_entrant",
    "Take an entrant out",
    about=messages.KIND,
    fields=Removal,
    preview=_preview_removal,
    perform=_remove,
    offered=_is_not_over,
    irreversible=True,
)
ACTIONS: list[Action[Any]] = [CREATE, START, CANCEL, REMOVE]
