"""A search of the log as a person words it, with names for actors."""

from msgspec.structs import replace

from runebus.bus.job import Bus
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.actions.log import ActionLog, LogFilter, players_in
from runebus.gateway.actions.runner import names_of
from runebus_contracts.actions import LogPage
from runebus_contracts.players import is_player


async def search_log(bus: Bus, wanted: LogFilter, before: str | None, limit: int) -> LogPage:
    """Each of `by` is an account's name, its actor, or the name that was given on the command line."""
    accounts, by = Directory(bus.redis), set[str]()
    for who in wanted.by:
        by.add(f"operator.{who.removeprefix('operator.')}")
        if account := who if is_player(who) else await accounts.actor_named(who):
            by.add(f"operator.{account.rpartition('.')[2]}")
    log, wanted = ActionLog(bus.redis), replace(wanted, by=by)
    # A subject such as a game's content may have the same name as a player, and comes first.
    if wanted.subject and not (await log.search(LogFilter(subject=wanted.subject), None, 1))[0]:
        wanted = replace(wanted, subject=await accounts.actor_named(wanted.subject) or wanted.subject)
    entries, next = await log.search(wanted, before, limit)
    actors = players_in(
        *(" ".join([each.account or "", each.reason, each.text, *each.players]) for each in entries)
    )
    return LogPage(entries, await names_of(bus, actors), next)
