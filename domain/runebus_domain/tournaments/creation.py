"""A new tournament's terms are checked against its game, and against the content in force."""

from collections.abc import Collection, Iterator, Mapping

import msgspec
from msgspec.structs import replace

from runebus_contracts import bundles, ledger
from runebus_contracts import tournaments as messages
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.matchmaking import MAX_SETUP_BYTES
from runebus_contracts.matchmaking_starts import numbered_bot
from runebus_contracts.matchmaking_tickets import MAX_TABLE_SEATS
from runebus_contracts.pots import why_not_shares
from runebus_contracts.tournaments import TableSeating, TournamentCode, TournamentTerms
from runebus_domain.kernel import (
    AnyGame,
    Context,
    Sources,
    acting_operator,
    bots_of,
    names,
    read_options,
    seats_wanted,
    teams_of,
    unknown_game,
)

Games = Mapping[str, AnyGame]

FORMAT_NAMES = {"swiss": "Swiss", "knockout": "knockout", "round-robin": "round robin"}


def create(
    games: Games, services: Collection[str], command: messages.CreateTournament, context: Context
) -> messages.TournamentCreated | Refusal:
    if isinstance(by := acting_operator(command.by, context), Refusal):
        return by
    if context.stored and isinstance(stored := context.stored[0], messages.TournamentCreated):
        # `audit` may run with other games and services than the terms were checked against.
        seating = stored.seating
    elif isinstance(checked := _check(games, services, command.terms, context), Refusal):
        return checked
    else:
        seating = checked
    terms = command.terms
    name = names.tidy(terms.name) or f"Open {FORMAT_NAMES[terms.format]}"
    terms = replace(terms, name=name, max_entrants=most_entrants(terms))
    if terms.starts_at is not None and terms.starts_at <= context.at and command.edition == 1:
        terms = replace(terms, starts_at=context.at)
    bots = tuple(numbered_bot(seating.bot, index) for index in range(terms.bots))
    return messages.TournamentCreated(terms, seating, bots, by, command.edition)


def most_entrants(terms: TournamentTerms) -> int:
    return terms.max_entrants or _limit(terms)


def _limit(terms: TournamentTerms) -> int:
    return messages.MAX_ROUND_ROBIN_ENTRANTS if terms.format == "round-robin" else messages.MAX_ENTRANTS


def names_in_force(sources: Sources, *, has_items: bool, has_packs: bool) -> bundles.Names:
    """Of the currencies, items and banners that the deployment has."""
    if has_items:
        return bundles.current_names(sources, has_packs=has_packs)
    content = sources.content(sources.current_content(ledger.SERVICE), ledger.Currencies)
    return bundles.Names(ledger.currency_names(content))


def _check(
    games: Games, services: Collection[str], terms: TournamentTerms, context: Context
) -> TableSeating | Refusal:
    if len(context.stream.rpartition(".")[2]) > messages.MAX_TOKEN_CHARS:
        return Refusal(
            Code.BAD_COMMAND, f"a tournament's token has at most {messages.MAX_TOKEN_CHARS} characters"
        )
    if any(terms.prizes) and bundles.KIND not in services:
        return Refusal(
            TournamentCode.BAD_TERMS, "prizes need the inventory, which this deployment leaves out"
        )
    defined = bundles.Names()
    if terms.fee or any(terms.prizes):
        defined = names_in_force(
            context.sources, has_items=bundles.KIND in services, has_packs="gacha" in services
        )
    return check_terms(games, terms, defined)


def check_terms(games: Games, terms: TournamentTerms, defined: bundles.Names) -> TableSeating | Refusal:
    if (game := games.get(terms.game)) is None:
        return unknown_game(terms.game, games)
    for faults in (_faults_in_field(terms), _faults_in_times(terms), _faults_in_money(terms, defined)):
        if fault := next(faults, None):
            return Refusal(TournamentCode.BAD_TERMS, fault)
    return _check_setup(game, terms) or _seating(game, terms)


def _faults_in_field(terms: TournamentTerms) -> Iterator[str]:
    if fault := names.fault(names.tidy(terms.name)):
        yield f"a name {fault}"
    if terms.rounds is not None and terms.format != "swiss":
        yield f"only a Swiss takes `rounds`: those of a {FORMAT_NAMES[terms.format]} follow from its entrants"
    if max(most := most_entrants(terms), terms.bots) > _limit(terms):
        yield f"a {FORMAT_NAMES[terms.format]} has at most {_limit(terms):,} entrants"
    if (needed := max(terms.bots, terms.min_entrants)) > most:
        yield f"it takes at most {most:,} entrants, and so can't have {needed:,}"


def _faults_in_times(terms: TournamentTerms) -> Iterator[str]:
    if terms.starts_at is None and (terms.check_in_seconds or terms.every_seconds):
        yield "a tournament that has a check-in, or that recurs, needs a time to start"
    if terms.editions and not terms.every_seconds:
        yield "only a tournament that recurs has `editions`"
    if terms.every_seconds and terms.check_in_seconds > terms.every_seconds:
        yield "the check-in can't be longer than the time between two editions"


def _faults_in_money(terms: TournamentTerms, defined: bundles.Names) -> Iterator[str]:
    if fault := why_not_shares(terms.shares):
        yield fault
    if not terms.fee and (terms.rake or len(terms.shares) > 1):
        yield "`shares` and `rake` divide the entry fees, and there is no fee"
    if terms.fee and terms.currency not in defined.currencies:
        yield f"no currency is called {terms.currency}; there are {', '.join(defined.currencies)}"
    for place, bundle in enumerate(terms.prizes, 1):
        for field in ("currencies", "items", "packs"):
            for id in sorted(getattr(bundle, field).keys() - getattr(defined, field).keys()):
                known = ", ".join(getattr(defined, field)) or "none"
                yield f"the prize for place {place} has {id}, which isn't among the {field}: {known}"


def _check_setup(game: AnyGame, terms: TournamentTerms) -> Refusal | None:
    setup = terms.setup or {}
    if len(msgspec.json.encode(setup)) > MAX_SETUP_BYTES:
        return Refusal(Code.BAD_SETUP, f"a setup takes at most {MAX_SETUP_BYTES:,} bytes")
    if setup.get("stake") is not None:
        return Refusal(Code.BAD_SETUP, "a tournament's matches have no stake; give it a fee")
    return options if setup and isinstance(options := read_options(game, setup), Refusal) else None


def _seating(game: AnyGame, terms: TournamentTerms) -> TableSeating | Refusal:
    """The two entrants take the first seats of two teams, and bots take the rest."""
    seats = max(seats_wanted(game, terms.setup), 2)
    if seats > min(game.max_seats, MAX_TABLE_SEATS):
        return Refusal(
            Code.BAD_SEATS, f"a tournament's game is for 2 to {MAX_TABLE_SEATS}, and {game.name} isn't"
        )
    if isinstance(teams := teams_of(game, seats), Refusal):
        return teams
    rival = next((seat for seat in range(1, seats) if not teams or teams[seat] != teams[0]), None)
    if rival is None:
        return Refusal(Code.BAD_SEATS, f"in {game.name} all play together, so nobody could win a tournament")
    bots = bots_of(game)
    if (bot := terms.bot or next(iter(bots))) not in bots:
        return Refusal(TournamentCode.BAD_TERMS, f"{game.name}'s bots are {', '.join(bots)}, and not {bot}")
    return TableSeating(seats, (0, rival), bot)
