"""Drawings and silhouettes with no config: read in other hands, and found anywhere."""

import json
from pathlib import Path

import numpy as np
import omniglot
import pytest
from harness import CONFIGS, DENDEX, by_name, dendex, detected, recognize, run, write_config
from PIL import Image, ImageDraw
from test_handwriting import accuracy, character, ink_of, on_page, save, write_in_another_hand

SHAPES = 12
NETWORK = (CONFIGS / "drawings.yaml").read_text().replace("copies: 127", "copies: 3")


def blob(number):
    """A smooth outline about the origin, with a radius of 1."""
    rng, turn = np.random.default_rng(number), np.linspace(0, 2 * np.pi, 200)
    waves = (rng.normal(0, 0.4 / k) * np.cos(k * turn + rng.uniform(0, 7)) for k in range(2, 8))
    radius = np.exp(sum(waves))
    return radius / radius.max() * np.exp(1j * turn)


def paint(path, side, *layers):
    """Each layer is an outline in pixels, and the grey that fills it."""
    image = Image.new("L", (8 * side, 8 * side), 235)
    for outline, grey in layers:
        ImageDraw.Draw(image).polygon([(8 * z.real + 3.5, 8 * z.imag + 3.5) for z in outline], grey)
    save(path, np.array(image.reduce(8)) + np.random.default_rng(side).normal(0, 2, (side, side)))
    return path


def box(width, height):
    return (
        100
        + 100j
        + np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]).view(float).reshape(4, 2)
        @ [width / 2, 0.5j * height]
    )


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    for number in range(SHAPES):
        paint(folder / f"b{number}.pgm", 140, (70 + 70j + 60 * blob(number), 20))
    return folder


@pytest.fixture(scope="module")
def net(shapes, tmp_path_factory):
    path = tmp_path_factory.mktemp("net") / "net.h5"
    assert "drawings.yaml" in dendex("train", shapes, "--out", path).stderr
    return path


def cluttered(path, number, rng):
    """A shape on three others, under a fourth. Gives the factor and the shift of its pose."""
    turn = 2 ** rng.uniform(-0.5, 0.7) * np.exp(2j * np.pi * rng.random())
    place = 150 + 150j + rng.uniform(-40, 40, 2) @ [1, 1j]
    outline = place + 60 * turn * blob(number)
    under = [
        (rng.uniform(50, 250, 2) @ [1, 1j] + 70 * blob(rng.integers(100, 999)), g)
        for g in (90, 130, 190)
    ]
    paint(path, 300, *under, (outline, 30), (outline[0] + 25 * abs(turn) * blob(99), 160))
    return turn, place - turn * (70 + 70j)


def test_a_shape_is_found_with_its_pose_among_others_and_a_stranger_is_not(net):
    rng = np.random.default_rng(1)
    poses = {f"b{n}": cluttered(f"known/b{n}.pgm", n, rng) for n in range(SHAPES)}
    for number in range(20, 40):
        cluttered(f"strangers/{number}.pgm", number, rng)
        paint(f"strangers/alone{number}.pgm", 140, (70 + 70j + 60 * blob(number), 20))
    rows = recognize(net, "known", "--search")
    assert accuracy(rows) == detected(rows) == 1
    for row in rows:
        turn, shift = poses[row["scene"]]
        found = float(row["scale"]) * np.exp(1j * np.radians(float(row["rotation"])))
        assert abs(found - turn) < 0.01 and float(row["residual"]) < 0.5
        assert abs(complex(float(row["x"]), float(row["y"])) - shift) < 1.5
    assert accuracy(recognize(net, "known")) >= 0.5
    assert detected(recognize(net, "strangers", "--search")) == 0


def test_a_search_stops_at_a_first_glance_that_is_verified(net, shapes):
    rows = recognize(net, shapes, "--search")
    assert accuracy(rows) == detected(rows) == 1
    assert {row["fixations"] for row in rows} == {"1"}


def test_several_figures_are_found_and_several_copies_of_one(net):
    places = 80 + 80j, 220 + 80j, 80 + 220j, 220 + 220j
    layers = [
        (at + 55 * 1j**i * blob(n), 20)
        for i, (at, n) in enumerate(zip(places, (3, 5, 5, 8), strict=True))
    ]
    rows = recognize(net, paint("four.pgm", 300, *layers), "--search", "--top", 6)
    assert sorted(row["object"] for row in rows if row["detected"] == "1") == [
        "b3",
        "b5",
        "b5",
        "b8",
    ]


