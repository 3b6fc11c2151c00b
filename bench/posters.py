"""Generated stand-ins for photographs: posters of shaded shapes, and scenes that show them."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

Matrix = NDArray[np.float64]


def poster(seed: int, size: tuple[int, int] = (280, 280)) -> Image.Image:
    """Triangles and ellipses of many sizes, one over another, under uneven light."""
    rng = np.random.default_rng(seed)
    image = Image.new("L", size, 128)
    pen = ImageDraw.Draw(image)
    for radius in np.sort(5 / rng.uniform(0.08, 1, size[0] * size[1] // 250))[::-1]:
        corners = rng.uniform(0, size) + radius * rng.uniform(-1.5, 1.5, (3, 2))
        grey = int(rng.integers(256))
        if rng.random() < 0.6:
            pen.polygon(corners.ravel().tolist(), grey)
        else:
            pen.ellipse([*corners.min(axis=0), *corners.max(axis=0)], grey)
    light = Image.fromarray(rng.integers(0, 256, (24, 24), np.uint8))
    shaded = Image.blend(image, light.resize(size, Image.Resampling.BICUBIC), 0.3)
    return shaded.filter(ImageFilter.GaussianBlur(0.7))


def pose(x: float, y: float, degrees: float, zoom: float, tilt: float = 0.0007) -> Matrix:
    """The homography that puts the middle of a poster of the usual size at (x, y)."""
    turn = zoom * np.exp(1j * np.radians(degrees))
    placed = np.array([[turn.real, -turn.imag, x], [turn.imag, turn.real, y], [0, 0, 1]])
    return placed @ [[1, 0, 0], [0, 1, 0], [tilt, 0, 1]] @ [[1, 0, -140], [0, 1, -140], [0, 0, 1]]


def scene(
    seed: int, *shown: tuple[Image.Image, Matrix], size: tuple[int, int] = (480, 360)
) -> Image.Image:
    """Each poster under its homography, over a poster that no small seed gives."""
    image = poster(10**6 + seed, size)
    # PIL counts from a pixel's corner, and maps from the scene to the poster.
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    for own, homography in shown:
        back = half @ np.linalg.inv(half @ homography)
        warp = size, Image.Transform.PERSPECTIVE, (back / back[2, 2]).ravel()[:8].tolist()
        mask = Image.new("L", own.size, 255).transform(*warp)
        image.paste(own.transform(*warp, Image.Resampling.BICUBIC), mask=mask)
    return image


def corners_under(homography: Matrix, size: tuple[int, int] = (280, 280)) -> Matrix:
    right, bottom = size[0] - 1, size[1] - 1
    mapped = [[0, 0, 1], [right, 0, 1], [right, bottom, 1], [0, bottom, 1]] @ homography.T
    return mapped[:, :2] / mapped[:, 2:]
