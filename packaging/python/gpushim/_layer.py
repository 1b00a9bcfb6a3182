"""Turning the driver layer on from inside a process."""

from __future__ import annotations

import atexit
import ctypes
import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from ._library import Error, loaded
from ._paths import COMMAND

DRIVER = "libcuda.so.1"
DROP_INS = "gpushim/drop-ins"
TALLIES = "GPUSHIM_PRIVATE_TALLIES"
USERS_OF_CUDA = ("torch", "cupy", "jax", "tensorflow", "numba.cuda", "cuda.bindings", "pycuda", "onnxruntime")

log = logging.getLogger("gpushim")


def drop_in_on(library_path: str) -> Path | None:
    drivers = (Path(folder, DRIVER) for folder in library_path.split(":") if folder.endswith(DROP_INS))
    return next((driver for driver in drivers if driver.exists()), None)


def is_active() -> bool:
    """Whether this process's CUDA calls go through the driver layer, or will once it loads CUDA."""
    if driver := loaded(DRIVER):
        return hasattr(driver, "gpushim_drop_in")
    return drop_in_on(os.getenv("LD_LIBRARY_PATH", "")) is not None


def enable(*, report: bool = False) -> bool:
    """Turns the driver layer on in this process and in those that it starts from now on. Call it before CUDA is loaded.

    Returns whether the layer is on. If it cannot be, as with no GPU, the reason is logged and nothing changes.
    `report` keeps the figures for `gpushim.report()`.
    """
    if loaded(DRIVER):
        if not is_active():
            raise Error(too_late())
        if report and TALLIES not in os.environ:
            log.warning(
                "gpushim: the layer is on, but it is too late to start a report, since CUDA is loaded"
            )
        return True
    answer = command("env", "--format", "json")
    changes = json.loads(answer.stdout)
    driver = drop_in_on(changes.get("LD_LIBRARY_PATH", ""))
    if answer.stderr or not driver:
        log.warning(answer.stderr.strip() or "gpushim: there is no driver layer; `gpushim doctor` says why")
    if not driver:
        return False
    if report and TALLIES not in os.environ:
        os.environ[TALLIES] = folder_for_tallies()
    # The dynamic linker reads the path only as a process starts. But what is loaded answers to its soname.
    for library in driver, driver.with_name("libgdrapi.so.2"):
        ctypes.CDLL(str(library))
    os.environ["LD_LIBRARY_PATH"] = changes["LD_LIBRARY_PATH"]
    return True


def too_late() -> str:
    imports = " and ".join(f"`import {name}`" for name in sys.modules.copy() if name in USERS_OF_CUDA)
    return (
        f"CUDA is loaded already, so the layer cannot be turned on. Move gpushim.enable() or %load_ext gpushim above "
        f"{imports or 'the first import, read_into or load_file that uses CUDA'} (in a notebook, then restart the kernel), "
        "or start Python with `gpushim run -- python`."
    )


def folder_for_tallies() -> str:
    folder, owner = tempfile.mkdtemp(prefix="gpushim-report-"), os.getpid()
    atexit.register(lambda: shutil.rmtree(folder, ignore_errors=True) if os.getpid() == owner else None)
    return folder


def report() -> str:
    """What the layer has saved so far, in this process and its relatives, and what it could not speed up."""
    if TALLIES not in os.environ:
        advice = "call gpushim.enable(report=True) before CUDA is loaded, or use `gpushim run --report`"
        if not is_active():
            advice += ". The layer is off; if enable() could not turn it on, `gpushim doctor` says why"
        raise Error(f"no report is being kept; {advice}")
    return command("report-of", os.environ[TALLIES]).stdout


def command(*arguments: str) -> subprocess.CompletedProcess[str]:
    answer = subprocess.run(
        [COMMAND, *arguments], stdin=subprocess.DEVNULL, capture_output=True, errors="replace", check=False
    )
    if answer.returncode:
        raise Error(answer.stderr.strip())
    return answer