def test_a_learned_part_does_not_pass_for_the_learned_whole():
    """In these two scenes, the first round of chords proposes only the shape without its hole."""

    def hollow(number, place, turn):
        return (place + turn * blob(number), 20), (place + 0.3 * turn * blob(number + 50), 235)

    for number in range(6):
        paint(f"learned/hollow{number}.pgm", 140, *hollow(number, 70 + 70j, 60))
        paint(f"learned/filled{number}.pgm", 140, hollow(number, 70 + 70j, 60)[0])
    for seed in 21, 24:
        places = np.random.default_rng(seed).uniform(30, 370, (18, 2)) @ [1, 1j]
        under = [
            (place + 60 * blob(100 + 20 * seed + i), (90, 130, 190)[i % 3])
            for i, place in enumerate(places)
        ]
        shape = hollow(seed % 6, 200 + 200j, 70 * np.exp(1j * seed))
        over = 200 + 200j + 50 * np.exp(2j * seed) + 35 * blob(99), 160
        paint(f"shown/hollow{seed % 6}.pgm", 400, *under, *shape, over)
    dendex("train", "learned", "--out", "net.h5", sets=["warp.copies=0"])
    rows = recognize("net.h5", "shown", "--search")
    assert accuracy(rows) == detected(rows) == 1


def test_thin_figures_are_detected_when_they_are_turned():
    for number in range(8):
        thin = 50 * blob(number).real + 9j * blob(number).imag
        paint(f"learned/{number}.pgm", 140, (70 + 70j + thin, 20))
        paint(f"turned/{number}.pgm", 140, (70 + 70j + np.exp(1j + 0.5j * number) * thin, 20))
    dendex("train", "learned", "--out", "net.h5", sets=["warp.copies=0"])
    rows = recognize("net.h5", "turned", "--search")
    assert accuracy(rows) == detected(rows) == 1


def test_a_stretched_figure_is_detected(net):
    for number in range(SHAPES):
        outline = 60 * np.exp(1j * number) * blob(number)
        stretched = 1j * (1.1 * outline.real + 1j * outline.imag)
        paint(f"stretched/b{number}.pgm", 160, (80 + 80j + stretched, 20))
    rows = recognize(net, "stretched", "--search")
    assert accuracy(rows) == detected(rows) == 1


def trace(path, side, outline, pen):
    image = Image.new("L", (4 * side, 4 * side), 255)
    points = [(4 * z.real, 4 * z.imag) for z in np.r_[outline, outline[:2]]]
    ImageDraw.Draw(image).line(points, 0, round(4 * pen), joint="curve")
    save(path, np.array(image.reduce(4)))


def test_a_turned_line_drawing_is_found_whatever_its_pen():
    ell = np.array([-7 - 10j, -2 - 10j, -2 + 5j, 7 + 5j, 7 + 10j, -7 + 10j]) / 10
    outlines = {"ell": ell, "bar": (box(200, 80) - 100 - 100j) / 100, "blob": blob(1)}
    for name, outline in outlines.items():
        trace(f"learned/{name}.pgm", 200, 100 + 100j + 70 * outline, 3)
        for size, pen in (90, 3), (200, 2), (70, 7):
            trace(f"{size}/{name}.pgm", 520, 260 + 260j + size * np.exp(0.65j) * outline, pen)
    dendex("train", "learned", "--out", "net.h5")
    for size in "90", "200", "70":
        rows = recognize("net.h5", size, "--search")
        assert accuracy(rows) == detected(rows) == 1


def test_turned_line_drawings_are_named_in_tiny_images():
    for number in range(20):
        trace(f"learned/{number}.pgm", 140, 70 + 70j + 60 * blob(number), 2)
        turn = np.exp(1j + 0.2j * number)
        trace(f"tiny/{number}.pgm", 28, 14 + 14j + 12.5 * turn * blob(number), 1)
    dendex("train", "learned", "--out", "net.h5", sets=["warp.copies=0"])
    assert accuracy(recognize("net.h5", "tiny", "--search")) >= 0.95


