"""Solids through the command line, tested on the drawings of an independent renderer."""

import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
import solids as bench
from harness import CONFIGS, by_name, dendex, recognize, run, share

# Each outline is a fan from its first corner. The first two are concave.
OUTLINES = {
    "ell": [(1, 2), (2.3, 2), (2.3, 3), (0, 3.4), (0, 0), (1, 0.3)],
    "dart": [(0, 0.5), (2, -1), (0.4, 2), (-1.5, -0.6)],
    "slab": [(0, 0), (3, 0), (2.5, 1), (0, 2)],
    "wedge": [(0, 0), (2, 0), (0, 1)],
}


def prism(name):
    """Its two ends differ, so that no two views are alike."""
    outline = np.array(OUTLINES[name], float)
    n = len(outline)
    points = np.vstack([np.c_[outline, np.zeros(n)], np.c_[outline, 2 + outline @ [0.3, 0.1]]])
    sides = [[i, (i + 1) % n, n + (i + 1) % n, n + i] for i in range(n)]
    return points, [list(range(n)), list(range(n, 2 * n)), *sides]


def as_lines(rows, prefix=""):
    return "".join(prefix + " ".join(map(str, row)) + "\n" for row in rows)


def mesh_bytes(kind, points, faces):
    counted = as_lines(points.tolist()) + as_lines([len(face), *face] for face in faces)
    triangles = points[[(f[0], f[i], f[i + 1]) for f in faces for i in range(1, len(f) - 1)]]
    ply = (
        f"ply\nformat ascii 1.0\nelement vertex {len(points)}\n"
        + "".join(f"property float {axis}\n" for axis in "xyz")
        + f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    obj = as_lines(points.tolist(), "v ") + as_lines(([i + 1 for i in f] for f in faces), "f ")
    facets = (struct.pack("<12fH", 0, 0, 0, *triangle.flat, 0) for triangle in triangles)
    return {
        "off": f"OFF\n{len(points)} {len(faces)} 0\n{counted}".encode(),
        "obj": f"mtllib missing.mtl\n{obj}".encode(),
        "ply": (ply + counted).encode(),
        "STL": bytes(80) + struct.pack("<I", len(triangles)) + b"".join(facets),
    }[kind]


def write_mesh(path):
    path = Path(path)
    path.write_bytes(mesh_bytes(path.suffix[1:], *prism(path.stem)))
    return path


def solid_named(name):
    return bench.make_solid(name, *prism(name))


def write_table(key, drawings):
    rows = (
        f"{name},{a.real},{a.imag},{b.real},{b.imag}\n"
        for name, segments in drawings.items()
        for a, b in segments
    )
    Path("table.csv").write_text(f"{key},x1,y1,x2,y2\n" + "".join(rows))
    return "table.csv"


@pytest.fixture(scope="module")
def meshes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meshes")
    (folder / "more").mkdir()
    for name in "ell.STL", "dart.obj", "more/slab.ply", "wedge.off":
        write_mesh(folder / name)
    for stray in "README.txt", "._ell.STL":
        (folder / stray).write_text("not a mesh")
    return folder


@pytest.fixture(scope="module")
def net(meshes, tmp_path_factory):
    path = tmp_path_factory.mktemp("net") / "net.h5"
    assert "solids.yaml" in dendex("train", meshes, "--out", path).stderr
    return path


@pytest.mark.parametrize("kind", ["off", "obj", "ply", "STL"])
def test_every_format_is_drawn_as_the_other_renderer_draws_it(kind):
    sets = ["views.count=40", "views.layout=random", "views.noise=0"]
    dendex("train", write_mesh(f"ell.{kind}"), "--out", "net.h5", sets=sets)
    with h5py.File("net.h5") as file:
        views = {name: array[:] for name, array in file["views"].items()}
    points = prism("ell")[0]
    radius = np.linalg.norm(points - points.mean(axis=0), axis=1).max()
    drawn = np.split(views["features"]["length"] / radius, views["feature_starts"][1:-1])
    for lengths, viewpoint in zip(drawn, views["viewpoints"], strict=True):
        wanted = abs(np.diff(bench.render(solid_named("ell"), *viewpoint)))
        assert lengths.sum() / 2 == pytest.approx(wanted.sum(), abs=0.05)


def test_fresh_drawings_are_named_and_matched_to_the_nearest_view(net):
    truth = bench.write_drawings(Path("t.csv"), [*map(solid_named, OUTLINES)], 50, 0.005, seed=1)
    rows = recognize(net, "t.csv")
    assert share(row["object"] == truth[row["scene"]][0] for row in rows) > 0.96
    found = [row for row in rows if row["detected"] == "1"]
    assert len(found) > 0.9 * len(rows)
    cosines = [
        bench.camera(float(row["azimuth"]), float(row["elevation"]))[2]
        @ bench.camera(*truth[row["scene"]][1:])[2]
        for row in found
    ]
    assert np.degrees(np.arccos(np.median(cosines))) < 3


def test_a_turning_solid_is_found_sooner_with_linked_views(net):
    solid = solid_named("ell")
    table = write_table("scene", {a: bench.render(solid, a, 25) for a in range(3, 360, 6)})
    alone, linked = (
        recognize(net, table, "--search", sets=[f"search.links={links}"]) for links in (0, 20)
    )
    assert share(row["object"] == "ell" for row in linked) > 0.95
    fixations = [sum(int(row["fixations"]) for row in rows) for rows in (alone, linked)]
    assert fixations[1] < fixations[0] / 2


def test_segment_tables_can_be_learned():
    drawings = {name: bench.render(solid_named(name), 30, 20) for name in OUTLINES}
    done = dendex("train", write_table("object", drawings), "--out", "net.h5")
    assert "solids.yaml" in done.stderr
    rng = np.random.default_rng(1)
    scenes = {name: bench.disguise(segments, 0.005, rng) for name, segments in drawings.items()}
    rows = recognize("net.h5", write_table("scene", scenes))
    assert [(row["object"], row["detected"]) for row in rows] == [(name, "1") for name in OUTLINES]


def test_threads_and_parts_change_nothing(meshes):
    sets, files = ["views.count=100"], [meshes / "dart.obj", meshes / "ell.STL"]
    for threads in 1, 3:
        dendex("train", *files, "--out", f"{threads}.h5", "--threads", threads, sets=sets)
    dendex("train", files[0], "--out", "half.h5", sets=sets)
    dendex("train", files[1], "--out", "parts.h5", "--from", "half.h5")
    assert len({Path(name).read_bytes() for name in ("1.h5", "3.h5", "parts.h5")}) == 1


def test_bad_inputs_get_clear_messages(net):
    def refusal(*words):
        return dendex(*words, status=1).stderr

    assert "gone.off: No such file" in refusal("train", "gone.off", "--out", "x.h5")
    Path("line.obj").write_text("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n")
    assert "line.obj: the mesh is degenerate" in refusal("train", "line.obj", "--out", "x.h5")
    Path("empty").mkdir()
    assert "no OFF, OBJ, PLY or STL" in refusal("train", "empty", "--out", "x.h5")
    cross = write_table("object", {"cross": [(-1 + 0j, 1 + 0j), (-1j, 1j)]})
    assert "no vertex" in refusal("train", cross, "--out", "x.h5")
    done = dendex("recognize", net, cross)
    assert "no vertex" in done.stderr and "cross,1,,0,0" in done.stdout
    assert "segment table" in refusal("recognize", net, write_mesh("ell.off"))
    Path("points.csv").write_text("x,y\n0,0\n1,1\n")
    assert "x1, y1, x2 and y2" in refusal("recognize", net, "points.csv")
    Path("short.csv").write_text("x1,y1,x2\n0,0,1\n")
    assert "no column 'y2'" in refusal("recognize", net, "short.csv")


def test_paperclips_are_named_from_fifty_views():
    sets = ["protocol=[expose: {presentations: 50}, test: {trials: 1000, noise: 0.0087}]"]
    assert run(CONFIGS / "solids" / "paperclips.yaml", sets=sets)["tests"][0]["accuracy"] > 0.8


def test_finer_tiles_tell_more_views_apart():
    cells = run(CONFIGS / "solids" / "distinct-views.yaml", sets=["test.trials=500"])["tests"]
    counts = [cell["distinct"] for cell in cells]
    assert len(counts) > 1 and counts == sorted(set(counts))


def test_links_help_only_within_their_reach():
    tests = by_name(run(CONFIGS / "solids" / "linked-views.yaml", sets=["test.trials=300"]))
    assert 2 * tests["linked"]["fixations"] < tests["jumping"]["fixations"]
    assert tests["linked"]["accuracy"] > 0.95


def test_the_public_polyhedra_are_named(data):
    """With few views, to be quick. bench/solids.py measures the whole."""
    folder = data / "polyhedra"
    dendex("train", folder, "--out", "net.h5", sets=["views.count=200"])
    solids = [bench.read_off(path) for path in sorted(folder.rglob("*.off"))]
    truth = bench.write_drawings(Path("t.csv"), solids, 3, 0.005, seed=1)
    score = bench.score(dendex("recognize", "net.h5", "t.csv", "--top", 5).stdout, truth)
    assert score["first"] > 0.75 and score["listed"] > 0.97


def paperclip_protocol(step):
    expose = "expose: {presentations: 4, azimuth: 10, elevation: 10, noise: 0.002}"
    return ["world={kind: paperclips, objects: 6, points: 8}", f"protocol=[{expose}, {step}]"]


def test_a_gate_step_hides_whole_segments():
    sets = paperclip_protocol("gate: {among: [1], folds: 2, trials: 100, visible: 6}")
    [chosen] = run(CONFIGS / "solids.yaml", sets=sets)["gates"]
    assert chosen["accuracy"] == 1


@pytest.mark.parametrize(
    ("step", "status", "said"),
    [
        ("gate: {among: [1], folds: 2, trials: 2, azimuth: 5}", 0, "azimuth has no effect"),
        ("gate: {morph: 1}", 1, "toward or morph"),
        # Each stray segment is two features.
        ("test: {trials: 1, clutter: 40000}", 1, "over the limit of 50000 features"),
        ("test: {trials: 1, duration: 9, mask: 40000}", 1, "over the limit of 50000 features"),
    ],
)
def test_a_display_that_cannot_be_shown_is_questioned(step, status, said):
    sets = paperclip_protocol(step)
    done = dendex("run", CONFIGS / "solids.yaml", "--out", "out", sets=sets, status=status)
    assert said in done.stderr
