import pickle
from concurrent.futures import ThreadPoolExecutor

import dendex
import numpy as np
import pandas as pd
import pytest

DISCOVERY = dendex.example("discovery")


def test_sequences_come_as_a_keyword_a_column_or_scene_by_scene(shapes):
    names = ["a", "a", "a", None, None, "b", "b"]
    whole = dendex.train(shapes[:7], config=DISCOVERY, sequences=names, dendrite={"tile": 0.04})
    assert whole.objects == ["unnamed-1", "unnamed-2"]
    x, y = shapes[:7].reshape(-1, 2).T
    frame = pd.DataFrame({"scene": np.repeat(range(7), 10), "x": x, "y": y})
    frame["sequence"] = np.repeat(names, 10)
    tabled = dendex.train(frame, config=DISCOVERY, dendrite={"tile": 0.04})
    online = dendex.Network(DISCOVERY, dendrite={"tile": 0.04})
    for shape, follows in zip(shapes, [0, 1, 1, 0, 0, 0, 1], strict=False):
        online.expose(shape, follows=bool(follows)).recognize(shape)
    for other in (tabled, online):
        assert other.objects == whole.objects and (other.counts != whole.counts).nnz == 0


def test_a_call_ends_with_a_gap(shapes):
    net = dendex.Network(DISCOVERY)
    for first in (0, 3):
        net.expose(shapes[first : first + 3], sequences=[0, 0, 0])
    assert len(net.objects) == 2


def test_a_label_in_a_sequence_names_all_of_it(shapes):
    net = dendex.train(shapes[:4], [None, None, "cup", None], DISCOVERY, sequences=[0] * 4)
    assert net.objects == ["cup"] and net.recognize(shapes[:4]).detected.all()


def test_slips_with_sequences_are_refused(shapes):
    with pytest.raises(ValueError, match="3 scenes, but 2"):
        dendex.train(shapes[:3], config=DISCOVERY, sequences=[0, 0])
    with pytest.raises(dendex.DendexError, match=r"learn\.discover"):
        dendex.train(shapes[:3], list("abc"), sequences=[0, 0, 0])
    with ThreadPoolExecutor(2) as pool, pytest.raises(dendex.DendexError, match=r"learn\.discover"):
        dendex.train(shapes, config=DISCOVERY, executor=pool)


def test_an_executor_learns_cluttered_scenes_as_one_process_does(shapes, names):
    strays = np.random.default_rng(3).uniform(-1, 1, (3 * len(shapes), 7, 2))
    scenes = np.concatenate([np.tile(shapes, (3, 1, 1)), strays], axis=1)
    with ThreadPoolExecutor(2) as pool:
        shared = dendex.train(scenes, names * 3, executor=pool, shards=4)
    assert shared.__getstate__() == dendex.train(scenes, names * 3).__getstate__()


def test_threads_may_answer_and_inspect_a_network_that_is_learning_online(shapes, names):
    net = dendex.train(shapes[:16], names[:16])
    with ThreadPoolExecutor(3) as pool:
        for i in range(16, 24):
            net.expose(shapes[i], names[i])
            asked = [pool.submit(net.recognize, shapes[: i + 1]) for _ in range(2)]
            assert pool.submit(net.inspect).result()["objects"] == i + 1
            assert all(each.result().object.tolist() == names[: i + 1] for each in asked)


def test_a_recording_keeps_to_chosen_objects(net, shapes, names):
    recording = net.record(shapes, ["objects", "synapses"], objects=[names[3]])
    assert {*recording["objects"].object} == {*recording["synapses"].object} == {names[3]}
    with pytest.raises(dendex.DendexError, match="did you mean"):
        net.record(shapes, "objects", objects="shape 3x")


