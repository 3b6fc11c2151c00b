"""`detected` can be trusted on lattices, rows and outlines, as on scattered points."""

import json
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import point_families as families
import pytest
from harness import (
    answers_to,
    dendex,
    detected,
    read_rows,
    recognize,
    run,
    share,
    train_on,
    write_config,
    write_points,
)

FAMILIES = {
    "scattered": families.scattered,
    "grid": families.lattice,
    "crowded grid": partial(families.lattice, count=20),
    "hexagonal": partial(families.lattice, side=9, count=12, second=1j ** (2 / 3)),
    "oblique": partial(families.lattice, second=0.37 + 0.9j),
    "row": families.row,
    "pins": families.pins,
    "outline": families.outline,
}
each_mode = pytest.mark.parametrize("mode", [[], ["--search"]], ids=["full pass", "search"])


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def hits(rng, library, truth, *words, noise=0.006):
    rows = answers_to("net.h5", [families.shown(rng, library[i], noise) for i in truth], *words)
    return share(
        (row["object"], row["detected"]) == (str(i), "1")
        for row, i in zip(rows, truth, strict=True)
    )


def false_alarms(rng, draw, *words, count=200):
    return detected(
        answers_to("net.h5", [families.shown(rng, draw(rng), 0, 0) for _ in range(count)], *words)
    )


@pytest.mark.parametrize("objects", [1, 100])
@pytest.mark.parametrize("family", FAMILIES)
def test_learned_patterns_are_detected_and_strangers_are_not(family, objects, rng):
    library = [FAMILIES[family](rng) for _ in range(objects)]
    train_on(library)
    for mode in ([], ["--search"]):
        assert hits(rng, library, np.arange(100) % objects, *mode) >= 0.95
        # A rate of 1% exceeds this in one sample of sixty.
        assert false_alarms(rng, FAMILIES[family], *mode) <= 0.025


@pytest.mark.parametrize("draw", [families.row, families.symmetric_outline, families.lattice])
def test_near_copies_cost_the_rest_nothing(draw, rng):
    library = [draw(rng) for _ in range(100)]
    train_on(library + [np.append(own[1:], draw(rng)[0]) for own in library[:20]])
    assert hits(rng, library, range(20, 100)) >= 0.97


def test_noise_is_told_from_the_difference_between_outlines(rng):
    library = [families.outline(rng) for _ in range(100)]
    train_on(library + [families.jittered(rng, own, 0.03) for own in library[:20]])
    assert hits(rng, library, range(20, 100), noise=0.012) >= 0.9


@pytest.mark.parametrize("seed", [4, 5])
def test_rough_copies_of_symmetric_outlines_cost_the_rest_nothing(seed):
    rng = np.random.default_rng([8, seed])
    library = [families.symmetric_outline(rng) for _ in range(100)]
    train_on(library + [families.jittered(rng, own, 0.03) for own in library[:20]])
    assert hits(rng, library, range(20, 100), noise=0.01) >= 0.97


@pytest.mark.parametrize("objects", [1, 2, 3, 8])
def test_a_few_patterns_on_a_polar_grid_are_told_from_strangers(objects, rng):
    library = [families.polar(rng) for _ in range(objects)]
    train_on(library)
    assert hits(rng, library, np.arange(80) % objects) >= 0.95
    assert false_alarms(rng, families.polar) <= 0.025


@pytest.mark.parametrize("objects", [1, 4])
@pytest.mark.parametrize("draw", [families.ring, families.pentagon])
def test_a_few_curves_are_told_from_strangers(draw, objects, rng):
    library = [draw(rng) for _ in range(objects)]
    train_on(library)
    assert hits(rng, library, np.arange(40) % objects, "--search", noise=0) >= 0.95
    assert false_alarms(rng, draw, "--search") <= 0.025


def turned(points, times):
    return np.outer(points, np.exp(2j * np.pi * np.arange(times) / times)).ravel()


FIGURES = {
    "star": turned([1, 0.4 * (-1) ** 0.2], 5),
    "pinwheel": turned([1, 0.5 * (-1) ** 0.1], 5),
    "wheel": np.append(turned([1], 6), 0),
    "decagon": turned([1], 10),
    "square": turned(1 + 1j * np.arange(-2, 2) / 2, 4),
}


@pytest.mark.parametrize("figure", FIGURES)
def test_a_lone_figure_is_not_held_to_near_copies_of_itself(figure, rng):
    train_on([FIGURES[figure]])
    assert hits(rng, [FIGURES[figure]], [0] * 40) >= 0.95


