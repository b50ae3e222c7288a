"""Each service's jobs, by its name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from runebus.archive.archiver.service import archive_jobs
from runebus.archive.archiver.settings import ArchiveSettings
from runebus.bus.job import Bus, Job
from runebus.client import BusClient
from runebus.host.deployment import ANALYTICS, ARCHIVE, Deployment, find_deployment
from runebus.host.jobs import jobs_of
from runebus.host.running import hosting


def jobs_named(
    name: str, bus: Bus, deployment: Deployment, retention: ArchiveSettings | None = None
) -> list[Job]:
    """The gateway has none."""
    if name == ARCHIVE:
        return archive_jobs(bus, retention)
    if name == ANALYTICS:
        from runebus.analytics.service import analytics_jobs  # Most commands have no use for it.

        return analytics_jobs(bus, deployment)
    return jobs_of(deployment.services[name], bus, deployment) if name in deployment.services else []


@asynccontextmanager
async def client_with_services(bus: Bus, *names: str) -> AsyncIterator[BusClient]:
    """A client whose commands get answered. If one of these services isn't running, this process runs it."""
    deployment = find_deployment()
    jobs = [job for name in names for job in jobs_named(name, bus, deployment)]
    async with hosting(bus, jobs, standby=True), BusClient(bus.url) as client:
        yield client
