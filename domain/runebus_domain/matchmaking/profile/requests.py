"""The five ways to ask for a match. Each gives a ticket, unless a host won't wait."""

from typing import Any, TypeAlias

import msgspec
from msgspec.structs import replace

from runebus_contracts import matchmaking as messages
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gacha import STARTER_DECK
from runebus_contracts.matchmaking_lobbies import INVITATION, invitation_of, queue_for
from runebus_contracts.matchmaking_tickets import MAX_TABLE_SEATS, MatchmakingCode, MatchTerms, Mode, Ticket
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of
from runebus_contracts.spelling import respell, type_of
from runebus_domain.kernel import (
    AnyGame,
    Context,
    Dice,
    Opening,
    bots_of,
    read_options,
    seats_wanted,
    teams_of,
    unknown_game,
)
from runebus_domain.matchmaking import pots
from runebus_domain.matchmaking.auditing import predates
from runebus_domain.matchmaking.bot_seats import default_bot
from runebus_domain.matchmaking.lobby.invitation import why_not_on_team
from runebus_domain.matchmaking.lobby.teams import moved_up
from runebus_domain.matchmaking.profile import invitations
from runebus_domain.matchmaking.profile.codes import new_code, read_code
from runebus_domain.matchmaking.profile.fair_play import stake_limit, why_off_ladder
from runebus_domain.matchmaking.profile.parties import NO_PARTY
from runebus_domain.matchmaking.profile.state import Profile, Seating
from runebus_domain.matchmaking.profile.winnings import winnings_left, within_winnings
from runebus_domain.matchmaking.standing import arena_number
from runebus_domain.matchmaking.terms import DAY_MS, Games, arenas_of, current_terms, game_content
from runebus_domain.matchmaking.time_controls import time_control, why_too_many, with_chosen_time

Request: TypeAlias = (
    messages.JoinQueue | messages.Invite | messages.AcceptInvitation | messages.PlayBot | messages.Rematch
)

# The options that a pairing fills in.
CLOSED_OPTIONS = ("decks", "stake")


def request(
    games: Games, has_albums: bool, profile: Profile, command: Request, context: Context
) -> list[Event] | Refusal:
    if profile.open is not None:
        return Refusal(MatchmakingCode.TICKET_OPEN, "you are waiting for a match already; cancel that first")
    if refusal := why_too_many(each.terms for each in profile.playing.values()):
        return refusal
    has_albums = _had_albums(context) if context.stored else has_albums
    if command.deck is not None and not has_albums:
        return Refusal(MatchmakingCode.NO_DECKS, "this server keeps no decks; ask again without one")
    if isinstance(command, messages.Invite | messages.AcceptInvitation) and command.fee and not profile.named:
        return pots.NAME_NEEDED
    blank = Ticket(owner_of(context.stream), context.version + 1, "", context.at, deck=command.deck)
    code: str | None = None
    ticket: Ticket | Refusal
    if isinstance(command, messages.AcceptInvitation):
        if isinstance(typed := read_code(command.code, "an invitation"), Refusal):
            return typed
        code, ticket = typed, _accept(profile, command, replace(blank, lobby=invitation_of(typed)))
    elif isinstance(command, messages.Rematch):
        ticket = _rematch(profile, command, blank, has_albums)
    elif (game := games.get(command.game)) is None:
        return unknown_game(command.game, games)
    elif command.deck is not None and game.collection is None:
        return Refusal(MatchmakingCode.NO_DECKS, f"{game.name} is played without decks")
    elif isinstance(command, messages.JoinQueue):
        if has_albums and command.mode == "ladder" and game.collection:
            blank = replace(blank, deck=command.deck or STARTER_DECK)
        ticket = _join(game, profile, command, blank, context)
    elif isinstance(command, messages.Invite):
        code = new_code(context)
        ticket = _invite(game, command, replace(blank, lobby=invitation_of(code)), context)
    else:
        ticket = _play_bot(game, command, blank, context)
    ticket = ticket if isinstance(ticket, Refusal) else _within_winnings(games, profile, ticket, context)
    if isinstance(ticket, Refusal):
        return ticket
    return _issue(games, profile, command, ticket, code, context)


