"""Times the same work on three sides: alone, under `gpushim run`, and under it again.

Each side is a process that stays alive, and they take turns at every round, since one machine's speed can halve from one
minute to the next. The two equal sides show how much of a ratio is noise.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
GPUSHIM = str(HERE.parent / "build/bin/gpushim")
SIDES = ("alone", "layer", "twin")
# The layer's workers spin for a moment after their work, which must not fall into another side's turn.
PAUSE = 0.005
# The layer remembers for this long that the sides have competed for CPUs while they warmed up.
PAUSE_AFTER_WARMING_UP = 0.5

Row = dict[str, Any]
Launchers = dict[str, list[str]]


class Process:
    """A module of `works`, which answers each line with one line of JSON."""

    def __init__(self, command: list[str]) -> None:
        path = os.pathsep.join([str(HERE), *filter(None, [os.getenv("PYTHONPATH")])])
        self.child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONPATH": path},
        )

    def answer(self) -> Any:
        assert self.child.stdout
        line = self.child.stdout.readline()
        if not line:
            sys.exit(f"{self.child.args!r} ended with status {self.child.wait()}")
        return json.loads(line)


Sides = dict[str, list[Process]]


def launchers_of(alone: list[str], layer: list[str]) -> Launchers:
    return {"alone": alone, "layer": layer, "twin": layer}


def everyone(sides: Sides) -> list[Process]:
    return [process for side in sides.values() for process in side]


@contextmanager
def started(
    launchers: Launchers, module: str, argument: str, count: int = 1
) -> Iterator[tuple[Sides, dict[str, int]]]:
    """Gives `count` processes for each side, and the rounds of each work that they offer."""
    command = [sys.executable, "-m", f"works.{module}", argument]
    sides = {side: [Process(launchers[side] + command) for _ in range(count)] for side in launchers}
    with ExitStack() as stack:
        for process in everyone(sides):
            stack.enter_context(process.child)
        offered, *_ = [process.answer() for process in everyone(sides)]
        yield sides, offered


def ask(processes: list[Process], request: str) -> list[Any]:
    for process in processes:
        print(request, file=process.child.stdin, flush=True)
    return [process.answer() for process in processes]


def slowest_time(work: str, processes: list[Process], summaries: list[Any]) -> float:
    """Every summary of the work's result must be equal to those seen so far."""
    seconds = max(ask(processes, f"time {work}"))
    summaries += ask(processes, f"check {work}")
    if not all(summary and summary == summaries[0] for summary in summaries):
        sys.exit(f"{work}: a result is wrong, or differs between the sides")
    return float(seconds)


def take_turns(title: str, rounds: int, measure: Callable[[str], float]) -> Row:
    """The side that goes first changes at every round."""
    seconds: dict[str, list[float]] = {side: [] for side in SIDES}
    for number in range(rounds):
        for place in range(len(SIDES)):
            time.sleep(PAUSE)
            side = SIDES[(number + place) % len(SIDES)]
            seconds[side].append(measure(side))

    def ratios_to_layer(side: str) -> list[float]:
        ratios = [other / layer for other, layer in zip(seconds[side], seconds["layer"], strict=True)]
        return statistics.quantiles(ratios, method="inclusive")

    (lower, median, upper), (_, noise, _) = ratios_to_layer("alone"), ratios_to_layer("twin")
    row: Row = {"work": title, "rounds": rounds} | {side: statistics.median(seconds[side]) for side in SIDES}
    times = f"{row['alone'] * 1e3:10.3f} ms{row['layer'] * 1e3:10.3f} ms"
    print(
        f"{title:<46}{times}{median:7.2f}x ({lower:.2f} to {upper:.2f})  equal sides {noise:.2f}x",
        file=sys.stderr,
    )
    return row | {
        "speed_up": {"lower_quartile": lower, "median": median, "upper_quartile": upper},
        "equal_sides": noise,
    }


def time_work(title: str, work: str, rounds: int, sides: Sides) -> Row:
    summaries: list[Any] = []
    slowest_time(work, everyone(sides), summaries)
    time.sleep(PAUSE_AFTER_WARMING_UP)
    return take_turns(title, rounds, lambda side: slowest_time(work, sides[side], summaries))
