"""An account that is linked to an OpenID Connect provider, which is a mock on loopback."""

from contextlib import AsyncExitStack, asynccontextmanager, suppress

from runebus.client.gateway import GatewayClient
from runebus.extension import RunebusError
from runebus.operations.http.server import serving
from tests.compatibility.driving import PASSWORD
from tests.support.provider import CLIENT_ID, Provider
from tests.support.waiting import eventually

# A link is stored under its issuer, so the port can never change. It is below those that the system hands
# out, and a gateway calls it only during a sign-in, when the mock has it.
PORT = 18_471
ISSUER = f"http://127.0.0.1:{PORT}"
FLAGS = ("--oidc", f"{ISSUER}={CLIENT_ID}")


async def live_through(stage):
    async with _provider() as provider, GatewayClient(stage.gateway) as client:
        await client.log_in("test-eve", PASSWORD)
        await client.link(provider.token("eve-at-provider"))
    return {}


def questions(cast, facts):
    return [("player", "show", cast["eve"])]


async def carry_on(stage, facts):
    async with _provider() as provider, GatewayClient(stage.gateway, timeout=60) as client:
        assert (await client.sign_in(provider.token("eve-at-provider"))).account.actor == stage.cast["eve"]


@asynccontextmanager
async def _provider():
    provider = Provider()
    provider.issuer = ISSUER
    async with AsyncExitStack() as stack:

        async def listens():
            # A test in another process may have the port for a moment.
            with suppress(RunebusError):
                return await stack.enter_async_context(serving(provider.app, "127.0.0.1", PORT))

        await eventually(listens)
        yield provider
