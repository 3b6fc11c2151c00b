"""Objects learned from photographs, with no config."""

import json
import zipfile
from pathlib import Path

import numpy as np
import posters
import pytest
import stimuli
from harness import dendex, detected, recognize, share
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

ENTRIES = [f"h{row}{column}" for row in "123" for column in "123"]


def write_posters(folder, seeds):
    Path(folder).mkdir()
    for seed in seeds:
        posters.poster(seed).save(f"{folder}/{seed}.png")
    return folder


@pytest.fixture(scope="module")
def net(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    done = dendex("train", write_posters(folder / "posters", range(12)), "--out", folder / "net.h5")
    assert "look like photographs" in done.stderr and "pictures.yaml" in done.stderr
    return folder / "net.h5"


def corner_error(row, truth, size=(280, 280)):
    found = np.reshape([float(row[entry]) for entry in ENTRIES], (3, 3))
    apart = posters.corners_under(found, size) - posters.corners_under(truth, size)
    return np.hypot(*apart.T).mean()


@pytest.mark.parametrize("mode", [[], ["--search"]], ids=["full pass", "search"])
def test_a_poster_is_found_at_any_turn_and_size_with_its_homography(net, mode):
    Path("scenes").mkdir()
    poses = [posters.pose(240, 180, 55 * i - 170, 0.6 + 0.1 * i) for i in range(6)]
    for i, pose in enumerate(poses):
        posters.scene(i, (posters.poster(i), pose)).save(f"scenes/{i}.jpg", quality=85)
    rows = recognize(net, "scenes", *mode)
    assert [(row["object"], row["detected"]) for row in rows] == [(str(i), "1") for i in range(6)]
    assert np.median(list(map(corner_error, rows, poses))) < 1
    for i, row in enumerate(rows):
        assert float(row["rotation"]) == pytest.approx(55 * i - 170, abs=4)
        assert float(row["scale"]) == pytest.approx(0.6 + 0.1 * i, rel=0.1)
    assert list(rows[0])[-11:] == [*ENTRIES, "false_alarms", "residual"]


def test_strangers_mirror_images_and_a_shared_strip_are_not_detected(net):
    write_posters("scenes", range(100, 108))
    posters.poster(1).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save("scenes/mirrored.png")
    stranger = posters.poster(200)
    stranger.paste(posters.poster(2).crop((0, 120, 280, 160)), (0, 120))
    stranger.save("scenes/strip.png")
    assert detected(recognize(net, "scenes", "--search")) == 0


def test_a_steep_slant_gives_the_whole_homography(net):
    Path("scenes").mkdir()
    squashed = np.array([[0.5, 0, 70], [0, 1, 0], [0, 0, 1]])
    poses = [posters.pose(240, 180, 60 * i, 1, tilt=0.0015) @ squashed for i in range(6)]
    for i, pose in enumerate(poses):
        posters.scene(i, (posters.poster(i), pose)).save(f"scenes/{i}.png")
    rows = recognize(net, "scenes", "--search")
    assert detected(rows) == 1 and max(map(corner_error, rows, poses)) < 3


def test_a_whole_object_is_named_before_a_clearer_one_that_is_mostly_hidden(net):
    scene = posters.scene(0, (posters.poster(1), posters.pose(330, 180, 20, 0.55)))
    scene.paste(posters.poster(2).crop((0, 0, 110, 280)), (40, 40))
    scene.save("scene.png")
    assert [row["object"] for row in recognize(net, "scene.png", "--search")] == ["1"]
    rows = recognize(net, "scene.png", "--search", "--top", 2)
    assert {(row["object"], row["detected"]) for row in rows} == {("1", "1"), ("2", "1")}


def test_a_shared_unit_does_not_lend_its_larger_branches_to_a_stranger():
    Path("posters").mkdir()
    for seed, name in enumerate(["0", "stranger"]):
        marked = posters.poster(seed)
        pen = ImageDraw.Draw(marked)
        pen.rectangle((100, 100, 180, 180), 255)
        pen.polygon([(134, 134), (148, 137), (137, 146)], 0)
        marked.save(f"posters/{name}.png")
    dendex("train", "posters", "--out", "net.h5")
    report = json.loads(dendex("inspect", "net.h5", "--object", "0", "--json").stdout)
    assert "stranger" in [own["object"] for own in report["shares"]]
    scores = {
        row["object"]: float(row["score"])
        for row in recognize("net.h5", "posters/0.png", "--top", 3)
    }
    assert scores["stranger"] < 1e-6 * scores["0"]


def test_several_objects_are_each_found_once(net):
    places = {3: (130, 130, 20), 5: (420, 150, -70), 8: (270, 350, 160)}
    shown = [(posters.poster(seed), posters.pose(*at, 0.7)) for seed, at in places.items()]
    posters.scene(0, *shown, size=(560, 480)).save("three.png")
    for mode in ([], ["--search"]):
        rows = recognize(net, "three.png", "--top", 4, *mode)
        assert sorted(row["object"] for row in rows if row["detected"] == "1") == ["3", "5", "8"]


def test_a_very_large_photograph_needs_no_preparing(net):
    pose = posters.pose(240, 180, 30, 0.9)
    posters.scene(0, (posters.poster(4), pose)).resize((3840, 2880)).save("large.jpg")
    (row,) = recognize(net, "large.jpg", "--search")
    enlarged = np.array([[8, 0, 3.5], [0, 8, 3.5], [0, 0, 1]]) @ pose
    assert (row["object"], row["detected"]) == ("4", "1") and corner_error(row, enlarged) < 8


def test_a_transparent_background_is_not_learned_as_the_object():
    Path("cut").mkdir()
    y, x = np.mgrid[-140:140, -140:140]
    disc = Image.fromarray(np.uint8(255 * (np.hypot(x, y) < 120)))
    for seed in range(3):
        Image.merge("LA", (posters.poster(seed), disc)).save(f"cut/{seed}.png")
    dendex("train", "cut", "--out", "cut.h5")
    posters.scene(0, (posters.poster(1), posters.pose(240, 180, 100, 1))).save("scene.png")
    (row,) = recognize("cut.h5", "scene.png", "--search")
    assert (row["object"], row["detected"]) == ("1", "1")


def test_parts_and_merged_networks_answer_as_one(net):
    dendex("train", write_posters("a", range(6)), "--out", "a.h5", "--threads", 3)
    dendex("train", write_posters("b", range(6, 12)), "--out", "b.h5")
    dendex("train", "b", "--from", "a.h5", "--out", "parts.h5")
    dendex("merge", "a.h5", "b.h5", "--out", "merged.h5")
    posters.scene(0, (posters.poster(9), posters.pose(240, 180, 10, 0.8))).save("scene.png")
    for path in ("parts.h5", "merged.h5"):
        (row,) = recognize(path, "scene.png", "--search")
        assert (row["object"], row["detected"]) == ("9", "1")


def test_the_same_bytes_come_at_any_thread_count(net):
    dendex("train", net.parent / "posters", "--out", "one.h5", "--threads", 1)
    dendex("train", net.parent / "posters", "--out", "three.h5", "--threads", 3)
    assert Path("one.h5").read_bytes() == Path("three.h5").read_bytes()


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (2000, 2), (9, 9), (300, 200)])
def test_a_blank_or_tiny_image_shows_nothing(net, size):
    Image.new("L", size, 90).save("blank.png")
    assert [row["object"] for row in recognize(net, "blank.png", "--search")] == [""]


