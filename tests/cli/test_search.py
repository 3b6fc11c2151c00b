"""--search, large scenes and large libraries."""

import itertools

import numpy as np
import pytest
from harness import (
    CONFIGS,
    Task,
    answers_to,
    detected,
    in_disc,
    posed,
    read_points,
    recognize,
    share,
    train_on,
)


def test_search_is_right_in_far_fewer_fixations(table1):
    rows = recognize(table1.net, table1.test, "--search")
    assert table1.accuracy(rows) >= 0.999
    searching, in_full = (
        np.mean([int(row["fixations"]) for row in answers])
        for answers in (rows, recognize(table1.net, table1.test))
    )
    assert searching < in_full / 3


@pytest.mark.parametrize(("config", "mode"), [("large", ()), ("search", ("--search",))])
def test_ten_thousand_objects(config, mode):
    task = Task("task", objects=10_000, scenes=20_000)
    task.trained("--config", CONFIGS / f"{config}.yaml")
    assert task.accuracy(recognize(task.net, task.test, *mode)) >= 0.999


def test_search_seldom_detects_what_is_not_there(table1):
    task = Task("task", visible=0, clutter=14, scenes=20_000)
    assert detected(recognize(table1.net, task.test, "--search")) <= 0.001


def test_search_seldom_detects_a_mirror_image(table1):
    mirrored = [points.conj() for points in read_points(table1.test, "scene").values()]
    assert detected(answers_to(table1.net, mirrored, "--search")) <= 0.001


def test_three_overlaid_objects_are_the_top_three():
    rng = np.random.default_rng(1)
    objects = in_disc(rng, 200, 10)
    truth = np.array([rng.choice(200, 3, replace=False) for _ in range(3000)])
    parts = [posed(rng, rng.permuted(objects[shown], axis=1)[:, :7]) for shown in truth.T]
    rows = answers_to(train_on(objects), np.hstack(parts), "--search", "--top", 3)
    found = [set() for _ in truth]
    for row in rows:
        found[int(row["scene"])].add(int(row["object"] or -1))
    assert share(answers == set(shown) for answers, shown in zip(found, truth, strict=True)) >= 0.99


def test_thirty_points_are_found_among_three_hundred():
    rng = np.random.default_rng(1)
    objects = in_disc(rng, 200, 30)
    truth = rng.integers(200, size=500)
    placed = objects[truth] + in_disc(rng, len(truth), 1) * (np.sqrt(10) - 1)
    scenes = np.hstack([placed, in_disc(rng, len(truth), 300) * np.sqrt(10)])
    rows = answers_to(train_on(objects), posed(rng, scenes), "--search")
    found = [(row["object"], row["detected"]) for row in rows]
    assert share(answer == (str(q), "1") for answer, q in zip(found, truth, strict=True)) >= 0.99


@pytest.mark.parametrize("mode", [(), ("--search",)], ids=["full pass", "search"])
@pytest.mark.parametrize("shape", ["lattice", "heaps"])
def test_regular_and_coincident_points_cost_linear_work(shape, mode):
    def pattern(side):
        if shape == "heaps":
            return np.repeat(in_disc(np.random.default_rng(2), 10), side * side // 10)
        return 0.2 * (np.arange(side)[:, None] + 1j * np.arange(side)).ravel()

    objects = {**dict(enumerate(in_disc(np.random.default_rng(1), 200, 10))), shape: pattern(30)}
    net = train_on(objects, sets=["dendrite.tile=0.04"])
    small, large = answers_to(net, [pattern(15), pattern(30) * 1j], *mode)
    assert (large["object"], large["detected"]) == (shape, "1")
    # Four times the points have sixteen times the pairs.
    assert int(large["fixations"]) < 8 * max(int(small["fixations"]), 15 * 15)


def test_a_tenth_more_clutter_never_costs_a_large_object_five_points():
    """Every level shows the same scenes, with strays added, so the differences are paired."""
    rng = np.random.default_rng(1)
    objects = in_disc(rng, 100, 30)
    scenes = np.hstack([objects, in_disc(rng, 100, 300) * np.sqrt(10)])
    scenes += rng.uniform(-0.01, 0.01, (*scenes.shape, 2)) @ [1, 1j]
    net = train_on(objects)
    accuracies = [
        share(r["object"] == r["scene"] for r in answers_to(net, scenes[:, : 30 + n], "--search"))
        for n in sorted({round(300 / 1.1**step) for step in range(40)})
    ]
    assert accuracies[0] == 1
    assert max(fewer - more for fewer, more in itertools.pairwise(accuracies)) <= 0.05
