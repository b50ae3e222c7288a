"""The gateway's HTTP side, and the login that both sides use."""

import asyncio
import copy
import re
import ssl
import time
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import httpx
import msgspec

from runebus.client.errors import Refused
from runebus.client.urls import gateway_url
from runebus.errors import RunebusError
from runebus.store.retries import retry
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import GatewayCode, Problem
from runebus_contracts.gateway_http import Login, RefreshRequest

# A refresh may fix these: after a change of the gateway's secret, only refresh tokens still work.
STALE_TOKEN = (GatewayCode.TOKEN_EXPIRED, GatewayCode.UNAUTHENTICATED)

_TOKENS = "/v1/tokens"
_SAFE_TO_REPEAT = (_TOKENS, "/v1/logins/oidc", "/v1/account/links")


class GatewayUnavailable(RunebusError):
    pass


class _WrongAddress(GatewayUnavailable):
    """Asking again won't help."""


@cache
def _trusted() -> ssl.SSLContext:
    """Shared, since reading the authorities' certificates is slow."""
    return httpx.create_ssl_context()


class Api:
    def __init__(
        self,
        url: str,
        login: Login | None,
        token: str | None,
        timeout: float,
        on_login: Callable[[Login], None],
    ) -> None:
        self.url = gateway_url(url)
        if token is not None and not re.fullmatch(r"[!-~]{1,1024}", token := token.strip()):
            raise RunebusError("that is not a token: `runebus player token` prints one")
        self.login = login
        self.token = token if login is None else login.token
        self._timeout = timeout
        self._on_login = on_login
        self._has_answered = False
        try:
            self._http = httpx.AsyncClient(base_url=self.url, timeout=timeout, verify=_trusted())
        except (httpx.InvalidURL, UnicodeError) as error:
            raise RunebusError(f"{url!r} is not a valid URL: {error}") from None

    def keep(self, answer: Any) -> Login:
        self.login = login = msgspec.convert(answer, Login)
        self.token = login.token
        self._on_login(login)
        return login

    async def refresh(self) -> None:
        if self.login is None:
            raise Refused(Refusal(GatewayCode.UNAUTHENTICATED, "log in first, or give a token that is valid"))
        refresh_token = self.login.refresh_token
        answer = await self.request("POST", _TOKENS, RefreshRequest(refresh_token))
        # The player may have logged out by the time the answer comes.
        if self.login is not None and self.login.refresh_token == refresh_token:
            self.keep(answer)

    def hand_over(self) -> "Api":
        """Forgets the login. The copy that it gives still has it, and tells nobody of a refresh."""
        leaving = copy.copy(self)
        leaving._on_login = lambda login: None
        self.login = self.token = None
        return leaving

    async def request(
        self, method: str, path: str, body: Any = None, query: Mapping[str, Any] | None = None
    ) -> Any:
        """What is safe to repeat is repeated until the timeout, while the gateway is away or busy."""
        is_safe = method in ("GET", "DELETE") or path.endswith((*_SAFE_TO_REPEAT, "/commands", "/forks"))
        deadline = time.monotonic() + self._timeout
        may_refresh = self.login is not None and path != _TOKENS
        attempt = partial(self._once, method, path, body, query or {})

        def give_up_unless_safe(error: Exception) -> None:
            if not is_safe or isinstance(error, _WrongAddress) or time.monotonic() >= deadline:
                raise error

        while True:
            answer = await retry(attempt, (GatewayUnavailable,), give_up_unless_safe)
            if not isinstance(answer, Problem):
                return answer
            if answer.error.code in STALE_TOKEN and may_refresh:
                may_refresh = False
                await self.refresh()
            elif (
                is_safe
                and answer.retry_after is not None
                and time.monotonic() + answer.retry_after < deadline
            ):
                await asyncio.sleep(answer.retry_after)
            else:
                raise Refused(answer.error)

    async def close(self) -> None:
        await self._http.aclose()

    async def _once(self, method: str, path: str, body: Any, query: Mapping[str, Any]) -> Any:
        headers = {"content-type": "application/json"}
        if self.token is not None:
            headers["authorization"] = f"Bearer {self.token}"
        try:
            content = None if body is None else msgspec.json.encode(body)
        except (TypeError, ValueError, RecursionError) as error:
            raise Refused(Refusal(Code.BAD_JSON, f"the body can't be sent: {type(error).__name__}")) from None
        given = {name: value for name, value in query.items() if value is not None}
        try:
            response = await self._http.request(
                method, path, content=content, params=given or None, headers=headers
            )
        except httpx.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise _WrongAddress(f"the certificate of {self.url} isn't trusted: {error}") from None
            raise GatewayUnavailable(
                f"can't reach the gateway at {self.url}: {type(error).__name__}"
            ) from None
        try:
            if response.is_success:
                answer = msgspec.json.decode(response.content or b"null")
            else:
                answer = msgspec.json.decode(response.content, type=Problem)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise self._not_a_gateway(response) from None
        self._has_answered = True
        return answer

    def _not_a_gateway(self, response: httpx.Response) -> GatewayUnavailable:
        cause = f"{self.url} answered {response.status_code}, and not as a gateway does"
        if response.has_redirect_location:
            cause += f": it redirects to {response.headers['location'][:200]!r}"
        # A proxy may say anything while a gateway that we have heard from restarts.
        may_pass = self._has_answered or response.is_server_error or response.status_code in (408, 429)
        return GatewayUnavailable(cause) if may_pass else _WrongAddress(cause)
