"""Photographs of the night sky, with no config."""

import numpy as np
import pytest
from harness import answers_to, dendex, read_points, read_rows, recognize


@pytest.fixture(scope="module")
def sky(data, tmp_path_factory):
    net = tmp_path_factory.mktemp("stars") / "sky.h5"
    dendex("train", data / "stars" / "sky.csv", "--out", net)
    return net


def directions(path, key):
    def direction(ra, dec):
        return np.array([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)])

    return {
        row[key]: direction(*np.radians([float(row["ra"]), float(row["dec"])]))
        for row in read_rows(path)
    }


def test_the_right_patch_is_detected_in_all_eight(data, sky):
    patches = directions(data / "stars" / "patches.csv", "object")
    truth = directions(data / "stars" / "truth.csv", "scene")
    rows = recognize(sky, data / "stars" / "photographs.csv")
    assert [row["detected"] for row in rows] == ["1"] * 8
    for row in rows:
        assert patches[row["object"]] @ truth[row["scene"]] > np.cos(np.radians(8)), row["scene"]


def test_no_mirrored_photograph_is_detected(data, sky):
    photographs = read_points(data / "stars" / "photographs.csv", "scene")
    rows = answers_to(sky, [points.conj() for points in photographs.values()])
    assert [row["detected"] for row in rows] == ["0"] * 8
