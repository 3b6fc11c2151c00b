"""Files that the first release wrote open whole, and mean what they meant."""

import gzip
import json
from pathlib import Path

import h5py
import pytest
from harness import ROOT, dendex, recognize


@pytest.fixture(autouse=True)
def unpacked(in_scratch_folder):
    for name in ("network.h5", "recording.h5"):
        packed = ROOT / "tests" / "format1" / f"{name}.gz"
        Path(name).write_bytes(gzip.decompress(packed.read_bytes()))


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
