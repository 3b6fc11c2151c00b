"""Solids in photographs: rendered ones, and the video of a cube on a desk."""

import json
from pathlib import Path

import h5py
import numpy as np
import photographs as bench
import pytest
import tabletop
from harness import DENDEX, dendex, detected, recognize, run, write_config
from PIL import Image
from tabletop import CAMERA, TRIPOD

LENS = ("--search", "--camera", ",".join(map(str, CAMERA)))
ELL = tabletop.CONCAVE["ell"]


def train(*words, out="net.h5", **options):
    return dendex("train", *words, "--config", bench.CONFIG, "--out", out, **options)


@pytest.fixture(scope="module")
def net(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photographs")
    train(TRIPOD.write(folder / "tripod.obj"), ELL.write(folder / "ell.obj"), out=folder / "net.h5")
    return folder / "net.h5"


@pytest.fixture
def pose():
    """That of the tripod in photo.png."""
    image, true = tabletop.photograph(TRIPOD, 1, hidden=0)
    image.save("photo.png")
    return true


def is_right(rows, true, points=TRIPOD.points):
    return bench.count_right(rows, "tripod", points, [true]) == 1


@pytest.fixture(scope="module")
def cube(data):
    return bench.Cube(data / "photographs")


def test_the_cube_is_found_in_its_video_either_way_up(cube, tmp_path):
    finder = bench.Finder(DENDEX, tmp_path, [cube.mesh])
    assert len(cube.frames) == 218
    assert cube.right(finder) >= 212
    assert cube.right_upside_down(finder, tmp_path) >= 212


def test_the_cube_is_found_as_often_among_ten_other_solids(cube, tmp_path):
    finder = bench.Finder(DENDEX, tmp_path, [cube.mesh, *bench.write_company(tmp_path)])
    assert cube.right(finder) >= 212


@pytest.mark.parametrize("factor", [0.6, 3])
def test_the_cube_is_found_at_other_sizes(cube, factor, tmp_path):
    finder = bench.Finder(DENDEX, tmp_path, [cube.mesh])
    assert cube.right_resized(finder, tmp_path, factor, step=11) >= 18


def test_a_small_cube_on_a_poster_is_found(cube, tmp_path):
    assert cube.small_one_found(bench.Finder(DENDEX, tmp_path, [cube.mesh])) >= 18


def test_a_tower_that_is_a_quarter_taller_is_no_cube(cube, tmp_path):
    assert cube.on_the_tower(bench.Finder(DENDEX, tmp_path, [cube.mesh]))[0] <= 2


def test_three_cubes_in_an_ell_are_not_seen_in_one(cube, tmp_path):
    assert bench.corner_in_frames(DENDEX, tmp_path, cube.frames[::10]) == 0


def test_a_clear_match_is_as_sure_among_more_solids_and_false_alarms_set_the_verdict(net, pose):
    train(TRIPOD.write(Path("tripod.obj")))
    alone, among = (recognize(each, "photo.png", *LENS)[0] for each in ("net.h5", net))
    assert 0.7 < float(among["false_alarms"]) / float(alone["false_alarms"]) < 1.4
    assert alone["detected"] == "1"
    assert 0 < float(alone["residual"]) < 0.5
    strict = recognize("net.h5", "photo.png", *LENS, sets=["verify.false_alarms=1e-30"])
    assert (strict[0]["object"], strict[0]["detected"]) == ("tripod", "0")


def test_other_photographs_have_no_cube(cube, tmp_path):
    rows = bench.Finder(DENDEX, tmp_path, [cube.mesh]).search(bench.without_a_cube())
    assert len(rows) >= 200
    assert detected(rows) <= 0.01


class UnmetTargetError(Exception):
    pass


def unmet(reason):
    """A target that is not yet reached. Reaching it fails the test, so that the mark is removed.
    So does a plain assertion, which in such a test only guards against getting worse."""
    return pytest.mark.xfail(reason=reason, raises=UnmetTargetError, strict=True)


def target(reached):
    if not reached:
        raise UnmetTargetError


@pytest.mark.parametrize(
    ("draw", "count"),
    [pytest.param(tabletop.square, 100, marks=unmet("one passes")), (tabletop.chessboard, 20)],
)
def test_a_lone_square_or_a_chessboard_is_no_cube(draw, count, tmp_path):
    mesh = tabletop.blocks([(0, 0, 0)]).write(tmp_path / "cube.obj")
    paths = [tmp_path / f"{seed}.pgm" for seed in range(count)]
    for seed, path in enumerate(paths):
        draw(seed).save(path)
    rows = bench.Finder(DENDEX, tmp_path, [mesh]).search(paths)
    assert "cube" in {row["object"] for row in rows}
    assert detected(rows) <= 0.01, "it has got worse"
    target(detected(rows) == 0)


@unmet("it is detected in 1 image of 30")
def test_upright_rectangles_are_no_wedge_seen_squarely(tmp_path):
    paths = [tmp_path / f"{seed}.pgm" for seed in range(30)]
    for seed, path in enumerate(paths):
        tabletop.rectangles(seed).save(path)
    wedge = tabletop.prism([(0, 0), (2, 0), (0, 1.2)], 1).write(tmp_path / "wedge.obj")
    share = detected(bench.Finder(DENDEX, tmp_path, [wedge]).search(paths))
    assert share <= 0.05, "it has got worse"
    target(share == 0)


def test_a_concave_solid_is_found_in_clutter_with_a_quarter_hidden(tmp_path):
    """The rate is about 90%, and the bound is three standard errors under that."""
    tee = tabletop.CONCAVE["tee"]
    assert bench.rendered_right(DENDEX, tmp_path, tee, range(80), hidden=0.25) >= 64


def test_the_pose_is_in_the_mesh_s_own_coordinates_and_units(pose):
    moved = tabletop.Mesh(TRIPOD.points * 1000 + (5e4, -2e4, 300), TRIPOD.faces)
    train(moved.write(Path("tripod.obj")))
    rows = recognize("net.h5", "photo.png", *LENS)
    assert list(rows[0])[4:11] == ["detected", *bench.POSE]
    origin = tabletop.place(-np.array([50, -20, 0.3]), pose)
    assert is_right(rows, np.r_[1000 * origin, pose[3:]], moved.points)


def test_a_large_photograph_gives_the_same_pose(net, pose):
    Image.open("photo.png").resize((3200, 2400), Image.Resampling.BICUBIC).save("large.jpg")
    lens = ",".join(map(str, np.multiply(CAMERA, 5) + np.array([0, 0, 2, 2])))
    assert is_right(recognize(net, "large.jpg", "--search", "--camera", lens), pose)


@pytest.mark.parametrize("unit", [1, 1 / 640])
def test_a_table_of_the_photograph_s_segments_does_too(net, pose, unit):
    features = json.loads(dendex("inspect", net, "photo.png", "--json").stdout)["features"]
    ends = np.reshape([(each["x"], each["y"]) for each in features], (-1, 4))
    np.savetxt("segments.csv", ends * unit, delimiter=",", header="x1,y1,x2,y2", comments="")
    lens = ",".join(map(str, np.multiply(CAMERA, unit)))
    assert is_right(recognize(net, "segments.csv", "--search", "--camera", lens), pose)


def test_a_search_finds_two_solids_and_a_full_pass_ranks_both(net):
    grey = np.full((tabletop.HEIGHT * tabletop.FINER, tabletop.WIDTH * tabletop.FINER), 30.0)
    poses = {"tripod": np.r_[-5, -1, 16, 2, 0.7, -0.4], "ell": np.r_[3, 1, 15, 0.5, 0.6, 2]}
    for name, mesh in (("tripod", TRIPOD), ("ell", ELL)):
        light = np.array([0.5, -0.2, -0.8])
        tabletop.shade(grey, tabletop.place(mesh.points, poses[name]), mesh.faces, light)
    Image.fromarray(grey.astype(np.uint8)).reduce(tabletop.FINER).save("two.png")
    rows = recognize(net, "two.png", "--top", 3, *LENS)
    for name, mesh in (("tripod", TRIPOD), ("ell", ELL)):
        assert bench.count_right(rows, name, mesh.points, [poses[name]] * len(rows)) == 1
    assert [row["detected"] for row in rows[2:]] in ([], ["0"])
    ranked = recognize(net, "two.png", "--top", 3, *LENS[1:])
    assert sorted(row["object"] for row in ranked) == ["ell", "tripod"]
    assert detected(ranked) == 1


@pytest.mark.parametrize("how", [LENS, LENS[1:]], ids=["search", "full pass"])
def test_a_solid_that_is_part_of_another_does_not_share_its_place(how, pose):
    parts = {"tripod": TRIPOD, "corner": tabletop.CORNER, "cube": tabletop.blocks([(0, 0, 0)])}
    train(
        *(mesh.write(Path(f"{name}.obj")) for name, mesh in parts.items()), sets=["views.count=100"]
    )
    rows = recognize("net.h5", "photo.png", "--top", 3, *how)
    assert is_right(rows[:1], pose)
    assert bench.detections(rows) == rows[:1]


def test_a_house_in_plain_view_is_not_taken_for_the_box_under_its_roof():
    walls = [(0, 0), (4, 0), (4, 3), (0, 3)]
    house = tabletop.prism([*walls[:3], (2, 4), walls[3]], 6)
    train(house.write(Path("house.obj")), tabletop.prism(walls, 6).write(Path("box.obj")))
    Path("scenes").mkdir()
    for seed in range(13, 20):  # each of these shows the roof
        tabletop.photograph(house, seed, hidden=0)[0].save(f"scenes/{seed}.pgm")
    named = [row["object"] for row in bench.detections(recognize("net.h5", "scenes", *LENS))]
    assert named == ["house"] * 7


def test_a_part_with_thousands_of_edges_is_found_by_its_long_ones(pose):
    stud = tabletop.prism(tabletop.polygon(200), 1)
    places = [(x, y, 1) for x in (1.25, 1.5, 1.75) for y in (0.3, 0.7)]
    meshes = [TRIPOD, *(tabletop.Mesh(stud.points * 0.08 + at, stud.faces) for at in places)]
    firsts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)])
    faces = [
        np.add(face, at) for mesh, at in zip(meshes, firsts, strict=False) for face in mesh.faces
    ]
    train(
        tabletop.Mesh(np.vstack([m.points for m in meshes]), faces).write(Path("tripod.obj")),
        sets=["views.count=60"],
    )
    assert is_right(recognize("net.h5", "photo.png", *LENS), pose)


