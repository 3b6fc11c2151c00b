"""Renders photographs of a solid among clutter, partly hidden, and judges poses found in them."""

from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter
from scipy.spatial.transform import Rotation

Floats = NDArray[np.float64]

CAMERA = (547.737, 542.074, 338.704, 234.508)
WIDTH, HEIGHT, FINER = 640, 480, 2


@dataclass
class Mesh:
    points: Floats
    faces: list[list[int]]

    def write(self, path: Path) -> Path:
        lines = [f"v {x} {y} {z}" for x, y, z in self.points]
        lines += ["f " + " ".join(str(corner + 1) for corner in face) for face in self.faces]
        path.write_text("\n".join(lines) + "\n")
        return path


def prism(base: list[tuple[float, float]], height: float) -> Mesh:
    n = len(base)
    points = np.array([(x, y, z) for z in (0, height) for x, y in base], float)
    sides = [[i, (i + 1) % n, n + (i + 1) % n, n + i] for i in range(n)]
    return Mesh(points, [list(range(n)), list(range(n, 2 * n)), *sides])


def pyramid(base: list[tuple[float, float]], height: float) -> Mesh:
    n = len(base)
    points = np.array([*((x, y, 0) for x, y in base), (0, 0, height)], float)
    return Mesh(points, [list(range(n)), *([i, (i + 1) % n, n] for i in range(n))])


def blocks(cells: list[tuple[int, int, int]]) -> Mesh:
    """Unit cubes, stuck together."""
    cube = prism([(0, 0), (1, 0), (1, 1), (0, 1)], 1)
    squares = [cube.points[face] + cell for cell in cells for face in cube.faces]
    middles = [tuple(square.mean(0)) for square in squares]
    outer = [each for each, at in zip(squares, middles, strict=True) if middles.count(at) == 1]
    points, corners = np.unique(np.concatenate(outer), axis=0, return_inverse=True)
    return Mesh(points, corners.reshape(-1, 4).tolist())


def polygon(sides: int) -> list[tuple[float, float]]:
    return [(np.cos(turn), np.sin(turn)) for turn in np.arange(sides) * 2 * np.pi / sides]


