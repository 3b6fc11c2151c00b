"""Renders the varied scenes that the evidence for solids is fitted on.

A solid may be plain, textured or printed, and of any size. It stands before a photograph, shapes or
a blank wall, among flat things that are full of right angles. The camera blurs, and adds noise.
"""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tabletop
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter
from scipy.spatial.transform import Rotation
from tabletop import Floats, Mesh, project

Greys = NDArray[np.floating]
Camera = tuple[float, ...]

FINER, SWATCH = 2, 256
SQUARE = np.array([(-1.0, -1), (1, -1), (1, 1), (-1, 1)])
SOLIDS = {
    "cube": tabletop.blocks([(0, 0, 0)]),
    "corner": tabletop.CORNER,
    "tripod": tabletop.TRIPOD,
    **tabletop.CONCAVE,
    **tabletop.CONVEX,
}


@dataclass
class Shot:
    image: Image.Image
    camera: Camera
    pose: Floats | None = None


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def stretched(mesh: Mesh, random: Generator) -> Mesh:
    """A look-alike, which is longer or shorter along one axis."""
    factors = np.ones(3)
    factors[random.integers(3)] = log_uniform(random, 1.18, 1.8) ** random.choice([-1, 1])
    return Mesh(mesh.points * factors, mesh.faces)


