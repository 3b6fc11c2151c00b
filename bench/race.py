#!/usr/bin/env python3
"""Race dendex against both baselines on the Table 1 task, on one thread.

dendex is timed through its command line, reading and printing included, as the least CPU time for
all the scenes less the least for one. The baselines time their own recognition loops, and their
best is kept. Runs alternate.
"""

import argparse
import csv
import io
import json
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
CONFIGS = BENCH.parent / "configs"
FEATURES_IN_A_SCENE = 14
LARGEST_FULL_PASS = LARGEST_KD_TREE = 100_000
LARGEST_WITHOUT_CONFIG = 1_000


@dataclass
class Result:
    accuracy: float
    whole: float  # µs a scene, with its share of the start-up
    start_up: float = 0

    @property
    def microseconds(self) -> float:
        return self.whole - self.start_up


def best_of(laps: list[Result]) -> Result:
    """The least difference would favour a lap whose start-up happened to be slow."""
    return Result(
        laps[0].accuracy, min(lap.whole for lap in laps), min(lap.start_up for lap in laps)
    )


def run(*command: object) -> tuple[str, float]:
    """A command's output, and the CPU seconds that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def accuracy(answers: str, folder: Path) -> float:
    with (folder / "truth.csv").open() as file:
        truth = {row["scene"]: row["object"] for row in csv.DictReader(file)}
    rows = csv.DictReader(io.StringIO(answers))
    return sum(row["object"] == truth[row["scene"]] for row in rows) / len(truth)


def time_dendex(dendex: Path, net: Path, scenes: int, *options: str) -> Result:
    folder = net.parent
    answers, whole = run(dendex, "recognize", net, folder / "test.csv", "--threads", 1, *options)
    _, start_up = run(dendex, "recognize", net, folder / "one.csv", "--threads", 1, *options)
    return Result(
        accuracy(answers, folder), 1e6 * whole / (scenes - 1), 1e6 * start_up / (scenes - 1)
    )


def time_baseline(*command: object) -> Result:
    report = json.loads(run(*command)[0])
    return Result(report["accuracy"], report["microseconds_per_scene"])


def write_task(folder: Path, objects: int, scenes: int, seed: int) -> None:
    """The Table 1 task, and its first scene alone in one.csv."""
    sizes = ["--objects", objects, "--scenes", scenes, "--seed", seed]
    run(sys.executable, BENCH / "table1.py", folder, *sizes)
    lines = (folder / "test.csv").read_text().splitlines(keepends=True)
    (folder / "one.csv").write_text("".join(lines[: 1 + FEATURES_IN_A_SCENE]))


def training(dendex: Path, net: Path, config: str) -> list[object]:
    """The command that learns the task beside `net`."""
    options = ["--out", net, "--config", CONFIGS / f"{config}.yaml"]
    return [dendex, "train", net.parent / "train.csv", *options]


def train(dendex: Path, folder: Path, config: str) -> Path:
    net = folder / f"{config}.h5"
    if not net.exists():
        run(*training(dendex, net, config))
    return net


def race(args: argparse.Namespace, objects: int, folder: Path, hashing: Path) -> dict[str, Result]:
    write_task(folder, objects, args.scenes, args.seed)
    small = objects <= LARGEST_WITHOUT_CONFIG
    # The baselines are slow on large libraries, so they see fewer of the scenes.
    few = min(args.scenes, max(100, 50_000_000 // objects))
    entrants = {"geometric hashing": lambda: time_baseline(hashing, folder, few)}
    if objects <= LARGEST_KD_TREE:
        kd_tree = (sys.executable, BENCH / "quad_kdtree.py", folder, min(few, 500))
        entrants["quads in a kd-tree"] = lambda: time_baseline(*kd_tree)
    if objects <= LARGEST_FULL_PASS:
        full = train(args.dendex, folder, "points" if small else "large")
        entrants["dendex, full pass"] = lambda: time_dendex(args.dendex, full, args.scenes)
    lean = train(args.dendex, folder, "points" if small else "search")
    entrants["dendex --search"] = lambda: time_dendex(args.dendex, lean, args.scenes, "--search")
    laps = [{name: lap() for name, lap in entrants.items()} for _ in range(args.laps)]
    return {name: best_of([lap[name] for lap in laps]) for name in entrants}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dendex", type=Path)
    parser.add_argument("--objects", type=int, nargs="+", default=[200, 10_000])
    parser.add_argument("--scenes", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--laps", type=int, default=5)
    args = parser.parse_args()
    print("| objects | program | first choice right | µs a scene | against hashing |")
    print("|---|---|---|---|---|")
    for objects in args.objects:
        with tempfile.TemporaryDirectory() as scratch:
            hashing = Path(scratch) / "geometric_hashing"
            run("cc", "-O3", "-march=native", BENCH / "geometric_hashing.c", "-lm", "-o", hashing)
            results = race(args, objects, Path(scratch), hashing)
        for name, result in results.items():
            speed = results["geometric hashing"].microseconds / result.microseconds
            figures = (
                f"{result.accuracy:.2%} | {result.microseconds:,.1f} | {float(f'{speed:.3g}'):,g}x"
            )
            print(f"| {objects:,} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
