"""The gateway's HTTP side, and the login that both sides use."""

import asyncio
import re
import time
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

import httpx
import msgspec

from runebus.bus.backoff import Backoff
from runebus.client.errors import Refused
from runebus.errors import RunebusError
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import GatewayCode, Problem
from runebus_contracts.gateway_http import Login, RefreshRequest

# A refresh may mend these: after a change of the gateway's secret, only refresh tokens still work.
STALE_TOKEN = (GatewayCode.TOKEN_EXPIRED, GatewayCode.UNAUTHENTICATED)

_TOKENS = "/v1/tokens"


class GatewayUnavailable(RunebusError):
    pass


class Api:
    def __init__(
        self,
        url: str,
        login: Login | None,
        token: str | None,
        timeout: float,
        on_login: Callable[[Login], None],
    ) -> None:
        try:
            is_http = urlsplit(url).scheme in ("http", "https") and bool(httpx.URL(url).host)
        except (ValueError, httpx.InvalidURL):
            is_http = False
        if not is_http:
            raise RunebusError(f"a gateway's URL is like http://127.0.0.1:8470, not {url!r}")
        if token is not None and not re.fullmatch(r"[!-~]{1,1024}", token := token.strip()):
            raise RunebusError("that is not a token: `runebus player token` prints one")
        self.url = url.rstrip("/")
        self.login = login
        self.token = token if login is None else login.token
        self._timeout = timeout
        self._on_login = on_login
        self._http = httpx.AsyncClient(base_url=self.url, timeout=timeout, verify=url.startswith("https"))

    def keep(self, answer: Any) -> Login:
        self.login = login = msgspec.convert(answer, Login)
        self.token = login.token
        self._on_login(login)
        return login

    async def refresh(self) -> None:
        if self.login is None:
            raise Refused(Refusal(GatewayCode.UNAUTHENTICATED, "log in first, or give a token that is valid"))
        self.keep(await self.request("POST", _TOKENS, RefreshRequest(self.login.refresh_token)))

    async def request(
        self, method: str, path: str, body: Any = None, query: Mapping[str, Any] | None = None
    ) -> Any:
        """What is safe to repeat is repeated until the timeout, while the gateway is away or busy."""
        is_safe = method == "GET" or path == _TOKENS or path.endswith(("/commands", "/forks"))
        deadline, backoff = time.monotonic() + self._timeout, Backoff()
        may_refresh = self.login is not None and path != _TOKENS
        while True:
            try:
                answer = await self._once(method, path, body, query or {})
            except GatewayUnavailable:
                if not is_safe or time.monotonic() >= deadline:
                    raise
                await backoff.wait()
                continue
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
            raise GatewayUnavailable(
                f"can't reach the gateway at {self.url}: {type(error).__name__}"
            ) from None
        try:
            if response.is_success:
                return msgspec.json.decode(response.content or b"null")
            return msgspec.json.decode(response.content, type=Problem)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise GatewayUnavailable(
                f"{self.url} answered {response.status_code}, and not as a gateway does"
            ) from None
