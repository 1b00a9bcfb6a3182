"""Times unchanged GPU programs alone and under `gpushim run`. docs/performance.md has the method."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from turns import GPUSHIM, HERE, Launchers, Row, Sides, everyone, launchers_of, started, take_turns, time_work


@dataclass
class Run:
    launchers: Launchers
    scratch: Path
    is_wanted: Callable[[str], bool]

    def rows(self, sides: Sides, offered: dict[str, int], prefix: str = "") -> Iterator[Row]:
        for work, rounds in offered.items():
            if self.is_wanted(prefix + work):
                yield time_work(prefix + work, work, rounds, sides)

    def file_of(self, mebibytes: int) -> Path:
        with open(self.scratch / "file", "wb") as file:
            file.writelines([os.urandom(64 << 20)] * (mebibytes // 64))
            os.fsync(file.fileno())
        return self.scratch / "file"


def jobs(run: Run) -> Iterator[Row]:
    with started(run.launchers, "jobs", str(run.scratch)) as (sides, offered):
        rows = list(run.rows(sides, offered))
    if rows:
        mean = statistics.geometric_mean(row["speed_up"]["median"] for row in rows)
        noise = statistics.geometric_mean(row["equal_sides"] for row in rows)
        print(f"Geometric mean of {len(rows)} jobs: {mean:.2f}x, equal sides {noise:.2f}x", file=sys.stderr)
    yield from rows


def calls(run: Run) -> Iterator[Row]:
    with started(run.launchers, "calls", str(run.file_of(512))) as (sides, offered):
        yield from run.rows(sides, offered)


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            process = stack.enter_context(subprocess.Popen(["sh", "-c", "while kill -0 $PPID; do :; done"]))
            stack.callback(process.kill)
        yield


def full_machine(run: Run) -> Iterator[Row]:
    cpus = sorted(os.sched_getaffinity(0))
    works = {f"{size} {way}": 5 for size in ("64 MiB", "2 MiB", "256 KiB") for way in ("up", "down")}
    with started(run.launchers, "calls", os.devnull, 8) as (sides, _):
        for prefix, count, allowed, busy in [
            ("every CPU busy, ", 1, cpus, len(cpus)),
            ("8 processes, ", 8, cpus, 0),
            ("2 CPUs, ", 1, cpus[:2], 0),
        ]:
            chosen = {side: processes[:count] for side, processes in sides.items()}
            for process in everyone(chosen):
                os.sched_setaffinity(process.child.pid, allowed)
            with busy_processes(busy):
                yield from run.rows(chosen, works, prefix)


def slow_mount(run: Run) -> Iterator[Row]:
    file, mount = run.file_of(64), run.scratch / "mount"
    mount.mkdir()
    with subprocess.Popen([sys.executable, HERE / "slow_mount.py", file, mount]) as server:
        try:
            while not mount.is_mount():
                if server.poll() is not None:
                    sys.exit("the slow mount needs FUSE, and mfusepy from PyPI")
                time.sleep(0.01)
            with started(run.launchers, "calls", str(mount / file.name)) as (sides, offered):
                yield from run.rows(sides, {work: 3 for work in offered if "file" in work}, "slow mount, ")
        finally:
            subprocess.run(["fusermount3", "-u", mount], check=False)


def start_up(run: Run) -> Iterator[Row]:
    def start(side: str) -> float:
        before = time.perf_counter()
        subprocess.run([*run.launchers[side], "/bin/true"], check=True)
        return time.perf_counter() - before

    yield take_turns("starting /bin/true", 101, start)


PARTS = {
    "start-up": start_up,
    "calls": calls,
    "full-machine": full_machine,
    "jobs": jobs,
    "slow-mount": slow_mount,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="a folder on a disk, with room for 8 GB")
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part; may be repeated")
    parser.add_argument("--work", action="append", help="run the rows whose name holds this; may be repeated")
    parser.add_argument(
        "--sim", action="store_true", help="use the simulator, which says nothing about a GPU"
    )
    parser.add_argument("--gpushim", default=GPUSHIM, help="the command")
    options = parser.parse_args()
    command = [options.gpushim, "run", *(["--sim"] if options.sim else []), "--driver"]
    launchers = launchers_of([*command, "keep", "--"] if options.sim else [], [*command, "layer", "--"])
    with tempfile.TemporaryDirectory(dir=options.folder) as scratch:
        run = Run(launchers, Path(scratch), lambda name: any(part in name for part in options.work or [""]))
        parts = options.only or [part for part in PARTS if part != "slow-mount"]
        rows = [{"part": part} | row for part in parts for row in PARTS[part](run)]
    json.dump({"cpus": len(os.sched_getaffinity(0)), "rows": rows}, sys.stdout, indent=1)


if __name__ == "__main__":
    main()
