"""Operators' actions: their forms, their requests, and the entries of their log."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from runebus_contracts.ids import CommandId
from runebus_contracts.players import Reason

# A request may carry a whole content folder.
MAX_ACTION_BYTES = 8 * 1024 * 1024

Subject = Annotated[str, Meta(max_length=200)]


class FormField(Struct, frozen=True, omit_defaults=True):
    """`input` is `text`, `integer`, `number`, `boolean`, `choice`, `json`, or what the field's own says."""

    name: str
    label: str
    input: str
    required: bool
    help: str | None = None
    default: Any = None
    least: float | None = None
    most: float | None = None
    # Each value with its label.
    choices: list[tuple[Any, str]] = []


class ActionSummary(Struct, frozen=True):
    name: str
    title: str
    about: str | None


class ActionForm(ActionSummary, frozen=True):
    irreversible: bool
    fields: list[FormField]


class PreviewRequest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    subject: Subject = ""
    fields: dict[str, Any] = {}


class ActionRequest(PreviewRequest, frozen=True, kw_only=True):
    """A repeat under the same `id` does nothing more, or finishes what the first began."""

    id: CommandId
    reason: Reason


class Preview(Struct, frozen=True):
    """`text` says what the action will do or, unless it is `possible`, why it can't be done."""

    possible: bool
    text: str
    details: str = ""


class LogEntry(Struct, frozen=True, kw_only=True):
    """`by` is the operator's actor, and `account` their own if they acted through a gateway.

    `players` are those whom it concerns. Once one of them is erased, so are `reason`, `text` and `fields`.
    """

    key: str
    id: str
    at: int
    action: str
    title: str
    about: str | None
    subject: str
    by: str
    account: str | None
    reason: str
    fields: dict[str, Any]
    gives: dict[str, int]
    players: list[str]
    status: Literal["unfinished", "done", "failed"]
    # What it was to do, what it did, or why it failed.
    text: str
    erased: bool = False


class ActionResult(Struct, frozen=True):
    """`text` is the entry's, with names for actors. `data` is to be saved if there is a `file` name."""

    entry: LogEntry
    text: str
    repeated: bool
    data: Any = None
    file: str | None = None


class LogPage(Struct, frozen=True):
    """`names` is by actor. `next` is the `before` of the next page, or null on the last."""

    entries: list[LogEntry]
    names: dict[str, str]
    next: str | None


class GrantLimit(Struct, frozen=True):
    """The most of one thing that a support agent gives: in one action, and in one UTC day."""

    each: int
    daily: int
