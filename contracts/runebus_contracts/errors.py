"""Refusals, and the codes that the bus and the kernel give. Each game adds codes of its own."""

from enum import StrEnum
from typing import final

from msgspec import Struct, structs

from runebus_contracts.limits import MAX_ERROR_CHARS


@final
class Refusal(Struct, frozen=True):
    """Why a command changed nothing. Programs match on `code`; `message` is for people."""

    code: str
    message: str

    def __post_init__(self) -> None:
        # Messages quote the sender's input, which must not bloat the log.
        if len(self.message) > MAX_ERROR_CHARS:
            structs.force_setattr(self, "message", self.message[: MAX_ERROR_CHARS - 3] + "...")


class Code(StrEnum):
    # The envelope
    TOO_LARGE = "too_large"
    BAD_ENCODING = "bad_encoding"
    BAD_JSON = "bad_json"
    TOO_DEEP = "too_deep"
    NUMBER_TOO_LARGE = "number_too_large"
    BAD_ENVELOPE = "bad_envelope"
    WRONG_PARTITION = "wrong_partition"

    # Any aggregate
    UNKNOWN_TYPE = "unknown_type"
    BAD_COMMAND = "bad_command"
    STALE_VERSION = "stale_version"
    STALE_ALARM = "stale_alarm"
    ID_REUSED = "id_reused"
    FORBIDDEN = "forbidden"
    INTERNAL_ERROR = "internal_error"
    # No outcome yet: the command is kept for a worker that has the rules for it.
    DEFERRED = "deferred"

    # Matches
    UNKNOWN_MATCH = "unknown_match"
    UNKNOWN_GAME = "unknown_game"
    UNKNOWN_VERSION = "unknown_version"
    MATCH_EXISTS = "match_exists"
    MATCH_FINISHED = "match_finished"
    MATCH_BUSY = "match_busy"
    BAD_SEATS = "bad_seats"
    BAD_SETUP = "bad_setup"
    NOT_SEATED = "not_seated"
    NOT_YOUR_TURN = "not_your_turn"
    UNDO_DISABLED = "undo_disabled"
    NOTHING_TO_UNDO = "nothing_to_undo"
    NOTHING_TO_REDO = "nothing_to_redo"
    NO_DRAW = "no_draw"
    NO_DRAW_OFFER = "no_draw_offer"
    TOO_MANY_DRAW_OFFERS = "too_many_draw_offers"
    UNKNOWN_ASIDE = "unknown_aside"
    TOO_MANY_ASIDES = "too_many_asides"


# The bus forgets these, so the same id may be sent again and succeed. No service may act on one.
UNREMEMBERED = frozenset(
    {
        Code.TOO_LARGE,
        Code.BAD_ENCODING,
        Code.BAD_JSON,
        Code.TOO_DEEP,
        Code.NUMBER_TOO_LARGE,
        Code.BAD_ENVELOPE,
        Code.WRONG_PARTITION,
        Code.ID_REUSED,
        Code.INTERNAL_ERROR,
        Code.DEFERRED,
    }
)
