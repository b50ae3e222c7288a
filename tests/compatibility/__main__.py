"""Records this version's store and public surface, for every later version to be tested against."""

import argparse
import os
import shutil
import tempfile
import tomllib
from pathlib import Path

from tests.compatibility import surface
from tests.compatibility.driving import MID_SAGA_STORES, STORES, embedded_store
from tests.compatibility.mid_saga import write_mid_saga_store
from tests.compatibility.store import write_store
from tests.support.processes import ROOT


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.compatibility", description=__doc__)
    parser.add_argument("--unreleased", action="store_true", help="write again what was never released")
    may_replace = parser.parse_args().unreleased
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    folder, now = STORES / version, surface.current_surface()
    if folder.exists() and not may_replace:
        raise SystemExit(f"{version} has its store already: raise the version, or give --unreleased")
    # Once there is an earlier release, nothing excuses a break.
    is_first = all(each == folder for each in STORES.glob("*/"))
    if not is_first and (breaks := [*surface.breaks(surface.read_record(), now)]):
        raise SystemExit("\n".join(["The public surface is broken:", *breaks]))

    for name in [name for name in os.environ if name.startswith("RUNEBUS_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        (written := scratch / version).mkdir()
        write_store(written, scratch)
        (stopped := scratch / "mid-saga").mkdir()
        with embedded_store(scratch / "mid-saga-data") as url:
            write_mid_saga_store(stopped, url, scratch)
        for source, target in ((written, folder), (stopped, MID_SAGA_STORES / version)):
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(source, target)
    surface.write_record(now)
    size = sum(file.stat().st_size for file in folder.iterdir())
    print(f"Wrote {folder.relative_to(ROOT)} ({size:,} bytes) and {surface.RECORD.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