def test_training_in_parts_or_on_more_threads_gives_the_same_bytes(net):
    tripod, ell = TRIPOD.write(Path("tripod.obj")), ELL.write(Path("ell.obj"))
    train(tripod, ell, "--threads", 3, out="three.h5")
    train(tripod, "--threads", 1, out="a.h5")
    train(ell, out="b.h5")
    dendex("train", ell, "--from", "a.h5", "--out", "grown.h5")
    dendex("merge", "a.h5", "b.h5", "--out", "merged.h5")
    assert {Path(f"{name}.h5").read_bytes() for name in ("three", "grown", "merged")} == {
        net.read_bytes()
    }


def test_answers_do_not_depend_on_threads_or_on_the_images_before(net):
    for seed in range(5):
        tabletop.photograph(TRIPOD, seed)[0].save(f"{seed}.pgm")
    together = recognize(net, ".", *LENS, "--threads", 3)
    assert together == [recognize(net, f"{seed}.pgm", *LENS)[0] for seed in range(5)]


def test_a_blank_photograph_has_no_answer_and_a_cut_one_is_refused(net, pose):
    Image.new("L", (640, 480), 90).save("blank.png")
    rows = recognize(net, "photo.png", "blank.png", *LENS, "--threads", 1)
    assert [rows[1][key] for key in ("object", "detected", "tx", "rz")] == ["", "0", "", ""]
    Path("cut.png").write_bytes(Path("photo.png").read_bytes()[:9000])
    assert "cut.png" in dendex("recognize", net, "cut.png", *LENS, status=1).stderr


