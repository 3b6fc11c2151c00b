#!/usr/bin/env python3
"""Beis and Lowe's task: find a solid's pose in photographs, on one thread.

The real ones are those of Debian's visp-images-data (Inria) and opencv-doc. DATA holds the cube's
mesh and poses. Nothing may be fitted on these images: bench/fit_evidence.py has its own.
"""

import argparse
import csv
import io
import resource
import subprocess
import tempfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
import tabletop
from PIL import Image
from scipy.spatial import Delaunay
from tabletop import CAMERA, Floats, Mesh

VISP = Path("/usr/share/visp-images-data/ViSP-images")
FRAMES = VISP / "mbt" / "cube"
CASTLE = VISP / "mbt-depth" / "Castle-simu"
OPENCV = Path("/usr/share/doc/opencv-doc/examples/data")
IMAGES = (".pgm", ".ppm", ".png", ".jpg", ".jpeg")
CONFIG = Path(__file__).resolve().parents[1] / "configs" / "photographs.yaml"
POSE = ["tx", "ty", "tz", "rx", "ry", "rz"]
COMPANY = tabletop.CONCAVE | tabletop.CONVEX
RIGHT_WITHIN = 5  # pixels
PROMISED_RATES = (0.001, 0.01, 0.1, 1)

Row = dict[str, str]


class Finder:
    """A network that has learned some meshes."""

    def __init__(self, dendex: str | Path, folder: Path, meshes: Iterable[Path]) -> None:
        self.dendex, self.net, self.milliseconds = dendex, folder / "photographs.h5", 0.0
        self.call("train", *meshes, "--config", CONFIG, "--out", self.net, "--force")

    def call(self, *words: str | Path) -> str:
        command = [self.dendex, *words, "--threads", "1"]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def recognize(
        self, images: list[Path], camera: Iterable[float] | None, *words: str
    ) -> list[Row]:
        lens = ["--camera", ",".join(map(str, camera))] if camera else []
        start = cpu_seconds()
        table = self.call("recognize", self.net, *images, *lens, *words)
        self.milliseconds = 1000 * (cpu_seconds() - start) / len(images)
        return list(csv.DictReader(io.StringIO(table)))

    def search(self, images: list[Path], camera: Iterable[float] | None = CAMERA) -> list[Row]:
        return self.recognize(images, camera, "--search")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def detections(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["detected"] == "1"]


def pose_of(row: Row) -> Floats:
    return np.array([row[key] for key in POSE], float)