@pytest.mark.parametrize("objects", [10, 60])
def test_a_search_does_not_stop_at_a_part_that_objects_share(objects, rng):
    library = [families.assembled(rng, stock=objects, parts=2, each=6) for _ in range(objects)]
    assert json.loads(dendex("inspect", train_on(library), "--json").stdout)["regular"] is False
    assert hits(rng, library, np.arange(240) % objects, "--search") == 1


def relatives(rng, pairs, apart=0):
    """Each pair has one body, and parts of their own that lie so far to either side."""
    bodies = [families.scattered(rng, 12) for _ in range(pairs)]
    return [np.append(b, families.scattered(rng, 5) + at) for b in bodies for at in (apart, -apart)]


@each_mode
@pytest.mark.parametrize("pairs, apart", [(1, 0), (40, 0), (20, 2)])
def test_objects_that_are_mostly_one_body_are_told_apart(pairs, apart, mode, rng):
    library = relatives(rng, pairs, apart)
    train_on(library)
    assert hits(rng, library, np.arange(160) % len(library), *mode) == 1


@each_mode
def test_two_relatives_are_told_apart_among_many_other_objects(mode, rng):
    library = [families.scattered(rng, 17) for _ in range(200)]
    library[101:103] = relatives(rng, 1)
    train_on(library)
    assert hits(rng, library, [101, 102] * 40, *mode) == 1


@each_mode
def test_relatives_are_told_apart_among_small_objects(mode, rng):
    library = relatives(rng, 10, 2) + [families.scattered(rng, 7) for _ in range(80)]
    train_on(library)
    assert hits(rng, library, np.arange(200) % 20, *mode) == 1


def test_a_beaten_relative_comes_after_an_object_that_is_a_third_hidden(rng):
    library = [*relatives(rng, 1), families.scattered(rng, 17)]
    show = partial(families.shown, rng, noise=0.002)
    scenes = [np.append(show(library[0]), 4 + show(library[2], hidden=0.35)) for _ in range(40)]
    rows = answers_to(train_on(library), scenes, "--top", 2)
    assert share(row["object"] == "2" for row in rows[1::2]) >= 0.9


@each_mode
def test_neither_of_two_objects_is_taken_for_its_relative(mode, rng):
    library = relatives(rng, 10)
    truths = [(i % 20, (i + 7) % 20) for i in range(100)]
    show = partial(families.shown, rng, noise=0.006)
    scenes = [np.append(show(library[a]), 3 + show(library[b])) for a, b in truths]
    rows = answers_to(train_on(library), scenes, "--top", 2, *mode)
    named = np.reshape([int(row["object"]) for row in rows], (-1, 2))
    assert (np.sort(named) == np.sort(truths)).all()


def test_a_search_dwells_only_briefly_on_a_match(rng):
    library = relatives(rng, 10)
    scenes = [np.append(own[1:], 4 * families.scattered(rng, 150)) for own in library]
    full, search = (answers_to(train_on(library), scenes, *mode) for mode in ([], ["--search"]))
    assert [row["object"] for row in search] == [str(i) for i in range(20)]
    fixations = [sum(int(row["fixations"]) for row in rows) for rows in (full, search)]
    assert fixations[1] < fixations[0] / 50


@pytest.mark.parametrize("top", [1, 3])
def test_a_recorder_changes_no_trial_among_relatives(top, rng):
    write_points("objects.csv", "object", relatives(rng, 10))
    config = """
        world: {kind: table, file: objects.csv}
        shifter: {noise: 0.05}
        learn: {gate: 1}
        protocol:
          - expose: {presentations: 1}
          - %s
          - test: {trials: 200, top: %d, visible: 14, clutter: 4, noise: 0.006}
    """
    for out, step in ("plain", "set: {}"), ("recorded", "record: {probes: [objects]}"):
        run(write_config(config % (step, top)), out=out)
    plain = read_rows("plain/trials.csv")
    assert share(int(row["match_calls"]) > 1 for row in plain) > 0.1
    assert plain == read_rows("recorded/trials.csv")


def test_a_lesion_of_top_down_attention_stops_the_dwelling():
    config = """
        world: {objects: 20, points: 17}
        learn: {gate: 1}
        protocol:
          - expose: {presentations: 1}
          - test: &task {name: intact, trials: 50, search: true, visible: 14, clutter: 5}
          - lesion: {top_down: 1}
          - test: {<<: *task, name: lesioned}
    """
    intact, lesioned = run(write_config(config))["tests"]
    assert intact["fixations"] > lesioned["fixations"] + 2


def test_a_new_place_is_detected_among_imperfect_patches_of_a_field(rng):
    field = 4 * families.scattered(rng, 320)

    def patch(centre):
        return families.shown(rng, field[abs(field - centre) < 1], 0.005)

    net = train_on([patch(centre) for centre in 3 * families.scattered(rng, 60)])
    scenes = [patch(centre) for centre in 2.5 * families.scattered(rng, 40)]
    assert detected(answers_to(net, scenes)) >= 0.95