def test_without_a_camera_one_is_assumed_and_said_to_be(net, pose):
    done = dendex("recognize", net, "photo.png", "--search")
    assert "no camera was given" in done.stderr
    assumed = dendex("recognize", net, "photo.png", "--search", "--camera", "640,640,319.5,239.5")
    assert (assumed.stdout, assumed.stderr) == (done.stdout, "")


@pytest.mark.parametrize(
    ("lens", "status"),
    [("1,2,3", 2), ("1,2,3,4,5", 2), ("a,b,c,d", 2), ("0,5,1,1", 1), ("5,5,nan,1", 1)],
)
def test_a_wrong_camera_is_refused(net, pose, lens, status):
    assert "four" in dendex("recognize", net, "photo.png", "--camera", lens, status=status).stderr


@pytest.mark.parametrize(
    "setting",
    [
        "dendrite.wiring=complete",
        "dendrite.sizes=[4,5]",
        "dendrite.widths=[8]",
        "views.count=9999",
    ],
)
def test_a_setting_that_does_not_suit_chains_is_refused(setting):
    done = train(ELL.write(Path("ell.obj")), sets=[setting], status=1)
    assert setting.partition("=")[0] in done.stderr


def test_noise_on_the_views_is_said_to_have_no_effect():
    done = train(ELL.write(Path("ell.obj")), sets=["views.noise=0.1", "views.count=30"])
    assert "views.noise has no effect" in done.stderr


