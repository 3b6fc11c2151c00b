import pickle

import dendex
import numpy as np
import pandas as pd
import pytest


def test_every_kind_of_source_trains_the_same_network(shapes, names, table, tmp_path):
    table.to_csv(tmp_path / "all.csv", index=False)
    table[:50].to_csv(tmp_path / "a.csv", index=False)
    table[50:].to_csv(tmp_path / "b.csv", index=False)
    sources = [
        (list(shapes), names),
        (shapes.tolist(), iter(names)),
        (np.asfortranarray(shapes), np.array(names)),
        (shapes @ [1, 1j], [[name] for name in names]),
        (dict(zip(names, shapes, strict=True)), None),
        (table, None),
        (table.iloc[np.arange(len(table)).reshape(len(names), -1).T.ravel()], None),
        (tmp_path / "all.csv", None),
        ([tmp_path / "a.csv", str(tmp_path / "b.csv")], None),
    ]
    expected = pickle.dumps(dendex.train(shapes, names))
    for source, labels in sources:
        assert pickle.dumps(dendex.train(source, labels)) == expected


def test_a_frame_means_what_its_csv_means(tmp_path):
    frame = pd.DataFrame(
        {
            "scene": ["b", "a", "b", "a", "c"],
            "object": ["cup", "ü", "pen", "ü", None],
            "x": [1, 2, 3, 4, 5],
            "y": [0.5, 0.25, 0, -1, -2],
            "angle": [10, None, 30, 40, 50],
            "strength": [1, 0.5, None, 1, 2],
            "type": ["corner", "7", None, "corner", "end"],
        }
    )
    frame.to_csv(tmp_path / "frame.csv", index=False)
    given, read = dendex.Scenes(frame), dendex.Scenes(tmp_path / "frame.csv")
    assert given.names == read.names == ["b", "a", "c"]
    assert given.labels == read.labels == [["cup", "pen"], ["ü"], []]
    pd.testing.assert_frame_equal(given.to_frame(), read.to_frame())


def test_ragged_scenes_can_be_sliced_and_pickled(shapes):
    scenes = dendex.Scenes([shapes[0], [], shapes[1, :4]], ["a", None, ("b", "c")])
    tail = pickle.loads(pickle.dumps(scenes[1:]))
    assert (tail.names, tail.labels) == (["1", "2"], [[], ["b", "c"]])
    np.testing.assert_array_equal(tail.to_frame()[["x", "y"]], shapes[1, :4])
    assert scenes[-1].names == ["2"]
    assert len(scenes[3:]) == len(dendex.Scenes([])) == 0


def test_a_third_column_is_the_angle():
    assert dendex.Scenes([(0, 1, 45), (2, 3, 90)]).to_frame()["angle"].tolist() == [45, 90]


@pytest.mark.parametrize(
    ("source", "labels", "error", "message"),
    [
        (np.zeros((5, 4)), None, ValueError, r"\(x, y\)"),
        (np.zeros(5), None, ValueError, "shape"),
        ([np.zeros((5, 2)), np.zeros((5, 3))], None, ValueError, "shapes"),
        (np.zeros((3, 5, 2)), ["a"], ValueError, "3 scenes, but labels for 1"),
        (np.zeros((5, 2)), "a\0b", ValueError, "null"),
        ([[0, 0], [np.nan, 1]], None, dendex.DendexError, "scene 0: feature 1"),
        (pd.DataFrame({"x": [1]}), None, dendex.DendexError, "no column 'y'"),
        (pd.DataFrame({"x": [1], "y": [1], "scene": [None]}), None, ValueError, "empty"),
        ("missing.csv", None, dendex.DendexError, "missing.csv"),
    ],
)
def test_bad_input_is_named(source, labels, error, message):
    with pytest.raises(error, match=message):
        dendex.Scenes(source, labels)


def test_a_frame_s_columns_are_read_in_any_spelling_that_a_file_s_are():
    frame = pd.DataFrame({"Scene": ["a", "b"], "x": [1, 2], "y": [3, 4], "Angle (rad)": [np.pi, 0]})
    read = dendex.Scenes(frame).to_frame()
    assert read["scene"].tolist() == ["a", "b"]
    assert read["angle"].tolist() == pytest.approx([180, 0])


def test_an_open_file_is_not_taken_for_a_list_of_paths():
    with open(__file__) as file, pytest.raises(TypeError, match="path"):
        dendex.Scenes(file)


