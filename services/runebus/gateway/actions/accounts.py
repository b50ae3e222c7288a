"""What can be done to an account."""

from typing import Annotated

from msgspec import Meta

from runebus.errors import RunebusError
from runebus.extension.actions import Action, ActionContext, Done, Fields, Unfinished
from runebus.gateway.accounts.directory import Directory, read_account
from runebus.gateway.accounts.names import account_name
from runebus.gateway.accounts.passwords import check_length
from runebus.gateway.accounts.persistence import rewrite_files
from runebus.gateway.accounts.players import is_erased
from runebus.gateway.accounts.suspensions import until_words
from runebus.gateway.actions.log import ActionLog
from runebus_contracts.gateway import Role
from runebus_contracts.gateway_http import Account
from runebus_contracts.players import KIND as PLAYER

MAX_SUSPENSION_HOURS = 10 * 366 * 24
_TERMS = {1: "An hour", 24: "A day", 72: "3 days", 168: "A week", 720: "30 days", None: "For good"}


class Term(Fields, frozen=True):
    """`hours` must be given, and is None for good."""

    hours: Annotated[Annotated[float, Meta(gt=0, le=MAX_SUSPENSION_HOURS)] | None, Meta(title="How long")]


class NewName(Fields, frozen=True):
    name: Annotated[str, Meta(title="New name", max_length=200)]


class NewPassword(Fields, frozen=True):
    password: Annotated[str, Meta(title="New password", extra={"input": "password"})]


class NewRole(Fields, frozen=True):
    role: Role


class ErasureUnfinished(Unfinished):
    pass


def _accounts(context: ActionContext) -> Directory:
    return Directory(context.store.redis)


async def _found(context: ActionContext) -> Account | None:
    return read_account(context.subject, await _accounts(context).fields(context.subject))


async def _account(context: ActionContext) -> Account:
    return await _accounts(context).get(context.subject)


async def _has_account(context: ActionContext) -> bool:
    return await _found(context) is not None


async def _has_name(context: ActionContext) -> bool:
    return (account := await _found(context)) is not None and account.name is not None


async def _is_suspended(context: ActionContext) -> bool:
    return (account := await _found(context)) is not None and account.suspended


async def _is_erasable(context: ActionContext) -> bool:
    is_unfinished = context.subject in await _accounts(context).unfinished_erasures()
    return is_unfinished or not await is_erased(context.store.redis, context.subject)


async def _terms(context: ActionContext) -> dict[int | None, str]:
    return _TERMS


async def _end_of(context: ActionContext, term: Term) -> tuple[int | None, str]:
    if term.hours is None:
        return None, "for good"
    until = await context.store.now() + round(term.hours * 3_600_000)
    return until, until_words(until)


async def _preview_suspend(context: ActionContext, term: Term) -> str:
    _refuse_own(context)
    earlier = " This replaces their present suspension." if (await _account(context)).suspended else ""
    _, end = await _end_of(context, term)
    return f"{context.subject} will be locked out {end}, and leave their queue, party and rankings.{earlier}"


async def _suspend(context: ActionContext, term: Term) -> str:
    until, end = await _end_of(context, term)
    await _accounts(context).set_suspended(context.subject, True, until)
    return f"{context.subject} is suspended {end}."


async def _preview_reinstate(context: ActionContext, fields: Fields) -> str:
    await _account(context)
    return f"{context.subject} will be able to log in again, and get their rankings back."


async def _reinstate(context: ActionContext, fields: Fields) -> str:
    await _accounts(context).set_suspended(context.subject, False)
    return f"{context.subject} is reinstated."


async def _preview_rename(context: ActionContext, new: NewName) -> str:
    if (account := await _account(context)).name is None:
        raise RunebusError(f"{context.subject} has no name to change")
    await _accounts(context).check_free(context.subject, name := account_name(new.name))
    return f"“{account.name}” will be called “{name}” everywhere, and must log in by that name."


async def _rename(context: ActionContext, new: NewName) -> str:
    await _accounts(context).rename(context.subject, new.name)
    data = await _accounts(context).personal_data(context.subject) or {}
    return f"“{[new.name, *data.get('former_names', ())][-1]}” is renamed “{account_name(new.name)}”."


async def _links_to_end(context: ActionContext) -> list[str]:
    """Whoever stole the password may have linked a provider. With no name to log in by, the links stay."""
    accounts, name = _accounts(context), (await _account(context)).name
    logs_in_by_name = name is not None and await accounts.owner_of(name) == context.subject
    return await accounts.links(context.subject) if logs_in_by_name else []