def test_a_table_keeps_its_sequences_when_it_is_copied_relabelled_or_continued(shapes):
    x, y = shapes[:6].reshape(-1, 2).T
    frame = pd.DataFrame({"scene": np.repeat(range(6), 10), "x": x, "y": y})
    scenes = dendex.Scenes(frame.assign(sequence=frame.scene // 3))
    for copy in (scenes[:], scenes[1:], pickle.loads(pickle.dumps(scenes))):
        assert len(dendex.train(copy, config=DISCOVERY).objects) == 2
    named = dendex.train(scenes, ["cup", *[None] * 5], DISCOVERY)
    assert named.objects == ["cup", "unnamed-1"]
    continued = dendex.train(scenes[:2], config=DISCOVERY).expose(scenes[2:], follows=True)
    assert len(continued.objects) == 2


def test_a_label_counts_though_it_is_the_name_of_the_image(tmp_path):
    patches = np.random.default_rng(4).integers(256, size=(16, 16), dtype=np.uint8)
    path = tmp_path / "cup.pgm"
    path.write_bytes(b"P5 96 96 255 " + patches.repeat(6, 0).repeat(6, 1).tobytes())
    config, learn = dendex.example("pictures"), {"discover": True}
    with pytest.warns(dendex.DendexWarning, match="not a label"):
        assert dendex.Network(config, learn=learn).expose(path).objects == []
    assert dendex.Network(config, learn=learn).expose(path, "cup").objects == ["cup"]
    assert dendex.train(path, ["cup"], config, learn=learn).objects == ["cup"]


@pytest.mark.parametrize("settling_first", [False, True])
def test_a_progress_report_cannot_wait_for_its_own_call(shapes, names, settling_first):
    net = dendex.train(shapes[:16], names[:16]).expose(shapes[16], names[16])
    calls = [lambda: net.recognize(shapes), net.inspect]
    outer, inner = reversed(calls) if settling_first else calls
    reporting = dendex.options(progress=lambda *_: inner())
    with pytest.raises(dendex.DendexError, match="in use"), reporting:
        outer()
    assert net.inspect()["objects"] == 17


def test_a_network_that_is_left_open_suits_its_first_scenes():
    corners = np.random.default_rng(5).uniform(-1, 1, (8, 2))
    clip = pd.DataFrame(np.hstack([corners[:-1], corners[1:]]), columns=["x1", "y1", "x2", "y2"])
    online = dendex.Network(DISCOVERY).set(learn={"trace": 7}).expose(clip, "clip")
    whole = dendex.train(clip, "clip", DISCOVERY, learn={"trace": 7})
    assert online.__getstate__() == whole.__getstate__()


def test_objects_that_lie_far_apart_are_discovered_with_a_tile_that_suits_them(shapes):
    rng = np.random.default_rng(6)
    pairs = [(a, b) for a in range(4) for b in range(a)]
    scenes = [np.vstack([shapes[a], shapes[b] + rng.uniform(15, 20, 2)]) for a, b in pairs * 2]
    net = dendex.Network(DISCOVERY)
    for scene in scenes:
        net.expose(scene)
    assert len(net.objects) == len(set(net.recognize(shapes[:4]).object)) == 4


def test_types_count_though_the_first_object_to_recur_has_only_the_type_0(shapes):
    x, y = np.tile(shapes[0], (4, 1)).T
    scene = np.repeat(range(4), 10)
    frame = pd.DataFrame({"scene": scene, "x": x, "y": y, "type": scene // 2})
    assert len(dendex.train(frame, config=DISCOVERY).objects) == 2


def test_relatives_that_are_learned_online_are_told_apart_at_once(shapes, names):
    rng = np.random.default_rng(5)
    body = rng.uniform(-1, 1, (12, 2))
    relatives = [np.vstack([body, rng.uniform(-1, 1, (5, 2))]) for _ in "ab"]
    net = dendex.train(shapes, names)
    net.recognize(shapes[:1])
    net.expose(relatives, ["a", "b"])
    scenes = [rng.permutation(own)[2:] + rng.normal(0, 0.004, (15, 2)) for own in relatives * 40]
    assert list(net.recognize(scenes, search=True)["object"]) == ["a", "b"] * 40
