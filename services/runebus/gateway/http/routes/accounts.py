from typing import Annotated

from litestar import delete, get, post, put
from litestar.params import FromQuery, JSONBody, QueryParameter

from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest
from runebus.gateway.http.routes import providers
from runebus_contracts.gateway import MAX_PAGE, GatewayCode
from runebus_contracts.gateway_http import Account, Credentials, Login, PasswordChange, RefreshRequest


@post("/v1/guests", access="anyone")
async def create_guest(request: GatewayRequest) -> Login:
    """Make an account with no name, and log in to it."""
    gateway = request.gateway
    await gateway.attempts.count_signup(request.address)
    return await gateway.logins.begin(await gateway.logins.directory.create())


@post("/v1/accounts", access="anyone")
async def register(request: GatewayRequest, data: JSONBody[Credentials]) -> Login:
    """Make an account with a name and a password, and log in to it."""
    gateway = request.gateway
    await gateway.attempts.count_signup(request.address)
    return await gateway.logins.begin(await gateway.logins.directory.create(data.name, data.password))


@post("/v1/logins", access="anyone")
async def log_in(request: GatewayRequest, data: JSONBody[Credentials]) -> Login:
    """Log in with a name and a password."""
    return await request.gateway.logins.begin(await _check_password(request, data.name, data.password))


@post("/v1/tokens", access="anyone")
async def refresh_token(request: GatewayRequest, data: JSONBody[RefreshRequest]) -> Login:
    """Get a new token, and extend the login."""
    return await request.gateway.logins.refresh(data.refresh_token)


@delete("/v1/logins", access="player")
async def log_out(request: GatewayRequest, everywhere: FromQuery[bool] = False) -> None:
    """Revoke this login's tokens, or those of all your logins."""
    logins, viewer = request.gateway.logins, request.user
    await (
        logins.directory.end_logins(viewer.actor) if everywhere else logins.end(viewer.actor, viewer.login)
    )


@get("/v1/account", access="player")
async def read_account(request: GatewayRequest) -> Account:
    """Your account."""
    return await request.gateway.logins.directory.get(request.user.actor)


@put("/v1/account/credentials", access="player")
async def upgrade_guest(request: GatewayRequest, data: JSONBody[Credentials]) -> Account:
    """Give a guest a name and a password. It keeps all that it has."""
    gateway = request.gateway
    directory, actor = gateway.logins.directory, request.user.actor
    # One who has only linked a provider has no name yet, and may take one.
    if not (await directory.get(actor)).guest and not await directory.links(actor):
        raise Denied(GatewayCode.NOT_A_GUEST, "only a guest can upgrade")
    await gateway.attempts.count_login(request.address, actor)
    return await directory.upgrade(actor, data.name, data.password)


@put("/v1/account/password", access="player")
async def change_password(request: GatewayRequest, data: JSONBody[PasswordChange]) -> Login:
    """Change your password. Every login ends, and you get a new one."""
    logins = request.gateway.logins
    name = (await logins.directory.get(request.user.actor)).name
    account = await _check_password(request, name or "", data.password)
    await logins.directory.set_password(account.actor, data.new_password)
    return await logins.begin(account)


@get("/v1/names", access="player", scope="read")
async def read_names(
    request: GatewayRequest, actor: Annotated[list[str], QueryParameter(max_items=MAX_PAGE)]
) -> dict[str, str | None]:
    """Each name: null for a guest, a bot, an erased player and, except to staff, a suspended one."""
    return await request.gateway.logins.directory.names(
        actor, suspended=request.user.role in ("support", "operator")
    )


async def _check_password(request: GatewayRequest, name: str, password: str) -> Account:
    gateway = request.gateway
    await gateway.attempts.count_login(request.address, name)
    account = await gateway.logins.directory.check_password(name, password)
    await gateway.attempts.forgive(request.address, name)
    return account


ROUTES = [
    create_guest,
    register,
    log_in,
    refresh_token,
    log_out,
    read_account,
    upgrade_guest,
    change_password,
    read_names,
    *providers.ROUTES,
]