async def _preview_password(context: ActionContext, new: NewPassword) -> str:
    links = " and ".join(await _links_to_end(context))
    check_length(new.password)
    unlinked = f" They will have to link {links} again before they can sign in with it." if links else ""
    return f"{context.subject} will be logged out everywhere, and need this password to log in.{unlinked}"


async def _set_password(context: ActionContext, new: NewPassword) -> str:
    accounts = _accounts(context)
    # First, since an account can't give up its only way in.
    await accounts.set_password(context.subject, new.password)
    for issuer in await _links_to_end(context):
        await accounts.unlink(context.subject, issuer)
    await accounts.end_logins(context.subject)
    return f"{context.subject} has a new password, and is logged out everywhere."


async def _preview_log_out(context: ActionContext, fields: Fields) -> str:
    warning = " They are a guest, so they have no way back in." if (await _account(context)).guest else ""
    return f"{context.subject} will be logged out everywhere.{warning}"


async def _log_out(context: ActionContext, fields: Fields) -> str:
    await _accounts(context).end_logins(context.subject)
    return f"{context.subject} is logged out everywhere."


async def _preview_role(context: ActionContext, new: NewRole) -> str:
    _refuse_own(context)
    return f"The role of {context.subject} will change from {(await _account(context)).role} to {new.role}."


async def _set_role(context: ActionContext, new: NewRole) -> str:
    await _accounts(context).set_role(context.subject, new.role)
    return f"{context.subject} has the role {new.role}."


async def _preview_erase(context: ActionContext, fields: Fields) -> str:
    _refuse_own(context)
    return (
        f"The name, password and logins of {context.subject} will be deleted, with what this log says of "
        "them. Replays and the books keep their random id."
    )


async def _erase(context: ActionContext, fields: Fields) -> Done:
    """It also finishes any earlier erasure. Its `data` is all the actors whose erasure it finished."""
    accounts, actor = _accounts(context), context.subject
    # The log comes first, while the account can still say which names to look for.
    own_key = context.cause.removeprefix("action:")
    data = await accounts.personal_data(actor) or {}
    names = [each for each in (data.get("name"), *data.get("former_names", ())) if each]
    await ActionLog(context.store.redis).erase(actor, names, own_key)
    await accounts.erase(actor)
    actors = sorted(await accounts.unfinished_erasures())
    if faults := await rewrite_files(context.bus.url, lambda server: None):
        raise ErasureUnfinished(
            "the erasure isn't finished: the account is gone, but Redis's files may still hold it "
            f"({'; '.join(faults)})"
        )
    # An answer waits for every replica, so this fails if one left before its turn.
    await accounts.unfinished_erasures()
    if actors:
        await accounts.finish_erasures(actors)
    return Done("The account is erased. Backups that were taken before now still hold it.", actors)


def _refuse_own(context: ActionContext) -> None:
    if context.by.removeprefix("operator.") == context.subject.rpartition(".")[2]:
        raise RunebusError("this would lock you out of your own account; ask another operator")


SUSPEND = Action(
    "suspend",
    "Suspend",
    about=PLAYER,
    fields=Term,
    preview=_preview_suspend,
    perform=_suspend,
    support=True,
    choices={"hours": _terms},
    offered=_has_account,
)
REINSTATE = Action(
    "reinstate",
    "Reinstate",
    about=PLAYER,
    fields=Fields,
    preview=_preview_reinstate,
    perform=_reinstate,
    support=True,
    offered=_is_suspended,
)
RENAME = Action(
    "rename",
    "Rename",
    about=PLAYER,
    fields=NewName,
    preview=_preview_rename,
    perform=_rename,
    support=True,
    offered=_has_name,
)
# Not for support: whoever sets a password can log in with it, and see a live hand.
RESET_PASSWORD = Action(
    "reset_password",
    "Reset password",
    about=PLAYER,
    fields=NewPassword,
    preview=_preview_password,
    perform=_set_password,
    offered=_has_name,
    private=["password"],
)
LOG_OUT = Action(
    "end_logins",
    "End logins",
    about=PLAYER,
    fields=Fields,
    preview=_preview_log_out,
    perform=_log_out,
    support=True,
    offered=_has_account,
)
SET_ROLE = Action(
    "set_role",
    "Change role",
    about=PLAYER,
    fields=NewRole,
    preview=_preview_role,
    perform=_set_role,
    offered=_has_account,
)
ERASE = Action(
    "erase",
    "Erase",
    about=PLAYER,
    fields=Fields,
    preview=_preview_erase,
    perform=_erase,
    support=True,
    offered=_is_erasable,
    irreversible=True,
)
