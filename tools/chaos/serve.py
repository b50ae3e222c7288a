"""`python -m tools.chaos.serve CHECK ...` is `runebus ...` with one of the commit's checks taken out."""

import sys

from runebus.bus.functions import LIBRARY
from runebus.cli.main import main
from tests.support.worker import library_without

if __name__ == "__main__":
    vars(LIBRARY).update(vars(library_without(sys.argv.pop(1))))
    main()
