"""Times ordinary GPU programs alone and under `gpushim run`.

Each side is a process that stays alive, and the two take turns at every round, since one machine's speed can
halve from one minute to the next. Every result is checked. docs/performance.md has the command.
"""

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
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SIDES = ("alone", "layer")
# Workers of either side spin for a moment after their work, which must not fall into the other's turn.
PAUSE = 0.005

Row = dict[str, Any]


class Worker:
    """A process of unchanged_worker.py, which answers each line with one line of JSON."""

    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, request: str) -> None:
        print(request, file=self.process.stdin, flush=True)

    def answer(self) -> Any:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            sys.exit(f"{self.process.args!r} ended with status {self.process.wait()}")
        return json.loads(line)

    def close(self) -> None:
        self.process.communicate()


@contextmanager
def both_sides(
    launchers: dict[str, list[str]], arguments: list[str], count: int
) -> Iterator[dict[str, list[Worker]]]:
    command = [sys.executable, str(HERE / "unchanged_worker.py"), *arguments]
    with ExitStack() as stack:
        sides = {side: [Worker(launchers[side] + command) for _ in range(count)] for side in SIDES}
        for worker in sides["alone"] + sides["layer"]:
            stack.callback(worker.close)
        yield sides


def take_turns(work: str, rounds: int, measure: Callable[[str], float]) -> Row:
    """The first round warms both sides up. The side that goes first changes at every round."""
    seconds: dict[str, list[float]] = {side: [] for side in SIDES}
    for number in range(rounds + 1):
        for side in SIDES[:: 1 if number % 2 else -1]:
            time.sleep(PAUSE)
            seconds[side].append(measure(side))
    ratios = [alone / layer for alone, layer in zip(seconds["alone"][1:], seconds["layer"][1:], strict=True)]
    lower, median, upper = statistics.quantiles(ratios, method="inclusive")
    row: Row = {"work": work, "rounds": rounds} | {
        side: statistics.median(seconds[side][1:]) for side in SIDES
    }
    row["speed_up"] = {"lower_quartile": lower, "median": median, "upper_quartile": upper}
    print(
        f"{work:<44}{row['alone']:10.5f} s{row['layer']:10.5f} s{median:7.2f}x  ({lower:.2f} to {upper:.2f})",
        file=sys.stderr,
    )
    return row


def slowest_time(work: str, side: str, workers: list[Worker]) -> float:
    def ask_all(action: str) -> list[Any]:
        for worker in workers:
            worker.ask(f"{action} {work}")
        return [worker.answer() for worker in workers]

    seconds = max(ask_all("time"))
    if not all(ask_all("check")):
        sys.exit(f"{work}: the result on the side '{side}' is wrong")
    return float(seconds)


def time_workers(title: str, work: str, rounds: int, sides: dict[str, list[Worker]]) -> Row:
    return take_turns(title, rounds, lambda side: slowest_time(work, side, sides[side]))


def frameworks(launchers: dict[str, list[str]], folder: str) -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        both_sides(launchers, ["frameworks", scratch], 1) as sides,
    ):
        offered = [workers[0].answer() for workers in sides.values()]
        for work, rounds in offered[0].items():
            yield time_workers(work, work, rounds, sides)


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            process = stack.enter_context(subprocess.Popen(["sh", "-c", "while kill -0 $PPID; do :; done"]))
            stack.callback(process.kill)
        yield


def driver(launchers: dict[str, list[str]], _folder: str) -> Iterator[Row]:
    cpus, plain = sorted(os.sched_getaffinity(0)), ["64 MiB up", "64 MiB down"]
    with both_sides(launchers, ["driver"], 8) as sides:
        offered, *_ = [worker.answer() for workers in sides.values() for worker in workers]
        for title, count, allowed, busy, works in [
            ("1 process", 1, cpus, 0, offered),
            ("1 process, every CPU busy", 1, cpus, len(cpus), [*plain, "2 MiB up", "2 MiB down"]),
            ("8 processes", 8, cpus, 0, plain),
            ("1 process on 2 CPUs", 1, cpus[:2], 0, plain),
            ("8 processes on 2 CPUs", 8, cpus[:2], 0, plain),
        ]:
            chosen = {side: workers[:count] for side, workers in sides.items()}
            for worker in chosen["alone"] + chosen["layer"]:
                os.sched_setaffinity(worker.process.pid, allowed)
            with busy_processes(busy):
                for work in works:
                    yield time_workers(f"{title}, {work}", work, offered[work], chosen)


def start_up(launchers: dict[str, list[str]], _folder: str) -> Iterator[Row]:
    def run(side: str) -> float:
        start = time.perf_counter()
        subprocess.run([*launchers[side], "/bin/true"], check=True)
        return time.perf_counter() - start

    yield take_turns("starting /bin/true", 101, run)


PARTS = {"start-up": start_up, "driver": driver, "frameworks": frameworks}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="where two models of 2.5 GB can be saved for a while")
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part; may be repeated")
    parser.add_argument("--gpushim", default=str(HERE.parent / "build/bin/gpushim"), help="the command")
    options = parser.parse_args()
    launchers = {"alone": [], "layer": [options.gpushim, "run", "--driver", "layer", "--"]}
    rows = [
        {"part": part} | row
        for part in options.only or PARTS
        for row in PARTS[part](launchers, options.folder)
    ]
    json.dump({"cpus": len(os.sched_getaffinity(0)), "rows": rows}, sys.stdout, indent=1)


if __name__ == "__main__":
    main()
