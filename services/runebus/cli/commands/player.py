import sys
from typing import Annotated, TypeVar

from cyclopts import App, Parameter

from runebus.bus.job import Bus
from runebus.cli import context
from runebus.cli.context import CliContext
from runebus.cli.flags.common import By, Why, on_record
from runebus.cli.flags.gateway import Secret
from runebus.cli.flags.passwords import read_password
from runebus.cli.flags.players import find_player
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import progress_bar, say, say_json, say_table
from runebus.cli.output.times import moment
from runebus.cli.serving.listeners import until_heard
from runebus.errors import RunebusError
from runebus.extension.actions import Action, Fields
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.accounts.logins import Logins
from runebus.gateway.actions import accounts as actions
from runebus.gateway.actions.export import export_action
from runebus.gateway.actions.log import ActionLog
from runebus.gateway.settings import GatewaySettings
from runebus.host.deployment import find_deployment
from runebus_contracts.gateway import Role
from runebus_contracts.gateway_http import Account

F = TypeVar("F", bound=Fields)

GROUP = "Operate"
MAX_TOKEN_HOURS = 366 * 24

player = App(help="Make, change and erase accounts, and mint their tokens. PLAYER is a name or an actor.")


@player.command
def create(
    name: str,
    /,
    *,
    role: Role = "player",
    why: Why = "",
    by: By = None,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Make an account. Its password is asked for, or read from standard input."""
    who, password = on_record(by), read_password(is_new=True)

    async def work(bus: Bus) -> Account:
        account = await Directory(bus.redis).create(name, password, role)
        # Anybody can make a player's.
        if role != "player":
            text = f"{account.actor} is created, with the role {role}."
            await ActionLog(bus.redis).note(
                "create_staff", "Create an account", account.actor, text, by=who, reason=why
            )
        return account

    _show(run(store, work), json)


@player.command
def show(player: str, /, *, json: bool = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Show an account."""
    _show(run(store, lambda bus: Directory(bus.redis).find(player)), json)


@player.command
def role(
    player: str,
    role: Role,
    /,
    *,
    why: Why = "",
    by: By = None,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Give an account a role. It holds at once."""
    _show(_change(store, player, actions.SET_ROLE, actions.NewRole(role), by, why), json)


@player.command
def suspend(
    player: str,
    /,
    *,
    hours: Annotated[float | None, Parameter(help="For how long. By default, for good.")] = None,
    why: Why = "",
    by: By = None,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Lock a player out, and tell the services, until the time is up or they are reinstated."""
    if hours is not None and not 0 < hours <= actions.MAX_SUSPENSION_HOURS:
        raise RunebusError(f"--hours must be above 0 and at most {actions.MAX_SUSPENSION_HOURS:,}")
    _show(_change(store, player, actions.SUSPEND, actions.Term(hours), by, why), json)


@player.command
def reinstate(
    player: str, /, *, why: Why = "", by: By = None, json: bool = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """End a suspension."""
    _show(_change(store, player, actions.REINSTATE, Fields(), by, why), json)


@player.command
def rename(
    player: str,
    name: str,
    /,
    *,
    why: Why,
    by: By = None,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Give an account another name, by which it then logs in."""
    _show(_change(store, player, actions.RENAME, actions.NewName(name), by, why), json)


@player.command
def password(player: str, /, *, why: Why = "", by: By = None, store: StoreFlags = DEFAULT_STORE) -> None:
    """Set a new password, and end every login. It is asked for, or read from standard input."""
    new = actions.NewPassword(read_password(is_new=True))
    account = _change(store, player, actions.RESET_PASSWORD, new, by, why)
    say(f"{account.actor} has a new password, and is logged out everywhere.")


@player.command
def revoke(player: str, /, *, why: Why = "", by: By = None, store: StoreFlags = DEFAULT_STORE) -> None:
    """Revoke every token of a player's. A guest has no other way back in."""
    say(f"{_change(store, player, actions.LOG_OUT, Fields(), by, why).actor} is logged out everywhere.")


@player.command
def export(player: str, /, *, why: Why, by: By = None, store: StoreFlags = DEFAULT_STORE) -> None:
    """Print all that is kept about a player, as JSON and as they may see it."""

    async def work(cli: CliContext) -> None:
        actor = await cli.find_player(player)
        say_json((await cli.act(export_action(cli.deployment), actor, Fields(), by=by, why=why)).data)

    context.run(store, work)


@player.command
def erase(player: str, /, *, why: Why = "", by: By = None, store: StoreFlags = DEFAULT_STORE) -> None:
    """Remove a person's name, credentials and logins for good. Replays and the books keep their random id."""

    async def work(cli: CliContext) -> None:
        accounts = Directory(cli.bus.redis)
        actor = await _to_erase(cli.bus, accounts, player) or min(await accounts.unfinished_erasures())
        # Running the command again then finishes the same entry of the log.
        try:
            with progress_bar() as bar:
                bar.add_task("Rewriting Redis's files", total=None)
                erased = (await cli.act(actions.ERASE, actor, Fields(), by=by, why=why, id="erase")).data
        except actions.ErasureUnfinished as error:
            again = f"`runebus player erase {actor}{store.flags()}`"
            raise RunebusError(f"{error}. Put that right, and run {again}") from None
        for each in erased or [actor]:
            say(f"{each} is erased. Backups that were taken before now still hold the account.")
        for each in erased or [actor]:
            await until_heard(cli.bus, each)

    context.run(store, work)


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
    why: Why = "",
    by: By = None,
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
        text = f"A token of {account.actor} is minted, for {hours:,g} h."
        await ActionLog(bus.redis).note(
            "mint_token", "Mint a token", account.actor, text, by=on_record(by), reason=why
        )
        if json:
            say_json(login)
        else:
            say(login.token)

    run(store, work)


def _change(
    store: StoreFlags, player: str, action: Action[F], fields: F, by: str | None, why: str
) -> Account:
    async def work(cli: CliContext) -> Account:
        accounts = Directory(cli.bus.redis)
        actor = (await accounts.find(player)).actor
        await cli.act(action, actor, fields, by=by, why=why)
        if action.name in (actions.SUSPEND.name, actions.REINSTATE.name):
            await until_heard(cli.bus, actor)
        return await accounts.get(actor)

    return context.run(store, work)


def _show(account: Account, json: bool) -> None:
    if json:
        say_json(account)
        return
    since = moment(account.created_at)
    name = account.name or ("(a guest)" if account.guest else "(none)")
    standing = "suspended" if account.suspended else "active"
    if account.suspended_until is not None:
        standing += f" until {moment(account.suspended_until)}"
    say_table(
        ["Actor", "Name", "Role", "Standing", "Since"],
        [[account.actor, name, account.role, standing, since]],
    )
