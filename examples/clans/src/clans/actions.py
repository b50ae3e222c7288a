"""What operators can do to a clan."""

from typing import Annotated

from msgspec import Meta

from clans import messages as m
from clans.clan import CLAN, why_not_rename
from runebus.client import Refused
from runebus.extension.actions import Action, ActionContext, Fields
from runebus_domain.kernel import names


class NewName(Fields, frozen=True):
    name: Annotated[str, Meta(title="New name", max_length=200)]


async def preview(context: ActionContext, new: NewName) -> str:
    clan, name = (await context.store.load(CLAN, context.subject)).state, names.tidy(new.name)
    if refusal := why_not_rename(clan, name):
        raise Refused(refusal)
    return f"The clan “{clan.name}” will be called “{name}”."


async def rename(context: ActionContext, new: NewName) -> str:
    record = await context.send(context.subject, m.Rename(new.name))
    return f"The clan is renamed “{record.events[0]['name']}”."


RENAME = Action(
    "rename_clan", "Rename", about=CLAN.kind, fields=NewName, preview=preview, perform=rename, support=True
)
