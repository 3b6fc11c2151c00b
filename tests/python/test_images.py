"""Images from arrays and from files. Pillow, which Matplotlib brings, writes the files."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import dendex
import matplotlib.pyplot as plt
import numpy as np
import posters
import pytest
from dendex import Scenes, plot
from PIL import Image, ImageDraw, ImageOps

NAMES = ["a", "b", "c", "d"]


@pytest.fixture(scope="module")
def drawings():
    pages = [Image.new("L", (80, 64), 255) for _ in NAMES]
    rng = np.random.default_rng(3)
    for page in pages:
        ImageDraw.Draw(page).line(rng.integers(8, 56, 10).tolist(), 0, 2)
    return np.stack(pages)


@pytest.fixture(scope="module")
def reader(drawings):
    return dendex.train(Scenes.from_images(drawings, NAMES))


@pytest.fixture
def folder(drawings, tmp_path):
    (tmp_path / "drawings").mkdir()
    for name, drawing in zip(NAMES, drawings, strict=True):
        Image.fromarray(drawing).save(tmp_path / "drawings" / f"{name}.png")
    return tmp_path / "drawings"


FORMS = {
    "bool": lambda grey: grey > 0,
    "mask": lambda grey: grey // 255,
    "uint16": lambda grey: grey.astype(np.uint16) * 257,
    "10 bits": lambda grey: grey.astype(np.uint16) // 255 * 1023,
    "big-endian": lambda grey: (grey.astype(np.uint16) * 257).astype(">u2"),
    "int64": lambda grey: grey.astype(np.int64),
    "float to 1": lambda grey: grey / 255,
    "float to 255": lambda grey: grey.astype(np.float32),
    "signed": lambda grey: grey / 50 - 2,
    "Fortran": np.asfortranarray,
    "lists": lambda grey: grey.tolist(),
    "Pillow": Image.fromarray,
    "one channel": lambda grey: grey[..., None],
    "RGB": lambda grey: np.dstack([grey] * 3),
    "all in alpha": lambda grey: np.dstack([0 * grey] * 3 + [255 - grey]) / 255,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_array_gives_the_same_levels(drawings, form):
    one, many = FORMS[form](drawings[0]), [FORMS[form](drawing) for drawing in drawings]
    for images, count in ((one, 1), (many, 4), (np.stack(many), 4)):
        scenes = Scenes.from_images(images)
        assert len(scenes) == count
        np.testing.assert_array_equal(scenes.image(-1), drawings[count - 1])


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.png", mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")]
    + [("a.jpg", mode) for mode in ("L", "RGB", "CMYK")]
    + [("a.pnm", mode) for mode in ("1", "L", "RGB")],
)
def test_another_programs_files_give_the_same_levels(drawings, tmp_path, name, mode):
    Image.fromarray(drawings[0]).convert(mode).save(tmp_path / name, quality=100)
    error = np.abs(Scenes(tmp_path / name).image() - drawings[0]).max()
    assert error <= (2 if name == "a.jpg" else 0)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_stands_as_a_viewer_shows_it(drawings, tmp_path, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    Image.fromarray(drawings[0]).save(tmp_path / "a.jpg", exif=exif)
    with Image.open(tmp_path / "a.jpg") as saved:
        shown = np.asarray(ImageOps.exif_transpose(saved))
    np.testing.assert_allclose(Scenes(tmp_path / "a.jpg").image(), shown, atol=1)
    with Image.open(tmp_path / "a.jpg") as saved:
        np.testing.assert_array_equal(Scenes.from_images(saved).image(), shown)


def test_pillows_palettes_and_inks_are_seen_as_their_colours(drawings):
    paletted = Image.fromarray(drawings[0] // 255 * 7 + 2)
    paletted.putpalette([90] * 6 + [0] * 21 + [255] * 3)
    clear = Image.fromarray(drawings[0] // 255)
    clear.putpalette([0] * 6)
    clear.info["transparency"] = 1
    scenes = Scenes.from_images([paletted, clear, Image.fromarray(drawings[0]).convert("CMYK")])
    for which in range(3):
        np.testing.assert_array_equal(scenes.image(which), drawings[0])


def test_a_path_in_place_of_pixels_says_where_it_goes(folder):
    for paths in (folder, str(folder), [folder / "a.png"]):
        with pytest.raises(ValueError, match=r"give a path to dendex\.Scenes"):
            Scenes.from_images(paths)


def test_arrays_files_and_the_command_learn_alike(reader, drawings, folder, command, tmp_path):
    command("train", folder, "--out", tmp_path / "net.h5")
    mapping = Scenes.from_images(dict(zip(NAMES, drawings, strict=True)))
    for other in (dendex.train(folder), dendex.train(mapping), dendex.load(tmp_path / "net.h5")):
        assert pickle.dumps(other) == pickle.dumps(reader)
    moved = [np.pad(drawing, (size, 0), "edge") for size, drawing in enumerate(drawings)]
    answers = reader.recognize(Scenes.from_images(moved, names="wxyz"))
    assert dict(zip(answers["scene"], answers["object"], strict=True)) == dict(
        zip("wxyz", NAMES, strict=True)
    )


@pytest.mark.parametrize("tile", ["auto", 5])
def test_shards_of_images_equal_training_at_once(drawings, folder, tile):
    settings = {"config": dendex.example("handwriting"), "dendrite": {"tile": tile}}
    whole = pickle.dumps(dendex.train(folder, **settings))
    for scenes in (folder, Scenes.from_images(drawings, NAMES)):
        with ThreadPoolExecutor(2) as executor:
            parts = dendex.train(scenes, executor=executor, shards=3, **settings)
        assert pickle.dumps(parts) == whole


def test_shards_of_tuned_units_answer_as_training_at_once_does(folder):
    with ThreadPoolExecutor(2) as executor:
        parts = dendex.train(folder, executor=executor, shards=3)
    for net in (parts, dendex.train(folder)):
        answers = net.recognize(folder, search=True)
        assert answers["object"].tolist() == list(NAMES) and answers["detected"].all()


def test_images_survive_pickling_slicing_and_relabelling(drawings, folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder.parent / "points.csv").write_text("x,y\n1,2\n3,4\n")
    mixed = Scenes(["a.png", "../points.csv", "c.png"], ["p", "q", "r"])
    monkeypatch.chdir("/")
    copy = pickle.loads(pickle.dumps(mixed))[1:]
    assert (copy.names, copy.labels) == (["points", "c"], [["q"], ["r"]])
    assert copy.image(0) is None
    assert copy.to_frame()["x"].tolist() == [1, 3]
    np.testing.assert_array_equal(copy.image(1), drawings[2])
    held = Scenes.from_images([drawings[0], drawings[1] / 700])
    for i in range(2):
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(held))[i].image(), held.image(i))


def test_a_file_is_read_only_when_it_is_looked_at(reader, folder):
    scenes = Scenes(folder)
    (folder / "c.png").write_bytes(b"")
    assert len(reader.recognize(scenes[:2])) == 2
    with pytest.raises(dendex.DendexError, match=r"c\.png: the file is empty"):
        reader.recognize(scenes)


def test_early_vision_finds_features_on_the_ink(reader, drawings):
    scenes = Scenes.from_images(drawings[1], "b")
    seen = reader.look(scenes)
    at = seen.to_frame()[["x", "y"]].to_numpy()
    ink = np.argwhere(drawings[1] == 0)[:, ::-1]
    assert (seen.labels, seen.image()) == ([["b"]], None)
    assert len(at) > 10
    assert np.linalg.norm(at[:, None] - ink, axis=2).min(axis=1).max() < 2
    np.testing.assert_allclose(reader.record(scenes, "vision")["vision"][["x", "y"]], at, 1e-6)


def test_an_image_is_not_taken_for_points(reader, drawings):
    colour = np.dstack([drawings[0]] * 3)
    deep = colour.astype(np.uint16) * 257
    for image in (drawings[0], drawings, colour, colour / 255, deep, [colour], colour[None]):
        with pytest.raises(ValueError, match="from_images"):
            reader.recognize(image)
    assert len(Scenes(np.random.default_rng(1).uniform(0, 180, (20, 20, 3)))) == 20


@pytest.mark.parametrize(
    "image", [np.zeros(5), np.zeros((0, 9)), np.full((9, 9), np.nan), 1j * np.eye(9), "a.png"]
)
def test_what_is_not_an_image_is_refused(image):
    with pytest.raises(ValueError, match="an image"):
        Scenes.from_images(image)


def test_plots_lay_features_over_the_image(reader, folder, drawings):
    scenes = Scenes(folder)
    at = reader.look(scenes[2]).to_frame()[["x", "y"]]
    found = plot.vision(reader, scenes, 2)
    np.testing.assert_array_equal(found.collections[-1].get_offsets(), at)
    assert found.get_title() == f"c: {len(at)} features"
    explained = plot.why(reader.explain(scenes, 2), image=scenes.image(2))
    for ax in (found, explained, plot.scene(scenes, 2)):
        ax.figure.draw_without_rendering()
        np.testing.assert_array_equal(ax.images[0].get_array(), drawings[2])
        assert (ax.get_xlim(), ax.get_ylim()) == ((-0.5, 79.5), (63.5, -0.5))
    assert "0 features" in plot.vision(reader, Scenes.from_images(np.ones((9, 9)))).get_title()
    plt.close("all")


@pytest.mark.parametrize("config", ["drawings", "pictures"])
def test_an_image_of_two_objects_never_has_one_detected_as_the_other(config, root):
    left, right = (np.array(posters.poster(seed, (140, 140))) for seed in (1, 2))
    if config == "drawings":
        y, x = np.mgrid[-70:70, -70:70]
        radii = (45 + 15 * np.cos(lobes * np.arctan2(y, x)) for lobes in (3, 5))
        left, right = (
            np.where(np.hypot(x, y) < radius, 0, 255).astype(np.uint8) for radius in radii
        )
    both = dendex.Scenes.from_images([np.hstack([left, right])], [["left", "right"]])
    with pytest.warns(dendex.DendexWarning, match="cannot tell them apart"):
        net = dendex.train(both, config=root / "configs" / f"{config}.yaml")
    answers = net.recognize(dendex.Scenes.from_images([right]), top=2, search=True)
    assert "left" not in set(answers.object[answers.detected])
