"""The flags with which `runebus play` plays on a server, and what they ask it for."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import platformdirs
import uvloop
from cyclopts import Parameter, validators

from runebus.cli.flags.clocks import ClockFlags
from runebus.cli.flags.passwords import read_password
from runebus.cli.flags.store import StoreFlags
from runebus.cli.hooks import MatchFinder, MatchRequest, hooks_called
from runebus.cli.play.console_match import HUMAN
from runebus.client.urls import gateway_url
from runebus.errors import RunebusError
from runebus.host.deployment import find_deployment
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
    fee
        Agree to this entry fee. With --invite, play for the game's private pot.
    currency
        The currency of --fee.
    name
        Log in to this account. By default you are whoever played here last, or a new guest.
    token
        Play as this token's account.
    """

    server: Annotated[str | None, Parameter(env_var="RUNEBUS_SERVER")] = None
    invite: bool = False
    code: str | None = None
    deck: str | None = None
    fee: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None
    currency: str = "runes"
    name: Annotated[str | None, Parameter(env_var="RUNEBUS_NAME")] = None
    token: Annotated[str | None, Parameter(env_var="RUNEBUS_TOKEN")] = None

    def play(
        self,
        game: AnyGame,
        opponents: Sequence[str] | None,
        setup: dict[str, Any],
        match: str | None,
        store: StoreFlags,
        clocks: ClockFlags,
    ) -> None:
        from runebus.cli.play.remote import SavedLogin, play_remotely  # HTTP is slow to import.

        assert self.server is not None
        server = gateway_url(self.server)
        if match is not None and (self.invite or self.code or self.deck or self.fee or opponents):
            raise RunebusError(
                "--invite, --code, --deck, --fee and --vs are for a new match, and don't go with --match"
            )
        wanted = match or self._finder(game, server, opponents or (), setup or None, clocks)
        credentials = None if self.name is None else (self.name, read_password(is_new=False))
        saved = SavedLogin(store.data or platformdirs.user_data_path("runebus"), server)
        hint = StoreFlags(data=store.data).flags()
        uvloop.run(
            play_remotely(game, server, wanted, saved, credentials=credentials, token=self.token, hint=hint)
        )

    def _finder(
        self,
        game: AnyGame,
        server: str,
        opponents: Sequence[str],
        setup: dict[str, Any] | None,
        clocks: ClockFlags,
    ) -> MatchFinder:
        hooks = hooks_called("find_match", find_deployment().services.values())
        if not hooks:
            raise RunebusError("no service that finds matches is installed here; name a match with --match")
        request = MatchRequest(
            game.name,
            tuple(None if name == HUMAN else name for name in opponents),
            setup,
            self.invite,
            self.code,
            self.deck,
            f"runebus play {game.name} --server {shlex.quote(server)}",
            *clocks.read(),
            fee=None if self.fee is None else {self.currency.strip().lower(): self.fee} if self.fee else {},
        )
        # Runebus's own services come first, so a studio's takes their place.
        finder: MatchFinder = hooks[-1](request)
        return finder


OFFLINE = ServerFlags()
