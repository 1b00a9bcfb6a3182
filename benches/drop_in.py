"""Times KvikIO and fastsafetensors at their defaults, alone and over the cuFile drop-in of `gpushim run`.

They call cuFile only if they see a sign of GPUDirect Storage. A sign that this machine lacks is made as an
empty folder for each of the drop-in's turns, which needs root. docs/performance.md has the command.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial

from peers import in_fresh_process, save
from turns import GPUSHIM, launchers_of, slowest_time, started, take_turns

SIGNS = ("/run/udev", "/dev/nvidia-fs0")


@contextmanager
def signs_of_direct_storage() -> Iterator[None]:
    with ExitStack() as stack:
        for sign in SIGNS:
            if not os.path.exists(sign):
                os.mkdir(sign)
                stack.callback(os.rmdir, sign)
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=os.path.abspath, help="a folder on a disk, for a file of 2 GiB")
    parser.add_argument("--gpushim", type=os.path.abspath, default=GPUSHIM, help="the command")
    options = parser.parse_args()
    launchers = launchers_of([], [options.gpushim, "run", "--"])
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        os.chdir(folder)  # cuFile leaves its log in the working folder.
        path = os.path.abspath("model.safetensors")
        in_fresh_process(save, path)
        with started(launchers, "loaders", path) as (sides, offered):
            # A loader is first imported in its side's turn, so that it sees the signs or does not.
            def load(work: str, side: str) -> float:
                with nullcontext() if side == "alone" else signs_of_direct_storage():
                    return slowest_time(work, sides[side], [])

            rows = []
            for work, rounds in offered.items():
                for side in sides:
                    load(work, side)
                rows.append(take_turns(work, rounds, partial(load, work)))
    json.dump({"rows": rows}, sys.stdout, indent=1)


if __name__ == "__main__":
    main()
