"""A span for each command. Trace ids derive from correlations, so a saga is one trace across processes."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator

from runebus.bus.worker.reporting import TRACERS, outcome_of
from runebus_contracts.record import Record


class _Ids(RandomIdGenerator):
    """Random, but for the next span if that is a trace's root."""

    root: tuple[int, int] | None = None

    def generate_trace_id(self) -> int:
        return self.root[0] if self.root else super().generate_trace_id()

    def generate_span_id(self) -> int:
        return self.root[1] if self.root else super().generate_span_id()


@contextmanager
def tracing(endpoint: str, service: str) -> Iterator[None]:
    """Export to an OTLP/HTTP collector, such as http://127.0.0.1:4318."""
    ids = _Ids()
    provider = TracerProvider(resource=Resource.create({"service.name": service}), id_generator=ids)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{endpoint.rstrip('/')}/v1/traces")))
    tracer = provider.get_tracer("runebus")

    def record_span(record: Record) -> None:
        digest = hashlib.blake2b(record.correlation.encode(), digest_size=24).digest()
        root = int.from_bytes(digest[:16]), int.from_bytes(digest[16:])
        is_root = not record.retry and record.correlation == f"{record.stream}@{record.version}"
        ids.root = root if is_root else None
        parent = trace.SpanContext(
            *root, is_remote=True, trace_flags=trace.TraceFlags(trace.TraceFlags.SAMPLED)
        )
        # Only an accepted command's type is one of ours. A refused one's is whatever its sender wrote.
        name = record.command["type"] if record.ok else "refused"
        span = tracer.start_span(
            f"{record.stream.partition('.')[0]} {name}",
            trace.set_span_in_context(trace.INVALID_SPAN if is_root else trace.NonRecordingSpan(parent)),
            trace.SpanKind.CONSUMER,
            attributes={
                "runebus.correlation": record.correlation,
                "runebus.stream": record.stream,
                "runebus.version": record.version,
                "runebus.outcome": outcome_of(record),
                "runebus.code": record.error.code if record.error else "",
            },
            start_time=record.at * 10**6,
        )
        if outcome_of(record) == "dead_letter":
            span.set_status(trace.StatusCode.ERROR)
        span.end()

    TRACERS.append(record_span)
    try:
        yield
    finally:
        TRACERS.remove(record_span)
        provider.shutdown()
