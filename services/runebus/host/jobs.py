"""Turns a service into the jobs that a process runs for it."""

from dataclasses import replace
from typing import Any, cast

from runebus.bus.content.store import ContentStore
from runebus.bus.job import Bus, Job
from runebus.bus.observers.accounts import follow_accounts
from runebus.bus.observers.observer import RecordFilter, RecordHandler, observe, reacting
from runebus.bus.worker.worker import decide_commands
from runebus.extension.service import EVERY_KIND, Aggregate, Reactor, Service, Watch, Watcher
from runebus.host.choice import OfferedOnly
from runebus.host.deployment import Deployment
from runebus_contracts.match import KIND as MATCH
from runebus_contracts.messages import type_name
from runebus_domain.kernel.aggregate import AggregateDecider
from runebus_domain.kernel.decider import Decider


def jobs_of(service: Service, bus: Bus, deployment: Deployment) -> list[Job]:
    bus = replace(bus, release=deployment.release.of(service.name))
    content = ContentStore(bus.redis, deployment.bundled)
    jobs = [
        decide_commands(_bus_for(each, bus), _decider_for(each, deployment), content)
        for each in service.aggregates
    ]
    # Moving a cursor costs a sync, so those of one name share one.
    readings: dict[tuple[str, str], list[RecordHandler]] = {}
    followers: list[Reactor | Watch] = [*service.reactors, *service.watches]
    for each in followers:
        for kind in deployment.aggregates if each.kind == EVERY_KIND else [each.kind]:
            if kind in deployment.aggregates or not each.optional:
                name = each.name or service.name
                handler = handler_of(each, name, bus, deployment)._replace(name=_name_of(each))
                readings.setdefault((name, kind), []).append(handler)
    # A new event of the service's own may be a new step of its sagas, which only a newer process can take.
    known = {
        each.kind: frozenset(map(type_name, each.decider.events))
        for each in service.aggregates
        if isinstance(each.decider, AggregateDecider)
    }
    jobs += [
        observe(bus, name, kind, *handlers, known=known.get(kind))
        for (name, kind), handlers in readings.items()
    ]
    if service.accounts is not None:
        kind = service.aggregates[0].kind if service.aggregates else MATCH
        jobs.append(follow_accounts(bus, service.name, kind, service.accounts))
    return [replace(job, service=service.name) for job in jobs]


def handler_of(follower: Reactor | Watch, name: str, bus: Bus, deployment: Deployment) -> RecordHandler:
    if isinstance(follower, Reactor):
        return reacting(bus, name, RecordFilter(follower.events, follower.refusals), follower.reaction)
    watcher = follower.watcher(deployment.store(bus))
    interest = RecordFilter(follower.events, follower.refusals, _if_overridden(watcher, "ignores"))
    return RecordHandler(
        interest,
        watcher.on_records,
        on_start=watcher.on_start,
        on_stop=watcher.on_stop,
        gather_seconds=watcher.gather_seconds,
        wanted_events=_if_overridden(watcher, "wanted_events"),
        on_changed=_if_overridden(watcher, "on_changed"),
    )


def _if_overridden(watcher: Watcher, method: str) -> Any:
    return None if getattr(type(watcher), method) is getattr(Watcher, method) else getattr(watcher, method)


def _name_of(follower: Reactor | Watch) -> str:
    code = follower.reaction if isinstance(follower, Reactor) else follower.watcher
    return str(getattr(code, "__name__", type(code).__name__))


def _decider_for(aggregate: Aggregate, deployment: Deployment) -> Decider[Any]:
    if deployment.hidden and aggregate.needs_game:
        return cast(Decider[Any], OfferedOnly(aggregate, deployment.offered))
    return aggregate.decider


def _bus_for(aggregate: Aggregate, bus: Bus) -> Bus:
    every = max(bus.settings.snapshot_every, aggregate.snapshot_every)
    return replace(bus, settings=replace(bus.settings, snapshot_every=every))
