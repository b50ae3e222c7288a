import asyncio
import itertools
import secrets
import time
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping
from typing import Any, Self

import msgspec

from runebus.client.errors import OutcomeUnknown, Refused
from runebus.client.gateway.api import Api
from runebus.client.gateway.channel import Channel
from runebus_contracts.gateway import GatewayCode, MatchIntro, Outcome, Part, Send, Update
from runebus_contracts.gateway_http import Account, Credentials, IdToken, Login
from runebus_contracts.messages import Command


class GatewayClient:
    """One player's client. Use it as `async with GatewayClient(url) as client`.

    Give it a `login` that `on_login` saved, or a bare `token`, or else log in with one of its methods.
    """

    def __init__(
        self,
        url: str,
        *,
        login: Login | None = None,
        token: str | None = None,
        timeout: float = 30.0,
        on_login: Callable[[Login], None] = lambda login: None,
    ) -> None:
        self.timeout = timeout
        self._api = Api(url, login, token, timeout, on_login)
        self._channel = Channel(self._api)
        self._id_prefix = secrets.token_hex(6)
        self._id_numbers = itertools.count(1)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._channel.close()
        await self._api.close()

    @property
    def login(self) -> Login | None:
        return self._api.login

    def now(self) -> int:
        """The server's time in ms since 1970, for countdowns. Until a socket has opened, it is our own."""
        return time.time_ns() // 10**6 + self._channel.ahead

    async def join_as_guest(self) -> Login:
        return await self._begin("/v1/guests", None)

    async def register(self, name: str, password: str) -> Login:
        return await self._begin("/v1/accounts", Credentials(name, password))

    async def log_in(self, name: str, password: str) -> Login:
        return await self._begin("/v1/logins", Credentials(name, password))

    async def sign_in(self, id_token: str, name: str | None = None, nonce: str | None = None) -> Login:
        """Log in with an OpenID Connect provider's ID token. `name` is for an account that has none."""
        return await self._begin("/v1/logins/oidc", IdToken(id_token, name, nonce))

    async def link(self, id_token: str, name: str | None = None, nonce: str | None = None) -> Account:
        """Let the ID token's holder sign in to this account. A guest keeps all that it has."""
        answer = await self.request("POST", "/v1/account/links", IdToken(id_token, name, nonce))
        return self._keep_account(answer)

    async def upgrade(self, name: str, password: str) -> Account:
        """Give a guest a name and a password."""
        answer = await self.request("PUT", "/v1/account/credentials", Credentials(name, password))
        return self._keep_account(answer)

    async def log_out(self, *, everywhere: bool = False) -> None:
        """The client forgets the login at once. It raises if the gateway couldn't be made to end it too."""
        leaving = self._api.hand_over()
        await self._channel.close()
        try:
            await leaving.request("DELETE", "/v1/logins", query={"everywhere": everywhere})
        except Refused as refused:
            # This login has ended already, which says nothing of the others.
            if everywhere or refused.refusal.code != GatewayCode.UNAUTHENTICATED:
                raise

    async def send(
        self,
        stream: str,
        command: Command | Mapping[str, Any],
        *,
        id: str | None = None,
        expect: int | None = None,
        timeout: float | None = None,
    ) -> Outcome:
        """Send a command, again and again under one `id` if need be, and return its outcome.

        A refusal is an outcome with an `error`. Raises `OutcomeUnknown` after `timeout` seconds.
        """
        if id is None:
            id = f"{self._id_prefix}-{next(self._id_numbers)}"
        body: Any = command if isinstance(command, Command | dict) else dict(command)
        try:
            async with asyncio.timeout(self.timeout if timeout is None else timeout):
                return await self._channel.send(Send(id, stream, body, expect))
        except TimeoutError:
            raise OutcomeUnknown(stream, id, f"the gateway at {self._api.url} is away or busy") from None

    def follow(
        self,
        stream: str,
        *,
        after: int | None = None,
        include: Iterable[Part] = (),
        on_intro: Callable[[MatchIntro], None] | None = None,
    ) -> AsyncGenerator[Update, None]:
        """Each update after version `after`, or the present and all that follows, with no gap or repeat.

        `on_intro` gets a match's intro, before any update.
        """
        return self._channel.follow(stream, after, include, on_intro)

    async def get(self, path: str, **query: Any) -> Any:
        """Any query, as plain JSON. Raises `Refused` and `GatewayUnavailable`."""
        return await self._api.request("GET", path, query=query)

    async def request(self, method: str, path: str, body: Any = None) -> Any:
        return await self._api.request(method, path, body)

    def _keep_account(self, answer: Any) -> Account:
        if self.login is not None:
            self._api.keep(msgspec.to_builtins(self.login) | {"account": answer})
        return msgspec.convert(answer, Account)

    async def _begin(self, path: str, body: Credentials | IdToken | None) -> Login:
        answer = await self._api.request("POST", path, body)
        # A socket serves one player.
        await self._channel.close()
        return self._api.keep(answer)