def _within_winnings(games: Games, profile: Profile, ticket: Ticket, context: Context) -> Ticket | Refusal:
    least = 0
    if ticket.terms and ticket.max_stake and (game := games[ticket.terms.game]).stakes:
        least = game.stakes.minimum(game_content(game, context.sources))
    left = winnings_left(profile, current_terms(context.sources).ladder, context.at)
    return within_winnings(ticket, least, left)


def _issue(
    games: Games, profile: Profile, command: Request, ticket: Ticket, code: str | None, context: Context
) -> list[Event]:
    expires = context.at + current_terms(context.sources).ticket_seconds * 1000
    issued = messages.TicketIssued(ticket, expires, code)
    if isinstance(command, messages.Invite) and code is not None:
        made = invitations.make(profile, code, ticket, context)
        return [issued, *made, *_checks(games[command.game], ticket, context)] if command.wait else made
    if isinstance(command, messages.JoinQueue):
        return [issued, *_checks(games[command.game], ticket, context)]
    return [issued]


def _checks(game: AnyGame, ticket: Ticket, context: Context) -> list[Event]:
    """A pairing checks these too, but only once an opponent has come."""
    if ticket.terms and (pot := ticket.terms.pot):
        return [messages.ChecksRequested(ticket.entry, game.name, ticket.deck, pot.fee, pot.currency)]
    if not (ticket.deck or ticket.bid) or predates(messages.ChecksRequested, context):
        return []
    least = game.stakes.minimum(game_content(game, context.sources)) if game.stakes and ticket.bid else 0
    return [messages.ChecksRequested(ticket.entry, game.name, ticket.deck, least)]


def _had_albums(context: Context) -> bool:
    """For `audit`, which may run with other services than the ticket had. Albums only give it a deck."""
    return any(ticket.deck is not None for ticket in _stored_tickets(context))


def _stored_tickets(context: Context) -> list[Ticket]:
    issuing = (messages.TicketIssued, messages.InvitationMade)
    return [event.ticket for event in context.stored if isinstance(event, issuing)]


def _terms(
    game: AnyGame, mode: Mode, seats: int | None, setup: dict[str, Any] | None, context: Context
) -> MatchTerms | Refusal:
    if len(msgspec.json.encode(setup)) > messages.MAX_SETUP_BYTES:
        return Refusal(Code.BAD_SETUP, f"a setup takes at most {messages.MAX_SETUP_BYTES:,} bytes")
    if closed := [name for name in CLOSED_OPTIONS if (setup or {}).get(name) is not None]:
        return Refusal(Code.BAD_SETUP, f"players can't choose the setup option {closed[0]}")
    if setup and isinstance(refusal := read_options(game, setup), Refusal):
        return refusal
    fewest, most = max(game.min_seats, 2), min(game.max_seats, MAX_TABLE_SEATS)
    seats = seats or max(seats_wanted(game, setup), fewest)
    if not fewest <= seats <= most:
        wanted = f"{fewest} to {most}" if fewest < most else str(fewest)
        cause = (
            f"takes {wanted} seats, not {seats}"
            if fewest <= most
            else f"has no table of 2 to {MAX_TABLE_SEATS} seats"
        )
        return Refusal(Code.BAD_SEATS, f"{game.name} {cause}")
    if isinstance(teams := _teams(game, seats, context), Refusal):
        return teams
    if mode in ("private", "bot") and (unplayable := _why_unplayable(game, seats, setup, context)):
        return unplayable
    # Where seats share one history, a stranger could undo every step that went against them.
    undo = mode in ("private", "bot") or not game.undo.shared
    time = time_control(current_terms(context.sources), game.name, mode)
    return MatchTerms(
        game.name,
        mode,
        seats,
        time.turn_seconds,
        undo,
        tidy_setup(game, setup),
        teams=teams,
        bank=time.bank,
    )


def _teams(game: AnyGame, seats: int, context: Context) -> tuple[int, ...] | Refusal:
    """For `audit`, those that the ticket had: the game's rules may have changed since."""
    for ticket in _stored_tickets(context):
        if ticket.terms:
            return ticket.terms.teams
    return teams_of(game, seats)


