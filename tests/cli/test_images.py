"""Images and folders of them, through the command."""

import json
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import command, dendex, recognize, rows_of, run, train_on, write_config

STROKES = {
    "hook": [10 + 8j, 10 + 50j, 35 + 50j, 35 + 38j],
    "wedge": [8 + 52j, 30 + 8j, 54 + 52j, 20 + 40j],
    "zigzag": [8 + 10j, 52 + 14j, 12 + 30j, 50 + 50j, 30 + 56j],
}
BLANK = b"P5 30 20 255\n" + b"\xff" * 600


def pgm_of(name, shift=0):
    grid = np.arange(80) + 1j * np.arange(72)[:, None]
    corners = np.array(STROKES[name]) + shift
    pen = np.linspace(corners[:-1], corners[1:], 60).ravel()
    paper = np.abs(grid[..., None] - pen).min(axis=2) > 1.2
    return b"P5 80 72 255\n" + (255 * paper).astype(np.uint8).tobytes()


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)
    return path


@pytest.fixture
def folder():
    for name in STROKES:
        write(f"drawings/{name}.pgm", pgm_of(name))
    return "drawings"


@pytest.fixture
def net(folder):
    assert "drawings.yaml" in dendex("train", folder, "--out", "net.h5").stderr
    return "net.h5"


def named(rows):
    return [(row["scene"], row["object"]) for row in rows]


def test_an_image_is_known_by_its_bytes_and_named_by_its_stem(net):
    files = [write("a/one.PNG", pgm_of("wedge", 9 + 4j)), write("two", pgm_of("hook", 7j))]
    assert named(recognize(net, *files)) == [("one", "wedge"), ("two", "hook")]


def test_subfolders_label_their_images_and_strays_are_passed_over():
    for path in ("b/1.pgm", "b/2.PGM", "B/1.pgm", "c/d/1.pgm", "loose.pgm"):
        write(f"set/{path}", pgm_of({"b": "hook", "B": "wedge"}.get(path[0], "zigzag")))
    for path in ("notes.txt", "b/Thumbs.db", "b/._1.pgm", ".git/1.pgm", "__MACOSX/b/1.pgm"):
        write(f"set/{path}", b"junk")
    os.mkfifo("set/pipe.pgm")
    assert "passed over 2 of its files" in dendex("train", "set/", "--out", "net.h5").stderr
    rows = recognize("net.h5", "set")
    assert [row["scene"] for row in rows] == ["B/1", "b/1", "b/2", "c/d/1", "loose"]
    assert [row["object"] for row in rows[:3]] == ["B", "b", "b"]
    for label in ("c/d", "loose"):
        dendex("inspect", "net.h5", "--object", label)


def test_images_among_meshes_are_passed_over(folder):
    write(
        f"{folder}/pyramid.off",
        b"OFF 4 4 0\n0 0 0\n3 0 0\n0 2 0\n1 1 1\n3 0 2 1\n3 0 1 3\n3 1 2 3\n3 0 3 2\n",
    )
    said = dendex("train", folder, "--out", "net.h5").stderr
    assert "passed over 3 of its files, which are not meshes" in said


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_an_image_can_be_piped(net, path):
    printed = subprocess.check_output(command("recognize", net, path), input=pgm_of("zigzag"))
    assert named(rows_of(printed.decode())) == [("stdin", "zigzag")]


def test_threads_change_no_byte(folder):
    for copy in range(12):
        write(f"{folder}/more/{copy}.pgm", pgm_of("hook", copy * (1 + 1j)))
    results = set()
    for threads in (1, 3):
        dendex("train", folder, "--out", "net.h5", "--force", "--threads", threads)
        answers = dendex("recognize", "net.h5", folder, "--threads", threads).stdout
        results.add((Path("net.h5").read_bytes(), answers))
    assert len(results) == 1


