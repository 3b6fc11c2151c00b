import gc
import io
import json
import pickle

import dendex
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array


def test_it_names_the_objects_and_gives_their_poses(net, scenes, names):
    answers = net.recognize(scenes)
    assert answers["object"].tolist() == names
    assert answers["detected"].all()
    np.testing.assert_allclose(answers[["x", "y"]], [[3, 1]] * len(names), atol=0.02)
    np.testing.assert_allclose(answers["rotation"], 90, atol=1)
    assert {(i, i) for i in range(8)} <= set(map(tuple, answers["pairs"][0].tolist()))


def test_a_scene_with_no_candidate_gets_a_row(net):
    (answer,) = net.recognize([[0, 0]]).itertuples()
    assert pd.isna(answer.object) and np.isnan(answer.x) and not answer.detected
    assert net.recognize([]).empty


@pytest.mark.parametrize("search", [False, True])
def test_it_agrees_with_the_command_line(net, table, scenes, command, tmp_path, search):
    table.to_csv(tmp_path / "train.csv", index=False)
    dendex.Scenes(scenes).to_frame()[["scene", "x", "y"]].to_csv(tmp_path / "t.csv", index=False)
    command("train", tmp_path / "train.csv", "--out", tmp_path / "c.h5")
    net.save(tmp_path / "python.h5")
    assert (tmp_path / "python.h5").read_bytes() == (tmp_path / "c.h5").read_bytes()

    query = [tmp_path / "c.h5", tmp_path / "t.csv", "--top", 2, *["--search"] * search]
    printed = pd.read_csv(io.StringIO(command("recognize", *query)), dtype={"scene": str})
    answers = net.recognize(scenes, top=2, search=search)
    assert list(answers) == list(printed)
    answers["view"] = answers["view"].where(answers["view"] >= 0)
    answers["detected"] = answers["detected"].astype(int)
    pd.testing.assert_frame_equal(
        answers.drop(columns="pairs"),
        printed.drop(columns="pairs"),
        check_dtype=False,
        check_exact=False,
    )
    why = json.loads(command("inspect", *query, "--scene", 3, "--json"))
    assert net.explain(scenes, "3", top=2, search=search) == why


def test_reports_have_the_keys_that_their_types_declare(net, scenes):
    reports = dendex.reports
    why, whole, one = net.explain(scenes), net.inspect(), net.inspect_object("shape 0")
    answer = why["answers"][0]
    unit = net.inspect_unit(answer["unit"])
    for report, declared in [
        (why, reports.Explanation),
        (why["features"][0], reports.Feature),
        (why["fixations"][0], reports.Fixation),
        (answer, reports.Answer),
        (answer["match"], reports.Match),
        (answer["tiles"][0], reports.Tile),
        (whole, reports.NetworkReport),
        (whole["pools"][0], reports.Pool),
        (one, reports.ObjectReport),
        (one["configurations"][0], reports.Configuration),
        (unit, reports.UnitReport),
        (unit["objects"][0], reports.Vote),
    ]:
        assert declared.__required_keys__ <= set(report) <= set(declared.__annotations__), declared
    assert set(answer["features"]) <= set(range(8))
    assert unit["objects"][0]["object"] == answer["object"] == "shape 0"


@pytest.mark.parametrize("frame", ["none", "translate", "pair", "pair-scale"])
def test_a_branchs_tiles_lie_under_its_features(shapes, names, frame):
    net = dendex.train(shapes, names, shifter={"frame": frame}, dendrite={"edges": "hard"})
    answer = net.explain(shapes[3])["answers"][0]
    centres = [np.mean(tile["outline"], axis=0) for tile in answer["tiles"]]
    np.testing.assert_allclose(centres, answer["shifted"], atol=0.501 * net.inspect()["tile"])


def test_weights_are_the_checkpoints_and_outlive_the_network(shapes, names, tmp_path):
    dendex.train(shapes, names, dendrite={"units": 5000}).save(tmp_path / "net.h5")
    net = dendex.load(tmp_path / "net.h5")
    counts, posteriors, units = net.counts, net.posteriors, net.units
    net.expose(shapes, names)
    del net
    gc.collect()
    with h5py.File(tmp_path / "net.h5") as file:
        saved = csr_array(tuple(file["weights"][key][()] for key in ("data", "indices", "indptr")))
        for column, name in (("unit", "id"), ("pool", "pool"), ("unit_count", "count")):
            np.testing.assert_array_equal(units[column], file["units"][name])
    np.testing.assert_array_equal(counts.toarray(), saved.toarray())
    np.testing.assert_allclose(
        posteriors.toarray(), saved.toarray() / units[["unit_count"]].to_numpy()
    )
    assert (counts.T @ counts).max() > 255