class Studio:
    def __init__(self, backgrounds: Path) -> None:
        with zipfile.ZipFile(backgrounds) as archive:
            names = sorted(name for name in archive.namelist() if name.endswith(".jpg"))
            self.photographs = [Image.open(io.BytesIO(archive.read(name))) for name in names]

    def crop(self, random: Generator, size: tuple[int, int], least: float) -> Image.Image:
        photograph = self.photographs[random.integers(len(self.photographs))].convert("L")
        zoom = min(np.divide(photograph.size, size)) * random.uniform(least, 0.999)
        left, top = random.uniform(0, photograph.size - zoom * np.array(size))
        box = (left, top, left + zoom * size[0], top + zoom * size[1])
        return photograph.resize(size, Image.Resampling.BICUBIC, box)

    def swatch(self, random: Generator, kind: str) -> Greys:
        """A square of some pattern, with greys from 0 to 1."""
        if kind == "photograph":
            return np.array(self.crop(random, (SWATCH, SWATCH), 0.3), np.float32) / 255
        image = Image.new("L", (SWATCH, SWATCH), int(random.choice([15, 128, 240])))
        draw, count = ImageDraw.Draw(image), int(random.integers(3, 10))
        ink, step = 240 if image.getpixel((0, 0)) == 15 else 15, SWATCH / count
        if kind == "patches":
            scatter(random, image, int(random.integers(5, 40)), (8, 70), random.random() < 0.5)
        size = random.uniform(0.12, 0.35) * step
        for column, row in np.ndindex(count, count):
            x, y = (column + 0.5) * step, (row + 0.5) * step
            if kind == "dots":
                draw.circle((x, y), size, ink)
            elif kind == "windows":
                draw.rectangle((x - size, y - 0.35 * step, x + size, y + 0.35 * step), ink)
            elif (kind == "chequers" and (column + row) % 2) or (
                kind == "code" and random.random() < 0.5
            ):
                draw.rectangle((x - step / 2, y - step / 2, x + step / 2, y + step / 2), ink)
            elif kind == "grid":
                draw.rectangle(
                    (x - step / 2, y - step / 2, x + step / 2, y + step / 2), None, ink, 2
                )
            elif kind == "text":
                draw.text(
                    (x, y),
                    "".join(random.choice([*"EHLTNZMAk417"], 2)),
                    ink,
                    font_size=step * 0.7,
                    anchor="mm",
                )
        return np.array(image, np.float32) / 255

    def background(self, random: Generator, size: tuple[int, int]) -> Image.Image:
        kind = random.random()
        if kind < 0.35:
            return self.crop(random, size, 0.6)
        if kind < 0.5:
            return self.poster(random, size)
        image = Image.new("L", (size[0] * FINER, size[1] * FINER), int(random.integers(30, 220)))
        count = random.choice([0, 5, 20, 60])
        scatter(random, image, count, (size[0] / 30, size[0] / 4), random.random() < 0.2)
        return image.reduce(FINER)

    def poster(self, random: Generator, size: tuple[int, int]) -> Image.Image:
        """Four photographs in high contrast, which leave no part of the image calm."""
        image, half = Image.new("L", size), (size[0] // 2, size[1] // 2)
        for column, row in np.ndindex(2, 2):
            grey = np.array(self.crop(random, half, 0.7), float)
            harsh = 128 + 120 * np.tanh((grey - grey.mean()) / (grey.std() + 1))
            image.paste(Image.fromarray(harsh.astype(np.uint8)), (column * half[0], row * half[1]))
        return image

    def add_flat_thing(self, random: Generator, grey: Greys, camera: Camera) -> None:
        """A card, a chessboard or a page, at a slant."""
        kinds = ["plain", "photograph", "windows", "chequers", "code", "grid", "text"]
        sides = (1, random.choice([1, random.uniform(0.5, 1)]))
        card = Mesh(np.c_[SQUARE * sides, np.zeros(4)], [[0, 1, 2, 3]])
        turn = Rotation.from_rotvec(random.normal(size=3) * random.choice([0.05, 0.5]))
        radius = log_uniform(random, 0.08, 0.6) * grey.shape[1]
        pose = stand(random, card, turn, radius, grey.shape, camera)
        swatch = self.swatch(random, random.choice(kinds))
        low, high = random.uniform(0, 110), random.uniform(140, 255)
        paint(
            grey,
            tabletop.place(card.points, pose),
            card.faces,
            [low + (high - low) * swatch],
            camera,
        )

    def skins(self, random: Generator, points: Floats, faces: list[list[int]]) -> list[Greys]:
        """Each face's greys, under one light."""
        kinds = ["plain", "photograph", "patches", "dots", "text"]
        kind = random.choice(kinds, p=[0.3, 0.2, 0.3, 0.12, 0.08])
        light = np.r_[random.normal(size=2), -1]
        light *= random.uniform(0.15, 0.8) / np.linalg.norm(light)
        mean, contrast = random.uniform(70, 190), log_uniform(random, 40, 230)
        swatches = [self.swatch(random, kind) for _ in range(1 if kind in ("plain", "dots") else 3)]
        if kind == "plain":
            swatches = [np.full((SWATCH, SWATCH), 0.5, np.float32)]
        # Worn or bevelled edges show as thin lines.
        rim = (
            int(random.integers(1, 4)) if random.random() < (0.6 if kind == "dots" else 0.2) else 0
        )
        rim_grey, skins = random.uniform(0.2, 0.8), []
        for at, face in enumerate(faces):
            swatch = np.rot90(swatches[at % len(swatches)], at).copy()
            if rim and len(faces) == 6:
                swatch[:rim] = swatch[-rim:] = swatch[:, :rim] = swatch[:, -rim:] = rim_grey
            lit = 0.85 + 0.7 * float(normal_of(points[face]) @ light)
            skins.append((mean + contrast * (swatch - 0.5)).clip(10) * lit)
        return skins

    def add_solid(self, random: Generator, grey: Greys, mesh: Mesh, camera: Camera) -> Floats:
        radius = log_uniform(random, max(0.07 * grey.shape[1], 32), 0.27 * grey.shape[1])
        turn = Rotation.from_quat(random.normal(size=4))
        pose = stand(random, mesh, turn, radius, grey.shape, camera)
        flaws = (
            random.normal(size=mesh.points.shape) * np.ptp(mesh.points) * random.uniform(0, 0.005)
        )
        points = tabletop.place(mesh.points + flaws, pose)
        middle = project(points.mean(0), camera)
        if random.random() < 0.3:
            cast = project(points, camera) + random.normal(size=2) * radius * 0.15
            shadow = mask_of(
                [cast[face] for face in mesh.faces], grey.shape, random.uniform(0.5, 6)
            )
            grey *= 1 - random.uniform(0.1, 0.5) * shadow
        paint(grey, points, mesh.faces, self.skins(random, points, mesh.faces), camera)
        if random.random() < 0.3:
            outline = np.array(tabletop.polygon(40)) if random.random() < 0.5 else SQUARE * (0.7, 3)
            size = radius * random.uniform(0.3, 1)
            away = 0.75 * size + radius * random.uniform(0.3, 0.7)
            cover = mask_of(
                [(outline * size + (away, 0)) @ turning(random) + middle], grey.shape, 0.6
            )
            plain = random.random() < 0.7
            skin = (
                random.uniform(20, 235)
                if plain
                else np.array(self.crop(random, grey.shape[::-1], 0.3))
            )
            grey += cover * (skin - grey)
        return pose

    def shoot(self, seed: int, mesh: Mesh | None) -> Shot:
        random = np.random.default_rng(seed)
        width = int(random.choice([384, 640, 1000], p=[0.35, 0.55, 0.1]))
        size, focal = (width, width * 3 // 4), width * log_uniform(random, 0.7, 1.6)
        camera = (focal, focal, (size[0] - 1) / 2, (size[1] - 1) / 2)
        grey = np.array(self.background(random, size), np.float32)
        for _ in range(random.choice([0, 0, 1, 2]) if mesh else random.integers(1, 5)):
            self.add_flat_thing(random, grey, camera)
        pose = self.add_solid(random, grey, mesh, camera) if mesh else None
        sharp = Image.fromarray(grey.clip(0, 255).astype(np.uint8))
        blur = log_uniform(random, 0.5, 1.8) * width / 640
        soft = np.array(sharp.filter(ImageFilter.GaussianBlur(blur)))
        noise = log_uniform(random, 0.5, 4) * random.standard_normal(soft.shape, np.float32)
        return Shot(
            Image.fromarray((soft + noise).clip(0, 255).round().astype(np.uint8)), camera, pose
        )


def turning(random: Generator) -> Floats:
    angle = random.uniform(0, 2 * np.pi)
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def scatter(
    random: Generator, image: Image.Image, count: int, sizes: tuple[float, float], outlined: bool
) -> None:
    """Rectangles, triangles, ellipses and lines, of any grey."""
    draw = ImageDraw.Draw(image)
    outlines = (SQUARE, SQUARE[:3], np.array(tabletop.polygon(24)), SQUARE * (1.5, 0.03))
    for kind in random.integers(4, size=count):
        corners = (outlines[kind] * random.uniform(*sizes, 2)) @ turning(random)
        points = [tuple(corner) for corner in corners + random.uniform(0, image.size)]
        draw.polygon(points, int(random.integers(20, 236)))
        if outlined:
            draw.line([*points, points[0]], 20, 2)


def mask_of(polygons: list[Floats], shape: tuple[int, ...], blur: float) -> Greys:
    image = Image.new("L", (shape[1], shape[0]))
    for corners in polygons:
        ImageDraw.Draw(image).polygon([tuple(corner) for corner in corners], 255)
    return np.array(image.filter(ImageFilter.GaussianBlur(blur)), np.float32) / 255


def stand(
    random: Generator,
    mesh: Mesh,
    turn: Rotation,
    radius: float,
    shape: tuple[int, ...],
    camera: Camera,
) -> Floats:
    """A pose in which the mesh has that radius in pixels, and is mostly in the image."""
    middle = (mesh.points.min(0) + mesh.points.max(0)) / 2
    own = np.linalg.norm(mesh.points - middle, axis=1).max()
    room = (np.array(shape[::-1]) / 2 - 0.7 * radius).clip(0)
    at = max(camera[0] / radius, 1.6) * own * np.r_[random.uniform(-room, room) / camera[0], 1]
    return np.concatenate([at - turn.apply(middle), turn.as_rotvec()])


def normal_of(corners: Floats) -> Floats:
    """A face's, towards the camera."""
    normal = np.cross(corners, np.roll(corners, -1, axis=0)).sum(0)
    return np.asarray(-np.sign(normal @ corners[0]) * normal / np.linalg.norm(normal))


def paint(
    grey: Greys, points: Floats, faces: list[list[int]], skins: list[Greys], camera: Camera
) -> None:
    """Paints each face with its skin, the nearest on top."""
    seen = project(points, camera)
    left, top = seen.min(0).clip(0).astype(int)
    window = grey[top : int(seen[:, 1].max()) + 2, left : int(seen[:, 0].max()) + 2]
    fine = window.repeat(FINER, 0).repeat(FINER, 1)
    nearness = np.zeros(fine.shape, np.float32)
    for face, skin in zip(faces, skins, strict=True):
        corners, normal = points[face], normal_of(points[face])
        rows, columns = tabletop.pixels_within(seen[face] - (left, top), fine.shape)
        x = ((columns + 0.5) / FINER - 0.5 + left - camera[2]) / camera[0]
        y = ((rows + 0.5) / FINER - 0.5 + top - camera[3]) / camera[1]
        near = (x * normal[0] + y * normal[1] + normal[2]) / (normal @ corners.mean(0))
        along, places = corners[1] - corners[0], []
        for axis in (along, np.cross(normal, along)):
            span = corners @ axis
            share = ((x * axis[0] + y * axis[1] + axis[2]) / near - span.min()) / np.ptp(span)
            places.append((share * SWATCH).clip(0, SWATCH - 1).astype(int))
        shown = near > nearness[rows, columns]
        nearness[rows[shown], columns[shown]] = near[shown]
        fine[rows[shown], columns[shown]] = skin[places[0][shown], places[1][shown]]
    window[:] = (
        sum(fine[row::FINER, column::FINER] for row, column in np.ndindex(FINER, FINER)) / FINER**2
    )
