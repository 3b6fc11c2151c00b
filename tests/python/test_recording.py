import dendex
import numpy as np
import pandas as pd
import pytest
import rsatoolbox

PROBES = ["attention", "relays", "tiles", "branches", "units", "objects", "synapses"]


def test_memory_holds_what_a_run_writes(net, table, tmp_path):
    net.save(tmp_path / "net.h5")
    table[:30].to_csv(tmp_path / "scenes.csv", index=False)
    steps = [
        {"load": tmp_path / "net.h5"},
        {"record": {"probes": PROBES, "population": 200}},
        {"test": {"file": tmp_path / "scenes.csv", "top": 1}},
    ]
    written = dendex.run({"protocol": steps}).recording()
    held = net.record(table[:30], PROBES, population=200)
    assert held.responses.shape == (3, 200) and held.responses.any()
    np.testing.assert_array_equal(held.units, written.units)
    np.testing.assert_array_equal(held.responses, written.responses)
    assert held.trials["object"].tolist() == written.trials["object"].tolist()
    for probe in PROBES:
        assert len(held[probe])
        pd.testing.assert_frame_equal(held[probe], written[probe], check_like=True)


def test_threads_change_nothing(net, scenes):
    with dendex.options(threads=1):
        one = net.record(scenes, "units", population=50)
    with dendex.options(threads=5):
        five = net.record(scenes, "units", units=one.units)
    np.testing.assert_array_equal(one.responses, five.responses)
    pd.testing.assert_frame_equal(one["units"], five["units"])
    with pytest.raises(KeyError, match="not recorded"):
        one["tiles"]


def test_rsatoolbox_finds_two_views_of_an_object_alike(net, shapes, scenes):
    shown = [*shapes[:3], *scenes[:3]]
    recording = net.record(shown, population=5000, trials={"shape": [0, 1, 2] * 2})
    dataset = recording.to_rsatoolbox()
    assert dataset.obs_descriptors["shape"].tolist() == [0, 1, 2] * 2
    distances = rsatoolbox.rdm.calc_rdm(dataset, method="correlation").get_matrices()[0]
    assert distances[:3, 3:].argmin(axis=1).tolist() == [0, 1, 2]
