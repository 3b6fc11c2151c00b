"""Ordinary slips give the right result, or a message that names the cause."""

import json
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import stimuli
from harness import (
    CONFIGS,
    answers_to,
    by_name,
    command,
    dendex,
    in_disc,
    posed,
    recognize,
    run,
    share,
    train_on,
    write_config,
    write_points,
)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def patterns(rng):
    return in_disc(rng, 30, 10)


def is_right(row):
    return row["scene"] == row["object"] and row["detected"] == "1"


def said_by(*words, **options):
    return dendex(*words, **options).stderr


def train_says(table, *words, **options):
    return said_by("train", table, "--out", "net.h5", "--force", *words, **options)


def tile_of(net):
    return json.loads(dendex("inspect", net, "--json").stdout)["tile"]


def write_classes(stems, root="set"):
    for name, corners in stimuli.LETTERS.items():
        Path(root, name).mkdir(parents=True)
        for slant, stem in enumerate(stems):
            stimuli.draw(corners, slant=slant / 10).save(f"{root}/{name}/{stem}.png")


@pytest.mark.parametrize("pattern", ["set/*", "set/*/*.png"])
@pytest.mark.parametrize("stems", [["1", "2"], ["0108_01", "0108_02"]])
def test_a_glob_over_class_folders_learns_the_classes(pattern, stems):
    write_classes(stems)
    paths = sorted(Path().glob(pattern))
    dendex("train", "set", "--out", "whole.h5")
    dendex("train", *paths, "--out", "glob.h5")
    assert Path("glob.h5").read_bytes() == Path("whole.h5").read_bytes()
    assert recognize("whole.h5", *paths) == recognize("whole.h5", "set")


def write_unique_names(stems):
    write_classes(["0", "1"])
    for path, stem in zip(sorted(Path("set").glob("*/*")), stems, strict=False):
        path.rename(path.with_stem(stem))
    return sorted(Path("set").iterdir())


def test_numbered_names_that_all_differ_leave_the_classes_to_the_folders():
    folders = write_unique_names(f"IMG_{number}" for number in range(4000, 4100))
    dendex("train", "set", "--out", "whole.h5")
    dendex("train", *folders, "--out", "glob.h5")
    assert Path("glob.h5").read_bytes() == Path("whole.h5").read_bytes()


def test_other_names_that_all_differ_get_a_notice():
    folders = write_unique_names("abcdefghijklmnopqrstuvwxyz")
    assert "an object of its own" in said_by("train", *folders, "--out", "net.h5")


def test_a_folder_names_its_class_however_its_path_is_spelt():
    write_classes(["1", "2"])
    dendex("train", "set/L", "set/V", "--out", "plain.h5")
    dendex("train", ".", "..//L/../V/", "--out", "../../dots.h5", cwd="set/L")
    assert Path("dots.h5").read_bytes() == Path("plain.h5").read_bytes()


def test_other_names_that_recur_across_folders_name_the_objects_with_a_notice():
    write_classes(["upright", "slanted"])
    said = said_by("train", *sorted(Path("set").iterdir()), "--out", "net.h5")
    assert "both count as the object 'slanted'" in said
    assert "knows 2 objects" in said


def test_class_folders_of_one_name_in_two_inputs_get_that_notice_too():
    write_classes(["1"], "greek")
    write_classes(["1"], "latin")
    said = said_by("train", "greek", "latin", "--out", "net.h5")
    assert f"object 'L'. Only if they are different objects, give the folder {Path.cwd()}/ " in said


@pytest.mark.parametrize("wild", [-999 - 999j, 9999j, 1e15 + 1e15j])
def test_a_wild_row_is_named_and_costs_nothing(wild, patterns, rng):
    clean = tile_of(train_on(patterns))
    table = write_points("wild.csv", "object", [*patterns[:3], [*patterns[3], wild], *patterns[4:]])
    assert f"wild.csv:42: the feature of '3' at ({wild.real:g}, {wild.imag:g})" in train_says(table)
    assert tile_of("net.h5") == clean
    assert all(map(is_right, answers_to("net.h5", posed(rng, patterns))))


@pytest.mark.parametrize("frame", ["pair", "pair-scale"])
@pytest.mark.parametrize("wild", [-999 - 999j, 1e15j])
def test_a_wild_row_in_a_scene_costs_nothing(wild, frame, patterns, rng):
    net = train_on(patterns, sets=[f"shifter.frame={frame}"])
    scenes = [[wild, *scene] for scene in posed(rng, patterns)]
    assert all(map(is_right, answers_to(net, scenes)))


