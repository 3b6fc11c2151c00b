"""Files that the first release wrote open whole, and mean what they meant."""

import gzip
import json
from pathlib import Path

import h5py
import pytest
import stimuli
from harness import ROOT, dendex, read_rows, recognize
from tabletop import CAMERA

KEPT = ROOT / "tests" / "format1"


@pytest.fixture(autouse=True)
def unpacked(in_scratch_folder):
    for packed in KEPT.glob("*.gz"):
        Path(packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))


def test_the_checkpoint_answers_the_recorded_scenes_as_it_did():
    with h5py.File("recording.h5") as file:
        assert file.attrs["format_version"] == 1
        test = file["recorded"]
        columns = [test["features"][name][:] for name in ("trial", "x", "y", "angle", "type")]
        truth = test["names"].asstr()[:][test["trials/object"][:]]
        assert test["population/responses"].shape == (6, 4)
    rows = (",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))
    Path("scenes.csv").write_text("scene,x,y,angle,type\n" + "".join(rows))
    found = [
        row["object"] for row in recognize("network.h5", "scenes.csv") if row["detected"] == "1"
    ]
    assert list(truth) == ["o0", "o0", "o1", "o1", "o2", "o2"]
    assert found == ["o0", "o0", "o1", "o1"]  # o2 is lesioned


def test_the_views_still_fire_every_synapse_that_they_made():
    whole = json.loads(dendex("inspect", "network.h5", "--json").stdout)
    each = [dendex("inspect", "network.h5", "--object", f"o{i}", "--json") for i in range(3)]
    assert (whole["objects"], whole["lesions"]) == (3, 2)
    assert sum(json.loads(one.stdout)["synapses"] for one in each) == whole["synapses"] > 2000


@pytest.mark.parametrize(
    ("kind", "pose", "within"),
    [("handwriting", ["x", "y", "rotation", "scale"], 1e-3), ("photographs", ["tx", "tz"], 0.05)],
)
def test_a_network_for_images_answers_as_it_did(kind, pose, within):
    stimuli.write_scenes()
    lens = ["--camera", ",".join(map(str, CAMERA))] if kind == "photographs" else []
    rows = recognize(f"{kind}.h5", kind, "--search", *lens)
    for row, old in zip(rows, read_rows(KEPT / f"{kind}.csv"), strict=True):
        assert (row["scene"], row["object"], row["detected"]) == (old["scene"], old["scene"], "1")
        assert [float(row[key]) for key in pose] == pytest.approx(
            [float(old[key]) for key in pose], abs=within
        )


@pytest.mark.parametrize(
    ("kind", "objects", "exposures", "lesions"),
    [("handwriting", 3, 24, 1), ("photographs", 2, 120, 2)],
)
def test_a_network_for_images_is_whole_and_learns_on(kind, objects, exposures, lesions):
    whole = json.loads(dendex("inspect", f"{kind}.h5", "--json").stdout)
    assert [whole[key] for key in ("objects", "exposures", "lesions")] == [
        objects,
        exposures,
        lesions,
    ]
    with h5py.File(f"{kind}.h5") as file:
        assert whole["synapses"] == len(file["weights/data"])
    stimuli.write_lessons()
    lessons = "letters" if kind == "handwriting" else "meshes"
    for path in list(Path(lessons).iterdir()):
        path.rename(path.with_stem(f"other {path.stem}"))
    dendex("train", lessons, "--from", f"{kind}.h5", "--out", "more.h5")
    assert json.loads(dendex("inspect", "more.h5", "--json").stdout)["exposures"] == 2 * exposures
