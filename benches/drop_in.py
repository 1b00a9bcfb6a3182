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
from unchanged import HERE, both_sides, slowest_time, take_turns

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
    parser.add_argument(
        "--gpushim", type=os.path.abspath, default=str(HERE.parent / "build/bin/gpushim"), help="the command"
    )
    options = parser.parse_args()
    launchers = {"alone": [], "layer": [options.gpushim, "run", "--"]}
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        os.chdir(folder)  # cuFile leaves its log in the working folder.
        path = os.path.abspath("model.safetensors")
        in_fresh_process(save, path)
        with both_sides(launchers, ["loaders", path], 1) as sides:
            offered, _ = [workers[0].answer() for workers in sides.values()]

            def load(work: str, side: str) -> float:
                with signs_of_direct_storage() if side == "layer" else nullcontext():
                    return slowest_time(work, side, sides[side])

            rows = [take_turns(work, rounds, partial(load, work)) for work, rounds in offered.items()]
    json.dump({"rows": rows}, sys.stdout, indent=1)


if __name__ == "__main__":
    main()
