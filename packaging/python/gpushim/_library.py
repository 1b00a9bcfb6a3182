"""The functions of gpushim.h that the package calls. ctypes releases the GIL for each call."""

from __future__ import annotations

import ctypes
import os
from ctypes import c_int, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache
from typing import Any, NamedTuple

from ._paths import get_library_dir

SONAME = "libgpushim.so.1"
# GPUSHIM_ERROR_PERMISSION_DENIED, GPUSHIM_ERROR_FILE_NOT_FOUND and GPUSHIM_ERROR_IO.
STATUSES_OF_FILES = (12, 14, 15)

PARAMETERS: dict[str, list[Any]] = {
    "file_adopt": [c_int, c_void_p],
    "file_close": [c_uint64],
    "file_pread": [c_uint64, c_void_p, c_size_t, c_uint64, c_void_p, c_void_p],
    "submit_read": [c_uint64, c_void_p, c_size_t, c_uint32, c_void_p, c_void_p],
    "request_poll": [c_uint64, c_uint32, c_void_p, c_void_p],
    "request_wait": [c_uint64],
    "request_free": [c_uint64],
    "get_transfer_stats": [c_void_p, c_size_t],
}


class Error(RuntimeError):
    """A failure of libgpushim, with its cause and remedy. Those of files are OSError instead."""


class Stats(NamedTuple):
    """What the transfer engine holds in this process, and what it has done there."""

    staged_bytes: int
    unstaged_bytes: int
    pinned_bytes: int
    workers: int


@cache
def library() -> ctypes.CDLL:
    """A process must have only one, so a copy that is loaded already comes first."""
    found = loaded(SONAME) or ctypes.CDLL(f"{get_library_dir()}/{SONAME}")
    found.gpushim_last_error.restype = ctypes.c_char_p

    def check(status: Any, *_: Any) -> Any:
        if status:
            message = found.gpushim_last_error().decode(errors="replace")
            raise (
                OSError(found.gpushim_last_errno(), message)
                if status in STATUSES_OF_FILES
                else Error(message)
            )

    for name, parameters in PARAMETERS.items():
        function = getattr(found, f"gpushim_{name}")
        function.argtypes, function.errcheck = parameters, check
    return found


def loaded(soname: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(soname, os.RTLD_NOLOAD)
    except OSError:
        return None


def stats() -> Stats:
    """`staged_bytes` counts what was sped up, by the layer or by this package's reads."""
    counters = (c_uint64 * len(Stats._fields))()
    library().gpushim_get_transfer_stats(counters, ctypes.sizeof(counters))
    return Stats(*counters)
