"""What the command line says about an input, Python says too, in whatever form it comes."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dendex
import numpy as np
import pytest
from PIL import Image, ImageDraw


def copied(source):
    return pickle.loads(pickle.dumps(dendex.Scenes(source)))[:]


@pytest.mark.parametrize("handed", [lambda frame: frame, copied], ids=["frame", "copy"])
def test_unknown_types_are_named(handed, table):
    net = dendex.train(table.assign(type="ending"))
    with pytest.raises(dendex.DendexError, match="none of these types: 'end'"):
        net.recognize(handed(table.assign(type="end")))
    with pytest.warns(dendex.DendexWarning, match="none was learned: 'fork'"):
        net.recognize(handed(table.assign(type=["ending", "fork"] * (len(table) // 2))))


def test_angles_that_look_like_radians_are_refused_in_any_form(table, shapes, names):
    angles = np.random.default_rng(1).uniform(-np.pi, np.pi, len(table))
    arrays = np.dstack([shapes, angles.reshape(len(shapes), -1)])
    with ThreadPoolExecutor(2) as pool:
        for train in (
            lambda: dendex.train(copied(table.assign(angle=angles))),
            lambda: dendex.train(table.assign(angle=angles), executor=pool),
            lambda: dendex.train(arrays, names),
        ):
            with pytest.raises(dendex.DendexError, match=r"angle \(rad\)"):
                train()
    assert dendex.train(copied(table.assign(**{"angle (deg)": angles}))).objects == names


def test_wild_scaled_and_other_units_are_spoken_of(net, shapes, names):
    wild = shapes.copy()
    wild[3, 0] = -999
    with pytest.warns(dendex.DendexWarning, match=r"at \(-999, -999\)"):
        dendex.train(wild, names)
    with pytest.warns(dendex.DendexWarning, match="about 2 times the size"):
        net.recognize(2 * shapes)
    with ThreadPoolExecutor(2) as pool:
        for executor in (None, pool):
            with pytest.raises(dendex.DendexError, match="median size"):
                net.expose(100 * shapes, names, executor=executor)


@pytest.mark.filterwarnings("ignore::dendex.DendexWarning")
def test_shards_are_judged_by_their_pooled_size(net, shapes):
    more, labels = np.concatenate([shapes[:6], 20 * shapes[6:8]]), list("abcdefgh")
    at_once = pickle.loads(pickle.dumps(net)).expose(more, labels)
    with ThreadPoolExecutor(2) as pool:
        net.expose(more, labels, executor=pool, shards=4)
    assert pickle.dumps(net) == pickle.dumps(at_once)


def test_a_wild_angle_is_questioned_and_does_not_hide_radians(table):
    angles = np.linspace(-3, 3, len(table))
    angles[5] = -999
    with (
        pytest.warns(dendex.DendexWarning, match="over two turns"),
        pytest.raises(dendex.DendexError, match=r"angle \(rad\)"),
    ):
        dendex.train(table.assign(angle=angles))


def test_recorded_labels_that_share_a_cell_can_be_told_apart(net, shapes):
    scenes = dendex.Scenes(shapes[:3], [["a|b", "c"], ["a", "b|c"], "a|b"])
    assert net.record(scenes, population=1).trials["object"].tolist() == [
        '"a|b"|c',
        'a|"b|c"',
        "a|b",
    ]


def test_a_list_of_numbered_images_takes_its_classes_from_the_folders(tmp_path):
    image = Image.new("L", (40, 40), 255)
    ImageDraw.Draw(image).line([(5, 5), (5, 35), (30, 35)], fill=0, width=2)
    for name in ("a/1", "a/2", "b/1"):
        Path(tmp_path, name).parent.mkdir(exist_ok=True)
        image.save(tmp_path / f"{name}.png")
    with pytest.warns(dendex.DendexWarning, match="folders name the objects"):
        scenes = dendex.Scenes(sorted(tmp_path.glob("*/*.png")))
    assert (scenes.names, scenes.labels) == (["a/1", "a/2", "b/1"], [["a"], ["a"], ["b"]])


def test_a_stop_is_heard_inside_one_scene_that_would_take_minutes():
    rng = np.random.default_rng(1)
    config = {"shifter": {"frame": "pair-scale"}, "dendrite": {"sizes": [4]}}
    net = dendex.train(rng.random((2, 3000, 2)), ["a", "b"], config=config)

    def interrupt(task, done, total):
        raise KeyboardInterrupt

    scene = dendex.Scenes(rng.random((20_000, 2)))
    net.set({"search.support": 4})
    for call in (net.recognize, net.explain):
        with pytest.raises(KeyboardInterrupt), dendex.options(progress=interrupt):
            call(scene, search=True)


def test_a_stop_is_heard_among_the_views_of_a_tiny_mesh(root):
    def interrupt(task, done, total):
        if (task, total) == ("reading", 1000):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), dendex.options(progress=interrupt):
        dendex.train(root / "configs/solids/meshes/roof.off", views={"count": 1000})