def _why_unplayable(
    game: AnyGame, seats: int, setup: dict[str, Any] | None, context: Context
) -> Refusal | None:
    """What the game would say of such a match. 0.1.0 gave it a ticket, so `audit` doesn't ask."""
    if context.stored:
        return None
    if isinstance(options := read_options(game, setup), Refusal):
        return options
    opened = game.setup(options, Opening(seats, False, game_content(game, context.sources), Dice("trial")))
    return opened if isinstance(opened, Refusal) else None


def tidy_setup(game: AnyGame, setup: dict[str, Any] | None) -> dict[str, Any] | None:
    """A setup goes into events, so an engine's spelling is put right. A well-formed one stays as it came."""
    try:
        msgspec.convert(setup or {}, game.options)
    except msgspec.ValidationError:
        setup = respell(setup, type_of(game.options))
    return setup


def _join(
    game: AnyGame, profile: Profile, command: messages.JoinQueue, blank: Ticket, context: Context
) -> Ticket | Refusal:
    terms = _terms(game, command.mode, command.seats, None, context)
    if isinstance(terms, Refusal):
        return terms
    pot = pots.pot_for(game.name, terms.mode, context.sources)
    if command.fee is not None and (refusal := pots.why_not_agreed(pot, command.fee)):
        return refusal
    if pot is not None:
        # Guests cost nothing to make, and each could lose its starting amounts to a friend.
        if not profile.named:
            return pots.NAME_NEEDED
        terms = replace(terms, pot=pot)
    standing = profile.standing(game.name)
    partitions = context.sources.partitions()
    lobby = _party_lobby(profile, terms) if command.party else queue_for(terms, partitions)
    if isinstance(lobby, Refusal):
        return lobby
    ticket = replace(blank, lobby=lobby, terms=terms, skill=standing.skill(terms.mode), partitions=partitions)
    if (command.bid or command.max_stake) and not (terms.mode == "ladder" and game.stakes):
        return Refusal(MatchmakingCode.BAD_BID, f"no runes are staked in {game.name}'s {terms.mode} queue")
    if terms.mode == "casual":
        return replace(ticket, filler=default_bot(game, context) if command.bots and not pot else None)

    if refusal := why_off_ladder(game, profile, context.at):
        return refusal
    day, ladder = context.at // DAY_MS, current_terms(context.sources).ladder
    if _is_from_before_fair_play(context):
        ladder = replace(ladder, newcomer_matches=0)
    else:
        ticket = replace(ticket, terms=replace(terms, min_turns=ladder.min_turns))
    met, limit = profile.met_on(day), ladder.daily_meetings
    # Nothing can add to these counts while the ticket is open, since a player has only one.
    avoid = tuple(other for other, count in met.items() if count >= limit)
    ticket = replace(
        ticket,
        arena=arena_number(arenas_of(game, context.sources), standing.trophies),
        avoid=avoid,
        avoid_until=(day + 1) * DAY_MS if avoid else 0,
    )
    if game.stakes is None:
        return ticket
    least = game.stakes.minimum(game_content(game, context.sources))
    bid = command.bid or least
    max_stake = command.max_stake or bid
    if bid < least:
        return Refusal(MatchmakingCode.BAD_BID, f"a bid is at least {least:,} runes, not {bid:,}")
    if max_stake < bid:
        return Refusal(MatchmakingCode.BAD_BID, f"max_stake is {max_stake:,}, below the bid of {bid:,}")
    if (most := stake_limit(profile, ladder)) is not None:
        max_stake = min(max_stake, max(most, least))
    return replace(ticket, bid=bid, max_stake=max_stake)


def _party_lobby(profile: Profile, terms: MatchTerms) -> str | Refusal:
    if profile.party is None or not profile.party.joined:
        return NO_PARTY
    # Friends who could choose to be opponents could feed each other.
    if not terms.teams:
        cause = (
            f"{terms.game} has no teams at {terms.seats} seats; invite your party to a private match instead"
        )
        return Refusal(MatchmakingCode.NO_TEAMS, cause)
    return profile.party.party


