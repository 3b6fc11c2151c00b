"""Drawings and silhouettes, learned from one image of each, by summed evidence on strokes."""

import json
from pathlib import Path

import numpy as np
import omniglot
import pytest
from harness import CONFIGS, DENDEX, dendex, detected, recognize, run, share, write_config

CHARACTERS = 12
CONFIG = ["--config", CONFIGS / "handwriting.yaml"]


def character(number):
    """Three cubic curves, as rows of complex numbers."""
    knots = np.random.default_rng(number).uniform(-1, 1, (3, 4, 2)) @ [1, 1j]
    t = np.linspace(0, 1, 150)
    return knots @ [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]


def rewritten(points, rng):
    slant, stretch, bow, sag = rng.uniform(-0.2, 0.2, 4)
    x, y = points.real, points.imag
    return x + slant * y + bow * y**2 + 1j * (y + stretch * y + sag * x**2)


def ink_of(points, side, pen=1.2):
    grid = np.arange(side) + 1j * np.arange(side)[:, None]
    distances = np.abs(grid[..., None] - points.ravel()).min(axis=2)
    return np.clip(pen + 0.5 - distances, 0, 1)


def on_page(points, side):
    return side * (0.5 + 0.5j + 0.37 * points)


def save(path, grey):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    header = f"P5 {grey.shape[1]} {grey.shape[0]} 255\n".encode()
    Path(path).write_bytes(header + np.clip(grey, 0, 255).astype(np.uint8).tobytes())


def write_in_another_hand(folder, numbers, seed):
    """At any size, with any pen, on noisy paper in uneven light, and every other one inverted."""
    rng = np.random.default_rng(seed)
    for number in numbers:
        side = rng.integers(50, 120)
        points = on_page(rewritten(character(number), rng), side)
        ink = ink_of(points, side, side * rng.uniform(0.008, 0.02))
        grey = (230 - 180 * ink) * np.linspace(0.6, 1, side) + rng.normal(0, 3, ink.shape)
        save(f"{folder}/c{number}.pgm", 255 - grey if number % 2 else grey)
    return folder


def accuracy(rows):
    return share(row["scene"] == row["object"] for row in rows)


@pytest.fixture(scope="module")
def alphabet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alphabet")
    for number in range(CHARACTERS):
        save(folder / f"c{number}.pgm", 255 - 255 * ink_of(on_page(character(number), 80), 80))
    return folder


@pytest.fixture(scope="module")
def net(alphabet, tmp_path_factory):
    path = tmp_path_factory.mktemp("net") / "net.h5"
    dendex("train", alphabet, *CONFIG, "--out", path)
    return path


def test_other_hands_are_read_and_other_characters_are_not_detected(net):
    known = [write_in_another_hand(f"hand{i}", range(CHARACTERS), i) for i in range(2)]
    unknown = write_in_another_hand("unknown", range(100, 130), 0)
    assert accuracy(recognize(net, *known)) >= 0.9
    rows = recognize(net, *known, "--search")
    assert accuracy(rows) == 1
    assert detected(rows) >= 0.9
    assert detected(recognize(net, unknown, "--search")) <= 0.1


def test_the_pose_is_in_the_images_pixels(net):
    save("moved.pgm", 255 * ink_of(1.5 * on_page(character(3), 80) + 30 + 10j, 160))
    (row,) = recognize(net, "moved.pgm", "--search")
    assert row["object"] == "c3"
    pose = [float(row[name]) for name in ("x", "y", "rotation")]
    assert pose == pytest.approx([30, 10, 0], abs=3)
    assert float(row["scale"]) == pytest.approx(1.5, abs=0.04)


def test_silhouettes_are_known_by_their_outlines():
    grid = (np.arange(90) + 1j * np.arange(90)[:, None] - 45 - 45j) / 28
    rng = np.random.default_rng(1)
    for lobes in range(2, 7):
        for folder, place in ("learned", grid), ("bent", rewritten(grid, rng)):
            inside = np.abs(place) < 1 + 0.25 * np.cos(lobes * np.angle(place))
            save(f"{folder}/lobes{lobes}.pgm", 220 - 200 * inside)
    dendex("train", "learned", *CONFIG, "--out", "net.h5")
    assert accuracy(recognize("net.h5", "bent", "--search")) == 1


def test_a_class_with_more_examples_does_not_swamp_the_others():
    for seed in range(12):
        write_in_another_hand("hand", range(CHARACTERS if seed == 0 else 2), 10 + seed)
        for path in Path("hand").iterdir():
            Path("classes", path.stem).mkdir(parents=True, exist_ok=True)
            path.rename(Path("classes", path.stem, f"{seed}.pgm"))
    dendex("train", "classes", *CONFIG, "--out", "net.h5")
    test = write_in_another_hand("test", range(CHARACTERS), 0)
    assert accuracy(recognize("net.h5", test)) >= 0.9
    assert accuracy(recognize("net.h5", test, sets=["learn.balance=0"])) < 0.9


def test_a_table_of_oriented_features_is_learned_and_read_with_images():
    rows = ["object,x,y,angle"]
    for number in range(CHARACTERS):
        curves = character(number)
        places, steps = curves[:, :-1:10].ravel(), np.diff(curves)[:, ::10].ravel()
        angles = np.angle(steps, deg=True)
        rows += [f"c{number},{p.real},{p.imag},{a}" for p, a in zip(places, angles, strict=True)]
    Path("table.csv").write_text("\n".join(rows))
    dendex("train", "table.csv", *CONFIG, "--out", "net.h5")
    test = write_in_another_hand("test", range(CHARACTERS), 0)
    assert accuracy(recognize("net.h5", test, "--search")) >= 0.9


def test_threads_and_parts_give_the_same_bytes(alphabet, net):
    images = sorted(alphabet.iterdir())
    dendex("train", *images, *CONFIG, "--out", "whole.h5", "--threads", 1)
    dendex("train", *images[:5], *CONFIG, "--out", "first.h5", "--threads", 3)
    dendex("train", *images[5:], *CONFIG, "--out", "rest.h5")
    dendex("train", *images[5:], "--from", "first.h5", "--out", "continued.h5")
    dendex("merge", "first.h5", "rest.h5", "--out", "merged.h5")
    whole = Path("whole.h5").read_bytes()
    assert Path("continued.h5").read_bytes() == Path("merged.h5").read_bytes() == whole
    assert json.loads(dendex("inspect", net, "--object", "c1", "--json").stdout)["configurations"]


def test_it_survives_the_loss_of_most_units_but_not_of_all(alphabet):
    protocol = """
protocol:
  - expose: {presentations: 1, rotation: 0}
  - record: {probes: [attention]}
  - lesion: {units: 0.8}
  - test: {trials: 24, rotation: 0}
  - lesion: {units: 1}
  - test: {trials: 24, rotation: 0}
"""
    world = f"world: {{kind: table, file: {alphabet}}}"
    config = write_config((CONFIGS / "handwriting.yaml").read_text() + world + protocol)
    tests = run(config)["tests"]
    assert [test["accuracy"] for test in tests] == [1, 0]
    assert tests[0]["exposures"] == 64 * CHARACTERS


def test_omniglot_is_read_as_well_as_people_read_it(data, tmp_path):
    runs = omniglot.published_runs(data / "omniglot", tmp_path)
    measured = omniglot.measure(DENDEX, runs, [], tmp_path / "net.h5", str(CONFIG[1]))
    assert len(runs) == 20
    assert measured["full pass, error"] <= 0.12
    assert measured["search, error"] <= 0.045
    assert measured["hits"] >= 0.7
    assert measured["false alarms, same alphabet"] <= 0.1
