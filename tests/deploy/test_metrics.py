import re
import sys
from contextlib import suppress

import httpx
from prometheus_client.parser import text_string_to_metric_families
from redis import Redis

from tests.deploy.tools import alerts, dashboard_queries
from tests.support.processes import RUNEBUS, until_ready
from tests.support.waiting import PATIENCE_SECONDS, wait_until


def test_every_metric_and_label_that_the_alerts_and_the_dashboard_name_is_exposed(own_server):
    with (
        until_ready(*RUNEBUS, "serve", "ledger", "--redis", own_server.url, "--port", 0) as service,
        httpx.Client(base_url=service.ready.split("http=")[1].split()[0], timeout=PATIENCE_SECONDS) as web,
        Redis.from_url(own_server.url) as redis,
    ):

        def missing():
            families = text_string_to_metric_families(web.get("/metrics").text)
            exposed = {
                each.name: {*each.labels, "instance"} for family in families for each in family.samples
            }
            return [
                name for name, labels in named_in_queries() if name not in exposed or labels - exposed[name]
            ]

        # Some counts appear only with their first command or restart. A key of the wrong type causes one.
        redis.set("rb:{wallet.0}:dead", "")
        redis.xadd("rb:{wallet.0}:commands", {"json": "{}"})
        wait_until(lambda: "runebus_subscriber_restarts_total" not in missing())
        redis.delete("rb:{wallet.0}:dead")
        with suppress(TimeoutError):
            wait_until(lambda: not missing())
        assert missing() == []


def named_in_queries():
    # The library reads a process's own figures from /proc.
    prefixes = "runebus|process" if sys.platform == "linux" else "runebus"
    for query in (*alerts().values(), *dashboard_queries()):
        grouped = " ".join(re.findall(r"\b(?:by|on) \(([^)]*)\)", query))
        labels = {*re.findall(r"\w+", grouped), *re.findall(r'(\w+)!?="', query)}
        yield from ((name, labels) for name in re.findall(rf"\b(?:{prefixes})_\w+", query))
