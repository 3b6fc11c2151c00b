import dendex
import numpy as np
import pandas as pd
import pynwb
import pytest
import rsatoolbox
import xarray
from nwbinspector import Importance, inspect_nwbfile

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


def test_xarray_names_every_axis_and_can_be_saved(net, scenes, tmp_path):
    trials = {"size": [1.5, 2, 3], "unit": ["a", None, "c"]}
    recording = net.record(scenes[:3], "objects", population=40, trials=trials)
    dataset = recording.to_xarray()
    assert dict(dataset.sizes) == {"trial": 3, "unit": 40, "objects_row": len(recording["objects"])}
    np.testing.assert_array_equal(dataset["responses"], recording.responses)
    np.testing.assert_array_equal(dataset["unit"], recording.units)
    assert dataset["size"].values.tolist() == [1.5, 2, 3]
    assert dataset["trial_unit"].values.tolist() == ["a", "", "c"]
    assert dataset["objects_object"].values.tolist() == recording["objects"]["object"].tolist()
    # SciPy's netCDF has no 64-bit integers for the ids.
    dataset.drop_vars("unit").to_netcdf(tmp_path / "kept.nc", engine="scipy")
    assert xarray.load_dataset(tmp_path / "kept.nc")["responses"].dims == ("trial", "unit")


def test_a_conversion_that_would_be_empty_is_refused(net, scenes, tmp_path):
    rates, silent = net.record(scenes[0], "attention"), net.record([[0, 0]], "objects")
    for convert, message in [
        (rates.to_rsatoolbox, "no responses"),
        (silent.to_xarray, "is empty"),
        (lambda: rates.to_xarray(bin_ms=10), "no spikes"),
        (lambda: rates.to_nwb(tmp_path / "a.nwb"), "no spikes"),
    ]:
        with pytest.raises(ValueError, match=message):
            convert()
    assert not list(tmp_path.iterdir())


@pytest.fixture(params=["in memory", "from a run"])
def spiking(request, net, scenes):
    if request.param == "in memory":
        trials = {"start_time": [5, 6, 7, 8], "a/b": ["é", "", None, "x"]}
        net.set(time={"rate": 100})
        return net.record(scenes[:4], "spikes", population=300, search=True, trials=trials)
    test = {"trials": 2, "search": True, "clutter": [0, 3]}
    protocol = ["expose", {"record": {"probes": ["spikes"]}}, {"test": test}]
    return dendex.run(
        {"world": {"objects": 3}, "time": {"rate": 100}, "protocol": protocol}
    ).recording()


def test_spikes_are_counted_in_bins(spiking):
    counts, spikes = spiking.to_xarray(bin_ms=20)["spike_counts"], spiking["spikes"]
    assert counts.dims == ("trial", "unit", "time") and counts.sum() == len(spikes)
    for trial, unit, time in spikes[["trial", "unit", "time"]][::50].itertuples(index=False):
        assert counts.sel(trial=trial, unit=unit, time=time // 20 * 20) > 0


def test_a_trial_that_has_ended_has_no_counts(spiking):
    converted, ends = spiking.to_xarray(bin_ms=20), spiking.trials["time"].to_numpy()
    np.testing.assert_allclose(converted["observed_ms"].sum("time"), ends)
    missing = converted["spike_counts"].isnull().all("unit")
    np.testing.assert_array_equal(missing, converted["time"].values > ends[:, None])


def test_nwb_replaces_a_file_only_by_force(spiking, tmp_path):
    (path := tmp_path / "notes.nwb").write_text("notes")
    with pytest.raises(FileExistsError):
        spiking.to_nwb(path)
    assert path.read_text() == "notes"
    spiking.to_nwb(path, force=True)
    assert path.read_bytes().startswith(b"\x89HDF")


def test_nwb_validates_and_gives_back_units_spikes_and_trials(spiking, tmp_path):
    spiking.to_nwb(path := tmp_path / "spikes.nwb", experimenter="Doe, Jane")
    assert pynwb.validate(path=path) == []
    assert list(inspect_nwbfile(path, importance_threshold=Importance.CRITICAL)) == []
    with pynwb.NWBHDF5IO(path) as io:
        file = io.read()
        trials, units = file.trials.to_dataframe(), file.units.to_dataframe()
    assert trials["object"].tolist() == spiking.trials["object"].tolist()
    lengths = 1000 * (trials["stop_time"] - trials["start_time"])
    np.testing.assert_allclose(lengths, spiking.trials["time"])
    assert set(units.index) == set(spiking.units) | set(spiking["spikes"]["unit"])
    seconds = units["spike_times"].explode().dropna().astype(float)
    trial = np.searchsorted(trials["start_time"], seconds, "right") - 1
    wanted = spiking["spikes"].sort_values(["unit", "trial", "time"])
    np.testing.assert_array_equal([seconds.index, trial], wanted[["unit", "trial"]].T)
    onsets = trials["start_time"].to_numpy()[trial]
    np.testing.assert_allclose(1000 * (seconds - onsets), wanted["time"], atol=1e-6)


@pytest.mark.filterwarnings("ignore:.*no spikes or times")
def test_a_callers_columns_are_not_taken_for_reaction_times_or_axes(shapes):
    net, mine = dendex.train(shapes[:2], ["a", "b"], time={"rate": 100}), [3.0, 4.0]
    columns = {"time": mine, "reaction_ms": mine, "objects_row": mine}
    untimed = net.record(shapes[:2], "objects", trials={"time": mine, "objects_row": mine})
    converted = untimed.to_xarray()
    assert "reaction_ms" not in converted and converted["time"].values.tolist() == mine
    assert converted["trial_objects_row"].values.tolist() == mine
    timed = net.record(shapes[:2], "spikes", trials=columns, search=True)
    for trials in timed.to_xarray(), timed.to_nwb().trials.to_dataframe():
        np.testing.assert_array_equal(trials["reaction_ms"], timed.trials["time"])
        np.testing.assert_array_equal(trials["trial_reaction_ms"], mine)


def test_a_recorded_search_has_no_preview():
    rng = np.random.default_rng(3)
    patterns = rng.uniform(-1, 1, (1000, 10, 2))
    net = dendex.train(patterns, range(1000))
    scenes = np.concatenate([patterns[:20, :7], rng.uniform(-1, 1, (20, 14, 2))], axis=1)
    fixations = net.recognize(scenes, search=True)["fixations"].tolist()
    counts = net.record(scenes, "attention", search=True)["attention"].groupby("trial").size()
    recording = net.record(scenes, "attention", population=20, search=True)
    assert recording["attention"].groupby("trial").size().equals(counts)
    net.set(search={"preview": False})
    assert net.recognize(scenes, search=True)["fixations"].tolist() == counts.tolist() != fixations
