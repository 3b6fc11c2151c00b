import dendex
import numpy as np
import pytest
import tabletop
from dendex import plot
from tabletop import CAMERA, TRIPOD


@pytest.fixture
def net(tmp_path):
    mesh = TRIPOD.write(tmp_path / "tripod.obj")
    return dendex.Network(dendex.example("photographs")).expose(mesh)


@pytest.fixture(scope="module")
def photo():
    image, pose = tabletop.photograph(TRIPOD, 1, hidden=0)
    return dendex.Scenes.from_images(np.array(image)), pose


def test_the_pose_comes_back_and_the_camera_does_not_stay(net, photo):
    scenes, pose = photo
    answer = net.recognize(scenes, search=True, camera=CAMERA).iloc[0]
    assert answer[["tx", "ty", "tz", "rx", "ry", "rz"]].tolist() == pytest.approx(pose, abs=0.05)
    with pytest.warns(match="no camera was given"):
        net.recognize(scenes, search=True)
    with pytest.raises(ValueError, match="four numbers"):
        net.recognize(scenes, camera=CAMERA[:3])


def test_probes_follow_the_funnel_and_change_no_answer(net, photo):
    scenes, _ = photo
    answer = net.recognize(scenes, search=True, camera=CAMERA).iloc[0]
    probes = ["attention", "hypotheses", "projections"]
    recording = net.record(scenes, probes, search=True, camera=CAMERA)
    hypotheses, projections = recording["hypotheses"], recording["projections"]
    assert len(recording["attention"]) == answer["fixations"]
    assert hypotheses["probability"].is_monotonic_decreasing
    assert len(hypotheses) > answer["match_calls"] > len(projections) > 0
    assert answer["score"] in hypotheses["probability"].to_numpy()


@pytest.mark.parametrize("target", ["units", "synapses", "objects", "pools"])
def test_a_whole_lesion_leaves_no_answer(net, photo, target):
    net.lesion(**{target: 1.0})
    assert net.recognize(photo[0], search=True, camera=CAMERA)["object"].isna().all()


def test_match_sees_no_edges_inside_a_lesion_at_any_scale(net, photo):
    scenes, pose = photo
    xs = tabletop.project(tabletop.place(TRIPOD.points, pose))[:, 0]
    net.lesion(map=1.0, region=[xs.max() - 0.3 * np.ptp(xs), 0, tabletop.WIDTH, tabletop.HEIGHT])
    weighed = net.record(scenes, "projections", search=True, camera=CAMERA)["projections"]
    right = weighed[(weighed[["tx", "ty", "tz"]] - pose[:3]).abs().max(axis=1) < 0.3]
    assert right["lost"].min() > 0.1


def test_edges_outside_the_image_are_not_missed(net):
    image, pose = tabletop.photograph(TRIPOD, 1, hidden=0)
    xs = tabletop.project(tabletop.place(TRIPOD.points, pose))[:, 0]
    cut = dendex.Scenes.from_images(np.array(image)[:, : int(xs.max() - 0.2 * np.ptp(xs))])
    weighed = net.record(cut, "projections", search=True, camera=CAMERA)["projections"]
    best = weighed.loc[weighed["evidence"].idxmax()]
    assert best[["tx", "ty", "tz"]].tolist() == pytest.approx(pose[:3], abs=0.3)
    assert best["lost"] < 0.02 and best["lopsided"] < 0.02


def test_a_change_under_a_lesion_loses_nothing_that_was_known(net, photo):
    before = net.recognize(photo[0], search=True, camera=CAMERA).iloc[0]
    net.lesion(units=1.0).forget(0).heal()
    after = net.recognize(photo[0], search=True, camera=CAMERA).iloc[0]
    assert (after["object"], after["score"]) == ("tripod", before["score"])


def test_the_overlay_draws_the_solid_where_it_is(net, photo):
    scenes, pose = photo
    ax = plot.overlay(net, scenes, camera=CAMERA)
    ends = np.concatenate(ax.collections[0].get_segments())
    corners = tabletop.project(tabletop.place(TRIPOD.points, pose))
    assert np.median(np.linalg.norm(ends[:, None] - corners, axis=2).min(1)) < 1
    assert ax.get_title() == "0: tripod"
    assert "detected" in plot.why(net.explain(scenes, search=True, camera=CAMERA)).get_title()


def test_a_unit_s_branches_are_drawn_as_chains(net, photo):
    answer = net.explain(photo[0], search=True, camera=CAMERA)["answers"][0]
    assert len(plot.branch(answer).lines[0].get_xydata()) == answer["size"] + 1
    assert plot.tree(net, answer["unit"]).child_axes
    assert len(plot.configurations(net, "tripod")) > 0
    with pytest.raises(ValueError, match="corners"):
        plot.relays(net, photo[0])
