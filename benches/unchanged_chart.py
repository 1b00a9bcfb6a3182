"""Draws the speed-ups that `unchanged.py` prints, which it reads from standard input."""

import argparse
import json
import sys

import matplotlib.pyplot as plt


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="the file to write, such as docs/unchanged.svg")
    picture = parser.parse_args().picture
    rows = [row for row in json.load(sys.stdin)["rows"] if row["part"] == "jobs"]
    rows.sort(key=lambda row: row["speed_up"]["median"])
    median, lower, upper = (
        [row["speed_up"][figure] for row in rows] for figure in ("median", "lower_quartile", "upper_quartile")
    )
    plt.rcParams.update({"svg.fonttype": "none", "font.size": 9})
    figure, axes = plt.subplots(figsize=(8, 5.5), layout="constrained")
    axes.barh([row["work"] for row in rows], median, color="#0072b2")
    axes.hlines(range(len(rows)), lower, upper, color="black", linewidth=1)
    for position, (speed_up, end) in enumerate(zip(median, upper, strict=True)):
        axes.text(max(end, 1) + 0.1, position, f"{speed_up:.2f}×", verticalalignment="center")
    axes.axvline(1, color="#d55e00", linewidth=1)
    axes.set_xlabel("times as fast under gpushim run as alone: medians and quartiles")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(picture, facecolor="white")


if __name__ == "__main__":
    main()
