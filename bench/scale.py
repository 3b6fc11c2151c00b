#!/usr/bin/env python3
"""Time what the race leaves out: a very large library, two threads, and very large scenes."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from race import accuracy, run, training, write_task
from table1 import in_unit_disc


def elapsed(*command: object) -> tuple[float, float]:
    """A command's seconds by the clock, and its peak memory in GiB."""
    start = time.perf_counter()
    child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def large_library(dendex: Path, folder: Path, objects: int) -> None:
    write_task(folder, objects, 50_000, seed=1)
    net = folder / "net.h5"
    train = training(dendex, net, "search")
    for threads in (1, 2):
        net.unlink(missing_ok=True)
        os.sync()
        seconds, memory = elapsed(*train, "--threads", threads)
        print(f"train {objects:,} objects on {threads}: {seconds:.1f} s, {memory:.2f} GiB")
    for threads in (1, 2):
        seconds, _ = elapsed(
            dendex, "recognize", net, folder / "test.csv", "--search", "--threads", threads
        )
        print(f"search 50,000 scenes on {threads}: {seconds:.2f} s")
    seconds, _ = elapsed(dendex, "recognize", net, folder / "one.csv", "--search")
    print(f"one scene: {seconds:.3f} s; checkpoint: {net.stat().st_size / 2**30:.2f} GiB")


def write(path: Path, key: str, patterns: Iterable[np.ndarray]) -> None:
    rows = (f"{i},{p.real:.7g},{p.imag:.7g}\n" for i, each in enumerate(patterns) for p in each)
    path.write_text(f"{key},x,y\n" + "".join(rows))


def large_scenes(
    dendex: Path, folder: Path, name: str, objects: np.ndarray, strays: int, scenes: int
) -> None:
    """Scene i shows object i whole, among strays that lie thirty to an object's area."""
    rng = np.random.default_rng(2)
    radius = np.sqrt(strays / 30)
    shown = objects[:scenes] * np.exp(2j * np.pi * rng.random((scenes, 1)))
    shown += in_unit_disc(rng, scenes, 1) * max(radius - 1, 0)
    shown = np.hstack([shown, in_unit_disc(rng, scenes, strays) * radius])
    write(folder / "train.csv", "object", objects)
    write(
        folder / "test.csv", "scene", shown + rng.uniform(-0.01, 0.01, (*shown.shape, 2)) @ [1, 1j]
    )
    (folder / "truth.csv").write_text(
        "scene,object\n" + "".join(f"{i},{i}\n" for i in range(scenes))
    )
    run(dendex, "train", folder / "train.csv", "--out", folder / "net.h5", "--force")
    for mode in ([], ["--search"]):
        answers, seconds = run(
            dendex, "recognize", folder / "net.h5", folder / "test.csv", "--threads", 1, *mode
        )
        print(
            f"{name}",
            *mode,
            f"{accuracy(answers, folder):.1%} right, {1e3 * seconds / scenes:.1f} ms a scene",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dendex", type=Path)
    parser.add_argument("--objects", type=int, default=1_000_000)
    args = parser.parse_args()
    objects = in_unit_disc(np.random.default_rng(1), 200, 30)
    lattice = (np.arange(30) + 1j * np.arange(30)[:, None]).reshape(1, -1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        large_scenes(args.dendex, folder, "30 points among 300:", objects, 300, 200)
        large_scenes(args.dendex, folder, "30 points among 3,000:", objects, 3000, 10)
        large_scenes(args.dendex, folder, "a 30 x 30 lattice:", lattice, 0, 1)
        large_library(args.dendex, folder, args.objects)


if __name__ == "__main__":
    main()
