#!/usr/bin/env python3
"""One-shot learning of handwritten characters (Lake, Salakhutdinov and Tenenbaum 2015).

DATA holds Omniglot's all_runs.zip, the 20 published runs, and images_background_small1.zip, from
which --background draws runs like them. Choose settings on those, never on the published ones.
"""

import argparse
import csv
import io
import os
import random
import subprocess
import tempfile
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

WAYS = 20


@dataclass
class Run:
    training: Path
    test: Path
    truth: dict[str, str]  # each test image's object


def published_runs(data: Path, folder: Path) -> list[Run]:
    with zipfile.ZipFile(data / "all_runs.zip") as archive:
        archive.extractall(folder)
    runs = []
    for labels in sorted(folder.glob("run*/class_labels.txt")):
        pairs = (map(Path, line.split()) for line in labels.read_text().splitlines())
        truth = {test.stem: training.stem for test, training in pairs}
        runs.append(Run(labels.parent / "training", labels.parent / "test", truth))
    return runs


def draw_run(alphabet: Path, folder: Path, examples: int, rng: random.Random) -> Run:
    """As in the published runs, one person draws all the test images, and others the examples."""
    characters = rng.sample(sorted(alphabet.iterdir()), WAYS)
    tester, *teachers = rng.sample(range(20), 1 + examples)
    run = Run(folder / "training", folder / "test", {c.name: c.name for c in characters})
    run.test.mkdir(parents=True)
    for character in characters:
        images = sorted(character.glob("*.png"))
        (run.test / f"{character.name}.png").hardlink_to(images[tester])
        (run.training / character.name).mkdir(parents=True)
        for teacher in teachers:
            (run.training / character.name / images[teacher].name).hardlink_to(images[teacher])
    return run


def background_runs(data: Path, folder: Path, count: int, examples: int) -> list[Run]:
    with zipfile.ZipFile(data / "images_background_small1.zip") as archive:
        archive.extractall(folder)
    alphabets = sorted((folder / "images_background_small1").iterdir())
    return [
        draw_run(alphabets[i % len(alphabets)], folder / f"run{i}", examples, random.Random(i))
        for i in range(count)
    ]


def processor_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(
    dendex: str, runs: list[Run], options: list[str], net: Path, config: str = ""
) -> dict[str, float]:
    """Shares of the test images, and seconds of CPU in all."""
    counts: Counter[str] = Counter()
    seconds: dict[str, float] = {}
    chosen = ["--config", config] if config else []

    def call(task: str, *words: object) -> list[dict[str, str]]:
        start = processor_seconds()
        done = subprocess.run([dendex, *map(str, words), *options], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        seconds[f"{task}, s"] = seconds.get(f"{task}, s", 0) + processor_seconds() - start
        return list(csv.DictReader(io.StringIO(done.stdout)))

    for number, run in enumerate(runs):
        call("training", "train", run.training, *chosen, "--out", net, "--force")
        ways = {
            "full pass": [],
            "search": ["--search", "--top", 2],
            "maximum posterior": ["--set", "learn.rule=max-posterior"],
        }
        rows = {way: call(way, "recognize", net, run.test, *words) for way, words in ways.items()}
        for way, answers in rows.items():
            right = sum(r["rank"] == "1" and r["object"] == run.truth[r["scene"]] for r in answers)
            counts[f"{way}, error"] += len(run.truth) - right
        for scene, truth in run.truth.items():
            answers = [row for row in rows["search"] if row["scene"] == scene]
            counts["hits"] += answers[0]["object"] == truth and answers[0]["detected"] == "1"
            # This would have been the answer if the right character had not been learned.
            rival = next(row for row in answers if row["object"] != truth)
            counts["false alarms, same alphabet"] += rival["detected"] == "1"
        strangers = call("strangers", "recognize", net, runs[number - 2].test, "--search")
        counts["false alarms, another run"] += sum(row["detected"] == "1" for row in strangers)
    del seconds["strangers, s"]
    return {name: count / (WAYS * len(runs)) for name, count in counts.items()} | seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dendex")
    parser.add_argument("data", type=Path)
    parser.add_argument("--background", type=int, metavar="RUNS")
    parser.add_argument("--examples", type=int, default=1, help="of each background character")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--config", default="")
    parser.add_argument("--threads", default="1")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if args.background:
            runs = background_runs(args.data, folder, args.background, args.examples)
        else:
            runs = published_runs(args.data, folder)
        results = []
        for seed in range(1, args.seeds + 1):
            sets = [word for pair in [f"seed={seed}", *args.set] for word in ("--set", pair)]
            options = ["--threads", args.threads, *sets]
            results.append(measure(args.dendex, runs, options, folder / "net.h5", args.config))
    for name in results[0]:
        style = "7.2f" if name.endswith(", s") else "7.2%"
        print(f"{name:28}", *(format(result[name], style) for result in results))


if __name__ == "__main__":
    main()
