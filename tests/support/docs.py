import re

from tests.support.processes import ROOT


def code_blocks(page, language):
    """The fenced blocks of one language on a page, such as `docs/services/wire.md`."""
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
