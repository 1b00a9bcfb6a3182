"""Becomes the gpushim command, and undoes what Python's start-up would otherwise pass on to its programs."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from ._paths import COMMAND

# What `gpushim run` exits with when the fault is its own.
OUR_FAILURE = 125


def undo_locale_coercion() -> None:
    """In the C locale, Python sets LC_CTYPE. The kernel still has the value that the process was given."""
    try:
        given = Path("/proc/self/environ").read_bytes().split(b"\0")
    except OSError:
        return
    os.environb.pop(b"LC_CTYPE", None)
    for name, _, value in (entry.partition(b"=") for entry in given):
        if name == b"LC_CTYPE":
            os.environb[name] = value


def main() -> NoReturn:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    undo_locale_coercion()
    try:
        os.execv(COMMAND, ["gpushim", *sys.argv[1:]])
    except OSError as error:
        print(f"gpushim: cannot start {COMMAND}: {error.strerror}", file=sys.stderr)
        sys.exit(OUR_FAILURE)


if __name__ == "__main__":
    main()