def test_it_learns_only_meshes_and_says_so(pose):
    assert "mesh files alone" in train("photo.png", status=1).stderr
    dendex("train", ELL.write(Path("ell.obj")), "--out", "drawings.h5", sets=["views.count=9"])
    assert "photographs.yaml" in dendex("recognize", "drawings.h5", "photo.png", status=1).stderr


def test_inspection_gives_the_chain_its_centre_and_the_projected_edges(net, pose):
    answer = json.loads(dendex("inspect", net, "photo.png", *LENS, "--json").stdout)["answers"][0]
    corners = tabletop.project(tabletop.place(TRIPOD.points, pose))
    ends = np.reshape(answer["match"]["edges"], (-1, 1, 2))
    assert np.median(np.linalg.norm(ends - corners, axis=2).min(1)) < 1
    unit = json.loads(dendex("inspect", net, "--unit", answer["unit"], "--json").stdout)
    assert [each["object"] for each in unit["objects"]] == ["tripod"]
    with h5py.File(net) as file:
        centres = file["wiring/centres"][:][file["wiring/centre_units"][:] == answer["unit"]]
    assert len(centres) == unit["unit_count"]
    assert np.linalg.norm(centres - answer["vector"], axis=1).min() < 2.5
    assert np.linalg.norm(centres - unit["branches"][0]["vector"], axis=1).min() < 1e-4


def test_two_meshes_of_one_name_are_refused_here_and_noted_elsewhere(net):
    Path("other").mkdir()
    twins = ELL.write(Path("ell.obj")), TRIPOD.write(Path("other/ell.obj"))
    assert "rename" in train(*twins, status=1).stderr
    assert "rename" in dendex("train", twins[1], "--from", net, "--out", "a.h5", status=1).stderr
    assert "rename" in dendex("merge", net, net, "--out", "a.h5", status=1).stderr
    assert "one object" in dendex("train", *twins, "--out", "a.h5", sets=["views.count=9"]).stderr


def test_a_protocol_learns_a_mesh_and_is_tested_on_photographs(pose):
    TRIPOD.write(Path("tripod.obj"))
    Path("photo.png").rename("tripod.png")
    ELL.write(Path("ell.obj"))
    steps = (
        "protocol:\n- expose: {file: ell.obj}\n- expose: {file: tripod.obj}\n"
        f"- test: {{file: tripod.png, search: true, camera: {list(CAMERA)}}}\n"
    )
    (test,) = run(write_config(bench.CONFIG.read_text() + steps))["tests"]
    assert (test["objects"], test["hits"]) == (2, 1)
