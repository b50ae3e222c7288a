"""The bodies of the gateway's HTTP requests and answers."""

from enum import StrEnum
from typing import Annotated, Any

from msgspec import Meta, Struct

from runebus_contracts import ids
from runebus_contracts.errors import Refusal
from runebus_contracts.gateway import Address, Role, TypedObject, Update
from runebus_contracts.match import Seats

MIN_NAME_CHARS = 2
MAX_NAME_CHARS = 32
MIN_PASSWORD_CHARS = 8
MAX_PASSWORD_CHARS = 256
MAX_EXTERNAL_ID_CHARS = 200
MAX_ID_TOKEN_CHARS = 16_384


class LinkCode(StrEnum):
    """Why a link to an OpenID Connect provider can't be made or removed."""

    LINK_TAKEN = "link_taken"
    ALREADY_LINKED = "already_linked"
    LAST_LINK = "last_link"


class _Body(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Credentials(_Body, frozen=True):
    name: str
    password: str


class PasswordChange(_Body, frozen=True):
    password: str
    new_password: str


class RefreshRequest(_Body, frozen=True):
    refresh_token: str


class MintRequest(_Body, frozen=True):
    """`external_id` is the player's id in the studio's own login. The first mint makes their account."""

    external_id: Annotated[str, Meta(min_length=1, max_length=MAX_EXTERNAL_ID_CHARS)]
    name: str | None = None


class IdToken(_Body, frozen=True):
    """An OpenID Connect provider's. `name` is for an account that has none yet.

    With `nonce`, the token must have that very one.
    """

    id_token: Annotated[str, Meta(max_length=MAX_ID_TOKEN_CHARS)]
    name: str | None = None
    nonce: str | None = None


class CommandRequest(_Body, frozen=True):
    id: ids.CommandId
    stream: Address
    command: dict[str, Any]
    expect: ids.Version | None = None


class ForkRequest(_Body, frozen=True):
    id: ids.CommandId
    at: ids.Version
    seats: Seats | None = None


class Account(Struct, frozen=True, omit_defaults=True):
    """A guest has no way to log in but its refresh token. Times are in ms since 1970."""

    actor: str
    name: str | None
    role: Role
    guest: bool
    suspended: bool
    created_at: int
    # Only while a suspension has an end.
    suspended_until: int | None = None


class Login(Struct, frozen=True):
    """`token` lasts `expires_in` seconds. `refresh_token` gets new ones, and is as secret as a password."""

    account: Account
    token: str
    expires_in: int
    refresh_token: str


class Provider(Struct, frozen=True):
    """An OpenID Connect provider. An ID token must be made out to one of `client_ids`."""

    issuer: str
    client_ids: tuple[str, ...]


class GameFacts(Struct, frozen=True):
    """`setup` is the JSON Schema of the game's setup options.

    `teams` has each seat's team, for each number of seats at which the game has teams.
    """

    name: str
    min_seats: int
    max_seats: int
    bots: tuple[str, ...]
    undo: bool
    decks: bool
    stakes: bool
    setup: dict[str, Any]
    teams: dict[str, tuple[int, ...]] = {}
    beginner_bot: str = "random"


class UpdatePage(Struct, frozen=True):
    """`version` is the stream's newest. `next` is the `after` of the next page, or null on the last."""

    updates: list[Update]
    version: int
    next: int | None


class WhyNotRequest(_Body, frozen=True):
    command: dict[str, Any]


class WhyNot(Struct, frozen=True):
    """`error` is null if the move would be accepted at this version."""

    version: int
    error: Refusal | None


class Hint(Struct, frozen=True):
    """A legal move at this version, and that move in words."""

    version: int
    move: TypedObject
    text: str