def _is_from_before_fair_play(context: Context) -> bool:
    """Whether `audit` is deciding a ladder ticket of 0.1.0 again."""
    issued = (event.ticket.terms for event in context.stored if isinstance(event, messages.TicketIssued))
    return any(terms and terms.min_turns is None for terms in issued)


def _invite(game: AnyGame, command: messages.Invite, blank: Ticket, context: Context) -> Ticket | Refusal:
    terms = _terms(game, "private", command.seats, command.setup, context)
    if isinstance(terms, Refusal):
        return terms
    if len(command.bots) > terms.seats - 2:
        return Refusal(Code.BAD_SEATS, f"with those bots, {terms.seats} seats leave none for a guest")
    terms = replace(with_chosen_time(terms, command.turn_seconds, command.bank), undo=command.undo)
    if command.fee:
        pot = pots.pot_for(game.name, "private", context.sources)
        if refusal := pots.NO_BOTS if command.bots else pots.why_not_agreed(pot, command.fee):
            return refusal
        terms = replace(terms, pot=pot)
    blank = replace(blank, team=next(iter(terms.teams), None) if command.team is None else command.team)
    return why_not_on_team({}, blank, terms) or _with_bots(game, blank, terms, command.bots)


def _accept(profile: Profile, command: messages.AcceptInvitation, blank: Ticket) -> Ticket:
    if profile.invitation is None or not profile.hosts_with(blank):
        return replace(blank, team=command.team, fee=command.fee)
    own = profile.invitation.ticket
    return replace(own, entry=blank.entry, since=blank.since, deck=command.deck or own.deck)


def _play_bot(game: AnyGame, command: messages.PlayBot, blank: Ticket, context: Context) -> Ticket | Refusal:
    terms = _terms(game, "bot", command.seats, command.setup, context)
    if isinstance(terms, Refusal):
        return terms
    # An invitation that is full as soon as it opens. No code leads to it.
    token = Dice(context.sources.entropy()).below(2**64, "lobby")
    lobby = f"{INVITATION}.{blank.player.split('.')[1]}.bot-{token:016x}"
    bot = default_bot(game, context) if command.bot is None else command.bot
    return _with_bots(game, replace(blank, lobby=lobby), terms, (bot,) * (terms.seats - 1))


def _with_bots(game: AnyGame, blank: Ticket, terms: MatchTerms, bots: tuple[str, ...]) -> Ticket | Refusal:
    if not set(bots) <= set(bots_of(game)):
        return Refusal(MatchmakingCode.UNKNOWN_BOT, f"{game.name}'s bots are {', '.join(bots_of(game))}")
    return replace(blank, terms=replace(terms, bots=bots))


def _rematch(
    profile: Profile, command: messages.Rematch, blank: Ticket, has_albums: bool
) -> Ticket | Refusal:
    match = command.match or next(reversed(list(profile.recent)), "")
    if (last := profile.recent.get(match)) is None:
        cause = f"a rematch is for one of your last {messages.RECENT_MATCHES} finished matches"
        return Refusal(Code.UNKNOWN_MATCH, cause)
    terms, players = _moved_up(last)
    return replace(
        blank,
        # All its players arrive at the same invitation, whoever asks first.
        lobby=f"{INVITATION}.{match.partition('.')[2]}",
        terms=replace(terms, mode="private" if len(players) > 1 else "bot", min_turns=None, pot=None),
        deck=(command.deck or last.deck) if has_albums else None,
        rematch_of=match,
        party=players,
    )


def _moved_up(last: Seating) -> tuple[MatchTerms, tuple[str, ...]]:
    """The terms, and the players in their new order. Without teams, the bots keep the last seats."""
    terms = last.terms
    seats = list(zip(last.seats, terms.bots_by_seat(), strict=False))
    if not terms.teams:
        return terms, tuple(moved_up([actor for actor, bot in seats if bot is None], ()))
    seats = moved_up(seats, terms.teams)
    bots = {seat: bot for seat, (_, bot) in enumerate(seats) if bot}
    terms = replace(terms, bots=tuple(bots.values()), bot_seats=tuple(bots))
    return terms, tuple(actor for actor, bot in seats if bot is None)
