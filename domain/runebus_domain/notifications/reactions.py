"""What the bundled services' records put in inboxes."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from runebus_contracts import inventory, matchmaking, social, tournaments
from runebus_contracts.accounts import Announcement
from runebus_contracts.bundles import Bundle
from runebus_contracts.messages import Event
from runebus_contracts.notifications import (
    KIND,
    EraseInbox,
    NoteBlockedSender,
    Notice,
    end_notification,
    notify,
)
from runebus_contracts.players import is_player, owner_of, stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import SendCommand, events_in

SOCIAL_EVENTS = (
    social.FriendRequestReceived,
    social.FriendRequestEnded,
    social.FriendAdded,
    social.FriendRemoved,
    social.ChallengeReceived,
    social.PartyInvitationReceived,
    social.FriendInvitationEnded,
    social.PlayerBlocked,
    social.PlayerUnblocked,
)
PROFILE_EVENTS = (matchmaking.RematchNoted, matchmaking.RematchDeclined, matchmaking.TicketMatched)
TOURNAMENT_EVENTS = (
    tournaments.CheckInOpened,
    tournaments.RoundPaired,
    tournaments.PrizeAwarded,
    tournaments.TournamentFinished,
    tournaments.TournamentCancelled,
)

# By a bundle's purpose. The player is there to see the others arrive, or is told by the tournament.
_BUNDLES = {
    "gift": Notice("gift", "You got a gift."),
    "grant": Notice("gift", "You got a gift."),
    "leaderboard": Notice("prize", "You won a prize for your place on a leaderboard."),
}


def your_turn(match: str, game: str) -> Notice:
    return Notice("turn", "It's your turn in {game}.", f"match/{match}", match, game=game, passing=True)


def from_social(record: Record) -> Iterator[SendCommand]:
    owner = owner_of(record.stream)
    for event in events_in(record, *SOCIAL_EVENTS):
        match event:
            case social.FriendRequestReceived(other):
                text = "{sender} would like to be friends."
                notice = Notice("friend_request", text, "friends", f"friend:{other}", other, passing=True)
                yield notify(owner, notice, at=record.at)
            case social.FriendAdded(other, accepted_by="them" | "both"):
                notice = Notice("friend", "{sender} is now your friend.", "friends", f"friend:{other}", other)
                yield notify(owner, notice, at=record.at)
            case social.FriendAdded(other) | social.FriendRequestEnded(other, theirs=int()):
                yield end_notification(owner, f"friend:{other}")
            case social.FriendRemoved(other):
                yield from (end_notification(owner, f"{to}:{other}") for to in ("match", "party"))
            case social.ChallengeReceived(other, code, game, until):
                text, link = "{sender} challenged you to {game}.", f"invitation/{code}"
                notice = Notice("challenge", text, link, f"match:{other}", other, game, until=until)
                yield notify(owner, notice, at=record.at)
            case social.PartyInvitationReceived(other, code, until):
                text, link = "{sender} invited you to a party.", f"party/{code}"
                notice = Notice("party", text, link, f"party:{other}", other, until=until)
                yield notify(owner, notice, at=record.at)
            case social.FriendInvitationEnded(other, to=to, sent=False):
                yield end_notification(owner, f"{to}:{other}")
            case social.PlayerBlocked(other) | social.PlayerUnblocked(other):
                is_blocked = isinstance(event, social.PlayerBlocked)
                yield SendCommand(stream_of(owner, KIND), NoteBlockedSender(other, is_blocked))


def from_profile(record: Record) -> Iterator[SendCommand]:
    owner = owner_of(record.stream)
    for event in events_in(record, *PROFILE_EVENTS):
        match event:
            case matchmaking.RematchNoted(match, other, wanted=True):
                text = "{sender} asked for a rematch."
                notice = Notice("rematch", text, f"match/{match}", f"rematch:{other}", other)
                yield notify(owner, notice, at=record.at)
            case matchmaking.RematchNoted(_, other):
                yield end_notification(owner, f"rematch:{other}")
            case matchmaking.RematchDeclined(_, askers):
                yield from (end_notification(owner, f"rematch:{other}") for other in askers)
            case matchmaking.TicketMatched(_, terms, seats) if terms.mode == "private":
                # A player has one ticket, so none of these asks for a rematch any longer.
                others = (each for each in seats if is_player(each) and each != owner)
                yield from (end_notification(owner, f"rematch:{other}") for other in others)


def from_tournament(record: Record) -> Iterator[SendCommand]:
    for event in events_in(record, *TOURNAMENT_EVENTS):
        for player, notice in _tournament_news(record.stream, event):
            if is_player(player):
                yield notify(player, replace(notice, link=f"tournaments/{record.stream}"), at=record.at)


def _tournament_news(topic: str, event: Event) -> Iterable[tuple[str, Notice]]:
    """Each step replaces the last, so a tournament takes two places in an inbox at the most."""
    match event:
        case tournaments.CheckInOpened(name, players, starts_at):
            notice = Notice("check_in", f"Check in for {name}.", topic=topic, until=starts_at)
            return ((player, notice) for player in players)
        case tournaments.RoundPaired(name, number, boards):
            playing = Notice("round", f"Round {number} of {name} has begun.", topic=topic)
            resting = Notice("round", f"You have a bye in round {number} of {name}.", topic=topic)
            return ((player, playing if len(board) > 1 else resting) for board in boards for player in board)
        case tournaments.PrizeAwarded(name, player) if event.amount or event.bundle:
            return [(player, Notice("prize", f"You won a prize in {name}.", bundle=whole_prize(event)))]
        case tournaments.TournamentFinished(name, standings):
            return (
                (each.player, Notice("result", f"You finished {name} in place {each.rank}.", topic=topic))
                for each in standings
            )
        case tournaments.TournamentCancelled(name, players=players):
            return ((player, Notice("result", f"{name} was cancelled.", topic=topic)) for player in players)
    return ()


def whole_prize(prize: tournaments.PrizeAwarded) -> Bundle:
    currencies = dict(prize.bundle.currencies)
    if prize.amount:
        currencies[prize.currency] = currencies.get(prize.currency, 0) + prize.amount
    return replace(prize.bundle, currencies=currencies)


def from_inventory(record: Record) -> Iterator[SendCommand]:
    for given in events_in(record, inventory.BundleGiven):
        if notice := _BUNDLES.get(given.purpose):
            yield notify(owner_of(record.stream), replace(notice, bundle=given.bundle), at=record.at)


def from_accounts(heard: Announcement) -> Iterator[SendCommand]:
    if heard.change == "erased":
        yield SendCommand(stream_of(heard.actor, KIND), EraseInbox())
