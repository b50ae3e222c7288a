"""`runebus play --server`: log in, find a match, and play it."""

import hashlib
import os
import shlex
from pathlib import Path
from typing import Any

import msgspec

from runebus.archive.storage.durable import durable_file
from runebus.cli.hooks import MatchFinder
from runebus.cli.output.printing import say
from runebus.cli.play.keyboard import Keyboard
from runebus.cli.play.remote_match import RemoteMatch
from runebus.client.gateway import GatewayClient, Login, Refused
from runebus.errors import RunebusError
from runebus.host.content.data import read_data
from runebus.host.content.text import FileError
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.mismatch import Mismatch, read_as
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.versions import game_under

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
    wanted: MatchFinder | str,
    saved: SavedLogin,
    *,
    credentials: tuple[str, str] | None,
    token: str | None,
    hint: str,
) -> None:
    """`wanted` is a match, or what finds one. `hint` has the flags for playing on."""
    login = None if token or credentials else saved.read()
    async with GatewayClient(
        server, login=login, token=token, timeout=TIMEOUT_SECONDS, on_login=saved.write
    ) as client:
        if credentials is not None:
            await client.log_in(*credentials)
        account = await _account(client, may_be_guest=not token)
        say(f"Playing on {server} as {account['name'] or 'a guest'} ({account['actor']}).")
        join = f"runebus play {game.name} --server {shlex.quote(server)}"
        stream = wanted if isinstance(wanted, str) else await wanted(client)
        facts = (await client.get(f"/v1/streams/{stream}", include="view")).get("match") or {}
        # The prompt needs the match's own commands. If these rules are older, it says so at the first move.
        version = game_under({game.name: game}, game.name, min(facts.get("rules", 1), game.rules))
        match = RemoteMatch(client, version, stream, Keyboard())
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