@pytest.mark.parametrize("count", [3, 6])
@pytest.mark.parametrize("missing", [lambda p: 9999 + 9999j, lambda p: -999 + 1j * p.imag])
def test_a_sentinel_in_many_rows_is_named_and_nothing_else_is_blamed(missing, count, patterns):
    Path(train_on(patterns)).rename("clean.h5")
    spoiled = patterns.copy()
    spoiled[:, -count:] = missing(spoiled[:, -count:])
    table = write_points("all.csv", "object", spoiled)
    named = f"all.csv:{12 - count}: the feature of '0' at ({spoiled[0, -1].real:g}, "
    assert named in train_says(table, status=1)
    for said in (
        train_says(table, "--from", "clean.h5"),
        train_says(write_points(table, "object", [spoiled[0], *patterns[1:]])),
    ):
        assert named in said
        assert "units" not in said
    assert tile_of("net.h5") == pytest.approx(tile_of("clean.h5"), rel=0.02)


def test_extremes_that_recur_on_a_lattice_or_along_bars_are_no_sentinels(rng):
    lattice = rng.integers(0, 30, (300, 4, 2)) @ [1, 1j]
    bars = [[0, width * 1j, 40, 40 + width * 1j] for width in range(1, 5)]
    for patterns in (lattice, bars):
        assert "far from" not in train_says(write_points("objects.csv", "object", patterns))


def test_a_wild_row_of_a_world_is_named_once(patterns):
    write_points("wild.csv", "object", [patterns[0], [*patterns[1], -999]])
    config = write_config("world: {kind: table, file: wild.csv}\nprotocol: [expose]")
    said = said_by("run", config, "--out", "out")
    assert "wild.csv:22: the feature of '1' at (-999, 0)" in said
    assert said.count("far from the rest") == 1


def test_a_dense_object_is_not_taken_for_one_in_other_units(patterns):
    Path(train_on(patterns)).rename("sparse.h5")
    ring = 0.7 * np.exp(2j * np.pi * np.arange(600) / 600)
    assert "units" not in train_says(
        write_points("ring.csv", "object", {"ring": ring}), "--from", "sparse.h5"
    )


def test_one_scene_of_quite_another_size_is_told_so(patterns):
    train_on(patterns)
    for scale in (1000, 0.001):
        table = write_points("scene.csv", "scene", scale * patterns[:1])
        assert "times the size of what was learned" in said_by("recognize", "net.h5", table)


def write_columns(path, patterns, heading, values):
    rows = (
        f"{number},{point.real},{point.imag},{value}\n"
        for number, (points, own) in enumerate(zip(patterns, values, strict=True))
        for point, value in zip(points, own, strict=True)
    )
    Path(path).write_text(f"object,x,y,{heading}\n" + "".join(rows))
    return path


def test_angles_or_y_alone_that_run_the_other_way_are_told_so(patterns, rng):
    angles = rng.uniform(0, 360, patterns.shape)
    train_says(write_columns("a.csv", patterns, "angle", angles))
    for points, turns, told in (
        (patterns, -angles, "angles turned the other way"),
        (patterns.conj(), angles, "but not of the angles"),
        (patterns.conj(), -angles, "and of any angles"),
    ):
        table = write_columns("b.csv", points, "angle", turns)
        assert told in said_by("recognize", "net.h5", table)


def test_a_scene_with_no_strength_is_named(patterns):
    strengths = np.ones(patterns.shape)
    strengths[2] = 0
    table = write_columns("a.csv", patterns, "strength", strengths)
    for said in (train_says(table), said_by("recognize", "net.h5", table)):
        assert "every feature of '2' has strength 0" in said


def test_one_object_in_other_units_is_named_and_leaves_the_tile_alone(patterns):
    clean = tile_of(train_on(patterns))
    table = write_points("mixed.csv", "object", [*patterns, 1000 * patterns[0]])
    assert "scene '30' has a size of" in train_says(table)
    assert tile_of("net.h5") == clean


def test_a_clean_table_gets_no_doubts(patterns, rng):
    assert len(train_says(write_points("clean.csv", "object", patterns)).splitlines()) == 2
    for scenes in (posed(rng, patterns), in_disc(rng, 30, 10)):
        assert not said_by("recognize", "net.h5", write_points("scenes.csv", "scene", scenes))


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda scenes: 1.1 * scenes, "about 1.1 times the size"),
        (lambda scenes: scenes / 25, "shifter.frame=pair-scale"),
        (np.conj, "would be if mirrored"),
        (lambda scenes: 3 * np.conj(scenes), "also mirrored"),
    ],
)
def test_a_batch_that_is_only_scaled_or_mirrored_is_told_so(change, told, patterns, rng):
    train_on(patterns)
    table = write_points("scenes.csv", "object", change(posed(rng, patterns)))
    assert told in said_by("recognize", "net.h5", table)
    config = write_config("protocol: [load: net.h5, test: {file: scenes.csv}]")
    assert told in said_by("run", config, "--out", "out")


