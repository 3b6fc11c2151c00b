import dendex
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from dendex import plot, spikes


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def search():
    test = {"trials": 10, "set_size": [3, 9]}
    return dendex.run(dendex.example("visual-search"), test=test, sweep={"seed": [1, 2]})


@pytest.fixture(scope="module")
def recording():
    return dendex.run(dendex.example("time/decoding"), test={"trials": 20}).recording()


def test_a_cue_and_a_time_reach_python(net, scenes, names):
    assert "time" not in net.recognize(scenes[:2], search=True)
    answers = net.set(time={"rate": 100}).recognize(scenes[:2], search=True, cue=names[1])
    assert list(answers.columns[-3:]) == ["time", "false_alarms", "residual"]
    assert answers["detected"].tolist() == [False, True]
    assert answers["time"][0] >= 60 + 25 * answers["fixations"][0] > answers["time"][1]


def test_the_object_is_decoded_only_once_it_has_reached_the_units(recording):
    table = spikes.decode(recording).set_index("time")
    assert table["chance"].eq(1 / 8).all()
    assert table["accuracy"].loc[:50].max() < 0.25 < 0.7 < table["accuracy"][62.5]
    # A classifier that saw its test trials would learn even labels that mean nothing.
    nonsense = recording.trials.assign(coin=np.random.default_rng(1).integers(2, size=160))
    shuffled = dendex.Recording(nonsense, recording.units, recording.responses, recording.tables)
    assert spikes.decode(shuffled, "coin")["accuracy"].mean() == pytest.approx(0.5, abs=0.06)


def test_rates_are_over_the_trials_that_are_still_running():
    trials = pd.DataFrame({"time": [15.0, 30.0]})
    table = pd.DataFrame({"trial": [0, 0, 1, 1], "unit": 7, "time": [5.0, 12.0, 6.0, 25.0]})
    made = dendex.Recording(trials, np.array([7, 8]), np.zeros((2, 2)), {"spikes": table})
    assert plot.rates(made).lines[0].get_xydata().tolist() == [[5, 50], [15, 0], [25, 50]]
    assert plot.raster(made, trial=1).lines[0].get_xydata().tolist() == [[6, 0], [25, 0]]
    assert plot.raster(made, unit=7).lines[0].get_ydata().tolist() == [0, 0, 1, 1]


def test_a_legend_says_when_curves_are_left_out():
    trials = pd.DataFrame({"time": 30.0, "size": range(20)})
    table = pd.DataFrame({"trial": range(20), "unit": 7, "time": 5.0})
    made = dendex.Recording(trials, np.array([7]), np.zeros((20, 1)), {"spikes": table})
    ax = plot.rates(made, "size")
    assert len(ax.lines) == 14
    assert ax.get_legend().get_title().get_text() == "size (the first 14)"


def test_slopes_are_those_that_the_run_measured(search):
    run = search.cell(0)
    legend = [text.get_text() for text in plot.slopes(run).get_legend().get_texts()]
    for test in run.results["tests"]:
        for kind in ("present", "absent"):
            assert f"{test['name']}, {kind}: {test[f'slope_{kind}']:z.1f} ms an item" in legend


def test_each_plot_labels_the_axes_that_it_was_given(search, recording):
    for draw, source in [
        (plot.slopes, search),
        (plot.reaction_times, search),
        (plot.raster, recording),
        (plot.rates, recording),
        (plot.decoding, recording),
    ]:
        ax = plt.subplots()[1]
        assert draw(source, ax=ax) is ax
        assert ax.get_xlabel() and ax.get_ylabel() and ax.has_data()


def test_the_race_shows_the_winner_reach_the_bound():
    record = {"record": {"probes": ["outputs"]}}
    steps = ["expose", record, {"test": {"search": True, "trials": 2}}]
    run = dendex.run({"world": {"objects": 6}, "time": {"rate": 100}, "protocol": steps})
    ax, trial = plot.race(run.recording(), trial=1), run.trials.iloc[1]
    times, outputs = ax.lines[0].get_data()
    assert ax.get_legend().get_texts()[0].get_text() == trial["answer"]
    assert times[outputs.argmax()] + 10 == pytest.approx(trial["time"])
    assert outputs.max() == pytest.approx(trial["score"], rel=1e-5)


def test_decoding_weighs_classes_alike_and_stops_when_few_trials_are_left(recording):
    trials = recording.trials.assign(rare=np.arange(160) % 10 == 0, time=[460] * 20 + [200] * 140)
    table = spikes.decode(
        dendex.Recording(trials, recording.units, recording.responses, recording.tables), "rare"
    )
    assert table["time"].max() < 200 and table["chance"].eq(0.5).all()
    assert table["accuracy"].mean() == pytest.approx(0.5, abs=0.08)


def test_a_summary_has_the_panels_of_time(search):
    titles = " ".join(ax.get_title("left") for ax in plot.summary(search).axes)
    assert "reaction times" in titles and "search slopes" in titles


def test_a_slip_is_named(search, recording):
    with pytest.raises(TypeError, match="expected a Recording"):
        plot.raster(search)
    with pytest.raises(IndexError, match="no trial 999"):
        plot.raster(recording, trial=999)
    with pytest.raises(KeyError, match="no column 'objcet'"):
        spikes.decode(recording, "objcet")


def test_a_run_without_times_says_so(sweep):
    with pytest.raises(ValueError, match="no test has reaction times"):
        plot.reaction_times(dendex.run(sweep, sweep={}))
