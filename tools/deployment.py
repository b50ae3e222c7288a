"""What the simulator and chaos play: everything that is installed, with gems, pots and a banner of items."""

from functools import cache
from pathlib import Path

from runebus.host.deployment import Deployment, find_deployment

CONTENT = Path(__file__).parent / "content"


@cache
def played_deployment() -> Deployment:
    return find_deployment().with_content(CONTENT)