def test_more_objects_in_other_units_are_refused_with_both_sizes(patterns):
    train_on(patterns)
    tile = [f"dendrite.tile={tile_of('net.h5')}"]
    table = write_points("large.csv", "object", 100 * patterns)
    dendex("train", table, "--out", "large.h5", sets=tile)
    protocol = write_config("protocol: [load: net.h5, expose: {file: large.csv}]")
    for words in (
        ["train", table, "--from", "net.h5", "--out", "both.h5"],
        ["merge", "net.h5", "large.h5", "--out", "both.h5"],
        ["run", protocol, "--out", "out"],
    ):
        said = said_by(*words, status=1)
        assert "median size of 6" in said
        assert "learned 0.6" in said


def write_typed(path, patterns, names):
    rows = (
        f"{number},{point.real},{point.imag},{names[i % len(names)]}\n"
        for number, points in enumerate(patterns)
        for i, point in enumerate(points)
    )
    Path(path).write_text("object,x,y,type\n" + "".join(rows))
    return path


def test_types_that_were_never_learned_are_named(patterns):
    train_says(write_typed("typed.csv", patterns, ["ending", "fork"]))
    assert not said_by("recognize", "net.h5", "typed.csv")
    some = said_by("recognize", "net.h5", write_typed("some.csv", patterns, ["Ending", "bif"]))
    assert "none was learned: 'bif'\n" in some
    write_typed("none.csv", patterns, ["end", "7"])
    config = write_config("protocol: [load: net.h5, test: {file: none.csv}]")
    for words in (["recognize", "net.h5", "none.csv"], ["run", config, "--out", "out"]):
        assert "none of these types: 'end', " in said_by(*words, status=1)


def test_a_truth_that_was_never_learned_is_named(patterns):
    write_points("objects.csv", "object", {"cup": patterns[0], "jar": patterns[1]})
    write_points("scenes.csv", "object", {"cup": patterns[0], "Jar": patterns[1]})
    config = write_config("protocol: [expose: {file: objects.csv}, test: {file: scenes.csv}]")
    assert "no answer to them is right: Jar\n" in said_by("run", config, "--out", "out")


@pytest.mark.parametrize(
    "change",
    ["learn.gate=5", "learn.prune=5", "forget.share=1"],
)
def test_a_network_with_no_synapse_left_to_speak_says_so(change):
    config = write_config(
        "world: {objects: 10}\n"
        "protocol: [expose: {presentations: 2}, forget: 0, test: {trials: 20}]"
    )
    assert "left to speak" not in said_by("run", config, "--out", "plain")
    assert "left to speak" in said_by("run", config, "--out", "out", sets=[change])
    scenes = write_points("scenes.csv", "scene", [np.arange(5) ** 2 * 0.1])
    assert "left to speak" in said_by("recognize", "out/network.h5", scenes)


def test_an_object_that_pruning_takes_whole_is_named():
    config = write_config(
        "world: {objects: 2}\nlearn: {prune: 2}\n"
        "protocol: [expose: {frequencies: [9, 1]}, test: {trials: 10, objects: [o0]}]"
    )
    assert "left to speak for o1;" in said_by("run", config, "--out", "out")
    assert by_name(run(config, out="again"))["test"]["hits"] == 1


def test_images_that_a_fixation_could_not_span_are_refused():
    write_classes(["1"])
    config = ["--config", CONFIGS / "handwriting.yaml"]
    said = train_says("set", *config, sets=["shifter.standardize=false"], status=1)
    assert "shifter.standardize=true" in said
    train_says("set", *config, sets=["shifter.standardize=false", "dendrite.tile=6"])
    assert share(row["scene"][0] == row["object"] for row in recognize("net.h5", "set")) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_is_heard_inside_one_scene_that_would_take_minutes(number, rng):
    """The first scene is tiny, so the calling thread is soon left with nothing to do."""
    net = train_on(in_disc(rng, 2, 3000), sets=["shifter.frame=pair-scale", "dendrite.sizes=[4]"])
    scenes = write_points("scenes.csv", "scene", [in_disc(rng, 5), in_disc(rng, 20_000)])
    words = command("recognize", net, scenes, "--search", "--threads", 2, sets=["search.support=4"])
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        process.send_signal(number)
        try:
            assert process.wait(20) == -number
        finally:
            process.kill()
