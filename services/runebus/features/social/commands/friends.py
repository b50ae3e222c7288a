from collections.abc import Callable
from typing import Annotated

from cyclopts import App, Parameter
from msgspec import Struct

from runebus.extension import RunebusError, events_in
from runebus.extension.cli import (
    DEFAULT_STORE,
    CliContext,
    Json,
    Player,
    StoreFlags,
    find_game,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.social.friends import Friend, read_contacts, read_friends
from runebus_contracts import matchmaking, social
from runebus_contracts.messages import Command
from runebus_contracts.players import stream_of
from runebus_domain.social.viewer import view

GROUP = "Play"

friends = App(help="Make friends, see who is online, challenge them, and block or mute other players.")

Other = Annotated[str, Parameter(help="The other player's name or actor.")]

_DONE = {
    "friend_request_sent": "{player} has asked {other} to be friends.",
    "friend_added": "{player} and {other} are friends.",
    "friend_request_ended": "The request between {player} and {other} is over.",
    "friend_removed": "{player} and {other} are no longer friends.",
    "player_blocked": "{player} has blocked {other}.",
    "player_unblocked": "{player} has unblocked {other}.",
    "player_muted": "{player} has muted {other}.",
    "player_unmuted": "{player} has unmuted {other}.",
    "challenge_sent": "{other} is challenged. Each takes a seat with `runebus queue accept PLAYER {code}`.",
    "party_invitation_sent": "{other} is invited, and joins with `runebus party join PLAYER {code}`.",
    "friend_invitation_ended": "{player} has declined.",
}


class _Listed(Struct, frozen=True):
    friends: list[Friend]
    contacts: social.SocialView
    names: dict[str, str | None]


@friends.command(name="list")
def list_friends(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Show a player's friends and what they are doing, their requests, challenges, blocks and mutes."""

    async def work(context: CliContext) -> _Listed:
        contacts = await read_contacts(context.store, await context.find_player(player))
        names = await context.names(sorted({*contacts.links, *contacts.unheard}))
        return _Listed(
            await read_friends(context.store, contacts), view(contacts, await context.store.now()), names
        )

    listed = run(store, work)
    if json:
        say_json(listed)
        return
    own = listed.contacts
    rows = [(each.player, f"friend, {each.status} {each.match or ''}".strip()) for each in listed.friends]
    rows += [(each, "asks to be friends") for each in own.requests_received]
    rows += [(each, "has been asked") for each in own.requests_sent]
    rows += [
        (each.player, f"invites to {each.game or 'a party'}: {each.code}")
        for each in own.invitations_received
    ]
    rows += [
        (each.player, f"is invited to {each.game or 'a party'}: {each.code}") for each in own.invitations_sent
    ]
    rows += [(each, "blocked") for each in own.blocked] + [(each, "muted") for each in own.muted]
    if rows:
        say_table(("Name", "Player", ""), [(listed.names[each] or "", each, what) for each, what in rows])
    else:
        say(f"{player} has no friends or requests, and has blocked nobody.")


def _add_command(name: str, make: Callable[[str], Command], help: str) -> None:
    def command(
        player: Player, other: Other, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE
    ) -> None:
        async def work(context: CliContext) -> dict[str, object]:
            return await _send(
                context, await context.find_player(player), make(await context.find_player(other))
            )

        _show(run(store, work), player, other, json)

    friends.command(command, name=name, help=help)


_add_command("add", social.AddFriend, "Ask another player to be friends, or accept their request.")
_add_command("remove", social.RemoveFriend, "End a friendship, or decline or withdraw a request.")
_add_command("block", social.BlockPlayer, "Keep out another player's messages, requests and invitations.")
_add_command("unblock", social.UnblockPlayer, "End a block. It doesn't bring a friendship back.")
_add_command("mute", social.MutePlayer, "Hide another player's messages.")
_add_command("unmute", social.UnmutePlayer, "Show another player's messages again.")


@friends.command
def challenge(
    player: Player,
    friend: Other,
    game: Annotated[str, Parameter(help="The game to play.")],
    /,
    *,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Open a private match, and send a friend its code."""
    name = find_game(game).name

    async def work(context: CliContext) -> dict[str, object]:
        actor, other = await _two_friends(context, player, friend)
        record = await context.send_to_player(actor, matchmaking.KIND, matchmaking.Invite(name, wait=False))
        code = next(events_in(record, matchmaking.InvitationMade)).code
        return await _send(context, actor, social.ChallengeFriend(other, code, name))

    _show(run(store, work), player, friend, json)


@friends.command
def invite(
    player: Player, friend: Other, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Invite a friend to the player's party, which is started if need be."""

    async def work(context: CliContext) -> dict[str, object]:
        actor, other = await _two_friends(context, player, friend)
        profile = stream_of(actor, matchmaking.KIND)
        party = await context.store.latest(profile, matchmaking.PartyRequested, matchmaking.PartyLeft)
        if not isinstance(party, matchmaking.PartyRequested):
            record = await context.send_to_player(actor, matchmaking.KIND, matchmaking.CreateParty())
            party = next(events_in(record, matchmaking.PartyRequested))
        return await _send(context, actor, social.InviteToParty(other, party.code))

    _show(run(store, work), player, friend, json)


@friends.command
def decline(
    player: Player,
    friend: Other,
    /,
    *,
    to: Annotated[social.InvitedTo, Parameter(help="What the friend has invited the player to.")] = "match",
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Turn down a friend's challenge, or their invitation to a party."""

    async def work(context: CliContext) -> dict[str, object]:
        actor, other = await _two_friends(context, player, friend)
        return await _send(context, actor, social.DeclineInvitation(other, to))

    _show(run(store, work), player, friend, json)


async def _two_friends(context: CliContext, player: str, friend: str) -> tuple[str, str]:
    actor, other = await context.find_player(player), await context.find_player(friend)
    if not (await read_contacts(context.store, actor)).link(other).is_friend:
        raise RunebusError(f"{player} and {friend} aren't friends")
    return actor, other


async def _send(context: CliContext, actor: str, command: Command) -> dict[str, object]:
    """Returns the last event, once the other player's stream has heard of it, as their next command needs."""
    record = await context.send_to_player(actor, social.KIND, command)
    other = record.events[-1]["player"]

    async def look() -> bool | None:
        own, theirs = await read_contacts(context.store, actor), await read_contacts(context.store, other)
        if actor in theirs.blocked or theirs.is_erased:
            return True
        link, mirror = own.link(other), theirs.link(actor)
        sent = {each.code for each in own.sent if each.player == other}
        received = {each.code for each in theirs.received if each.player == actor}
        return (link.own == mirror.theirs and sent <= received) or None

    await context.wait_for(look, "The command is stored")
    return dict(record.events[-1])


def _show(event: dict[str, object], player: str, other: str, json: bool) -> None:
    if json:
        say_json(event)
    else:
        say(_DONE[str(event["type"])].format(player=player, other=other, code=event.get("code")))
