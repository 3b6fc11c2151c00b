"""recording.h5: every probe, a fixed population, and bounded memory."""

import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import command, read_rows, run, write_config

EVERY_PROBE = """
world: {objects: 6, points: 7}
dendrite: {tile: 0.04}
protocol:
- expose
- record: {probes: [attention, relays, tiles, branches, units, objects, synapses], population: 300}
- test: {name: probed, trials: 8, clutter: 2, noise: 0.005}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    run(write_config(EVERY_PROBE, folder / "probes.yaml"), out=folder)
    return folder


@pytest.fixture(scope="module")
def probed(folder):
    with h5py.File(folder / "recording.h5") as file:
        yield file["probed"]


def table(group):
    return np.rec.fromarrays([column[:] for column in group.values()], names=list(group))


def peaks(keys, values):
    strongest = {}
    for key, value in zip(keys, values, strict=True):
        strongest[key] = max(value, strongest.get(key, 0))
    return strongest


def test_each_trial_has_its_stimulus_and_truth(folder, probed):
    names = probed["names"].asstr()[:]
    assert list(names[probed["truth/object"][:]]) == [
        trial["object"] for trial in read_rows(folder / "trials.csv")
    ]
    assert list(np.bincount(probed["features/trial"])) == [9] * 8


def test_axes_are_labelled(probed):
    assert [axis.label for axis in probed["population/responses"].dims] == ["trial", "unit"]
    assert [axis.label for axis in probed["trials/score"].dims] == ["trial"]


def test_the_last_relay_stage_puts_the_pair_on_the_x_axis(probed):
    relays, fixations = table(probed["relays"]), table(probed["attention"])
    assert list(np.bincount(fixations.trial)) == list(probed["trials/fixations"])
    for fixation in fixations[fixations.trial == 0]:
        own = relays[(relays.trial == 0) & (relays.fixation == fixation.fixation)]
        last = own[own.stage == own.stage.max()]
        [first], [second] = (last[last.feature == end] for end in (fixation.first, fixation.second))
        assert len(last) == fixation.routed
        assert [first.x + second.x, first.y, second.y] == pytest.approx([0, 0, 0], abs=0.003)


def test_a_unit_fires_as_its_strongest_branch(probed):
    branches, units = table(probed["branches"]), table(probed["units"])
    wanted = peaks(zip(branches.trial, branches.unit, strict=True), branches.activation)
    assert wanted and peaks(zip(units.trial, units.unit, strict=True), units.activation) == wanted


def test_the_population_is_the_units_with_their_zeros(probed):
    units = table(probed["units"])
    fired = peaks(zip(units.trial, units.unit, strict=True), units.activation)
    population = probed["population/units"][:]
    wanted = np.array([[fired.get((t, unit), 0) for unit in population] for t in range(8)])
    assert wanted.shape == (8, 300) and 0 < np.count_nonzero(wanted) < wanted.size
    assert probed["population/responses"][:] == pytest.approx(wanted)


def test_the_object_units_end_at_the_answer(probed):
    objects = table(probed["objects"])
    for trial in table(probed["trials"]):
        own = objects[objects.trial == trial.trial]
        assert (own.object[own.output.argmax()], own.output.max()) == (trial.answer, trial.score)


def test_chosen_synapses_are_followed_over_learning():
    config = """
    world: {objects: 4}
    protocol:
    - expose: {rotation: 0, jitter: 0}
    - record: {probes: [synapses], population: 10}
    - repeat: {times: 3, steps: [test: {name: t, trials: 1}, expose: {rotation: 0, jitter: 0}]}
    """
    run(write_config(config))
    with h5py.File("out/recording.h5") as file:
        counts = [list(file[name]["synapses/count"]) for name in ("t", "t.2", "t.3")]
    assert counts == [[shown] * 10 for shown in (1, 2, 3)]


def test_a_random_population_responds_the_same_trained_or_not():
    config = """
    world: {objects: 5}
    dendrite: {wiring: random, units: 500, branches: 20, sizes: [3], tile: 0.1}
    protocol: [expose, record: {population: 200}, test: {trials: 20}]
    """
    responses = []
    for presentations in (0, 3):
        out = f"out{presentations}"
        run(write_config(config), out=out, sets=[f"expose.presentations={presentations}"])
        with h5py.File(f"{out}/recording.h5") as file:
            responses.append(file["test/population/responses"][:])
    assert responses[0].any() and np.array_equal(*responses)
    with h5py.File(f"{out}/network.h5") as file:
        assert file["wiring/tiles"].shape == (500 * 20 * 3, 4)


def peak_kibibytes(words):
    # A child's peak starts from its parent's size, so a small parent stands between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", measure, *words]).split()[-1])


def test_ten_times_the_trials_take_no_more_memory():
    """The shorter run is long enough to fill the fixed buffers."""
    config = write_config(
        "world: {objects: 20}\nprotocol: [expose, record: {probes: [units]}, test: {visible: 8}]"
    )
    few, many = (
        peak_kibibytes(command("run", config, "--out", trials, sets=[f"test.trials={trials}"]))
        for trials in (1500, 15000)
    )
    with h5py.File("15000/recording.h5") as file:
        recorded = sum(column.nbytes for column in file["test/units"].values()) / 1024
    Path("15000/recording.h5").unlink()
    assert recorded > 5 * few
    # Peaks vary by a few huge pages, and keeping the trials would take many times as much.
    assert many < 1.4 * few
