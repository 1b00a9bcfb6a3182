"""Installs a package of conda-forge's in a folder, which needs neither conda nor root."""

import asyncio
import sys
from pathlib import Path

import rattler


async def install(package: str, folder: Path) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
    await rattler.install(records, folder.absolute(), show_progress=False)


try:
    asyncio.run(install(sys.argv[1], Path(sys.argv[2])))
except Exception as error:  # noqa: BLE001 - rattler's errors have no base class of their own.
    sys.exit(f"{sys.argv[1]}: {error}")
