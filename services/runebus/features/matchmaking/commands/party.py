from typing import Annotated

from cyclopts import App, Parameter

from runebus.client import Refused
from runebus.extension import RunebusError, events_in
from runebus.extension.cli import (
    DEFAULT_STORE,
    CliContext,
    Json,
    Player,
    StoreFlags,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.matchmaking.profiles import read_profile
from runebus_contracts import matchmaking as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.matchmaking_parties import PassLead, RemoveMember
from runebus_domain.matchmaking import PARTY, PartyView, party_view
from runebus_domain.matchmaking.profile.state import Membership

GROUP = "Play"

party = App(help="Gather friends who queue together and sit on one team.")

Member = Annotated[str, Parameter(help="Another member's name or actor.")]


class _Shown(PartyView, frozen=True):
    code: str


@party.command
def create(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Start a party that the player leads, and print its code."""
    _show(run(store, lambda context: _enter(context, player, messages.CreateParty())), json)


@party.command
def join(
    player: Player,
    code: Annotated[str, Parameter(help="The party's code.")],
    /,
    *,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Join a party. Then each member runs `queue join --party`, the leader first."""
    _show(run(store, lambda context: _enter(context, player, messages.JoinParty(code))), json)


@party.command
def show(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Show the player's party: its code, its members, and who is ready."""

    async def work(context: CliContext) -> _Shown:
        return await _read(context, await _membership(context, await context.find_player(player)))

    _show(run(store, work), json)


@party.command
def leave(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Leave the party. If the player leads it, its longest-standing member takes over."""

    async def work(context: CliContext) -> str:
        actor = await context.find_player(player)
        record = await context.send_to_player(actor, messages.KIND, messages.LeaveParty())
        stream = next(events_in(record, messages.PartyLeft)).party

        async def look() -> str | None:
            return None if actor in (await context.store.load(PARTY, stream)).state.members else actor

        return await context.wait_for(look, f"{player} has left")

    actor = run(store, work)
    say_json({"left": actor}) if json else say(f"{player} has left the party.")


@party.command
def remove(
    leader: Player, member: Member, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Put a member out of the party for good."""
    _show(run(store, lambda context: _as_leader(context, leader, member, RemoveMember)), json)


@party.command
def lead(leader: Player, member: Member, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Make another member the leader."""
    _show(run(store, lambda context: _as_leader(context, leader, member, PassLead)), json)


async def _enter(
    context: CliContext, player: str, request: messages.CreateParty | messages.JoinParty
) -> _Shown:
    actor = await context.find_player(player, may_be_new=True)
    asked = await context.send_to_player(actor, messages.KIND, request)

    async def look() -> bool | None:
        async for record in context.store.records(asked.stream, asked.version):
            for left in events_in(record, messages.PartyLeft):
                raise Refused(Refusal(left.code, left.message))
            if any(events_in(record, messages.PartyJoined)):
                return True
        return None

    await context.wait_for(look, f"{player} has asked")
    return await _read(context, await _membership(context, actor))


async def _as_leader(
    context: CliContext, leader: str, member: str, command: type[RemoveMember | PassLead]
) -> _Shown:
    actor = await context.find_player(leader)
    membership = await _membership(context, actor)
    await context.send(membership.party, command(await context.find_player(member)), actor=actor)
    return await _read(context, membership)


async def _membership(context: CliContext, actor: str) -> Membership:
    membership = (await read_profile(context.store, actor)).party
    if membership is None or not membership.joined:
        raise RunebusError(f"{actor} isn't in a party")
    return membership


async def _read(context: CliContext, membership: Membership) -> _Shown:
    view = party_view((await context.store.load(PARTY, membership.party)).state)
    return _Shown(view.leader, view.members, view.terms, view.ready, view.expires, membership.code)


def _show(shown: _Shown, json: bool) -> None:
    if json:
        say_json(shown)
        return
    say(f"The party's code is {shown.code}")
    if (terms := shown.terms) is not None:
        say(f"It is waiting for a {terms.mode} match of {terms.game}, with {terms.seats} seats.")
    rows = [
        (each, "leader" if each == shown.leader else "", "ready" if each in shown.ready else "")
        for each in shown.members
    ]
    say_table(("Member", "", ""), rows)