@pytest.mark.parametrize("index", ["scene", "object", ["object", "scene"], ["scene", "x"]])
def test_a_frame_s_index_counts_among_its_columns(index):
    frame = pd.DataFrame({"scene": ["s", "t"], "object": ["a", "b"], "x": [1, 2], "y": [3, 4]})
    for given in (frame.set_index(index), frame.set_index(index, drop=False)):
        scenes = dendex.Scenes(given)
        assert (scenes.names, scenes.labels) == (["s", "t"], [["a"], ["b"]])


@pytest.mark.parametrize("missing", [np.nan, np.float32("nan"), pd.NA, pd.NaT, [None]])
def test_a_missing_name_is_refused(shapes, missing):
    with pytest.raises(ValueError, match="missing"):
        dendex.Scenes(shapes[:2], ["a", missing])
    key = None if isinstance(missing, list) else missing
    with pytest.raises(ValueError, match="missing"):
        dendex.Scenes({key: shapes[0]})
    with pytest.raises(ValueError, match="missing"):
        dendex.Scenes.from_images(np.zeros((1, 8, 8)), names=[key])


@pytest.mark.parametrize("heading", ["object", "Object"])
def test_a_name_is_the_same_however_it_comes(heading):
    given = ["e\u0301", "\u00e9", "a ", "a", b"a", 1.0, "1", "'=x", "-ve", "NA", "#b"]
    frame = pd.DataFrame({heading: pd.Series(given, dtype=object), "x": 0, "y": 0})
    assert dendex.Scenes(frame).names == ["\u00e9", "a", "1", "'=x", "-ve", "NA", "#b"]
    assert dendex.Scenes(frame[5:6].astype(float)).names == ["1"]
    assert dendex.Scenes(np.zeros((2, 5, 2)), [b"a", 1.0]).labels == [["a"], ["1"]]


def test_named_columns_are_never_taken_by_their_places():
    frame = pd.DataFrame({"y": [1.0, 2], "x": [3.0, 4]})
    for source in ([frame], {"a": frame}, frame.to_records(index=False)):
        assert dendex.Scenes(source).to_frame()["x"].tolist() == [3, 4]
    with pytest.raises(ValueError, match="strength"):
        dendex.Scenes([frame.assign(strength=1)])


def test_a_frame_s_angles_are_doubted_as_a_file_s_are(table):
    frame = table.assign(angle=np.linspace(-3, 3, len(table)))
    with pytest.raises(dendex.DendexError, match=r"angle \(rad\)"):
        dendex.train(frame)
    read = dendex.Scenes(frame.rename(columns={"angle": "angle_rad"})).to_frame()
    np.testing.assert_allclose(read["angle"], np.degrees(frame["angle"]), atol=1e-4)
    np.testing.assert_array_equal(read["x"], frame["x"])


def test_other_columns_play_no_part_whatever_their_names():
    frame = pd.DataFrame({"x": [1, 2], "y": [3, 4]})
    others = frame.assign(x_err=0.1, y_pred="\0", object_id=b"\xff")
    assert dendex.Scenes(others).names == dendex.Scenes(frame).names
    assert dendex.Scenes(frame.assign(Scene="s", note=b"\xff")).names == ["s"]


def test_masked_features_are_left_out():
    rows = np.ma.masked_equal([[1, 2, 30], [-9, 4, 50], [5, 6, -9]], -9)
    for source in (rows, rows[None], [rows], list(rows), {"a": rows}):
        read = dendex.Scenes(source).to_frame()[["x", "y", "angle"]]
        np.testing.assert_array_equal(read, [[1, 2, 30], [5, 6, np.nan]])
    points = np.ma.masked_equal([1 + 2j, -9, 5 + 6j], -9)
    assert dendex.Scenes(points).to_frame()["x"].tolist() == [1, 5]
    with pytest.raises(ValueError, match="missing"):
        dendex.Scenes(np.zeros((2, 5, 2)), np.ma.masked_equal([1, -9], -9))


def test_labels_in_a_mapping_go_by_name_and_a_set_has_no_order(shapes):
    scenes = dendex.Scenes(shapes[:2], {1: set("dcbe"), 0: "a"})
    assert scenes.labels == [["a"], ["b", "c", "d", "e"]]
    with pytest.raises(ValueError, match="lacks '0'"):
        dendex.Scenes(shapes[:2], {"a": 0, "b": 1})
    with pytest.raises(TypeError, match="not a set"):
        dendex.Scenes(shapes[:2], {"a", "b"})
    with pytest.raises(TypeError, match="not a set"):
        dendex.Scenes.from_images(np.zeros((2, 8, 8)), names={"a", "b"})
