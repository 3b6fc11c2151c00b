"""Checkpoints: the same at any thread count or in parts, and open to other programs."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import dendex, read_points, recognize, write_points
from scipy import sparse


def weights_of(path):
    with h5py.File(path) as file:
        group = file["weights"]
        arrays = tuple(group[name][:] for name in ("data", "indices", "indptr"))
        return sparse.csr_matrix(arrays, shape=group.attrs["shape"])


@pytest.mark.parametrize("mode", [(), ("--search", "--top", 2)], ids=["full pass", "search"])
def test_the_same_bytes_at_any_thread_count(table1, mode):
    scenes = write_points(
        "scenes.csv", "scene", [*read_points(table1.test, "scene").values()][:3000]
    )
    answers = set()
    for threads in (1, 2, 7):
        dendex("train", table1.train, "--out", "net.h5", "--force", "--threads", threads)
        assert Path("net.h5").read_bytes() == table1.net.read_bytes()
        answers.add(dendex("recognize", "net.h5", scenes, "--threads", threads, *mode).stdout)
    assert len(answers) == 1


@pytest.fixture
def halves(table1):
    objects = list(read_points(table1.train, "object").items())
    write_points("first.csv", "object", dict(objects[:100]))
    write_points("second.csv", "object", dict(objects[100:]))


def test_halves_give_the_checkpoint_of_training_at_once(table1, halves):
    for name, table in [("whole", table1.train), ("first", "first.csv"), ("second", "second.csv")]:
        dendex("train", table, "--out", f"{name}.h5", sets=["dendrite.tile=0.04"])
    dendex("train", "second.csv", "--from", "first.h5", "--out", "continued.h5")
    dendex("merge", "first.h5", "second.h5", "--out", "merged.h5")
    assert Path("continued.h5").read_bytes() == Path("whole.h5").read_bytes()
    assert Path("merged.h5").read_bytes() == Path("whole.h5").read_bytes()


def test_merge_refuses_networks_whose_tiles_differ(halves):
    dendex("train", "first.csv", "--out", "first.h5", sets=["dendrite.tile=0.04"])
    dendex("train", "second.csv", "--out", "second.h5", sets=["dendrite.tile=0.05"])
    done = dendex("merge", "first.h5", "second.h5", "--out", "merged.h5", status=1)
    assert "dendrite.tile" in done.stderr and not Path("merged.h5").exists()


def test_h5py_and_scipy_read_the_weights_unaided(table1):
    weights = weights_of(table1.net)
    weights.check_format()
    with h5py.File(table1.net) as file:
        assert file.attrs["format_version"] >= 1
        assert file["weights"].attrs["encoding-type"] == "csr_matrix"
        assert file["weights"].attrs["encoding-version"] == "0.1.0"
        assert list(file["objects"].asstr()) == [f"o{i}" for i in range(200)]
        ids, pools, counts = (file["units"][name][:] for name in ("id", "pool", "count"))
    assert weights.shape == (len(ids), 200) and weights.has_canonical_format
    assert (ids[1:] > ids[:-1]).all()
    # Each exposure had one label.
    assert (np.asarray(weights.sum(axis=1)).ravel() == counts).all()

    row = counts.argmax()
    unit = json.loads(dendex("inspect", table1.net, "--unit", ids[row], "--json").stdout)
    assert (unit["pool"], unit["unit_count"]) == (pools[row], counts[row])
    assert {vote["object"] for vote in unit["objects"]} == {f"o{q}" for q in weights[row].indices}


@pytest.mark.parametrize("flags", [(), ("--object", "o7")], ids=["network", "object"])
def test_inspect_counts_the_synapses_in_the_file(table1, flags):
    weights = weights_of(table1.net)
    synapses = weights[:, 7].nnz if flags else weights.nnz
    assert (
        json.loads(dendex("inspect", table1.net, *flags, "--json").stdout)["synapses"] == synapses
    )
    assert f"synapses: {synapses}\n" in dendex("inspect", table1.net, *flags).stdout


def edit_weights(file):
    file["weights/data"][5] += 1


def raise_version(file):
    file.attrs["format_version"] = 999


def link_elsewhere(file):
    del file["objects"]
    file["objects"] = h5py.ExternalLink("sound.h5", "objects")


def drop_units(file):
    del file["units"]


@pytest.mark.parametrize("edit", [edit_weights, raise_version, link_elsewhere, drop_units])
def test_an_edited_checkpoint_is_refused(table1, edit):
    for name in ("sound.h5", "edited.h5"):
        Path(name).write_bytes(table1.net.read_bytes())
    with h5py.File("edited.h5", "r+") as file:
        edit(file)
    done = dendex("recognize", "edited.h5", table1.train, status=1)
    assert done.stderr.startswith("dendex: edited.h5") and not done.stdout


def test_names_survive_in_any_script():
    names = ["猫", "café, au lait", 'the "big" one']
    points = np.random.default_rng(1).random((3, 8, 2))
    quoted = ['"' + name.replace('"', '""') + '"' for name in names]
    lines = (f"{name},{x},{y}\n" for name, at in zip(quoted, points, strict=True) for x, y in at)
    Path("named.csv").write_text("object,x,y\n" + "".join(lines))
    dendex("train", "named.csv", "--out", "net.h5")
    assert [row["object"] for row in recognize("net.h5", "named.csv")] == names
    with h5py.File("net.h5") as file:
        assert list(file["objects"].asstr()) == names


def test_many_networks_merge_as_if_trained_at_once(table1):
    objects = dict(list(read_points(table1.train, "object").items())[:30])
    for name, patterns in [("all", objects), *((n, {n: objects[n]}) for n in objects)]:
        table = write_points("part.csv", "object", patterns)
        dendex("train", table, "--out", f"{name}.h5", sets=["dendrite.tile=0.04"])
    dendex("merge", *(f"{name}.h5" for name in objects), "--out", "merged.h5")
    assert Path("merged.h5").read_bytes() == Path("all.h5").read_bytes()
