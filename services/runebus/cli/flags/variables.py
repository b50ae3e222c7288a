"""A misspelt flag is refused, but a misspelt variable would pass unseen."""

import os
import sys
from difflib import get_close_matches
from typing import get_type_hints

from runebus.environment import PREFIX


def point_out_misspelt_variables(*groups: type) -> None:
    """`groups` are the command's dataclasses of flags. It can't refuse: others use the prefix too."""
    known = [
        name.removeprefix(PREFIX)
        for group in groups
        for hint in get_type_hints(group, include_extras=True).values()
        for parameter in getattr(hint, "__metadata__", ())
        for name in parameter.env_var or ()
    ]
    for name in sorted(os.environ):
        if name.upper().startswith(PREFIX) and name.removeprefix(PREFIX) not in known:
            for meant in get_close_matches(name.upper().removeprefix(PREFIX), known, n=1, cutoff=0.85):
                print(f"runebus: {name} has no effect here. Did you mean {PREFIX}{meant}?", file=sys.stderr)