def test_a_table_is_refused_with_the_reason(net):
    Path("table.csv").write_text("object,x,y,angle\na,0,0,10\na,1,2,20\n")
    assert "images" in dendex("recognize", net, "table.csv", status=1).stderr
    assert "images" in dendex("train", "table.csv", "--from", net, "--out", "x.h5", status=1).stderr


def test_inspect_shows_the_branch_that_won(net):
    posters.scene(0, (posters.poster(7), posters.pose(240, 180, 10, 0.8))).save("scene.png")
    (answer,) = json.loads(dendex("inspect", net, "scene.png", "--json").stdout)["answers"]
    assert answer["object"] == "7" and len(answer["match"]["homography"]) == 9
    unit = json.loads(dendex("inspect", net, "--unit", answer["unit"], "--json").stdout)
    assert answer["tiles"] and answer["tiles"] in [branch["tiles"] for branch in unit["branches"]]


def test_inspect_shows_every_member_of_a_larger_branch(net):
    poses = {"3": posters.pose(130, 130, 20, 0.7), "5": posters.pose(350, 230, -70, 0.7)}
    posters.scene(0, *[(posters.poster(int(n)), at) for n, at in poses.items()]).save("two.png")
    for mode in ([], ["--search"]):
        report = json.loads(dendex("inspect", net, "two.png", "--json", "--top", 2, *mode).stdout)
        assert {answer["object"] for answer in report["answers"]} == set(poses)
        for answer in report["answers"]:
            members = answer["members"]
            assert members[0]["unit"] == answer["unit"] and len(members) >= (2 if mode else 8)
            assert len(set(answer["features"])) == len(answer["shifted"]) == len(members)
            assert set(answer["features"]) & {own for own, _ in answer["match"]["pairs"]}
            product = np.prod([member["activation"] for member in members])
            assert answer["activation"] == pytest.approx(
                product * np.exp(-6 * (8 - len(members))), rel=1e-3, abs=0
            )


