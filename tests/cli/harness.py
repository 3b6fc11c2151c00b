"""Runs the command, and makes and reads its tables. Points are complex numbers."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
CONFIGS = ROOT / "configs"
DENDEX = os.environ.get("DENDEX", str(ROOT / "build" / "dendex"))


def command(*words, sets=()):
    return [DENDEX, *map(str, words), *(word for pair in sets for word in ("--set", pair))]


def dendex(*words, sets=(), status=0, **options):
    done = subprocess.run(
        command(*words, sets=sets), capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == status, done.stderr
    return done


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def read_rows(path):
    return rows_of(Path(path).read_text())


def recognize(*words, sets=()):
    return rows_of(dendex("recognize", *words, sets=sets).stdout)


def write_config(text, path="config.yaml"):
    Path(path).write_text(text)
    return path


def run(config, *words, sets=(), out="out"):
    return json.loads(dendex("run", config, "--out", out, "--json", *words, sets=sets).stdout)


def by_name(results):
    return {test["name"]: test for test in results["tests"]}


def share(truths):
    truths = list(truths)
    assert truths
    return sum(truths) / len(truths)


def detected(rows):
    return share(row["detected"] == "1" for row in rows)


def files_in(folder):
    paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def write_points(path, key, patterns):
    """`patterns` maps names to points, or is a sequence, whose names are their numbers."""
    named = patterns.items() if isinstance(patterns, dict) else enumerate(patterns)
    lines = (f"{name},{p.real:.9g},{p.imag:.9g}\n" for name, points in named for p in points)
    Path(path).write_text(f"{key},x,y\n" + "".join(lines))
    return path


def read_points(path, key):
    patterns = {}
    for row in read_rows(path):
        patterns.setdefault(row[key], []).append(complex(float(row["x"]), float(row["y"])))
    return {name: np.array(points) for name, points in patterns.items()}


def train_on(patterns, *words, sets=()):
    table = write_points("objects.csv", "object", patterns)
    dendex("train", table, "--out", "net.h5", "--force", *words, sets=sets)
    return "net.h5"


def answers_to(net, scenes, *words):
    return recognize(net, write_points("scenes.csv", "scene", scenes), *words)


def in_disc(rng, *shape):
    return np.sqrt(rng.random(shape)) * np.exp(2j * np.pi * rng.random(shape))


def posed(rng, scenes, noise=0.01, turn=True):
    """Each row of points shuffled, turned, moved and jittered."""
    count = len(scenes)
    scenes = rng.permuted(scenes, axis=1) * np.exp(2j * np.pi * rng.random((count, 1)) * turn)
    scenes += rng.uniform(-0.5, 0.5, (count, 1, 2)) @ [1, 1j]
    return scenes + rng.uniform(-noise, noise, (*scenes.shape, 2)) @ [1, 1j]


class Task:
    """The files of bench/table1.py, a generator that owes nothing to dendex's own."""

    def __init__(self, folder, **options):
        flags = [f"--{name}={value}" for name, value in options.items()]
        subprocess.run([sys.executable, ROOT / "bench" / "table1.py", folder, *flags], check=True)
        folder = Path(folder).resolve()
        self.train, self.test, self.net = (folder / n for n in ("train.csv", "test.csv", "net.h5"))
        self.truth = {row["scene"]: row["object"] for row in read_rows(folder / "truth.csv")}

    def trained(self, *words):
        dendex("train", self.train, "--out", self.net, *words)
        return self

    def accuracy(self, rows):
        assert [row["scene"] for row in rows] == list(self.truth)
        return share(row["object"] == self.truth[row["scene"]] for row in rows)
