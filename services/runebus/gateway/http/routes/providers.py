"""Signing in with an OpenID Connect provider, and linking one to an account."""

from contextlib import suppress
from typing import Annotated

from litestar import delete, get, post
from litestar.params import JSONBody, QueryParameter

from runebus.gateway.accounts.id_tokens import Identity
from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest
from runebus_contracts.gateway_http import Account, IdToken, Login, Provider


@get("/v1/providers", access="anyone")
async def list_providers(request: GatewayRequest) -> list[Provider]:
    """The OpenID Connect providers that players may sign in with."""
    return [Provider(*each) for each in request.gateway.id_tokens.client_ids.items()]


@post("/v1/logins/oidc", access="anyone")
async def sign_in(request: GatewayRequest, data: JSONBody[IdToken]) -> Login:
    """Log in with a provider's ID token. A person's first makes their account."""
    gateway, identity = request.gateway, await _identity(request, data)
    directory = gateway.logins.directory
    if (account := await directory.linked_to(identity.digest)) is None:
        await gateway.attempts.count_signup(request.address)
        account = await directory.create_linked(*identity, data.name)
    elif account.name is None and data.name is not None and not account.suspended:
        # A name that can't be used doesn't keep them out.
        with suppress(Denied):
            account = await directory.link(account.actor, *identity, data.name)
    return await gateway.logins.begin(account)


@get("/v1/account/links", access="player")
async def list_links(request: GatewayRequest) -> list[str]:
    """The issuers with which you can sign in."""
    return await request.gateway.logins.directory.links(request.user.actor)


@post("/v1/account/links", access="player", status_code=200)
async def link_provider(request: GatewayRequest, data: JSONBody[IdToken]) -> Account:
    """Let this ID token's holder sign in to your account. A guest keeps all that it has."""
    identity = await _identity(request, data)
    return await request.gateway.logins.directory.link(request.user.actor, *identity, data.name)


@delete("/v1/account/links", access="player")
async def unlink_provider(
    request: GatewayRequest, issuer: Annotated[str, QueryParameter(max_length=1_000)]
) -> None:
    """Stop signing in with a provider, unless it is your only way in."""
    await request.gateway.logins.directory.unlink(request.user.actor, issuer.strip().rstrip("/"))


async def _identity(request: GatewayRequest, data: IdToken) -> Identity:
    await request.gateway.attempts.count_address(request.address)
    return await request.gateway.id_tokens.identity(data.id_token, data.nonce)


ROUTES = [list_providers, sign_in, list_links, link_provider, unlink_provider]
