from typing import Annotated

from litestar.params import PathParameter, QueryParameter

from runebus_contracts import ids
from runebus_contracts.gateway import ADDRESS, MAX_PAGE, Part

DEFAULT_LIMIT = 50

AddressInPath = Annotated[
    str,
    PathParameter(
        pattern=ids.whole(ADDRESS, "a stream id such as match.0.k3f9, or a kind such as wallet"),
        description="A stream's id, or a kind alone for your own.",
    ),
]
StreamInPath = Annotated[str, PathParameter(pattern=ids.whole(ids.STREAM))]
PlayerInPath = Annotated[
    str, PathParameter(pattern=ids.whole(rf"(?=player\.){ids.STREAM}", "a player such as player.0.x7"))
]
Offset = Annotated[int, QueryParameter(ge=0, le=2**53)]
After = Annotated[int, QueryParameter(ge=0, le=2**53, description="Start after this version.")]
Before = Annotated[int | None, QueryParameter(ge=1, le=2**53, description="The page before's `next`.")]
Time = Annotated[int | None, QueryParameter(ge=0, le=2**53, description="In ms since 1970.")]
Limit = Annotated[int, QueryParameter(ge=1, le=MAX_PAGE)]
Include = Annotated[
    list[Part] | None, QueryParameter(max_items=8, description="What each update carries besides its events.")
]
