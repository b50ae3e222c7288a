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
from runebus.features.matchmaking.commands.results import ladder_wait
from runebus.features.matchmaking.profiles import profile_view
from runebus_domain.matchmaking import ProfileView
from runebus_domain.matchmaking.profile.viewer import StandingView

GROUP = "Inspect"


def profile(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Show a player's ticket, live matches, trophies, arenas and achievements."""

    async def work(context: CliContext) -> tuple[str, ProfileView, str | None]:
        actor = await context.find_player(player)
        view = await profile_view(context.store, actor)
        return actor, view, await ladder_wait(context.store, view)

    actor, view, wait = run(store, work)
    if json:
        say_json(view)
        return
    say(f"{actor}: {'a named account' if view.named else 'no named account'}")
    if view.status != "active":
        say(f"The player is {view.status}, so they can't ask for a match and have no rank.")
    if wait is not None:
        say(wait)
    if view.named and view.stake_limit is not None:
        say(f"As a newcomer, stakes at most {view.stake_limit:,} runes in a match.")
    if view.party is not None and view.party.joined:
        say(f"In a party, whose code is {view.party.code}.")
    if (ticket := view.ticket) is not None:
        wanted = f"a {ticket.terms.mode} match of {ticket.terms.game}" if ticket.terms else "a private match"
        say(
            f"{ticket.status.capitalize()} for {wanted}"
            + (f", with the code {ticket.code}" if ticket.code else "")
        )
    elif view.closed is not None:
        say(f"The last ticket gave no match: {view.closed.message} ({view.closed.code})")
    if (invitation := view.invitation) is not None:
        waiting = ", ".join(guest for guest, waits in invitation.guests.items() if waits) or "nobody"
        say(f"Invites to {invitation.terms.game} with the code {invitation.code}. Waiting there: {waiting}")
    for seating in view.recent:
        if seating.rematch_wanted_by:
            say(f"Asked for a rematch of {seating.match} by {', '.join(seating.rematch_wanted_by)}")
    for seating in view.playing:
        say(f"Playing {seating.match} ({seating.terms.game}, {seating.terms.mode}), in seat {seating.seat}")
    if view.standings:
        say()
        headings = ("Game", "Won", "Lost", "Drawn", "Trophies", "Arena", "Next arena", "On the ladder")
        say_table(headings, [(game, *_cells(standing)) for game, standing in view.standings.items()])
    say()
    say_table(
        ("Achievement", "Progress", ""),
        [
            (each.name, "earned" if each.match else f"{each.progress:,}/{each.goal:,}", each.text)
            for each in view.achievements
        ],
    )


def _cells(standing: StandingView) -> tuple[str, ...]:
    ahead, ladder = standing.next_arena, standing.ladder
    return (
        *(f"{count:,}" for count in (standing.wins, standing.losses, standing.draws, standing.trophies)),
        standing.arena.name if standing.arena else "",
        f"{ahead.name}, at {ahead.trophies:,}" if ahead else "",
        f"{ladder.wins:,} won, {ladder.losses:,} lost, {ladder.draws:,} drawn",
    )
