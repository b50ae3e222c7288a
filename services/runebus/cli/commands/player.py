import sys
from collections.abc import Awaitable, Callable

from cyclopts import App

from runebus.bus.job import Bus
from runebus.cli.flags.gateway import Secret
from runebus.cli.flags.passwords import read_password
from runebus.cli.flags.players import find_player
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import progress_bar, say, say_json, say_table
from runebus.cli.output.times import moment
from runebus.cli.serving.listeners import until_heard
from runebus.errors import RunebusError
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.accounts.logins import Logins
from runebus.gateway.accounts.persistence import rewrite_files
from runebus.gateway.settings import GatewaySettings
from runebus.host.deployment import find_deployment
from runebus_contracts.gateway import Role
from runebus_contracts.gateway_http import Account

GROUP = "Operate"
MAX_TOKEN_HOURS = 366 * 24

player = App(help="Make, change and erase accounts, and mint their tokens. PLAYER is a name or an actor.")


@player.command
def create(
    name: str, /, *, role: Role = "player", json: bool = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Make an account. Its password is asked for, or read from standard input."""
    password = read_password(is_new=True)
    _show(run(store, lambda bus: Directory(bus.redis).create(name, password, role)), json)


@player.command
def show(player: str, /, *, json: bool = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Show an account."""
    _show(run(store, lambda bus: Directory(bus.redis).find(player)), json)


@player.command
def role(player: str, role: Role, /, *, json: bool = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Give an account a role. It holds at once."""
    _show(_change(store, player, lambda accounts, actor: accounts.set_role(actor, role)), json)


@player.command
def suspend(player: str, /, *, json: bool = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Lock a player out, and tell the services, until they are reinstated."""
    _show(_set_suspended(store, player, True), json)


@player.command
def reinstate(player: str, /, *, json: bool = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """End a suspension."""
    _show(_set_suspended(store, player, False), json)


@player.command
def password(player: str, /, *, store: StoreFlags = DEFAULT_STORE) -> None:
    """Set a new password, and end every login. It is asked for, or read from standard input."""
    new = read_password(is_new=True)
    account = _change(store, player, lambda accounts, actor: accounts.set_password(actor, new))
    say(f"{account.actor} has a new password, and is logged out everywhere.")


@player.command
def revoke(player: str, /, *, store: StoreFlags = DEFAULT_STORE) -> None:
    """Revoke every token of a player's. A guest has no other way back in."""
    say(f"{_change(store, player, Directory.end_logins).actor} is logged out everywhere.")


@player.command
def erase(player: str, /, *, store: StoreFlags = DEFAULT_STORE) -> None:
    """Remove a person's name, credentials and logins for good. Replays and the books keep their random id."""

    async def work(bus: Bus) -> None:
        accounts = Directory(bus.redis)
        if actor := await _to_erase(bus, accounts, player):
            await accounts.erase(actor)
        actors = sorted(await accounts.unfinished_erasures())
        with progress_bar() as bar:
            task = bar.add_task("", total=None)
            faults = await rewrite_files(
                bus.url, lambda server: bar.update(task, description=f"Rewriting {server}")
            )
        if faults:
            raise RunebusError(
                f"the erasure isn't finished: the account is gone, but Redis's files may still hold it "
                f"({'; '.join(faults)}). Put that right, and run "
                f"`runebus player erase {actor or actors[0]}{store.flags()}`"
            )
        # An answer waits for every replica, so this fails if one left before its turn.
        await accounts.unfinished_erasures()
        if actors:
            await accounts.finish_erasures(actors)
        for each in actors:
            say(f"{each} is erased. Backups that were taken before now still hold the account.")
        for each in actors:
            await until_heard(bus, each)

    run(store, work)


async def _to_erase(bus: Bus, accounts: Directory, player: str) -> str | None:
    """None to finish only earlier erasures. Their names are gone, and may have been taken again."""
    unfinished = await accounts.unfinished_erasures()
    if actor := await accounts.actor_named(player):
        if unfinished and await accounts.named_at(actor) >= min(unfinished.values()):
            raise RunebusError(
                f"{actor} took that name after the unfinished erasure of {', '.join(sorted(unfinished))} "
                "began; give the actor that you mean"
            )
        return actor
    if unfinished and not player.startswith("player."):
        print(
            "No account has that name. An earlier erasure is unfinished, so this finishes it.",
            file=sys.stderr,
        )
        return None
    return await find_player(bus.redis, find_deployment().owned_kinds, player)


@player.command
def token(
    player: str,
    /,
    *,
    external: bool = False,
    hours: float = 1,
    secret: Secret = None,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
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


def _set_suspended(store: StoreFlags, player: str, suspended: bool) -> Account:
    async def work(bus: Bus) -> Account:
        accounts = Directory(bus.redis)
        actor = (await accounts.find(player)).actor
        await accounts.set_suspended(actor, suspended)
        await until_heard(bus, actor)
        return await accounts.get(actor)

    return run(store, work)


def _change(store: StoreFlags, player: str, change: Callable[[Directory, str], Awaitable[None]]) -> Account:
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
    since = moment(account.created_at)
    name = account.name or ("(a guest)" if account.guest else "(none)")
    standing = "suspended" if account.suspended else "active"
    say_table(
        ["Actor", "Name", "Role", "Standing", "Since"],
        [[account.actor, name, account.role, standing, since]],
    )