def test_a_small_figure_on_a_large_page_is_seen_in_full_detail(net):
    page = np.full((1200, 4200), 235)
    page[900:1040, 3000:3140] = Image.open(paint("one.pgm", 140, (70 + 70j + 40j * blob(4), 20)))
    save("page.pgm", page)
    (large,), (small,) = (recognize(net, path, "--search") for path in ("page.pgm", "one.pgm"))
    assert (large["object"], large["detected"]) == ("b4", "1")
    assert float(large["residual"]) < 0.2
    for axis, corner in ("x", 3000), ("y", 900):
        assert abs(float(large[axis]) - float(small[axis]) - corner) < 0.5


@pytest.mark.parametrize("texture", ["faint lines", "dots"])
def test_an_image_with_too_many_contours_keeps_its_clear_and_long_ones(net, texture):
    """The texture has over 50,000 contour points, and all of them come before the figure's."""
    y, x = np.mgrid[:900, :900]
    marked = y // 10 % 2 * 50 if texture == "faint lines" else (x % 12 < 6) * (y % 12 < 6) * 215
    page = 235 - marked * (y < 740)
    page[760:, :140] = Image.open(paint("one.pgm", 140, (70 + 70j + 55j * blob(4), 20)))
    save("busy.pgm", page)
    (row,) = recognize(net, "busy.pgm", "--search")
    assert (row["object"], row["detected"]) == ("b4", "1")


def test_a_page_of_small_figures_keeps_as_many_contours_as_there_is_room_for():
    ell = np.array([-7 - 10j, -2 - 10j, -2 + 5j, 7 + 5j, 7 + 10j, -7 + 10j, -7 - 10j]) / 10
    dendex("train", paint("ell.pgm", 140, (70 + 70j + 50 * ell, 20)), "--out", "net.h5")
    one = np.array(Image.open(paint("one.pgm", 50, (25 + 25j + 22 * ell, 20))))
    save("page.pgm", np.tile(one, (20, 20)))
    (row,) = recognize("net.h5", "page.pgm", "--search")
    assert row["object"] == "ell" and abs(float(row["scale"]) - 22 / 50) < 0.01


def test_a_full_pass_verifies_a_round_figure_by_its_chords():
    outlines = {"disc": np.exp(0.05j * np.arange(126))}
    outlines |= {f"sides{n}": np.exp(2j * np.pi * np.arange(n) / n) for n in range(3, 7)}
    for name, outline in outlines.items():
        paint(f"learned/{name}.pgm", 200, (100 + 100j + 70 * outline, 0))
        paint(f"shown/{name}.pgm", 180, (90 + 90j + 64 * outline, 60))
    dendex("train", "learned", "--out", "net.h5")
    rows = recognize("net.h5", "shown")
    assert accuracy(rows) == detected(rows) == 1


def test_a_rectangle_is_not_detected_in_a_disc_or_a_square():
    dendex("train", paint("rectangle.pgm", 200, (box(120, 60), 0)), "--out", "net.h5")
    for side in 60, 90, 120:
        paint(f"others/square{side}.pgm", 200, (box(side, side), 0))
        paint(
            f"others/disc{side}.pgm",
            200,
            (100 + 100j + side / 2 * np.exp(0.05j * np.arange(126)), 0),
        )
    paint("same/turned.pgm", 200, (100 + 100j + (box(140, 70) - 100 - 100j) * np.exp(0.5j), 0))
    paint("same/small.pgm", 200, (box(80, 40), 0))
    for mode in [], ["--search"]:
        assert detected(recognize("net.h5", "others", *mode)) == 0
        assert detected(recognize("net.h5", "same", *mode)) == 1


def test_a_bar_that_thickens_never_flips_from_a_line_to_an_outline():
    for height in range(4, 90, 4):
        paint(f"bars/{height:02}.pgm", 200, (box(140, height), 0))
    dendex("train", "bars", "--out", "net.h5", sets=["warp.copies=0", "dendrite.sizes=[1]"])
    rows = recognize("net.h5", "bars", "--top", 2)
    for own, second in zip(rows[::2], rows[1::2], strict=True):
        assert abs(int(second["object"]) - int(own["scene"])) <= 8
        assert float(second["score"]) > 0.001 * float(own["score"])


def test_other_hands_and_pens_are_read():
    for number in range(SHAPES):
        save(f"alphabet/c{number}.pgm", 255 - 255 * ink_of(on_page(character(number), 80), 80))
    dendex("train", "alphabet", "--out", "net.h5")
    hands = [write_in_another_hand(f"hand{i}", range(SHAPES), i) for i in range(2)]
    assert accuracy(recognize("net.h5", *hands)) >= 0.95
    assert accuracy(recognize("net.h5", *hands, "--search")) == 1
    assert (
        detected(recognize("net.h5", write_in_another_hand("new", range(100, 130), 0), "--search"))
        == 0
    )


