"""Objects of many points, objects within objects, and outlines, all with no config."""

from pathlib import Path

import numpy as np
import pytest
from harness import dendex, recognize, share


def outlines(rng):
    turns = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    waves = np.arange(2, 6)[:, None] * turns + rng.uniform(0, 7, (20, 4, 1))
    return (100 + (rng.uniform(0, 10, (20, 4, 1)) * np.cos(waves)).sum(1)) * np.exp(1j * turns)


def crowds(rng):
    return rng.uniform(0, 500, (10, 400, 2)) @ [1, 1j]


def parts_and_wholes(rng):
    wholes = rng.uniform(0, 200, (20, 10, 2)) @ [1, 1j]
    return [*wholes, *wholes[:, :8]]


def write(path, key, patterns):
    rows = (f"{i},{p.real},{p.imag}\n" for i, pattern in enumerate(patterns) for p in pattern)
    Path(path).write_text(f"{key},x,y\n" + "".join(rows))


@pytest.mark.parametrize("mode", [[], ["--search"]])
@pytest.mark.parametrize("make", [outlines, crowds, parts_and_wholes])
def test_each_is_named_and_detected(make, mode):
    rng = np.random.default_rng(4)
    objects = make(rng)
    write("train.csv", "object", objects)
    noise = [rng.uniform(-0.3, 0.3, (len(each), 2)) @ [1, 1j] for each in objects]
    write("test.csv", "scene", [a * np.exp(1j) + b for a, b in zip(objects, noise, strict=True)])
    dendex("train", "train.csv", "--out", "net.h5")
    rows = recognize("net.h5", "test.csv", *mode)
    assert share(row["object"] == row["scene"] and row["detected"] == "1" for row in rows) >= 0.9
