"""Draws the pageable copies of `gpushim bench --json`, which it reads from standard input."""

import argparse
import json
import sys
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

SMALLEST = 64 << 10
WAYS = {
    "pinned": ("pinned memory, the ceiling", "#999999"),
    "gpushim": ("libgpushim", "#0072b2"),
    "plain": ("the plain driver copy", "#d55e00"),
}


def size_name(size: int) -> str:
    power = (size.bit_length() - 1) // 10
    return f"{size >> 10 * power}{'BKMG'[power]}"


def draw(axes: Axes, rows: list[dict[str, Any]]) -> None:
    sizes = [row["bytes"] for row in rows]
    for way, (label, colour) in WAYS.items():
        median, lower, upper = (
            [row["gb_per_s"][way][figure] for row in rows]
            for figure in ("median", "lower_quartile", "upper_quartile")
        )
        axes.plot(sizes, median, color=colour, marker="o", markersize=4, label=label)
        axes.fill_between(sizes, lower, upper, color=colour, alpha=0.2, linewidth=0)
    axes.set_xscale("log", base=2)
    ticks = [size for size in sizes if size.bit_length() % 2]
    axes.set_xticks(ticks, [size_name(size) for size in ticks])
    axes.set_xlabel("bytes")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="the file to write, such as docs/performance.svg")
    picture = parser.parse_args().picture
    report = json.load(sys.stdin)
    plt.rcParams.update({"svg.fonttype": "none", "font.size": 9})
    figure, both = plt.subplots(1, 2, figsize=(9, 3.6), sharey=True, layout="constrained")
    for axes, work in zip(both, ["pageable to device", "device to pageable"], strict=True):
        draw(axes, [row for row in report["rows"] if row["work"] == work and row["bytes"] >= SMALLEST])
        axes.set_title(work.capitalize())
    both[0].set(ylabel="GB/s", ylim=(0, None))
    figure.legend(*both[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle(f"{report['device']}, {report['cpus']} CPUs: medians and quartiles")
    figure.savefig(picture)


if __name__ == "__main__":
    main()
