"""`runebus play --server`: log in, find a match, and play it."""

import asyncio
import hashlib
import os
import shlex
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

import msgspec

from runebus.archive.storage.durable import durable_file
from runebus.cli.output.printing import say
from runebus.cli.play.keyboard import Keyboard
from runebus.cli.play.remote_match import RemoteMatch
from runebus.client.gateway import GatewayClient, Login, Refused
from runebus.errors import RunebusError
from runebus.host.content.data import read_data
from runebus.host.content.text import FileError
from runebus.tasks import cancel_all
from runebus_contracts import matchmaking
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.matchmaking_tickets import MatchmakingCode
from runebus_contracts.messages import Command, type_name
from runebus_contracts.mismatch import Mismatch, read_as
from runebus_domain.kernel.game import AnyGame

KEEP_TICKET_SECONDS = 10
TIMEOUT_SECONDS = 15


class SavedLogin:
    """One for each server, in a file that only the user can read: it is a guest's only way back in."""

    def __init__(self, data: Path, server: str) -> None:
        self._path = (
            data / "logins" / f"{hashlib.sha256(os.fsencode(server.rstrip('/'))).hexdigest()[:16]}.json"
        )

    def read(self) -> Login | None:
        if not self._path.exists():
            return None
        try:
            return read_as(read_data(self._path), Login)
        except (FileError, Mismatch) as error:
            cause = error if isinstance(error, FileError) else f"{self._path}: {error}"
            raise RunebusError(f"can't read the saved login {cause}. Delete it to start anew") from None

    def write(self, login: Login) -> None:
        try:
            with durable_file(self._path) as file:
                file.write(msgspec.json.encode(login))
        except OSError as error:
            raise RunebusError(
                f"can't save the login in {self._path.parent}: {error.strerror}. "
                "Name another folder with --data DIR"
            ) from None


async def play_remotely(
    game: AnyGame,
    server: str,
    wanted: Command | str,
    saved: SavedLogin,
    *,
    credentials: tuple[str, str] | None,
    token: str | None,
    hint: str,
) -> None:
    """`wanted` is a match, or the command that asks for one. `hint` has the flags for playing on."""
    login = None if token or credentials else saved.read()
    async with GatewayClient(
        server, login=login, token=token, timeout=TIMEOUT_SECONDS, on_login=saved.write
    ) as client:
        if credentials is not None:
            await client.log_in(*credentials)
        account = await _account(client, may_be_guest=not token)
        say(f"Playing on {server} as {account['name'] or 'a guest'} ({account['actor']}).")
        join = f"runebus play {game.name} --server {shlex.quote(server)}"
        stream = wanted if isinstance(wanted, str) else await _find_match(client, wanted, join)
        match = RemoteMatch(client, game, stream, Keyboard())
        await match.run()
        if not match.is_finished:
            say(f"\nThe match goes on: {join} --match {stream}{hint}")


async def _account(client: GatewayClient, *, may_be_guest: bool) -> Any:
    if may_be_guest and client.login is None:
        await client.join_as_guest()
    try:
        return await client.get("/v1/account")
    except Refused as refused:
        if refused.refusal.code != GatewayCode.UNAUTHENTICATED or not may_be_guest:
            raise
    say("The saved login has ended, so you are a new guest. To log in, give --name.")
    return msgspec.to_builtins((await client.join_as_guest()).account)


async def _find_match(client: GatewayClient, request: Command, join: str) -> str:
    outcome = await client.send(matchmaking.KIND, request)
    if outcome.error is not None:
        is_twice = outcome.error.code == MatchmakingCode.TICKET_OPEN
        raise RunebusError(outcome.error.message + ". A second player here needs --data or --name" * is_twice)
    assert outcome.version is not None
    keeping = asyncio.create_task(_keep_ticket(client))
    try:
        async with aclosing(client.follow(matchmaking.KIND, after=outcome.version - 1)) as updates:
            while True:
                for event in (await anext(updates)).events:
                    if event["type"] == type_name(matchmaking.TicketMatched):
                        return str(event["match"])
                    if event["type"] == type_name(matchmaking.TicketClosed):
                        raise RunebusError(f"no match: {event['message']}")
                    if event["type"] == type_name(matchmaking.TicketIssued):
                        is_host = isinstance(request, matchmaking.Invite)
                        say(
                            f"Have your guest run: {join} --code {event['code']}"
                            if is_host
                            else "Finding a match..."
                        )
    except asyncio.CancelledError:
        with suppress(RunebusError):
            await client.send(matchmaking.KIND, matchmaking.CancelTicket(), timeout=2)
        raise
    finally:
        await cancel_all([keeping])


async def _keep_ticket(client: GatewayClient) -> None:
    while True:
        await asyncio.sleep(KEEP_TICKET_SECONDS)
        with suppress(RunebusError):
            await client.send(matchmaking.KIND, matchmaking.KeepTicket())
