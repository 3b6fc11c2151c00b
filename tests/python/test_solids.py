import io
import pickle

import dendex
import numpy as np
import pandas as pd
import pytest
from dendex import plot
from matplotlib.figure import Figure

# The camera looks along +z, so from the front the apex is nearest and every edge shows.
CORNERS = np.array([(0, 0, 0), (3, 0, 0), (1, 2, 0), (1, 0.7, -1.5)])
EDGES = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]


@pytest.fixture
def mesh(tmp_path):
    lines = [f"v {x} {y} {z}" for x, y, z in CORNERS] + ["f 1 2 3", "f 1 4 2", "f 2 4 3", "f 3 4 1"]
    (tmp_path / "wedge.obj").write_text("\n".join(lines) + "\n")
    return tmp_path / "wedge.obj"


@pytest.fixture
def drawing():
    return pd.DataFrame(CORNERS[EDGES, :2].reshape(-1, 4), columns=["x1", "y1", "x2", "y2"])


def test_a_drawing_gets_the_command_lines_viewpoint(mesh, drawing, command, tmp_path):
    net = dendex.train(mesh)
    net.save(tmp_path / "net.h5")
    drawing.to_csv(tmp_path / "drawing.csv", index=False)
    printed = command("recognize", tmp_path / "net.h5", tmp_path / "drawing.csv")
    answers, angles = net.recognize(drawing), ["azimuth", "elevation"]
    assert answers["object"].tolist() == ["wedge"] and answers[angles].notna().all(axis=None)
    np.testing.assert_allclose(
        answers[angles], pd.read_csv(io.StringIO(printed))[angles], rtol=1e-4
    )


def test_segments_are_drawn_where_they_lie(drawing):
    strokes = plot.scene(drawing, ax=Figure().subplots()).collections[0].get_segments()
    np.testing.assert_allclose(strokes[::2], CORNERS[EDGES, :2], atol=1e-4)


def test_meshes_are_not_lost_in_a_pickle(mesh):
    with pytest.raises(dendex.DendexError, match="meshes"):
        pickle.dumps(dendex.Scenes(mesh))
