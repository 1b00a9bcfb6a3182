"""Installs a package of conda-forge's in a folder, which needs neither conda nor root."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(package: str, folder: Path) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
    await rattler.install(records, folder.absolute(), show_progress=False)


# rattler's threads can crash an interpreter that is shutting down, so both ends skip that.
try:
    asyncio.run(install(sys.argv[1], Path(sys.argv[2])))
except Exception as error:  # noqa: BLE001 - rattler's errors have no base class of their own.
    print(f"{sys.argv[1]}: {error}", file=sys.stderr, flush=True)
    os._exit(1)
os._exit(0)