def test_patterns_on_a_grid_are_not_held_to_the_tail_of_outlines():
    """Many of this library nearly pass for outlines. Two are still lost, so the bound only guards
    against getting worse."""
    rng = np.random.default_rng([4242, 0])
    library = [families.lattice(rng, count=20) for _ in range(100)]
    train_on(library)
    assert hits(rng, library, range(100)) >= 0.98


def test_a_search_does_not_stop_at_a_twin_that_explains_less(rng):
    library = [families.pins(rng) for _ in range(60)]
    twins = [np.append(own[1:], 30) for own in library]
    train_on(twins + library)
    # The point that tells them apart is shown, and two that they share are not.
    rows = answers_to("net.h5", [np.append(own[:-2], 40 + 9j) for own in library], "--search")
    assert share(row["object"] == str(60 + i) for i, row in enumerate(rows)) >= 0.95


FACE = (
    np.array(
        [-3 - 2j, -1 - 2j, 1 - 2j, 3 - 2j, -3.4 - 3j, 3.4 - 3j, 0, -0.8 + 0.7j, 0.8 + 0.7j, 4j]
    )
    / 4
)
MINORITIES = {
    "outlines": lambda rng: 0.7 * families.outline(rng, 13),
    "grids": lambda rng: families.lattice(rng) / 4,
    "near-copies of a face": lambda rng: families.jittered(rng, FACE, 0.02),
}


@pytest.mark.parametrize("minority", MINORITIES)
def test_a_regular_minority_costs_scattered_patterns_nothing(minority, rng):
    library = [families.scattered(rng) for _ in range(100)]
    train_on(library + [MINORITIES[minority](rng) for _ in range(8)])
    scenes = [
        np.append(families.jittered(rng, own, 0.008)[:7], families.scattered(rng, 7))
        for own in library
    ]
    assert detected(answers_to("net.h5", scenes)) >= 0.97


def test_a_minority_on_a_grid_has_its_own_verdict(rng):
    train_on(
        [4 * families.scattered(rng) for _ in range(1000)]
        + [families.lattice(rng) for _ in range(10)]
    )
    assert false_alarms(rng, families.lattice) <= 0.025


def test_many_views_of_one_object_are_no_library(rng):
    pattern = families.lattice(rng)
    rows = "".join(f"{i},a,{p.real},{p.imag}\n" for i in range(60) for p in pattern)
    Path("objects.csv").write_text("scene,object,x,y\n" + rows)
    dendex("train", "objects.csv", "--out", "net.h5")
    assert false_alarms(rng, families.lattice) <= 0.025


def test_patterns_about_shared_landmarks_are_told_from_strangers(rng):
    mean = families.scattered(rng, 16)
    library = [families.jittered(rng, mean, 0.06) for _ in range(60)]
    train_on(library)
    assert hits(rng, library, range(60)) >= 0.95
    assert false_alarms(rng, lambda rng: families.jittered(rng, mean, 0.06)) <= 0.025


def test_a_stray_beside_a_row_is_no_evidence(rng):
    draw = partial(families.pins, rows=1, places=40, count=12)
    train_on([draw(rng) for _ in range(100)])
    assert false_alarms(rng, lambda rng: np.append(draw(rng), 20 + 10j)) <= 0.025


@pytest.mark.parametrize("objects", [1, 10, 200])
def test_scattered_patterns_are_left_to_the_law(objects, rng):
    net = train_on([families.scattered(rng) for _ in range(objects)])
    assert json.loads(dendex("inspect", net, "--json").stdout)["regular"] is False


# Nine of these thirteen scattered points happen to lie between their nearest neighbours.
ACCIDENT = np.array([0.01, 0.01j]) @ [
    [-36, -81, -79, 31, -64, 72, -30, -63, 60, 30, -22, 7, 92],
    [84, 5, 48, -60, 73, 52, -7, -11, -22, 63, -1, -39, 2],
]


@pytest.mark.parametrize("real", [False, True], ids=["an accident", "a real one"])
def test_one_outline_among_scattered_patterns_has_a_tail_only_if_it_is_real(real, rng):
    odd = 0.7 * families.outline(rng) if real else ACCIDENT
    net = train_on([odd, *(families.scattered(rng) for _ in range(100))])
    assert json.loads(dendex("inspect", net, "--json").stdout)["regular"] is real
    assert false_alarms(rng, lambda rng: 0.7 * families.outline(rng)) <= 0.025


