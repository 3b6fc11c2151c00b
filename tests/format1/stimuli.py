"""The stimuli of the kept networks for images, photographs and wire frames.

The first release learned what `write_lessons` writes. The CSV files here are what its
`recognize --search` answered to what `write_scenes` writes.
"""

from pathlib import Path

import tabletop
from PIL import Image, ImageDraw

LETTERS = {
    "L": [(20, 10), (20, 54), (48, 54)],
    "V": [(12, 10), (32, 54), (52, 10)],
    "Z": [(14, 12), (50, 12), (14, 52), (50, 52)],
}
SOLIDS = {"tripod": tabletop.TRIPOD, "ell": tabletop.CONCAVE["ell"]}


def draw(corners, scale=1.0, slant=0.0):
    image = Image.new("L", (int(80 * scale), int(64 * scale)), 255)
    line = [(scale * (x + slant * y), scale * y) for x, y in corners]
    ImageDraw.Draw(image).line(line, fill=0, width=3)
    return image


def write_lessons():
    for folder in ("letters", "meshes"):
        Path(folder).mkdir()
    for name, corners in LETTERS.items():
        draw(corners).save(f"letters/{name}.png")
    for name, mesh in SOLIDS.items():
        mesh.write(Path(f"meshes/{name}.obj"))


def write_scenes():
    for folder in ("handwriting", "photographs"):
        Path(folder).mkdir()
    for name, corners in LETTERS.items():
        draw(corners, scale=1.5, slant=0.1).save(f"handwriting/{name}.png")
    for name, mesh in SOLIDS.items():
        tabletop.photograph(mesh, 1, hidden=0)[0].save(f"photographs/{name}.png")
