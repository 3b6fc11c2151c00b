"""The trials that the evidence for solids is fitted on: an image, and a solid to seek in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import still_life
import tabletop
from still_life import SOLIDS, Camera, Shot, Studio
from tabletop import Floats

# Of every twenty scenes.
KINDS = ["solid"] * 8 + ["stretched"] * 4 + ["tabletop"] * 2 + ["flat"] * 3
KINDS += ["photograph"] * 2 + ["pattern"]
# These have only right angles, so a part of one is often a part of another.
OF_BLOCKS = ["tripod", *tabletop.CONCAVE]
BOXY = ["cube", "corner", "brick", *OF_BLOCKS]


@dataclass
class Trial:
    kind: str
    image: Path
    camera: Camera  # as the network is told it
    sought: str
    pose: Floats | None = None  # if that solid is there
    true_camera: Camera | None = None


def any_solid(random: np.random.Generator, cubes: float) -> str:
    return "cube" if random.random() < cubes else str(random.choice([*SOLIDS]))


def trials_of(studio: Studio, seed: int, folder: Path) -> Iterator[Trial]:
    random, path = np.random.default_rng([seed, 1]), folder / f"{seed}.pgm"
    kind, name = KINDS[seed % len(KINDS)], any_solid(random, 0.35)
    if kind == "tabletop":
        name = str(random.choice(OF_BLOCKS))
        image, pose = tabletop.photograph(SOLIDS[name], seed, random.choice([0, 0.25, 0.25]))
        shot = Shot(image, tabletop.CAMERA, pose)
    elif kind == "photograph":
        image = studio.photographs[seed // 10 % len(studio.photographs) ^ seed % 2].convert("L")
        side = max(image.size)
        shot = Shot(image, (side, side, (image.width - 1) / 2, (image.height - 1) / 2))
    elif kind == "pattern":
        draw = tabletop.square if random.random() < 0.7 else tabletop.chessboard
        shot = Shot(draw(1000 + seed // len(KINDS)), tabletop.CAMERA)
    elif kind == "flat" and random.random() < 0.2:
        shot = Shot(tabletop.rectangles(1000 + seed), tabletop.CAMERA)
    else:
        meshes = {"solid": SOLIDS[name], "stretched": still_life.stretched(SOLIDS[name], random)}
        shot = studio.shoot(seed, meshes.get(kind))
    shot.image.save(path)
    # A user who gives no camera has a focal length that is somewhat wrong.
    guessed = kind != "tabletop" and random.random() < 0.2
    camera = (*[shot.image.width] * 2, *shot.camera[2:]) if guessed else shot.camera
    if kind in ("solid", "tabletop"):
        yield Trial(kind, path, camera, name, shot.pose, shot.camera)
        kin = name in BOXY and random.random() < 0.5
        other = str(random.choice(BOXY)) if kin else any_solid(random, 0.3)
        if other != name:
            yield Trial("other solid", path, camera, other)
        if name in ("cube", "brick"):
            whole = "corner" if random.random() < 0.3 else str(random.choice(OF_BLOCKS))
            yield Trial("part", path, camera, whole)
    elif kind == "stretched":
        yield Trial(kind, path, camera, name)
    else:
        for sought in dict.fromkeys(["cube", any_solid(random, 0), any_solid(random, 0)]):
            yield Trial(kind, path, camera, sought)
