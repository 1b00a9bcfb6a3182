"""What the processes of turns.py do. None of them calls libgpushim.

A process prints the names of its works, each with the rounds that it deserves. It then answers a line "time NAME" with
the seconds that the work took, and "check NAME" with a summary of the result, which is false for a wrong one.
"""

import gc
import json
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple


class Work(NamedTuple):
    timed: Callable[[], Any]
    summarise: Callable[[Any], Any]
    before: Callable[[], Any] = lambda: None


# For each name, the rounds and the function that sets the work up.
Works = dict[str, tuple[int, Callable[[], Work]]]


def serve(works: Works, synchronize: Callable[[], Any]) -> None:
    print(json.dumps({name: rounds for name, (rounds, _) in works.items()}), flush=True)
    current: dict[str, Work] = {}
    result = None
    for line in sys.stdin:
        action, name = line.strip().split(" ", 1)
        if name not in current:
            current.clear()
            gc.collect()
            current[name] = works[name][1]()
        if action == "check":
            answer, result = current[name].summarise(result), None
        else:
            current[name].before()
            synchronize()
            start = time.perf_counter()
            result = current[name].timed()
            synchronize()
            answer = time.perf_counter() - start
        print(json.dumps(answer), flush=True)
