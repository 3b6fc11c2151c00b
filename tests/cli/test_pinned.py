"""What each kind of network learns and answers, as literal hashes.

A change that is meant to alter none of this must leave them as they are. Only whole numbers and
names are hashed, since the last bits of real numbers differ between processors.
"""

import hashlib
from pathlib import Path

import h5py
import numpy as np
import posters
import pytest
import stimuli
import tabletop
from harness import CONFIGS, dendex, in_disc, posed, recognize, write_points

LEARNED = ["units/id", "units/count", "weights/indptr", "weights/indices", "weights/data"]
ANSWERED = ["scene", "rank", "object", "detected", "view", "pairs", "fixations", "match_calls"]


def digest(values):
    return hashlib.sha256(repr(values).encode()).hexdigest()[:12]


def points():
    rng = np.random.default_rng(1)
    objects = in_disc(rng, 60, 10)
    dendex("train", write_points("objects.csv", "object", objects), "--out", "net.h5")
    cluttered = posed(rng, np.hstack([objects[:, :7], in_disc(rng, 60, 7)]), 0.02)
    pairs = np.hstack([posed(rng, objects[:20]), 1 + posed(rng, objects[20:40])])
    return [write_points("scenes.csv", "scene", [*cluttered, *pairs, *in_disc(rng, 10, 14)])]


def wire_frames():
    stimuli.write_lessons()
    dendex("train", "meshes", "--out", "net.h5", sets=["views.count=300"])
    random = ["views.count=15", "views.layout=random", "seed=2"]
    dendex("train", "meshes", "--out", "fresh.h5", sets=random)
    with h5py.File("fresh.h5") as file:
        ends, starts = file["views/features"][:], file["views/feature_starts"][:]
    rows = [
        f"{view},{a['x']:.4f},{a['y']:.4f},{b['x']:.4f},{b['y']:.4f}\n"
        for view, own in enumerate(np.split(ends, starts[1:-1]))
        for a, b in zip(own[::2], own[1::2], strict=True)
    ]
    Path("scenes.csv").write_text("scene,x1,y1,x2,y2\n" + "".join(rows))
    return ["scenes.csv"]


def drawings(config="handwriting.yaml"):
    rng = np.random.default_rng(1)
    for folder in ("letters", "scenes"):
        Path(folder).mkdir()
    for number, corners in enumerate(rng.uniform(10, 54, (12, 5, 2))):
        stimuli.draw(corners).save(f"letters/{number}.png")
        stimuli.draw(corners + rng.normal(0, 2.5, (5, 2)), 1.3).save(f"scenes/{number}.png")
    dendex("train", "letters", "--config", CONFIGS / config, "--out", "net.h5")
    return ["scenes"]


def tuned_units():
    return drawings("drawings.yaml")


def photographs():
    stimuli.write_lessons()
    config = CONFIGS / "photographs.yaml"
    dendex("train", "meshes", "--config", config, "--out", "net.h5", sets=["views.count=100"])
    Path("scenes").mkdir()
    for name, mesh in stimuli.SOLIDS.items():
        for seed in range(3):
            tabletop.photograph(mesh, seed)[0].save(f"scenes/{name}{seed}.png")
    return ["scenes", "--camera", ",".join(map(str, tabletop.CAMERA))]


def pictures():
    for folder in ("posters", "scenes"):
        Path(folder).mkdir()
    for seed in range(4):
        posters.poster(seed).save(f"posters/{seed}.png")
        pose = posters.pose(160, 120, 80 * seed, 0.7)
        posters.scene(seed, (posters.poster(seed), pose), size=(320, 240)).save(
            f"scenes/{seed}.png"
        )
    dendex("train", "posters", "--out", "net.h5")
    return ["scenes"]


# The counts, a full pass, and a search.
PINNED = {
    points: ["f58acd10634c", "58a4e5b681ef", "3cfef1e8bd1c"],
    wire_frames: ["cf57c5a180f4", "4717b10baeb7", "a26bd32ea717"],
    drawings: ["7f13b62e23fe", "c2cd9e94484d", "eb21e1eddf40"],
    tuned_units: ["c97215789fd3", "e20d1c224c42", "441168b44dda"],
    photographs: ["db41965284bc", "dbb531f63f0a", "8f15740afd1a"],
    pictures: ["fa4459b1c926", "463df8f5ce6f", "d9e701100f65"],
}


def hashes_of(kind):
    shown = kind()
    with h5py.File("net.h5") as file:
        learned = [file["objects"].asstr()[:].tolist(), *(file[at][:].tolist() for at in LEARNED)]
    hashes = [digest(learned)]
    for mode in ([], ["--search"]):
        rows = recognize("net.h5", *shown, "--top", 2, *mode)
        assert "1" in {row["detected"] for row in rows}
        hashes.append(digest([[row[column] for column in ANSWERED] for row in rows]))
    return hashes


@pytest.mark.parametrize("kind", PINNED, ids=lambda kind: kind.__name__)
def test_the_counts_and_the_answers_are_as_pinned(kind):
    assert hashes_of(kind) == PINNED[kind]
