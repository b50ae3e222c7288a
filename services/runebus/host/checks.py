"""Refuses, by name, a service that is malformed, clashes with another or lacks what it needs."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from runebus.extension.actions import Action, Fields
from runebus.extension.players import Readers, SeenBy
from runebus.extension.service import EVERY_KIND, Aggregate, CommandHooks, Reactor, Service, Watch
from runebus.extension.tables import StoredTable
from runebus.host.services import BrokenService, left_out, load_service, service_names
from runebus.host.table_checks import CORE_CLAIMS, table_claims, table_malformations
from runebus_domain.kernel.aggregate import AggregateDecider
from runebus_domain.kernel.content import ContentFolder

_NAME = re.compile(r"[a-z][a-z_]{0,31}")
_NAME_RULE = "up to 32 of the letters a to z and _, beginning with a letter"
# Actors and the store's own keys begin with these.
_RESERVED_KINDS = ("player", "bot", "operator", "service", "archive", "accounts", "signals", "actions")
CORE_WORKLOADS = ("sockets", "bus", "elementar", "tcg")


def check_services(services: Sequence[Service], built_in: Collection[str]) -> None:
    """`built_in` are the core's names. Of two that clash, the later one is refused."""
    owners = {
        **{(sort, name): "Runebus" for name in built_in for sort in ("name", "reactor or watch")},
        **{("workload", name): "Runebus" for name in CORE_WORKLOADS},
        **{("kind", kind): "Runebus" for kind in _RESERVED_KINDS},
        **dict.fromkeys(CORE_CLAIMS, "Runebus"),
    }
    for service in services:
        _well_formed(service)
        for sort, name in _claims(service):
            if (sort, name) in owners:
                raise BrokenService(
                    service.name, f"clashes with {owners[sort, name]}: both have the {sort} {name}"
                )
            owners[sort, name] = service.name
    for service in services:
        if missing := [name for name in service.requires if ("name", name) not in owners]:
            raise BrokenService(service.name, f"requires {missing[0]}, which isn't installed or is left out")
        for following in (*service.reactors, *service.watches):
            assert isinstance(following, Reactor | Watch)
            is_needed = not following.optional and following.kind != EVERY_KIND
            if is_needed and owners.get(("kind", following.kind), "Runebus") == "Runebus":
                raise BrokenService(service.name, f"follows the kind {following.kind}, which no service has")
        for table in service.tables:
            if isinstance(table, StoredTable) and owners.get(("kind", table.kind), "Runebus") == "Runebus":
                cause = f"makes the table {table.name} from the kind {table.kind}, which no service has"
                raise BrokenService(service.name, cause)


def loadable_services() -> tuple[list[Service], list[BrokenService]]:
    """Those that load and are well formed, and why each other isn't. A broken one must not stop `--help`."""
    services, faults = [], []
    for name in service_names(left_out()):
        try:
            services.append(_well_formed(load_service(name)))
        except BrokenService as fault:
            faults.append(fault)
    return services, faults


def _well_formed(service: Service) -> Service:
    if fault := next(_malformations(service), None):
        raise BrokenService(service.name, fault)
    return service


def _is_mapping_to(value: object, wanted: type) -> bool:
    return isinstance(value, Mapping) and all(
        isinstance(key, str) and isinstance(each, wanted) for key, each in value.items()
    )


def _malformations(service: Service) -> Iterator[str]:
    for field, wanted in (
        ("requires", str),
        ("aggregates", Aggregate),
        ("reactors", Reactor),
        ("watches", Watch),
        ("actions", Action),
    ):
        parts = getattr(service, field)
        if not isinstance(parts, list | tuple) or not all(isinstance(part, wanted) for part in parts):
            yield f"needs a list of {wanted.__name__} in `{field}`"
    if not _is_mapping_to(service.content, ContentFolder):
        yield "needs a ContentFolder for each name in `content`"
    if not all(hasattr(aggregate.decider, "kind") for aggregate in service.aggregates):
        yield "has an Aggregate whose first argument isn't a decider"
    yield from _faults_in_commands(service)
    yield from _faults_in_actions(service)
    if not (isinstance(service.checks, list | tuple) and all(map(callable, service.checks))):
        yield "needs a list in `checks`, of classes or functions that each make a check"
    if not isinstance(service.routes, str | None):
        yield "needs the name of its routes in `routes`, as in 'clans.routes:ROUTES'"
    if service.web is not None and not isinstance(service.web, Path):
        yield "needs a Path in `web`"
    if service.web and not any((service.web / script).is_file() for script in ("play.js", "console.js")):
        yield f"has neither play.js nor console.js in its `web` folder, {service.web}"
    for aggregate in service.aggregates:
        if aggregate.players is not None and (fault := _fault_in_players(aggregate)):
            yield f"opens the kind {aggregate.kind} to players, but {fault}"
    yield from table_malformations(service)
    for sort, name in _claims(service):
        if sort in ("name", "kind", "reactor or watch", "action") and not _NAME.fullmatch(name):
            yield f"has the {sort} {name!r}; that takes {_NAME_RULE}"


def _faults_in_commands(service: Service) -> Iterator[str]:
    if not _is_mapping_to(service.commands_by_name, str):
        yield "needs the name of its command in `commands`, as in 'clans.commands:app', or several by name"
    if not (isinstance(service.hooks, CommandHooks) and _is_mapping_to(service.hooks.workloads, str)):
        yield "needs CommandHooks in `hooks`, with its workloads by name"


def _faults_in_actions(service: Service) -> Iterator[str]:
    for action in service.actions:
        if not (isinstance(action.fields, type) and issubclass(action.fields, Fields)):
            yield f"has the action {action.name}, whose `fields` isn't `Fields` or a subclass of it"
        elif unknown := {*action.choices, *action.private}.difference(action.fields.__struct_fields__):
            yield f"has the action {action.name}, which has no field {min(unknown)}"
    for name, function in (("player_data", service.player_data), ("void_of", service.void_of)):
        if not (function is None or callable(function)):
            yield f"needs an async function in `{name}`"


def _fault_in_players(aggregate: Aggregate) -> str | None:
    players = aggregate.players
    if not isinstance(players, SeenBy):
        return "`players` isn't a SeenBy"
    if not isinstance(aggregate.decider, AggregateDecider):
        return "its decider isn't an AggregateDecider"
    if not (isinstance(players.members, Readers) or callable(players.members)):
        return "`members` isn't OWNER, ANYONE or a function"
    for field in ("view", "redact", "needs_name", "recipient"):
        if not (getattr(players, field) is None or callable(getattr(players, field))):
            return f"`{field}` isn't a function"
    return None


def _claims(service: Service) -> Iterator[tuple[str, str]]:
    """What only one service may have."""
    yield "name", service.name
    yield from (("kind", aggregate.kind) for aggregate in service.aggregates)
    yield from table_claims(service)
    yield from (("content", name) for name in service.content)
    yield from (("command", name) for name in service.commands_by_name)
    yield from (("action", action.name) for action in service.actions)
    yield from (("workload", name) for name in service.hooks.workloads)
    followers = {each.name or service.name for each in (*service.reactors, *service.watches)}
    yield from (("reactor or watch", name) for name in sorted(followers))
