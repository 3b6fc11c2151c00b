#!/usr/bin/env python3
"""Train dendex on a folder of OFF solids, and test it on drawings that it did not make.

The renderer here shares no code with dendex's. It finds hidden lines by casting rays at
triangles, where dendex clips edges against polygons. Each drawing has a random viewpoint, place,
size, turn, row order and segment direction, and independent noise on every end.
"""

import argparse
import csv
import io
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SAMPLES, HALVINGS = 33, 20


@dataclass
class Solid:
    name: str
    points: np.ndarray  # within the unit ball
    triangles: np.ndarray
    edges: np.ndarray


def make_solid(name: str, points: np.ndarray, faces: list[list[int]]) -> Solid:
    """Each face must be a fan from its first corner."""
    points = points - points.mean(axis=0)
    points /= np.linalg.norm(points, axis=1).max()
    triangles = np.array([(f[0], f[i], f[i + 1]) for f in faces for i in range(1, len(f) - 1)])
    normals = defaultdict(list)
    for a, b, c in triangles:
        normal = np.cross(points[b] - points[a], points[c] - points[a])
        for side in (a, b), (b, c), (c, a):
            normals[min(side), max(side)].append(normal / np.linalg.norm(normal))
    edges = [side for side, n in normals.items() if len(n) != 2 or abs(n[0] @ n[1]) < 0.9999]
    return Solid(name, points, triangles, np.array(edges))


def read_off(path: Path) -> Solid:
    rows = [line.split() for line in path.read_text().splitlines()[1:] if line.strip()]
    count = int(rows[0][0])
    faces = [[int(word) for word in row[1 : 1 + int(row[0])]] for row in rows[1 + count :]]
    return make_solid(path.stem, np.array(rows[1 : 1 + count], float), faces)


def camera(azimuth: float, elevation: float) -> np.ndarray:
    """Rows are the camera's axes: x right, y down, z ahead."""
    a, e = np.radians([azimuth, elevation])
    swing = [[np.cos(a), 0, np.sin(a)], [0, 1, 0], [-np.sin(a), 0, np.cos(a)]]
    tilt = [[1, 0, 0], [0, np.cos(e), -np.sin(e)], [0, np.sin(e), np.cos(e)]]
    return np.array(tilt) @ swing


def are_seen(places: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Whether the ray from each place to the camera misses every triangle."""
    origin, u, v = corners[:, 0], corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    area = u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]
    area[abs(area) < 1e-12] = np.nan
    x, y, z = (places[..., axis, None] - origin[:, axis] for axis in range(3))
    s, t = (x * v[:, 1] - y * v[:, 0]) / area, (y * u[:, 0] - x * u[:, 1]) / area
    inside = (s >= 0) & (t >= 0) & (s + t <= 1)
    return ~(inside & (z > s * u[:, 2] + t * v[:, 2] + 1e-7)).any(axis=-1)


def render(solid: Solid, azimuth: float, elevation: float) -> np.ndarray:
    """The visible segments, as pairs of complex numbers."""
    points = solid.points @ camera(azimuth, elevation).T
    corners = points[solid.triangles]
    starts, steps = points[solid.edges[:, 0]], np.diff(points[solid.edges], axis=1)[:, 0]
    along = np.linspace(0.003, 0.997, SAMPLES)
    seen = are_seen(starts[:, None] + along[:, None] * steps[:, None], corners)
    edge, sample = np.nonzero(np.diff(np.pad(seen, ((0, 0), (1, 1)))))
    cut = np.clip(sample, 0, 1).astype(float)
    inner = np.flatnonzero((sample > 0) & (sample < SAMPLES))
    low, high = along[sample[inner] - 1], along[sample[inner]]
    for _ in range(HALVINGS if inner.size else 0):
        cut[inner] = middle = (low + high) / 2
        places = starts[edge[inner]] + middle[:, None] * steps[edge[inner]]
        before = are_seen(places, corners) != seen[edge[inner], sample[inner]]
        low, high = np.where(before, middle, low), np.where(before, high, middle)
    ends = starts[edge] + cut[:, None] * steps[edge]
    return (ends[:, :2] @ [1, 1j]).reshape(-1, 2)


def disguise(segments: np.ndarray, noise: float, rng: np.random.Generator) -> np.ndarray:
    segments = segments + rng.normal(0, noise, (*segments.shape, 2)) @ [1, 1j]
    size = 10 ** rng.uniform(-2, 3)
    segments = size * (segments * np.exp(2j * np.pi * rng.random()) + rng.normal(0, 5, 2) @ [1, 1j])
    return rng.permuted(rng.permutation(segments), axis=1)


def write_drawings(
    path: Path, solids: list[Solid], each: int, noise: float, seed: int
) -> dict[str, tuple[str, float, float]]:
    """Writes a segment table, and returns each scene's object, azimuth and elevation."""
    rng, truth = np.random.default_rng(seed), {}
    with path.open("w") as out:
        out.write("scene,x1,y1,x2,y2\n")
        for solid in solids * each:
            scene = f"s{len(truth)}"
            viewpoint = rng.uniform(-180, 180), np.degrees(np.arcsin(rng.uniform(-1, 1)))
            truth[scene] = (solid.name, *viewpoint)
            for a, b in disguise(render(solid, *viewpoint), noise, rng):
                out.write(f"{scene},{a.real:.7g},{a.imag:.7g},{b.real:.7g},{b.imag:.7g}\n")
    return truth


def score(answers: str, truth: dict[str, tuple[str, float, float]]) -> dict[str, float]:
    right = [r for r in csv.DictReader(io.StringIO(answers)) if r["object"] == truth[r["scene"]][0]]
    return {
        "first": sum(row["rank"] == "1" for row in right) / len(truth),
        "listed": len(right) / len(truth),
        "detected": sum(row["detected"] == "1" for row in right) / len(truth),
    }


def run(*command: object) -> tuple[str, float, float]:
    """A command's output, its CPU seconds, and its peak memory in GiB."""
    with subprocess.Popen([*map(str, command), "--threads", "1"], stdout=subprocess.PIPE) as child:
        output = child.stdout.read().decode() if child.stdout else ""
        _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        sys.exit("dendex failed")
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dendex", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--each", type=int, default=30, help="drawings of each solid")
    parser.add_argument("--noise", type=float, default=0.005, help="standard deviation, in radii")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    solids = [read_off(path) for path in sorted(args.folder.rglob("*.off"))]
    with tempfile.TemporaryDirectory() as scratch:
        net, table = Path(scratch) / "solids.h5", Path(scratch) / "drawings.csv"
        started = time.monotonic()
        _, seconds, memory = run(args.dendex, "train", args.folder, "--out", net)
        print(
            f"training: {seconds:.0f} s of CPU, {time.monotonic() - started:.0f} s in all,", end=" "
        )
        print(f"{memory:.2f} GiB, a checkpoint of {net.stat().st_size / 2**30:.2f} GiB\n")
        truth = write_drawings(table, solids, args.each, args.noise, args.seed)
        print(
            "| rule | first choice | in the top five | detected | ms a scene |\n" + "|---" * 5 + "|"
        )
        for rule in "sum", "max-posterior":
            options = "--top", 5, "--set", f"learn.rule={rule}"
            answers, seconds, _ = run(args.dendex, "recognize", net, table, *options)
            shares = " | ".join(f"{share:.1%}" for share in score(answers, truth).values())
            print(f"| {rule} | {shares} | {1e3 * seconds / len(truth):.2f} |")


if __name__ == "__main__":
    main()