def count_right(rows: list[Row], name: str, points: Floats, truth: Iterable[Floats]) -> int:
    """The rows that detect the solid, in the right pose but for its symmetries."""
    renumberings = tabletop.symmetries(points)
    return sum(
        tabletop.error(points, renumberings, pose_of(row), true) <= RIGHT_WITHIN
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

    def right_resized(self, finder: Finder, folder: Path, factor: float, step: int = 1) -> int:
        """In every `step`th frame. Errors are in the pixels of the original."""
        paths = [folder / frame.name for frame in self.frames[::step]]
        size = (round(tabletop.WIDTH * factor), round(tabletop.HEIGHT * factor))
        for frame, path in zip(self.frames[::step], paths, strict=True):
            Image.open(frame).resize(size, Image.Resampling.BICUBIC).save(path)
        shift = np.array([0, 0, 0.5, 0.5])
        rows = finder.search(paths, tuple((CAMERA + shift) * factor - shift))
        return count_right(rows, "cube", self.points, self.truth[::step])

    def middle_seen(self, row: Row, camera: tuple[float, ...]) -> Floats:
        return tabletop.project(tabletop.place(self.points.mean(0), pose_of(row)), camera)

    def on_the_tower(self, finder: Finder) -> tuple[int, int]:
        """The rendered castle's frames in which one of two answers puts the cube within the tower,
        which is 8 by 8 by 10, and those in which one puts it elsewhere, as on the real cube."""
        camera, on, off = (700, 700, 320, 240), set[str](), set[str]()
        model = CASTLE / "Models" / "chateau_parts" / "chateau_tower.cao"
        lines = [line for line in model.read_text().splitlines() if "# Point" in line]
        tower = np.array([line.split()[:3] for line in lines], float)
        frames = sorted((CASTLE / "Images").iterdir())
        rows = detections(finder.recognize(frames, camera, "--search", "--top", "2"))
        for row in (row for row in rows if row["object"] == "cube"):
            pose = np.loadtxt(CASTLE / "CameraPose" / f"Camera_{row['scene'][-3:]}.txt")
            outline = Delaunay(tabletop.project(tower @ pose[:3, :3].T + pose[:3, 3], camera))
            within = outline.find_simplex(self.middle_seen(row, camera)) >= 0
            (on if within else off).add(row["scene"])
        return len(on), len(off)

    def small_one_found(self, finder: Finder) -> int:
        """Frames 45 to 79 of a dotted cube on a poster. They have no known camera or poses, so a
        detection counts if its middle is on the part of the image that the cube always covers."""
        rows = finder.search(sorted((VISP / "cube").iterdir())[45:80], None)
        cubes = [row for row in detections(rows) if row["object"] == "cube"]
        middles = [self.middle_seen(row, (384, 384, 191.5, 143.5)) for row in cubes]
        return sum(150 < x < 215 and 100 < y < 165 for x, y in middles)


def without_a_cube() -> list[Path]:
    """Three folders show cubes. One long video of a flat target gives every fifth frame."""
    images = sorted(VISP.rglob("*"))
    return [
        path
        for path in images
        if path.suffix in IMAGES
        and not {"mbt", "cube", "Castle-simu"} & set(path.parts)
        and not ("mire-2" in path.parts and int(path.stem[-4:]) % 5)
    ]


def assorted() -> list[Path]:
    """OpenCV's examples, but for the one that shows building blocks."""
    images = sorted(OPENCV.iterdir())
    return [path for path in images if path.suffix in IMAGES and path.stem != "blox"]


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
    passed = count_right(finder.recognize(cube.frames, CAMERA), "cube", cube.points, cube.truth)
    sizes = {factor: cube.right_resized(finder, folder, factor) for factor in (0.6, 1.6, 3)}
    tower, beside = cube.on_the_tower(finder)
    print(
        f"{title}: {right} of {len(cube.frames)} right, {milliseconds:.1f} ms a frame; "
        f"{passed} in a full pass; {cube.right_upside_down(finder, folder)} upside down; "
        f"at other sizes, {sizes}\n"
        f"  the small cube in {cube.small_one_found(finder)} of 35; "
        f"the cube on the tower in {tower} of 40, and beside it in {beside}"
    )


def report_false_alarms(finder: Finder) -> None:
    """An image's best match is counted, so a promised rate r should give a share of 1 - exp(-r)."""
    sets = {"ViSP": finder.search(without_a_cube()), "OpenCV": finder.search(assorted(), None)}
    for name, rows in sets.items():
        alarms = [f"{row['object']} in {row['scene']}" for row in detections(rows)]
        print(f"  in {len(rows)} images of {name}, {len(alarms)} detected: {', '.join(alarms)}")
    promised = np.array([row["false_alarms"] or "inf" for row in chain(*sets.values())], float)
    rates = [f"{rate}: {np.mean(promised < rate):.4f}" for rate in PROMISED_RATES]
    print(f"  promised and measured rates of false alarms: {', '.join(rates)}")


def corner_in_frames(dendex: str | Path, folder: Path, frames: list[Path]) -> int:
    """How often a network that knows only three cubes in an L sees that in the cube's frames."""
    finder = Finder(dendex, folder, [tabletop.CORNER.write(folder / "corner.obj")])
    return len(detections(finder.search(frames)))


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
            finder = Finder(options.dendex, folder, [cube.mesh, *company])
            report_cube(finder, cube, folder, title)
            report_false_alarms(finder)
            report_counts(cube, company)
        seen = corner_in_frames(options.dendex, folder, cube.frames)
        print(f"an L of three cubes, learned alone: detected in {seen} of the cube's frames")
        for solid, mesh in {"tripod": tabletop.TRIPOD, **tabletop.CONCAVE}.items():
            whole, hidden = (
                rendered_right(options.dendex, folder, mesh, seeds, share) / len(seeds)
                for share in (0, 0.25)
            )
            print(f"{solid}: {whole:.1%} whole, {hidden:.1%} a quarter hidden")


if __name__ == "__main__":
    main()
