"""One address that leads to whichever server is the primary, as a managed service's does."""

import asyncio
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace

from runebus.tasks import cancel_all
from tests.cluster.servers import HOST, LOGIN


@asynccontextmanager
async def endpoint_for(node):
    """Setting `.node` redirects new connections. Open ones stay where they are, as after a change in DNS."""
    endpoint, relays = SimpleNamespace(node=node), []

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        try:
            far_reader, far_writer = await asyncio.open_connection(HOST, endpoint.node.port)
            try:
                await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
            finally:
                far_writer.close()
        except OSError:
            pass
        finally:
            writer.close()

    server = await asyncio.start_server(lambda *ends: relays.append(asyncio.create_task(relay(*ends))), HOST)
    endpoint.url = f"redis://{LOGIN}{HOST}:{server.sockets[0].getsockname()[1]}"
    try:
        yield endpoint
    finally:
        server.close()
        await cancel_all(relays)
