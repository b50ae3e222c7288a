import asyncio
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.extension.service import Reactor
from runebus.features.ledger.service import SERVICE as LEDGER_SERVICE
from runebus.host.running import hosting
from runebus.operations.spans import tracing
from runebus.operations.trace import trace
from runebus_contracts.ledger import Credit
from runebus_domain.kernel.reaction import SendCommand
from tests.support import tally
from tests.support.jobs import job_of, jobs_of
from tests.support.processes import json_lines, runebus
from tests.support.waiting import eventually
from tests.support.wire import ANN, CREATE, MATCH, add

WALLET = "wallet.0.ann"


@pytest.fixture
def saga(url, redis, client, worker):
    """Two moves, each of which a reactor rewards with runes."""

    async def play():
        bus = Bus(url, redis, BusSettings())
        prize = [SendCommand(WALLET, Credit(5, "mint", "prize", "move"))]
        reward = job_of(bus, Reactor("match", lambda record: prize, events=[tally.Added], name="prize"))
        async with hosting(bus, [reward, *jobs_of(LEDGER_SERVICE, bus)]):
            await client.send(MATCH, CREATE)
            await client.send(MATCH, add(), actor=ANN, id="first")
            await client.send(MATCH, add(), actor=ANN, id="second")
            await eventually(lambda: client.read(WALLET, after=1))
            await client.send(MATCH, add(0), actor=ANN, id="refused")

    return play


async def test_a_saga_is_found_by_its_id_its_correlation_or_any_of_its_steps(redis, saga):
    await saga()
    for name in ("second", f"{MATCH}@3", f"{WALLET}@2", WALLET):
        assert [record.cause() for record in await trace(redis, name)] == [f"{MATCH}@3", f"{WALLET}@2"]
    assert [record.error.code for record in await trace(redis, "refused")] == ["bad_amount"]
    assert await trace(redis, "add") == await trace(redis, f"{MATCH}@99") == []
    assert await trace(redis, "match.0.nowhere") == []


async def test_the_command_tells_each_step(url, saga):
    await saga()
    text = runebus("trace", "first", "--redis", url).stdout
    assert f"{WALLET}@1  service.prize  credit amount=5" in text
    assert "runes_credited amount=5" in text
    assert len(json_lines(runebus("trace", "first", "--json", "--redis", url).stdout)) == 2
    assert "no record has" in runebus("trace", "nothing", "--redis", url, status=1).stderr


async def test_a_saga_is_one_trace_at_an_otlp_collector(saga):
    spans = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            request = ExportTraceServiceRequest.FromString(
                self.rfile.read(int(self.headers["Content-Length"]))
            )
            spans.extend(
                span for each in request.resource_spans for scope in each.scope_spans for span in scope.spans
            )
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with tracing(f"http://127.0.0.1:{server.server_port}", "test"):
            await saga()
        await asyncio.to_thread(server.shutdown)

    moves = [span for span in spans if span.name == "match add"]
    credits = [span for span in spans if span.name == "wallet credit"]
    assert [(span.trace_id, span.parent_span_id) for span in credits] == [
        (span.trace_id, span.span_id) for span in moves
    ]
    assert len({span.trace_id for span in moves}) == 2
    assert {span.parent_span_id for span in moves} == {b""}