CONCAVE = {
    "ell": prism([(0, 0), (1, 0), (1, 2), (2, 2), (2, 3), (0, 3)], 1),
    "tee": prism([(0, 0), (3, 0), (3, 1), (2, 1), (2, 3), (1, 3), (1, 1), (0, 1)], 1),
    "channel": prism([(0, 0), (1, 0), (1, 1), (2, 1), (2, 0), (3, 0), (3, 2), (0, 2)], 2),
    "stairs": prism([(0, 0), (1, 0), (1, 1), (2, 1), (2, 2), (3, 2), (3, 3), (0, 3)], 2),
}
# Unlike the prisms, it has no side from which it is a bare rectangle.
TRIPOD = blocks([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 2)])
CORNER = blocks([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
CONVEX = {
    "tetrahedron": pyramid(polygon(3), np.sqrt(2)),
    "pyramid": pyramid(polygon(4), 1.5),
    "wedge": prism([(0, 0), (2, 0), (0, 1)], 1.5),
    "house": prism([(0, 0), (1, -1), (2, 0), (2, 1.5), (0, 1.5)], 3),
    "brick": prism([(0, 0), (2, 0), (2, 1), (0, 1)], 0.6),
    "nut": prism(polygon(6), 1),
}


def place(points: Floats, pose: Floats) -> Floats:
    return np.asarray(Rotation.from_rotvec(pose[3:]).apply(points) + pose[:3])


def half_turned(pose: Floats) -> Floats:
    """The pose for a camera that is upside down."""
    half = Rotation.from_rotvec([0, 0, np.pi])
    return np.concatenate(
        [half.apply(pose[:3]), (half * Rotation.from_rotvec(pose[3:])).as_rotvec()]
    )


def project(points: Floats, camera: tuple[float, ...] = CAMERA) -> Floats:
    return np.asarray(points[..., :2] / points[..., 2:] * camera[:2] + camera[2:])


def symmetries(points: Floats) -> list[list[int]]:
    """The ways in which a turn renumbers the vertices."""
    own = points - points.mean(0)
    first = max(
        permutations(range(len(own)), 2), key=lambda p: np.linalg.norm(np.cross(*own[[*p]]))
    )
    found = []
    for pair in permutations(range(len(own)), 2):
        if np.allclose(own[[*pair]] @ own[[*pair]].T, own[[*first]] @ own[[*first]].T):
            turned = Rotation.align_vectors(own[[*pair]], own[[*first]])[0].apply(own)
            apart = np.linalg.norm(turned[:, None] - own, axis=2)
            if apart.min(1).max() < 1e-6:
                found.append(apart.argmin(1).tolist())
    return found


def error(points: Floats, renumberings: list[list[int]], pose: Floats, true: Floats) -> float:
    """The mean distance in pixels between the vertices, as they lie under two poses."""
    found, wanted = project(place(points, pose)), project(place(points, true))
    return float(np.linalg.norm(found[renumberings] - wanted, axis=2).mean(1).min())


def pixels_within(
    corners: Floats, shape: tuple[int, ...]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns of a fine image's pixels whose middles lie in a polygon."""
    corners = (corners + 0.5) * FINER - 0.5
    left, top = corners.min(0).clip(0).astype(int)
    right, bottom = np.minimum(corners.max(0) + 1, shape[::-1]).astype(int)
    y, x = np.arange(top, bottom)[:, None], np.arange(left, right)
    inside = np.zeros((len(y), len(x)), bool)
    for (x1, y1), (x2, y2) in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        inside ^= ((y1 > y) != (y2 > y)) & (
            ((x - x1) * (y2 - y1) < (y - y1) * (x2 - x1)) == (y2 > y1)
        )
    rows, columns = np.nonzero(inside)
    return rows + top, columns + left


def clutter(random: np.random.Generator, count: int) -> Floats:
    """Rectangles, triangles, ellipses and lines, of any grey."""
    image = Image.new("L", (WIDTH * FINER, HEIGHT * FINER), int(random.integers(60, 200)))
    draw = ImageDraw.Draw(image)
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    for kind in random.integers(4, size=count):
        outline = (square, square[:3], np.array(polygon(40)), square * (1.5, 0.03))[kind]
        turn = Rotation.from_euler("z", random.uniform(0, 7)).as_matrix()[:2, :2]
        corners = (outline * random.uniform(10, 70, 2)) @ turn + random.uniform(0, (WIDTH, HEIGHT))
        draw.polygon([tuple(corner) for corner in corners * FINER], int(random.integers(20, 236)))
    return np.array(image, float)


def shade(grey: Floats, points: Floats, faces: list[list[int]], light: Floats) -> NDArray[np.bool_]:
    """Paints matt faces, the nearest on top, and gives the pixels that they cover."""
    nearness = np.zeros(grey.shape)
    for face in faces:
        corners = points[face]
        normal = np.cross(corners, np.roll(corners, -1, axis=0)).sum(0)
        normal *= -np.sign(normal @ corners[0]) / np.linalg.norm(normal)
        rows, columns = pixels_within(project(corners), grey.shape)
        rays = ((np.c_[columns, rows] + 0.5) / FINER - 0.5 - CAMERA[2:]) / CAMERA[:2]
        near = (rays @ normal[:2] + normal[2]) / (normal @ corners[0])
        seen = near > nearness[rows, columns]
        nearness[rows[seen], columns[seen]] = near[seen]
        grey[rows[seen], columns[seen]] = 130 + 100 * (normal @ light)
    return nearness > 0


def hide(grey: Floats, solid: NDArray[np.bool_], share: float, random: np.random.Generator) -> None:
    """Slides a disc in from one side until it covers that share of the solid."""
    rows, columns = np.nonzero(solid)
    turn, size = random.uniform(0, 2 * np.pi), np.sqrt(len(rows))
    row, column = rows.mean() + size * np.sin(turn), columns.mean() + size * np.cos(turn)
    radius = np.quantile(np.hypot(rows - row, columns - column), share)
    down, across = np.ogrid[: grey.shape[0], : grey.shape[1]]
    grey[np.hypot(down - row, across - column) < radius] = random.integers(20, 236)


def photograph(mesh: Mesh, seed: int, hidden: float = 0.25) -> tuple[Image.Image, Floats]:
    """A view from anywhere, 140 to 340 pixels across, and its pose."""
    random = np.random.default_rng(seed)
    middle = (mesh.points.min(0) + mesh.points.max(0)) / 2
    radius = np.linalg.norm(mesh.points - middle, axis=1).max()
    turn = Rotation.from_quat(random.normal(size=4))
    distance = CAMERA[0] * radius / random.uniform(70, 170)
    at = distance * np.array([random.uniform(-0.25, 0.25), random.uniform(-0.12, 0.12), 1])
    pose = np.r_[at - turn.apply(middle), turn.as_rotvec()]
    light = np.r_[random.normal(size=2), -1]
    grey = clutter(random, 60)
    solid = shade(grey, place(mesh.points, pose), mesh.faces, light / np.linalg.norm(light))
    if hidden:
        hide(grey, solid, hidden, random)
    sharp = Image.fromarray(grey.astype(np.uint8))
    soft = np.array(sharp.filter(ImageFilter.GaussianBlur(1)).reduce(FINER))
    noisy = soft + random.normal(0, 2, soft.shape)
    return Image.fromarray(noisy.clip(0, 255).round().astype(np.uint8)), pose


def square(seed: int) -> Image.Image:
    """A lone square, filled or in outline, anywhere and at any size and turn."""
    random = np.random.default_rng(seed)
    paper, ink = random.permutation([random.integers(0, 100), random.integers(156, 256)]).tolist()
    image = Image.new("L", (WIDTH * FINER, HEIGHT * FINER), paper)
    x, y = FINER * (random.uniform(-80, 80, 2) + np.array([WIDTH, HEIGHT]) / 2)
    radius, turn = FINER * random.uniform(30, 160), random.choice([0, random.uniform(0, 90)])
    draw = ImageDraw.Draw(image)
    draw.regular_polygon((x, y, radius), 4, turn, ink)
    if seed % 2:
        draw.regular_polygon((x, y, radius - FINER * random.uniform(1.5, 12)), 4, turn, paper)
    return image.reduce(FINER)


def chessboard(seed: int) -> Image.Image:
    """A flat board at any turn. With an odd seed it fills the image."""
    random = np.random.default_rng(seed)
    side, turn = FINER * random.uniform(10, 60), random.uniform(0, np.pi / 2)
    y, x = np.mgrid[: HEIGHT * FINER, : WIDTH * FINER]
    at = (x - WIDTH * FINER / 2 + 1j * (y - HEIGHT * FINER / 2)) * np.exp(1j * turn) / side
    dark = (np.floor(at.real) + np.floor(at.imag)) % 2 == 0
    if seed % 2 == 0:
        dark &= (abs(at.real) < 4) & (abs(at.imag) < 3)
    return Image.fromarray(np.where(dark, 40, 210).astype(np.uint8)).reduce(FINER)


def rectangles(seed: int) -> Image.Image:
    """Forty upright ones, which overlap."""
    random, grey = np.random.default_rng(seed), np.full((HEIGHT, WIDTH), 35, np.uint8)
    for top, left, *sides in random.integers([0, 0, 25, 25], [HEIGHT, WIDTH, 190, 190], (40, 4)):
        grey[top : top + sides[0], left : left + sides[1]] = random.integers(20, 235)
    return Image.fromarray(grey)