def test_parts_that_are_merged_or_continued_find_the_shapes_of_both(shapes):
    images, rng = sorted(shapes.iterdir()), np.random.default_rng(2)
    dendex("train", *images[:5], "--out", "first.h5")
    dendex("train", *images[5:], "--out", "rest.h5")
    dendex("train", *images[5:], "--from", "first.h5", "--out", "continued.h5")
    dendex("merge", "first.h5", "rest.h5", "--out", "merged.h5")
    for number in 0, 7:
        cluttered(f"known/b{number}.pgm", number, rng)
    for path in "continued.h5", "merged.h5":
        rows = recognize(path, "known", "--search")
        assert accuracy(rows) == detected(rows) == 1
    report = json.loads(dendex("inspect", "merged.h5", "--object", "b7", "--json").stdout)
    assert report["exposures"] == 128 and report["configurations"][0]["tiles"]


def protocol(world, *steps):
    lines = "".join(f"- {step}\n" for step in ("expose: {presentations: 1, rotation: 0}", *steps))
    return write_config(f"{NETWORK}world: {world}\nprotocol:\n{lines}")


@pytest.mark.parametrize(
    ("mild", "severe"),
    [
        ("size: 2", "size: 0.05"),
        ("contrast: 0.1", "contrast: 0"),
        ("noise: 0.05", "noise: 3"),
        ("occlusion: 0.2", "occlusion: 1"),
        ("deletion: 0.15", "deletion: 1"),
        ("clutter: 4", "clutter: 400"),
    ],
)
def test_each_factor_is_painted(mild, severe):
    steps = (
        f"test: {{name: t{i}, trials: 8, search: true, {level}}}"
        for i, level in enumerate((mild, severe))
    )
    first, second = run(protocol("{kind: scribbles, objects: 20}", *steps))["tests"]
    assert first["accuracy"] == 1 and second["accuracy"] <= 0.5


def test_a_lesion_of_the_map_stays_on_the_retina(shapes):
    task = "trials: 6, search: true, jitter: 0"
    config = protocol(
        f"{{kind: table, file: {shapes}}}",
        f"test: {{name: two, {task}, together: 2, separation: 200}}",
        "lesion: {map: 1, region: [-.inf, -.inf, 0, .inf]}",
        f"test: {{name: left, {task}, x: -100}}",
        f"test: {{name: right, {task}, x: 100}}",
    )
    assert [test["accuracy"] for test in run(config)["tests"]] == [1, 0, 1]


def test_neglect_extinguishes_the_left_of_two_drawings():
    sets = ["test.trials=20", "world.objects=10"]
    tests = by_name(run(CONFIGS / "drawings/neglect.yaml", sets=sets))
    assert tests["left-alone"]["accuracy"] >= 0.9 and min(tests["intact"]["found"]) >= 0.7
    left, right = tests["both"]["found"]
    assert left <= 0.4 and right >= 0.9


def test_factors_that_do_not_apply_are_refused():
    config = protocol("{kind: scribbles, objects: 2}", "test: {visible: 3}")
    assert "give `occlusion`" in dendex("run", config, "--out", "out", status=1).stderr
    Path(config).write_text("protocol: [expose, test: {occlusion: 0.5}]")
    assert "need a world of images" in dendex("run", config, "--out", "again", status=1).stderr


def test_omniglot_is_read_by_the_maximum(data, tmp_path):
    runs = omniglot.published_runs(data / "omniglot", tmp_path)
    measured = omniglot.measure(DENDEX, runs, [], tmp_path / "net.h5")
    assert measured["full pass, error"] <= 0.1
    assert measured["search, error"] <= 0.045
    assert measured["false alarms, another run"] <= 0.01


@pytest.mark.parametrize("lesion", ["tiles: 0.3", "relays: 0.02"])
def test_a_lesioned_network_still_learns(shapes, lesion):
    for number in range(4):
        paint(f"turned/b{number}.pgm", 200, (100 + 100j + 70j * blob(number), 40))
    steps = (
        f"[lesion: {{{lesion}}}, expose: {{file: {shapes}}}, test: {{file: turned, search: true}}]"
    )
    assert run(write_config(f"{NETWORK}protocol: {steps}"))["tests"][0]["accuracy"] >= 0.75
