"""Faster GPU copies for unchanged programs, and files read straight into tensors. Importing this loads no library."""

from __future__ import annotations

from typing import Any

from . import safetensors
from ._files import read_into
from ._layer import enable, is_active, report
from ._library import Error, Stats, stats
from ._paths import get_include, get_library_dir, get_prefix

__all__ = [
    "Error",
    "Stats",
    "enable",
    "get_include",
    "get_library_dir",
    "get_prefix",
    "is_active",
    "read_into",
    "report",
    "safetensors",
    "stats",
]
__version__ = "0.2.0"


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext gpushim` turns the layer on, and `%gpushim` then prints what it has saved."""
    enable(report=True)
    shell.register_magic_function(lambda _line: print(report(), end=""), magic_name="gpushim")