def test_a_sample_of_the_weights_is_some_of_their_rows(net):
    whole, sample = net.weights(), net.weights(100)
    rows = np.searchsorted(whole.units["unit"], sample.units["unit"])
    assert len(set(rows)) == 100 and set(sample.units["pool"]) == set(whole.units["pool"])
    np.testing.assert_array_equal(sample.counts.toarray(), whole.counts[rows].toarray())
    assert dendex.Network().posteriors.shape == (0, 0)


def test_lesions_are_pickled_and_can_be_undone(net, scenes, names):
    intact = pickle.dumps(net)
    net.lesion(objects=["shape 3"], units=np.float32(0.5))
    answers = pickle.loads(pickle.dumps(net)).recognize(scenes)["object"]
    assert np.flatnonzero(answers != names).tolist() == [3]
    assert pickle.dumps(net.heal()) == intact


def test_a_failed_lesion_changes_nothing(net):
    before = pickle.dumps(net.lesion(tiles=0.1))
    with pytest.raises(dendex.DendexError, match="did you mean 'shape 3'"):
        net.lesion(undo=True, units=0.5, objects=["shap 3"])
    assert pickle.dumps(net) == before


def test_forgetting_twice_compounds(net):
    total = net.counts.sum()
    assert net.forget(0.5).forget(0.5).counts.sum() == pytest.approx(total / 4, rel=0.1)


def test_keywords_override_a_config():
    net = dendex.Network(
        dendex.example("table1"), seed=7, dendrite={"sizes": range(3, 5)}, shifter={"range": np.inf}
    )
    lines = net.set({"learn.rule": "votes"}, verify={"tolerance": 0.5}).inspect()["config"]
    wanted = {"seed: 7", "learn.gate: 2", "learn.rule: votes", "verify.tolerance: 0.5"}
    assert wanted <= set(lines.splitlines())
    assert [pool["size"] for pool in net.inspect()["pools"]] == [3, 4]


def test_merging_equals_training_at_once(net, shapes, names):
    same = {"tile": net.inspect()["tile"]}
    halves = [dendex.train(shapes[s], names[s], dendrite=same) for s in (slice(9), slice(9, None))]
    assert pickle.dumps(dendex.Network().merge(*halves)) == pickle.dumps(net)
    assert net.counts.sum() * 2 == net.merge(net).counts.sum()


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda net: dendex.Network(lern={"gate": 2}), "did you mean 'learn'"),
        (lambda net: dendex.load(__file__), "test_network.py"),
        (lambda net: net.set(dendrite={"tile": 1}), "cannot change"),
        (lambda net: net.expose(np.zeros((5, 2))), "no label"),
        (lambda net: net.recognize([[0, 0]], top=0), "top"),
        (lambda net: net.lesion(unit=0.5), "did you mean 'units'"),
        (lambda net: net.forget(2), "share"),
        (lambda net: net.record([[0, 0]]), "nothing to record"),
        (lambda net: net.record([[0, 0]], "tile"), "did you mean 'tiles'"),
        (lambda net: net.inspect_object("shape"), "no object"),
        (lambda net: net.inspect_unit(2**60), "no such unit"),
        (lambda net: net.merge(dendex.Network(seed=2)), "seed"),
    ],
)
def test_errors_become_exceptions(net, action, message):
    with pytest.raises(dendex.DendexError, match=message):
        action(net)


def test_keys_of_the_search_are_sent_to_set(net):
    with pytest.raises(TypeError, match=r"set\(search="):
        net.recognize([[0, 0]], search={"preview": False})


def test_notices_become_warnings(net):
    with pytest.warns(dendex.DendexWarning, match="too few features to learn: dot") as caught:
        net.expose({"dot": [[0, 0]]})
    assert caught[0].filename == __file__


def test_a_new_kind_of_pattern_renews_the_verdict():
    rng = np.random.default_rng(1)
    net = dendex.train(rng.uniform(0, 8, (400, 10, 2)), range(400))
    net.recognize(rng.uniform(0, 8, (1, 10, 2)))
    cells = np.argsort(rng.random((140, 64)))[:, :10]
    grids = np.stack([cells % 8, cells // 8], axis=-1)
    net.expose(grids[:40], range(400, 440))
    assert net.recognize(grids[40:]).detected.mean() <= 0.03
