from runebus.extension import Service
from runebus.host import jobs
from runebus.host.deployment import Deployment, find_deployment
from runebus.host.games import GAMES

# Every service but the matches' own.
FEATURES = [name for name in find_deployment().services if name != "match"]


def deployment_with(games=GAMES):
    """The installed services, and just these games."""
    return Deployment(find_deployment().services.values(), games)


def jobs_of(service, bus, games=GAMES):
    """A service's jobs, beside the installed services and with these games."""
    services = {**find_deployment().services, service.name: service}
    return jobs.jobs_of(service, bus, Deployment(services.values(), {**GAMES, **games}))


def job_of(bus, reactor):
    (job,) = jobs_of(Service(reactor.name, reactors=[reactor]), bus)
    return job