def test_a_blank_image_has_no_answer_and_teaches_nothing(net, folder):
    blank = write(f"{folder}/empty.pgm", BLANK)
    assert (
        named(recognize(net, blank)) == named(recognize(net, blank, "--search")) == [("empty", "")]
    )
    message = "'drawings/empty.pgm', which looks blank"
    assert message in dendex("train", blank, "--out", "a.h5", status=1).stderr
    assert message in dendex("train", folder, "--out", "b.h5").stderr


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.png", b"", "the file is empty"),
        ("a.jpg", b"<html>", "this is not a PNG, JPEG, TIFF or PGM image"),
        ("a.jpg", b"\xff\xd8\xff\xe0\0\x10JFIF", "the image is cut short"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(30), "this PNG image cannot be read"),
        ("a.pgm", BLANK[:-1], "the image is cut short"),
        ("a.pgm", b"P5 50000 50000 255\n", "the image is 50000 by 50000 pixels, over the limit"),
        ("a.tif", b"II*\0" + bytes(30), "this TIFF image is damaged"),
        ("a.pdf", b"%PDF-1.4" + bytes(30), "PDF images are not read"),
        ("a.gz", b"\x1f\x8b" + bytes(30), "this is compressed with gzip"),
    ],
    ids=range(9),
)
def test_a_bad_image_gets_one_line_that_names_it(net, name, content, reason):
    done = dendex("recognize", net, write(name, content), status=1)
    assert done.stderr.startswith(f"dendex: {name}: {reason}")
    assert done.stderr.count("\n") == 1
    assert not done.stdout


def test_a_network_without_early_vision_says_so(folder):
    points = train_on({"a": np.arange(9) ** 2 % 11 + 1j * np.arange(9)})
    assert "vision.detector" in dendex("recognize", points, folder, status=1).stderr
    config = write_config("seed: 1")
    done = dendex("train", folder, "--config", config, "--out", "b.h5", status=1)
    assert "vision.detector" in done.stderr


VISION = "vision: {detector: strokes}\nshifter: {capacity: 2}\ndendrite: {sizes: [2]}\n"


def test_a_folder_of_images_can_be_a_world(folder):
    world = f"world: {{kind: table, file: {folder}}}\nlearn: {{rule: sum}}\n"
    config = write_config(VISION + world + "protocol: [expose, test: {trials: 30}]")
    assert run(config)["tests"][0]["accuracy"] > 0.9
    write(f"{folder}/empty.pgm", BLANK)
    assert "'empty' looks blank" in dendex("run", config, "--out", "again", status=1).stderr


def test_a_protocol_can_expose_a_folder_of_images(folder):
    step = f"expose: {{file: {folder}, presentations: 2}}"
    run(write_config(VISION + f"learn: {{rule: sum}}\nprotocol: [{step}]"))
    assert named(recognize("out/network.h5", folder)) == [(name, name) for name in STROKES]


def test_a_protocol_can_test_on_a_folder_of_images(folder):
    for name in STROKES:
        write(f"moved/{name}/1.pgm", pgm_of(name, 5 + 3j))
    steps = f"expose: {{file: {folder}}}, test: {{file: moved}}"
    results = run(write_config(VISION + f"learn: {{rule: sum}}\nprotocol: [{steps}]"))
    assert results["tests"][0]["accuracy"] == 1


def test_an_automatic_tile_follows_images_that_are_tested_before_any_exposure(folder):
    tiles = []
    for step in ("test", "expose"):
        run(write_config(VISION + f"protocol: [{step}: {{file: {folder}}}]"), out=step)
        tiles.append(json.loads(dendex("inspect", f"{step}/network.h5", "--json").stdout)["tile"])
    assert tiles[0] == tiles[1] > 0


def test_a_protocol_records_what_early_vision_finds(folder):
    steps = f"expose: {{file: {folder}}}, record: {{probes: [vision]}}, test: {{file: {folder}}}"
    run(write_config(VISION + f"protocol: [{steps}]"))
    with h5py.File("out/recording.h5") as file:
        found, shown = file["test/vision"], file["test/features"]
        assert set(found["trial"]) == set(range(len(STROKES)))
        for column in ("trial", "x", "y", "angle"):
            np.testing.assert_allclose(found[column], shown[column], 1e-6)
