"""What /metrics answers: this process's metrics, and the store's as they are now."""

from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.bus.metrics import REGISTRY
from runebus.operations.status import Status, read_status


async def exposition(redis: Redis, health: Mapping[str, bool]) -> bytes:
    try:
        status = await read_status(redis)
    except RedisError:
        status = None
    moment = CollectorRegistry()
    moment.register(_Moment(status, health))
    return generate_latest(REGISTRY) + generate_latest(moment)


class _Moment(Collector):
    def __init__(self, status: Status | None, health: Mapping[str, bool]) -> None:
        self._status = status
        self._health = health

    def collect(self) -> Iterator[Metric]:
        status = self._status
        yield _gauge(
            "duty_healthy",
            "1 while its subscribers read here",
            "duty",
            {(job,): is_up for job, is_up in self._health.items()},
        )
        yield _gauge("store_up", "1 if the store answered as a primary", "", {(): status is not None})
        if status is None:
            return
        yield _gauge(
            "problem",
            "1 for each problem in the verdict of `runebus status`",
            "cause name",
            {(problem.cause, problem.service): 1 for problem in status.problems},
        )
        yield _gauge("problems", "Problems in that verdict", "", {(): len(status.problems)})
        posts = {(lag.job, lag.partition): lag for lag in status.jobs}
        by_post = "duty partition"
        yield _gauge(
            "lag_seconds",
            "Age of the oldest unread entry",
            by_post,
            {key: lag.seconds for key, lag in posts.items()},
        )
        yield _gauge(
            "backlog_entries",
            "Unread entries, up to 1,000",
            by_post,
            {key: lag.backlog for key, lag in posts.items()},
        )
        yield _gauge(
            "served",
            "1 while a process holds its lease",
            by_post,
            {key: bool(lag.owner) for key, lag in posts.items()},
        )
        yield _gauge("dead_letters", "Dead letters", "", {(): sum(status.dead_letters.values())})
        yield _gauge("stuck_sagas", "Sagas that wait too long, up to 100", "", {(): len(status.stuck)})
        yield _gauge(
            "store_warnings", "Ways in which the store could lose data", "", {(): len(status.warnings)}
        )
        if not status.server.has_info:
            return
        yield _gauge("store_memory_bytes", "Memory that Redis uses", "", {(): status.server.used_memory})
        yield _gauge("store_max_memory_bytes", "Its limit, or 0", "", {(): status.server.max_memory})


def _gauge(name: str, meaning: str, labels: str, values: Mapping[tuple[str, ...], float]) -> Metric:
    family = GaugeMetricFamily(f"runebus_{name}", meaning, labels=labels.split())
    for label_values, value in values.items():
        family.add_metric(label_values, value)
    return family
