#!/usr/bin/env python3
"""Drawings and silhouettes, learned with no config and recognised on one thread.

    digits             opencv-doc's digits, from 1, 10 and 100 examples, over ten random draws
    lines ZIP          Omniglot's drawings, turned, resized, framed, or four at once
    clutter FOLDER...  what cluttered_shapes.py has written
    hough FOLDER       OpenCV's GeneralizedHoughGuil on the same, told which object is there

Times are of the CPU, for the whole command, and so include reading the network and the images.
"""

import argparse
import csv
import io
import random
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
from omniglot import processor_seconds
from PIL import Image, ImageDraw

DIGITS = "/usr/share/doc/opencv-doc/examples/data/digits.png"
# With its default thresholds, the Hough transform gives no answer at all.
VOTES = {"AngleThresh": 50, "ScaleThresh": 5, "PosThresh": 2}
Rows = list[dict[str, str]]


class Network:
    def __init__(self, args: argparse.Namespace, folder: Path, training: Path) -> None:
        self.dendex, self.path = args.dendex, folder / "net.h5"
        config = ["--config", args.config] if args.config else []
        self.training = self.call("train", training, *config, "--out", self.path, "--force")[1]

    def call(self, *words: object) -> tuple[Rows, float]:
        start, command = processor_seconds(), [self.dendex, *map(str, words), "--threads", "1"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        return list(csv.DictReader(io.StringIO(done.stdout))), processor_seconds() - start

    def recognize(self, scenes: Path, *options: object) -> tuple[Rows, float]:
        """The answers, and the milliseconds for each scene."""
        rows, seconds = self.call("recognize", self.path, scenes, *options)
        return rows, 1000 * seconds / len({row["scene"] for row in rows})


def save(image: Image.Image, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


def digits(args: argparse.Namespace, folder: Path) -> None:
    sheet = np.array(Image.open(DIGITS)).reshape(50, 20, 100, 20).swapaxes(1, 2)
    images = sheet.reshape(10, 500, 20, 20)
    for examples in 1, 10, 100:
        results = []
        for draw in range(args.draws):
            rng, own = np.random.default_rng(draw), folder / f"{examples}_{draw}"
            for digit in range(10):
                for i, image in enumerate(rng.permutation(images[digit])[: examples + 100]):
                    place = f"training/d{digit}" if i < examples else "test"
                    save(Image.fromarray(image), own / place / f"d{digit}_{i}.pgm")
            net = Network(args, folder, own / "training")
            rows, ms = net.recognize(own / "test", "--search")
            results.append(
                [np.mean([r["object"] == r["scene"][:2] for r in rows]), ms, net.training]
            )
        right, ms, training = np.mean(results, axis=0)
        print(f"{examples:3} examples: {right:.1%} right, {ms:.2f} ms; {training:.2f} s to train")


def posed(image: Image.Image, turn: float = 0, scale: float = 1) -> Image.Image:
    image = image.resize((round(image.width * scale),) * 2, Image.Resampling.BILINEAR)
    return image.rotate(turn, Image.Resampling.BILINEAR, expand=True, fillcolor=255)


def framed(image: Image.Image) -> Image.Image:
    page = Image.new("L", (image.width + 30, image.height + 30), 255)
    page.paste(image, (15, 15))
    ImageDraw.Draw(page).rectangle((8, 8, page.width - 9, page.height - 9), outline=0, width=2)
    return page


def together(images: list[Image.Image]) -> Image.Image:
    side = max(image.width for image in images)
    page = Image.new("L", (2 * side, 2 * side), 255)
    for i, image in enumerate(images):
        page.paste(image, (i % 2 * side, i // 2 * side))
    return page


def lines(args: argparse.Namespace, folder: Path) -> None:
    """It learns one drawing of each of 100 characters, and never sees the rest."""
    rng = random.Random(1)
    with zipfile.ZipFile(args.paths[0]) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith("_01.png"))
        names = names or sorted(n for n in archive.namelist() if "/training/c" in n)[:200]
        rng.shuffle(names)
        drawings = [Image.open(archive.open(name)).convert("L") for name in names]
    learned, strangers = drawings[:100], drawings[100:]
    for i, image in enumerate(learned):
        save(image, folder / "training" / f"c{i}.png")
    net = Network(args, folder, folder / "training")

    def anyhow(image: Image.Image) -> Image.Image:
        return posed(image, rng.uniform(0, 360), 2 ** rng.uniform(-0.5, 1))

    ways = {
        "turned": (1, lambda shown: posed(shown[0], rng.uniform(0, 360))),
        "resized": (1, lambda shown: posed(shown[0], scale=2 ** rng.uniform(-1, 1.5))),
        "framed": (1, lambda shown: framed(shown[0])),
        "four at once": (4, together),
        "all three": (1, lambda shown: framed(anyhow(shown[0]))),
        "four, turned and resized": (4, lambda shown: together(list(map(anyhow, shown)))),
    }
    for way, (count, show) in ways.items():
        for i in range(0, len(learned), count):
            save(show(learned[i : i + count]), folder / way / f"s{i}.png")
        rows, ms = net.recognize(folder / way, "--search", "--top", count)
        right = {
            row["object"]: row["detected"] == "1"
            for row in rows
            if row["object"] and 0 <= int(row["object"][1:]) - int(row["scene"][1:]) < count
        }
        print(f"{way:26} {len(right)}% found, {sum(right.values())}% detected, {ms:.1f} ms")
    for i, image in enumerate(strangers):
        save(framed(anyhow(image)), folder / "strangers" / f"s{i}.png")
    rows, _ = net.recognize(folder / "strangers", "--search")
    print(f"never learned: {sum(row['detected'] == '1' for row in rows)} of {len(rows)} detected")


def targets_in(task: Path) -> dict[str, dict[str, str]]:
    with open(task / "truth.csv") as file:
        return {row["scene"]: row for row in csv.DictReader(file) if row["role"] == "target"}


def clutter(args: argparse.Namespace, folder: Path) -> None:
    for task in args.paths:
        net, truth = Network(args, folder, task / "training"), targets_in(task)
        print(f"{task.name}: {net.training:.1f} s to train, {net.path.stat().st_size >> 20} MiB")
        for way, options in ("full pass", []), ("search", ["--search"]):
            rows, ms = net.recognize(task / "scenes", *options)
            learned = np.array([truth[row["scene"]]["learned"] == "1" for row in rows])
            right = np.array([row["object"] == truth[row["scene"]]["object"] for row in rows])
            detected = np.array([row["detected"] == "1" for row in rows])
            print(
                f"  {way:9} {right[learned].mean():.1%} first,",
                f"{(right & detected)[learned].mean():.1%} detected,",
                f"{detected[~learned].mean():.1%} of the others detected, {ms:.1f} ms",
            )


def hough(args: argparse.Namespace, _: Path) -> None:
    import cv2

    cv2.setNumThreads(1)
    task, found, seconds = args.paths[0], [], []
    for scene, row in list(targets_in(task).items())[: 2 * args.draws : 2]:
        guil = cv2.createGeneralizedHoughGuil()
        for name, value in {"MinScale": 0.5, "MaxScale": 2, "MinDist": 20, **VOTES}.items():
            getattr(guil, f"set{name}")(value)
        view = cv2.imread(str(task / "training" / f"{row['object']}.png"), cv2.IMREAD_GRAYSCALE)
        guil.setTemplate(view)
        image = cv2.imread(str(task / "scenes" / f"{scene}.png"), cv2.IMREAD_GRAYSCALE)
        start = time.process_time()
        places, votes = guil.detect(image)
        seconds.append(time.process_time() - start)
        turn = float(row["scale"]) * np.exp(1j * np.radians(float(row["rotation"])))
        centre = complex(float(row["x"]), float(row["y"])) + turn * (len(view) - 1) * (0.5 + 0.5j)
        found.append(
            places is not None
            and abs(complex(*places[0, votes[0, :, 0].argmax(), :2]) - centre) < 10
        )
    print(f"{sum(found)} of {len(found)} found, {1000 * np.mean(seconds):.0f} ms")


def main() -> None:
    tasks = {task.__name__: task for task in (digits, lines, clutter, hough)}
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("dendex")
    parser.add_argument("task", choices=tasks)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--draws", type=int, default=10, help="of digits, or of scenes for hough")
    parser.add_argument("--config")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tasks[args.task](args, Path(folder))


if __name__ == "__main__":
    main()
