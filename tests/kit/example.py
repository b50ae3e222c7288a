"""The example game, without installing it."""

import sys
from importlib.util import module_from_spec, spec_from_file_location

from tests.support.processes import ROOT

FOLDER = ROOT / "examples/lowball"

_spec = spec_from_file_location("lowball", FOLDER / "lowball.py")
lowball = sys.modules["lowball"] = module_from_spec(_spec)
_spec.loader.exec_module(lowball)
