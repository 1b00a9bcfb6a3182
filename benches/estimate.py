"""Compares the report's estimate of the time saved with the measured difference, on jobs of different kinds."""

import argparse
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from turns import GPUSHIM, PAUSE, Sides, slowest_time, started

# The rounds of each job, which take a few seconds alone.
JOBS = {
    "Training, batches in memory": 12,
    "Forward, weights offloaded": 12,
    "Step, activations offloaded": 6,
    "Loading in place": 12,
    "torch.load": 6,
    "A model's first pinned snapshot": 4,
    "Video frames, 1080p": 12,
    "numba, 240 MB up and back": 24,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="a folder on a disk, with room for 3 GB")
    parser.add_argument("--gpushim", default=GPUSHIM, help="the command")
    options = parser.parse_args()
    gpushim = options.gpushim

    def estimate_so_far(tallies: str) -> float:
        report = subprocess.check_output([gpushim, "report-of", tallies], text=True)
        outcome, seconds = re.findall(r"Time (saved|lost): (\S+) s", report)[0]
        return float(seconds) if outcome == "saved" else -float(seconds)

    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(dir=options.folder))

        def start(job: str) -> tuple[str, Sides]:
            """Each job has processes of its own, and so samples of its own."""
            tallies = stack.enter_context(tempfile.TemporaryDirectory())
            layer = ["env", f"GPUSHIM_PRIVATE_TALLIES={tallies}", gpushim, "run", "--"]
            sides, _ = stack.enter_context(started({"alone": [], "layer": layer}, "jobs", scratch))
            slowest_time(job, sides["alone"] + sides["layer"], [])
            return tallies, sides

        for (job, rounds), (tallies, sides) in zip(JOBS.items(), list(pool.map(start, JOBS)), strict=True):
            # The samples so far were taken while all jobs competed for the machine.
            for processes in sides.values():
                slowest_time(job, processes, [])
            before, seconds = estimate_so_far(tallies), dict.fromkeys(sides, 0.0)
            for _ in range(rounds):
                for side, processes in sides.items():
                    time.sleep(PAUSE)
                    seconds[side] += slowest_time(job, processes, [])
            measured, estimated = seconds["alone"] - seconds["layer"], estimate_so_far(tallies) - before
            print(
                f"{job:<34} alone {seconds['alone']:6.3f} s, layer {seconds['layer']:6.3f} s, "
                f"measured {measured:6.3f} s, estimated {estimated:6.3f} s: {estimated / measured:.0%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
