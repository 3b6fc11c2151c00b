import subprocess
import sys

import dendex
import matplotlib.pyplot as plt
import numpy as np
import pytest
from dendex import plot

# Matplotlib would fail on the first as mathematics, and leave the second out of a legend.
AWKWARD = [r"$\nonsense{$", "_hidden"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    noisy = {"noise": 0.03, "visible": 6, "trials": 30}
    steps = [{"expose": {"noise": 0.02}}, {"test": {"name": AWKWARD[0], "clutter": 8, **noisy}}]
    protocol = [
        {"repeat": {"times": 3, "steps": steps}},
        {"record": {"population": 2000}},
        {"test": {"name": AWKWARD[1], "clutter": [0, 4, 8], **noisy}},
    ]
    config = {"world": {"objects": 8, "shared": 8}, "protocol": protocol}
    return dendex.run(config, tmp_path_factory.mktemp("run"))


def texts(ax):
    ax.figure.canvas.draw()
    return [text.get_text().replace(r"\$", "$") for text in ax.findobj(plt.Text)]


def points(ax):
    return {tuple(point) for each in ax.collections for point in each.get_offsets().tolist()}


def test_each_plot_returns_the_labelled_axes_that_it_was_given(net, scenes, run):
    why = net.explain(scenes)
    for draw, arguments, is_map in [
        (plot.scene, [scenes], True),
        (plot.why, [why], True),
        (plot.why, [net.explain([[0, 0]])], True),
        (plot.branch, [why["answers"][0]], True),
        (plot.weights, [net], False),
        (plot.weights, [dendex.Network()], False),
        (plot.pools, [net], False),
        (plot.evidence, [net.record(scenes[0], "objects")], False),
        (plot.tuning, [run.recording(), "clutter"], False),
        (plot.tuning, [run.recording(), "object"], False),
        (plot.accuracy, [run], False),
        (plot.learning, [run], False),
        (plot.sweep, [run], False),
        (plot.confusions, [run], False),
    ]:
        figure, ax = plt.subplots()
        assert draw(*arguments, ax=ax) is ax
        figure.canvas.draw()
        assert ax.get_xlabel() and ax.get_ylabel(), draw
        assert ax.yaxis_inverted() or not is_map, draw
        plt.close(figure)


def test_names_are_shown_as_text(shapes, run):
    net = dendex.train(shapes[[0, 0]], AWKWARD)
    why = net.explain(shapes[0], top=2)
    for ax in (
        plot.weights(net),
        plot.tree(net, why["answers"][0]["unit"]),
        plot.evidence(net.record(shapes[0], "objects")),
        plot.accuracy(run),
    ):
        for name in AWKWARD:
            assert any(name in text for text in texts(ax))
    assert any(AWKWARD[0] in text for text in texts(plot.configurations(net, AWKWARD[0])[0]))


def test_why_puts_the_stored_view_on_the_features_that_it_matches(net, scenes):
    rings = plot.why(net.explain(scenes)).collections[-1].get_offsets()
    np.testing.assert_allclose(rings[:8], scenes[0, :8], atol=0.02)


def test_relays_lead_from_the_scene_to_the_winning_branch(net, scenes):
    answer = net.explain(scenes)["answers"][0]
    first, *_, last = plot.relays(net, scenes)
    assert set(map(tuple, scenes[0, answer["features"]])) <= {
        tuple(scenes[0, np.abs(scenes[0] - point).sum(axis=1).argmin()]) for point in points(first)
    }
    for place in answer["shifted"]:
        assert min(np.hypot(*np.subtract(place, point)) for point in points(last)) < 1e-5


@pytest.mark.parametrize("tiling", ["square", "log-polar"])
def test_a_tree_draws_each_wired_branch_as_its_tiles(tiling):
    wiring = {"wiring": "random", "units": 5, "branches": 3, "sizes": [4], "tile": 0.1}
    insets = plot.tree(dendex.Network(dendrite=wiring | {"tiling": tiling}), 2).child_axes
    assert [len(inset.collections[-1].get_paths()) for inset in insets] == [4, 4, 4]


def test_weights_bring_families_together(shapes):
    relatives = shapes.copy()
    relatives[:, :8] = np.tile(shapes[:4, :8], (6, 1, 1))
    ax = plot.weights(dendex.train(relatives, range(24)))
    order = sorted(ax.get_yticklabels(), key=lambda label: label.get_position()[1])
    families = [int(label.get_text()) % 4 for label in order]
    assert np.count_nonzero(np.diff(families)) == 3
    np.testing.assert_allclose(ax.images[0].get_array().sum(axis=0), 1)


def test_a_plots_size_does_not_grow_with_the_library():
    count = 100_000
    many = np.random.default_rng(0).uniform(-1, 1, (count, 4, 2))
    net = dendex.train(many, range(count), dendrite={"sizes": [3]})
    ax = plot.weights(net, most=20_000)
    assert ax.images[0].get_array().size <= 20_000
    assert len(texts(ax)) < 200
    assert len(plot.evidence(net.record(many[0], "objects")).lines) < 250


def test_a_sweep_pools_seeds_and_splits_the_rest(sweep):
    run = dendex.run(sweep)
    means = run.conditions.groupby(["clutter", "learn.gate"])["accuracy"].mean()
    ax = plot.sweep(run)
    assert ax.get_xlabel() == "learn.gate"
    np.testing.assert_allclose([y for line in ax.lines for y in line.get_ydata()], means)
    assert len(plot.summary(run).axes) == 2


def test_the_module_draws_a_summary(run, tmp_path):
    def draw(folder):
        words = [sys.executable, "-m", "dendex.plot", folder]
        return subprocess.run(words, capture_output=True, text=True)

    assert draw(run.folder).returncode == 0
    assert plt.imread(run.folder / "summary.png").std() > 0.05
    for folder, message in ((run.folder, "--force"), (tmp_path, "no finished run")):
        refused = draw(folder)
        assert refused.returncode == 1 and message in refused.stderr