def test_a_page_of_writing_under_uneven_light_is_a_drawing():
    rng = np.random.default_rng(0)
    page = Image.new("L", (400, 200), 255)
    for top in range(4, 190, 19):
        words = "".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz      "), 70))
        ImageDraw.Draw(page).text(
            (4, top), words, int(rng.integers(170)), ImageFont.load_default(13)
        )
    Image.fromarray(np.uint8(page * np.linspace(0.4, 1, 400))).save("page.png")
    done = dendex("train", "page.png", "--out", "net.h5", sets=["warp.copies=0"])
    assert "look like drawings" in done.stderr


def test_photographed_handwriting_is_a_drawing():
    rng = np.random.default_rng(0)
    Path("pages").mkdir()
    for i in range(3):
        ink = (
            np.asarray(stimuli.draw(rng.uniform(10, 54, (5, 2))).convert("L").resize((600, 600)))
            / 255
        )
        grain = Image.fromarray(rng.normal(0, 5, (150, 150)).astype(np.float32)).resize((600, 600))
        page = (0.6 + 0.4 * ink) * np.linspace(140, 220, 600) + np.asarray(grain)
        Image.fromarray(np.uint8(page)).save(f"pages/{i}.jpg")
    assert "look like drawings" in dendex("train", "pages", "--out", "net.h5").stderr


def medium_of(image):
    image.save("image.png")
    said = dendex("train", "image.png", "--out", "net.h5", "--force", sets=["warp.copies=0"]).stderr
    return said.split("look like ")[1].split(",")[0]


def shapes(fills):
    image = Image.new("L", (400, 400), 255)
    for at, fill in enumerate(fills):
        corner = 30 + 70 * at
        ImageDraw.Draw(image).ellipse((corner, corner, corner + 200, corner + 150), fill, 0, 5)
    return image


def test_a_smooth_object_is_a_photograph():
    y, x = np.mgrid[-100:100, -100:100] / 70
    shaded = np.where(abs(x) ** 3 + abs(y) ** 3 < 1, 90 + 45 * x + 25 * y, 255)
    assert medium_of(Image.fromarray(np.uint8(shaded))) == "photographs"


def test_dense_foliage_is_a_photograph(data):
    with zipfile.ZipFile(data / "pictures" / "backgrounds.zip") as archive:
        for number in (55073, 76053, 176019):
            with archive.open(f"backgrounds/{number}.jpg") as file:
                assert medium_of(Image.open(file)) == "photographs"


@pytest.mark.parametrize("seed", range(2))
def test_a_tangle_of_lines_in_uneven_light_is_a_drawing(seed):
    rng, page = np.random.default_rng(seed), Image.new("L", (1200, 1200), 255)
    for line in ndimage.gaussian_filter1d(rng.normal(size=(30, 200, 2)), 18, axis=1):
        ImageDraw.Draw(page).line(list((600 + 220 * line / line.std()).ravel()), 100, 4)
    seen = np.asarray(page.reduce(2)) * np.linspace(0.6, 0.9, 600) + rng.normal(0, 3, (600, 600))
    assert medium_of(Image.fromarray(np.uint8(seen))) == "drawings"


def test_tiny_images_are_told_apart(data):
    with zipfile.ZipFile(data / "pictures" / "coil20.zip") as archive:
        names = sorted(name for name in archive.namelist() if name.endswith("000.jpg"))
        toys = [Image.open(archive.open(name)).resize((32, 32), Image.BOX) for name in names[:8]]
    assert {medium_of(toy) for toy in toys} == {"photographs"}
    for fills in ([None, None], [0]):
        assert medium_of(shapes(fills).resize((32, 32), Image.BOX)) == "drawings"


def test_flat_fills_make_a_drawing():
    assert medium_of(shapes([90, 160, 200]).resize((200, 200), Image.LANCZOS)) == "drawings"


def test_real_covers_are_found_in_real_photographs(data):
    with zipfile.ZipFile(data / "pictures" / "dvds.zip") as archive:
        archive.extractall(
            members=[name for name in archive.namelist() if "library" in name or "palm" in name]
        )
    dendex("train", "dvds/library", "--out", "dvds.h5")
    rows = recognize("dvds.h5", "dvds/queries", "--search")
    assert (
        share(
            row["scene"].startswith(row["object"] + "/") and row["detected"] == "1" for row in rows
        )
        >= 0.95
    )