@each_mode
@pytest.mark.parametrize("gap", [1, 3])
def test_one_row_of_pins_is_not_two(gap, mode):
    pins = np.add.outer([0, gap * 1j], np.arange(7)).ravel()
    scenes = [np.arange(8) + 0j, np.arange(7) + 0j, pins, pins[1:]]
    assert [row["detected"] for row in answers_to(train_on([pins]), scenes, *mode)] == list("0011")


def test_a_small_figure_on_whole_coordinates_is_detected():
    house = np.array([0, 2, 2 + 2j, 1 + 3j, 2j, 1 + 1j])
    assert detected(answers_to(train_on([house]), [house * 1j + 5])) == 1


def test_answers_end_with_the_false_alarms_and_the_residual(rng):
    library = [100 * families.scattered(rng, 30) for _ in range(20)]
    scenes = [own + rng.normal(0, 0.5, (30, 2)) @ [1, 1j] for own in library]
    strangers = [100 * families.scattered(rng, 30) for _ in range(20)]
    rows = answers_to(train_on(library), scenes + strangers)
    assert list(rows[0])[-2:] == ["false_alarms", "residual"]
    assert np.mean([float(row["residual"]) for row in rows[:20]]) == pytest.approx(0.69, abs=0.05)
    for row in rows:
        assert row["detected"] == str(int(float(row["false_alarms"] or "inf") < 0.01))


def chance_of(path):
    with h5py.File(path) as file:
        return file["chance"][:]


@pytest.fixture
def grid(rng):
    """A network of patterns on a grid, and strangers that only its learned chance turns down."""
    library = [families.lattice(rng) for _ in range(80)]
    write_points("scenes.csv", "scene", [families.lattice(rng) for _ in range(100)])
    train_on(library, sets=["dendrite.tile=0.2"])
    assert json.loads(dendex("inspect", "net.h5", "--json").stdout)["regular"] is True
    return library


def test_training_in_parts_and_on_any_threads_gives_the_same_file(grid):
    first = write_points("first.csv", "object", dict(list(enumerate(grid))[:77]))
    rest = write_points("rest.csv", "object", dict(list(enumerate(grid))[77:]))
    dendex("train", first, "--out", "first.h5", "--threads", 3, sets=["dendrite.tile=0.2"])
    dendex("train", rest, "--from", "first.h5", "--out", "both.h5", "--threads", 1)
    assert Path("both.h5").read_bytes() == Path("net.h5").read_bytes()
    assert not np.array_equal(chance_of("first.h5"), chance_of("net.h5"))


def test_a_checkpoint_without_it_learns_chance_as_it_is_used(grid):
    rows = recognize("net.h5", "scenes.csv")
    with h5py.File("net.h5", "r+") as file:
        del file["chance"]
    assert recognize("net.h5", "scenes.csv") == rows and detected(rows) <= 0.02


@pytest.mark.parametrize("setting", ["verify.tolerance=2", "shifter.effort=5"])
def test_chance_is_learned_again_when_a_key_changes_it(grid, setting):
    rows = recognize("net.h5", "scenes.csv", sets=[setting])
    train_on(grid, sets=["dendrite.tile=0.2", setting])
    assert recognize("net.h5", "scenes.csv") == rows


def test_chance_is_learned_without_lesions_or_the_gate(grid):
    config = """
    dendrite: {tile: 0.2}
    learn: {gate: 5}
    protocol: [expose: {file: objects.csv}, lesion: {units: 1, map: 0.5}]
    """
    run(write_config(config))
    assert np.array_equal(chance_of("out/network.h5"), chance_of("net.h5"))


def test_a_protocol_has_the_same_verdict(grid):
    run(
        write_config(
            "dendrite: {tile: 0.2}\n"
            "protocol: [expose: {file: objects.csv}, test: {file: scenes.csv, top: 1}]"
        )
    )
    trials, rows = read_rows("out/trials.csv"), recognize("net.h5", "scenes.csv")
    assert [(row["answer"], row["detected"]) for row in trials] == [
        (row["object"], row["detected"]) for row in rows
    ]


def test_a_search_of_a_large_stranger_gives_up_on_match(rng):
    rows = answers_to(
        train_on([families.scattered(rng, 1000)]), [families.scattered(rng, 1000)], "--search"
    )
    assert rows[0]["detected"] == "0" and int(rows[0]["match_calls"]) < 200


def test_symmetric_patterns_are_not_said_to_be_mirrored(rng):
    library = [families.row(rng) for _ in range(40)]
    scenes = write_points("scenes.csv", "scene", library + [families.row(rng) for _ in range(41)])
    assert dendex("recognize", train_on(library), scenes).stderr == ""
