"""The flags with which `runebus play` plays on a server, and what they ask it for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import platformdirs
import uvloop
from cyclopts import Parameter

from runebus.cli.flags.passwords import read_password
from runebus.cli.flags.store import StoreFlags
from runebus.cli.play.console_match import HUMAN
from runebus.client.urls import gateway_url
from runebus.errors import RunebusError
from runebus_contracts import matchmaking
from runebus_contracts.messages import Command
from runebus_domain.kernel.game import AnyGame


@Parameter(name="*", group="Across the network")
@dataclass(frozen=True, kw_only=True)
class ServerFlags:
    """
    Parameters
    ----------
    server
        A gateway, as in http://127.0.0.1:8470. There, --vs human joins the casual queue.
    invite
        Open a private match, and print its code.
    code
        Join the private match that has this code.
    deck
        The name of one of your decks.
    name
        Log in to this account. By default you are whoever played here last, or a new guest.
    token
        Play as this token's account.
    """

    server: Annotated[str | None, Parameter(env_var="RUNEBUS_SERVER")] = None
    invite: bool = False
    code: str | None = None
    deck: str | None = None
    name: Annotated[str | None, Parameter(env_var="RUNEBUS_NAME")] = None
    token: Annotated[str | None, Parameter(env_var="RUNEBUS_TOKEN")] = None

    def play(
        self,
        game: AnyGame,
        opponents: Sequence[str] | None,
        setup: dict[str, Any],
        match: str | None,
        store: StoreFlags,
    ) -> None:
        from runebus.cli.play.remote import SavedLogin, play_remotely  # HTTP is slow to import.

        assert self.server is not None
        server = gateway_url(self.server)
        if match is not None and (self.invite or self.code or self.deck or opponents):
            raise RunebusError(
                "--invite, --code, --deck and --vs are for a new match, and don't go with --match"
            )
        wanted = match or self._request(game, opponents or (), setup or None)
        credentials = None if self.name is None else (self.name, read_password(is_new=False))
        saved = SavedLogin(store.data or platformdirs.user_data_path("runebus"), server)
        hint = StoreFlags(data=store.data).flags()
        uvloop.run(
            play_remotely(game, server, wanted, saved, credentials=credentials, token=self.token, hint=hint)
        )

    def _request(self, game: AnyGame, opponents: Sequence[str], setup: dict[str, Any] | None) -> Command:
        seats, kinds = len(opponents) + 1 if opponents else None, set(opponents)
        if self.code is not None:
            if self.invite or opponents or setup:
                raise RunebusError(
                    "the host chooses the terms: --code doesn't go with --invite, --vs or --setup"
                )
            if len(code := self.code.strip()) != matchmaking.CODE_LENGTH or not code.isalnum():
                raise RunebusError(f"a code is {matchmaking.CODE_LENGTH} letters and digits, not {code!r}")
            return matchmaking.AcceptInvitation(code, self.deck)
        if self.invite:
            bots = tuple(name for name in opponents if name != HUMAN)
            return matchmaking.Invite(game.name, seats, self.deck, setup, bots)
        if len(kinds) > 1 or (HUMAN in kinds and setup):
            raise RunebusError("to mix opponents, or to choose the setup against a human, add --invite")
        if HUMAN in kinds:
            return matchmaking.JoinQueue(game.name, seats=seats, deck=self.deck, bots=False)
        return matchmaking.PlayBot(game.name, next(iter(kinds), None), seats, self.deck, setup)


OFFLINE = ServerFlags()
