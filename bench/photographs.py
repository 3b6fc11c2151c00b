#!/usr/bin/env python3
"""Beis and Lowe's task: find a solid's pose in photographs, on one thread.

The real ones are those of Debian's visp-images-data (Inria). DATA holds the cube's mesh and poses.
"""

import argparse
import csv
import io
import os
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import tabletop
from PIL import Image
from tabletop import CAMERA, Floats, Mesh

VISP = Path("/usr/share/visp-images-data/ViSP-images")
FRAMES = VISP / "mbt" / "cube"
CONFIG = Path(__file__).resolve().parents[1] / "configs" / "photographs.yaml"
POSE = ["tx", "ty", "tz", "rx", "ry", "rz"]
COMPANY = tabletop.CONCAVE | tabletop.CONVEX
RIGHT_WITHIN = 5  # pixels

Row = dict[str, str]


class Finder:
    """A network that has learned some meshes."""

    def __init__(self, dendex: str | Path, folder: Path, meshes: Iterable[Path]) -> None:
        self.dendex, self.net, self.milliseconds = dendex, folder / "photographs.h5", 0.0
        self.call("train", *meshes, "--config", CONFIG, "--out", self.net, "--force")

    def call(self, *words: str | Path) -> str:
        command = [self.dendex, *words, "--threads", "1"]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def search(self, images: list[Path], camera: Iterable[float] = CAMERA) -> list[Row]:
        start, lens = os.times().elapsed, ",".join(map(str, camera))
        table = self.call("recognize", self.net, *images, "--search", "--camera", lens)
        self.milliseconds = 1000 * (os.times().elapsed - start) / len(images)
        return list(csv.DictReader(io.StringIO(table)))


def count_right(rows: list[Row], name: str, points: Floats, truth: Iterable[Floats]) -> int:
    """The rows that detect the solid, in the right pose but for its symmetries."""
    renumberings = tabletop.symmetries(points)
    return sum(
        tabletop.error(points, renumberings, np.array([row[key] for key in POSE], float), true)
        <= RIGHT_WITHIN
        for row, true in zip(rows, truth, strict=True)
        if (row["object"], row["detected"]) == (name, "1")
    )


class Cube:
    """The frames of one video, each taken alone."""

    def __init__(self, data: Path) -> None:
        self.mesh, self.frames = data / "cube.obj", sorted(FRAMES.glob("*.pgm"))
        lines = [line.split() for line in self.mesh.read_text().splitlines()]
        self.points = np.array([words[1:] for words in lines if words[:1] == ["v"]], float)
        self.truth = np.loadtxt(
            data / "cube_poses.csv", delimiter=",", skiprows=1, usecols=range(1, 7)
        )

    def right(self, finder: Finder) -> int:
        return count_right(finder.search(self.frames), "cube", self.points, self.truth)

    def right_upside_down(self, finder: Finder, folder: Path) -> int:
        """That is the camera turned half round, so its centre moves too."""
        turned = [folder / frame.name for frame in self.frames]
        for frame, path in zip(self.frames, turned, strict=True):
            Image.open(frame).rotate(180).save(path)
        fx, fy, cx, cy = CAMERA
        rows = finder.search(turned, (fx, fy, tabletop.WIDTH - 1 - cx, tabletop.HEIGHT - 1 - cy))
        return count_right(rows, "cube", self.points, map(tabletop.half_turned, self.truth))


def without_a_cube() -> list[Path]:
    """Three folders show cubes. One long video of a flat target gives every fifth frame."""
    images = sorted(VISP.rglob("*"))
    return [
        path
        for path in images
        if path.suffix in (".pgm", ".ppm", ".png", ".jpg", ".jpeg")
        and not {"mbt", "cube", "Castle-simu"} & set(path.parts)
        and not ("mire-2" in path.parts and int(path.stem[-4:]) % 5)
    ]


def write_company(folder: Path) -> list[Path]:
    return [mesh.write(folder / f"{name}.obj") for name, mesh in COMPANY.items()]


def rendered_right(
    dendex: str | Path, folder: Path, mesh: Mesh, seeds: range, hidden: float
) -> int:
    finder = Finder(dendex, folder, [mesh.write(folder / "solid.obj")])
    paths, truth = [folder / f"{seed}.pgm" for seed in seeds], []
    for seed, path in zip(seeds, paths, strict=True):
        image, pose = tabletop.photograph(mesh, seed, hidden)
        image.save(path)
        truth.append(pose)
    return count_right(finder.search(paths), "solid", mesh.points, truth)


def report_cube(finder: Finder, cube: Cube, folder: Path, title: str) -> None:
    right, milliseconds = cube.right(finder), finder.milliseconds
    turned = cube.right_upside_down(finder, folder)
    others = finder.search(without_a_cube())
    alarms = [row["object"] for row in others if row["detected"] == "1"]
    print(
        f"{title}: {right} of {len(cube.frames)} right, {milliseconds:.1f} ms a frame; "
        f"{turned} upside down; in {len(others)} other images, {len(alarms)} detected, "
        f"{alarms.count('cube')} of them as the cube"
    )


def report_counts(cube: Cube, company: list[Path]) -> None:
    """The paper's counts, as medians over the frames. They need the Python package."""
    import dendex

    net = dendex.Network(dendex.example("photographs")).expose([cube.mesh, *company])
    renumberings, counts = tabletop.symmetries(cube.points), []
    for frame, true in zip(cube.frames, cube.truth, strict=True):
        probes = ["vision", "attention", "hypotheses", "projections"]
        recording = net.record(frame, probes, search=True, camera=CAMERA)
        tried = recording["projections"].query("object == 'cube'")
        errors = [
            tabletop.error(cube.points, renumberings, p, true)
            for p in tried[POSE].to_numpy(copy=True)
        ]
        ranks = tried["rank"][np.less_equal(errors, RIGHT_WITHIN)]
        sizes = [len(recording[probe]) for probe in probes[:3]]
        counts.append([sizes[0] // 2, *sizes[1:], min(ranks, default=np.inf)])
    segments, chains, hypotheses, rank = np.median(counts, axis=0)
    print(
        f"  {len(net.units)} units; {segments:.0f} segments, {chains:.0f} chains, "
        f"{hypotheses:.0f} hypotheses; the first right one is number {rank:.0f}, "
        f"and in the first 20 in {np.mean(np.array(counts)[:, 3] <= 20):.0%} of frames"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dendex")
    parser.add_argument("data", type=Path)
    parser.add_argument("--views", type=int, default=200, help="rendered, of each solid")
    parser.add_argument("--seed", type=int, default=100_000, help="of the first")
    options = parser.parse_args()
    cube, seeds = (
        Cube(options.data / "photographs"),
        range(options.seed, options.seed + options.views),
    )
    polyhedra = sorted((options.data / "polyhedra").rglob("*.off"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        companies = {
            "alone": [],
            "with ten blocks": write_company(folder),
            "with ten polyhedra": [path for path in polyhedra if path.stem != "cube"][6::14],
        }
        for title, company in companies.items():
            report_cube(Finder(options.dendex, folder, [cube.mesh, *company]), cube, folder, title)
            report_counts(cube, company)
        for solid, mesh in {"tripod": tabletop.TRIPOD, **tabletop.CONCAVE}.items():
            whole, hidden = (
                rendered_right(options.dendex, folder, mesh, seeds, share) / len(seeds)
                for share in (0, 0.25)
            )
            print(f"{solid}: {whole:.1%} whole, {hidden:.1%} a quarter hidden")


if __name__ == "__main__":
    main()
