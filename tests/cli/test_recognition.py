"""Accuracy, detection and false alarms of a full pass, with no config."""

import numpy as np
import pytest
from harness import Task, answers_to, detected, in_disc, posed, recognize, share, train_on


@pytest.mark.parametrize("unit", [0.001, 1, 500])
def test_table_1_is_solved_in_any_unit(unit):
    task = Task("task", unit=unit, scenes=20_000, seed=2).trained()
    rows = recognize(task.net, task.test)
    assert task.accuracy(rows) >= 0.999
    assert detected(rows) >= 0.99


def test_objects_are_detected_among_33_strays(table1):
    task = Task("task", clutter=33, scenes=1500)
    rows = recognize(table1.net, task.test)
    hits = (row["detected"] == "1" and row["object"] == task.truth[row["scene"]] for row in rows)
    assert share(hits) >= 0.95


@pytest.mark.parametrize(("features", "scenes"), [(14, 5000), (40, 2000)])
def test_scenes_without_an_object_are_seldom_detected(table1, features, scenes):
    task = Task("task", visible=0, clutter=features, scenes=scenes)
    assert detected(recognize(table1.net, task.test)) <= 0.01


@pytest.mark.parametrize("mode", [(), ("--search",)], ids=["full pass", "search"])
def test_twins_that_share_nine_points_are_told_apart(mode):
    rng = np.random.default_rng(1)
    objects = in_disc(rng, 200, 10)
    objects[1::2, :9] = objects[::2, :9]
    truth = rng.integers(200, size=10_000)
    shown = rng.permuted(np.tile(np.arange(10), (len(truth), 1)), axis=1)[:, :7]
    scenes = np.hstack([objects[truth[:, None], shown], in_disc(rng, len(truth), 7)])
    rows = answers_to(train_on(objects), posed(rng, scenes), *mode)
    answers = np.array([int(row["object"] or -1) for row in rows])
    assert share(answers // 2 == truth // 2) >= 0.995
    assert share((answers == truth)[(shown == 9).any(axis=1)]) >= 0.98


def test_parallelograms_on_one_diagonal_are_told_apart():
    corners = [x + 1j * y for x in (-0.45, -0.15, 0.15, 0.45) for y in (0.25, 0.5, 0.75)]
    objects = np.array([[-1, 1, corner, -corner] for corner in corners])
    truth = np.arange(600) % len(objects)
    scenes = posed(np.random.default_rng(1), objects[truth], noise=0.005)
    rows = answers_to(train_on(objects), scenes, "--top", 2)
    # MATCH would settle a tie, so the network itself must leave the others no output.
    assert [int(row["object"]) for row in rows] == list(truth)


def test_six_and_nine_differ_only_where_rotation_is_kept():
    six = np.array([0.5 - 1j, -0.2 - 0.7j, -0.5, -0.5 + 0.6j, 1j, 0.5 + 0.6j, 0.3 + 0.1j])
    digits = {"six": six, "nine": -six}
    scenes = posed(np.random.default_rng(1), np.array([six, -six] * 50), noise=0.005, turn=False)
    rows = answers_to(train_on(digits, sets=["shifter.frame=translate"]), scenes, "--top", 2)
    assert [row["object"] for row in rows] == ["six", "nine"] * 50
    assert detected(rows) == 1
    rows = answers_to(train_on(digits), scenes, "--top", 2)
    assert [row["score"] for row in rows[::2]] == [row["score"] for row in rows[1::2]]


def test_the_pose_takes_the_learned_points_to_the_scenes():
    objects = in_disc(np.random.default_rng(1), 20, 10) * 100 + (300 + 200j)
    scenes = objects[:, ::-1] * np.exp(1j * np.radians(40)) + (50 - 70j)
    for number, row in enumerate(answers_to(train_on(objects), scenes)):
        pose = [float(row[name]) for name in ("x", "y", "rotation", "scale")]
        assert int(row["object"]) == number
        assert pose == pytest.approx([50, -70, 40, 1], abs=0.01)
        assert set(row["pairs"].split()) == {f"{i}>{9 - i}" for i in range(10)}
