"""Compares the report's estimate of the time saved with the measured difference, on jobs of different kinds."""

import argparse
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from turns import GPUSHIM, Sides, slowest_time, started

JOBS = {
    "Forward, weights offloaded": 5,
    "Step, activations offloaded": 3,
    "A model's first pinned snapshot": 2,
    "Video frames, 1080p": 9,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpushim", default=GPUSHIM, help="the command")
    gpushim = parser.parse_args().gpushim

    def estimate_so_far(tallies: str) -> float:
        report = subprocess.check_output([gpushim, "report-of", tallies], text=True)
        return float(re.findall(r"Time saved: (\S+) s", report)[0])

    with ExitStack() as stack, ThreadPoolExecutor() as pool:

        def start(job: str) -> tuple[str, Sides]:
            """Each job has processes of its own, and so samples of its own."""
            tallies = stack.enter_context(tempfile.TemporaryDirectory())
            layer = ["env", f"GPUSHIM_PRIVATE_TALLIES={tallies}", gpushim, "run", "--"]
            sides, _ = stack.enter_context(started({"alone": [], "layer": layer}, "jobs", os.devnull))
            slowest_time(job, sides["alone"] + sides["layer"], [])
            return tallies, sides

        for (job, rounds), (tallies, sides) in zip(JOBS.items(), list(pool.map(start, JOBS)), strict=True):
            before, measured = estimate_so_far(tallies), 0.0
            for _ in range(rounds):
                measured += slowest_time(job, sides["alone"], []) - slowest_time(job, sides["layer"], [])
            estimated = estimate_so_far(tallies) - before
            print(
                f"{job:<34} measured {measured:6.3f} s, estimated {estimated:6.3f} s: {estimated / measured:.0%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
