from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime

from cyclopts import App
from redis.exceptions import ResponseError

from runebus.bus.duty import Bus
from runebus.bus.topology import primaries
from runebus.cli.door import Secret
from runebus.cli.output import say, say_json, say_table
from runebus.cli.passwords import read_password
from runebus.cli.store import DEFAULT_STORE, Store, run
from runebus.errors import RunebusError
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.accounts.logins import Logins
from runebus.gateway.settings import GatewaySettings
from runebus_contracts.gateway import Role
from runebus_contracts.gateway_http import Account

GROUP = "Operate"
MAX_TOKEN_HOURS = 366 * 24

player = App(help="Make, change and erase accounts, and mint their tokens. PLAYER is a name or an actor.")


@player.command
def create(name: str, /, *, role: Role = "player", json: bool = False, store: Store = DEFAULT_STORE) -> None:
    """Make an account. Its password is asked for, or read from standard input."""
    password = read_password(is_new=True)
    _show(run(store, lambda bus: Directory(bus.redis).create(name, password, role)), json)


@player.command
def show(player: str, /, *, json: bool = False, store: Store = DEFAULT_STORE) -> None:
    """Show an account."""
    _show(run(store, lambda bus: Directory(bus.redis).find(player)), json)


@player.command
def role(player: str, role: Role, /, *, json: bool = False, store: Store = DEFAULT_STORE) -> None:
    """Give an account a role. It holds at once."""
    _show(_change(store, player, lambda accounts, actor: accounts.set_role(actor, role)), json)


@player.command
def suspend(player: str, /, *, json: bool = False, store: Store = DEFAULT_STORE) -> None:
    """Close a player's sockets, and refuse their tokens and logins until they are reinstated."""
    _show(_change(store, player, lambda accounts, actor: accounts.set_suspended(actor, True)), json)


@player.command
def reinstate(player: str, /, *, json: bool = False, store: Store = DEFAULT_STORE) -> None:
    """End a suspension."""
    _show(_change(store, player, lambda accounts, actor: accounts.set_suspended(actor, False)), json)


@player.command
def password(player: str, /, *, store: Store = DEFAULT_STORE) -> None:
    """Set a new password, and end every login. It is asked for, or read from standard input."""
    new = read_password(is_new=True)
    account = _change(store, player, lambda accounts, actor: accounts.set_password(actor, new))
    say(f"{account.actor} has a new password, and is logged out everywhere.")


@player.command
def revoke(player: str, /, *, store: Store = DEFAULT_STORE) -> None:
    """Revoke every token of a player's. A guest has no other way back in."""
    say(f"{_change(store, player, Directory.end_logins).actor} is logged out everywhere.")


@player.command
def erase(player: str, /, *, store: Store = DEFAULT_STORE) -> None:
    """Remove a person's name, credentials and logins for good. Replays and the books keep their random id."""

    async def work(bus: Bus) -> None:
        accounts = Directory(bus.redis)
        actor = (await accounts.find(player)).actor
        await accounts.erase(actor)
        # Until it is rewritten, Redis's own file still holds the commands that made the account.
        for primary in (await primaries(bus.redis)).values():
            with suppress(ResponseError):
                if (await primary.info("persistence"))["aof_enabled"]:
                    await primary.bgrewriteaof()
        say(f"{actor} is erased. Backups that were taken before now still hold the account.")

    run(store, work)


@player.command
def token(
    player: str,
    /,
    *,
    external: bool = False,
    hours: float = 1,
    secret: Secret = None,
    json: bool = False,
    store: Store = DEFAULT_STORE,
) -> None:
    """Mint a token for an account, and print it.

    Parameters
    ----------
    external
        PLAYER is an id in your own login system. The first token for it makes its account.
    hours
        How long the token lasts.
    secret
        The gateway's, if it was given one.
    json
        Print the account and a refresh token too.
    """
    if not 0 < hours <= MAX_TOKEN_HOURS:
        raise RunebusError(f"--hours must be above 0 and at most {MAX_TOKEN_HOURS:,}")

    async def work(bus: Bus) -> None:
        logins = await Logins.open(bus.redis, GatewaySettings(secret=secret))
        account = await (logins.directory.for_external_id if external else logins.directory.find)(player)
        login = await logins.begin(account, max(round(hours * 3_600), 1))
        if json:
            say_json(login)
        else:
            say(login.token)

    run(store, work)


def _change(store: Store, player: str, change: Callable[[Directory, str], Awaitable[None]]) -> Account:
    async def work(bus: Bus) -> Account:
        accounts = Directory(bus.redis)
        actor = (await accounts.find(player)).actor
        await change(accounts, actor)
        return await accounts.get(actor)

    return run(store, work)


def _show(account: Account, json: bool) -> None:
    if json:
        say_json(account)
        return
    since = f"{datetime.fromtimestamp(account.created_at / 1000, UTC):%Y-%m-%d %H:%M}"
    name = account.name or ("(a guest)" if account.guest else "(none)")
    standing = "suspended" if account.suspended else "active"
    say_table(
        ["Actor", "Name", "Role", "Standing", "Since (UTC)"],
        [[account.actor, name, account.role, standing, since]],
    )
