"""Each service's jobs, by its name."""

import os
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from runebus.archive.archiver.service import archive_jobs
from runebus.archive.archiver.settings import ArchiveSettings
from runebus.bus.job import Bus, Job
from runebus.bus.leases.renewals import Renewals
from runebus.client import BusClient
from runebus.host.deployment import ANALYTICS, ARCHIVE, Deployment, find_deployment
from runebus.host.jobs import jobs_of
from runebus.host.running import hosting
from runebus.matches.stranding import VARIABLE, refuse_to_strand
from runebus_contracts.match import KIND as MATCH


def jobs_named(
    name: str, bus: Bus, deployment: Deployment, retention: ArchiveSettings | None = None
) -> list[Job]:
    """The gateway has none."""
    if name == ARCHIVE:
        return archive_jobs(bus, retention, deployment.deciders)
    if name == ANALYTICS:
        from runebus.analytics.service import analytics_jobs  # Most commands have no use for it.

        return analytics_jobs(bus, deployment)
    return jobs_of(deployment.services[name], bus, deployment) if name in deployment.services else []


async def refuse_to_strand_as_standby(bus: Bus, deployment: Deployment, names: Collection[str]) -> None:
    """A command decides matches only while no server does."""
    is_allowed = os.environ.get(VARIABLE, "").strip().lower() in ("1", "true", "t", "yes", "y")
    if MATCH in names and not is_allowed and not await Renewals(bus).heartbeat(MATCH, "", 0):
        await refuse_to_strand(bus.redis, deployment.games)


@asynccontextmanager
async def client_with_services(bus: Bus, *names: str) -> AsyncIterator[BusClient]:
    """A client whose commands get answered. If one of these services isn't running, this process runs it."""
    deployment = find_deployment()
    jobs = [job for name in names for job in jobs_named(name, bus, deployment)]
    await refuse_to_strand_as_standby(bus, deployment, names)
    async with hosting(bus, jobs, standby=True), BusClient(bus.url) as client:
        yield client
