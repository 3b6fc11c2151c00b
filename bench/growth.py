"""Times every command and Python call at a usual size and at ten times that, on one thread.

usage: growth.py DENDEX [PATTERN [TRIES]]

Prints Markdown. Times are CPU times, the least of 3 tries. A command's memory is its peak, and a
call's is how far it raises its process's peak. PATTERN picks rows.
"""

import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import dendex
import h5py  # noqa: F401 (or the first call that needs it would pay for it)
import numpy as np
import pandas as pd
import scipy.sparse  # noqa: F401 (likewise)
import tabletop
from PIL import Image, ImageDraw
from table1 import in_unit_disc, write_points

DENDEX = str(Path(sys.argv[1]).resolve())
PATTERN = sys.argv[2] if len(sys.argv) > 2 else ""
TRIES = int(sys.argv[3]) if len(sys.argv) > 3 else 3


def made_once(suffix):
    """Turns a function that writes to a path into one that gives the path, for each size."""

    def path_for(write, *size):
        path = Path(f"{write.__name__}{'-'.join(map(str, size))}{suffix}")
        if not path.exists():
            write(path, *size)
        return str(path)

    return lambda write: partial(path_for, write)


def points(count, each=10):
    return in_unit_disc(np.random.default_rng(count), count, each)


def array(count, each=10):
    return points(count, each).view(float).reshape(count, each, 2)


def run(line):
    subprocess.run([DENDEX, *line.split()], check=True, capture_output=True)


@made_once(".csv")
def objects(path, count, each=10):
    write_points(path, "object", "o", points(count, each))


@made_once(".csv")
def scenes(path, count, strays=7):
    rng = np.random.default_rng(1)
    clutter = in_unit_disc(rng, count, strays) * np.sqrt(strays / 7)
    shown = points(200)[rng.integers(200, size=count), :7]
    write_points(path, "scene", "s", np.hstack([shown, clutter]))


@made_once(".h5")
def net(path, count):
    run(f"train {objects(count)} --out {path}")


@made_once("")
def parts(path, count):
    path.mkdir()
    for part, shapes in enumerate(np.split(array(20 * count), count)):
        names = [f"o{part}-{i}" for i in range(20)]
        dendex.train(shapes, names, dendrite={"tile": 0.04}).save(path / f"{part}.h5")


@made_once("")
def tables(path, count):
    path.mkdir()
    for part, shape in enumerate(points(count)):
        write_points(path / f"{part}.csv", "object", f"o{part}-", shape[None])


@made_once("")
def wires(path, count):
    path.mkdir()
    for part, wire in enumerate(np.random.default_rng(1).random((count, 8, 3))):
        vertices = "".join(f"v {x} {y} {z}\n" for x, y, z in wire)
        (path / f"{part}.obj").write_text(vertices + "l 1 2 3 4 5 6 7 8\n")


@made_once("")
def scribbles(path, count):
    path.mkdir()
    for part, knots in enumerate(np.random.default_rng(1).uniform(10, 95, (count, 10))):
        image = Image.new("L", (105, 105), 255)
        ImageDraw.Draw(image).line(knots.tolist(), 0, 3)
        image.save(path / f"{part}.png")


@made_once(".h5")
def reader(path):
    run(f"train {scribbles(20)} --out {path}")


@made_once("")
def prisms(path, count):
    path.mkdir()
    for part, shake in enumerate(np.random.default_rng(1).normal(0, 0.1, (count, 5, 2))):
        tabletop.prism(list(tabletop.polygon(5) + shake), 1).write(path / f"{part}.obj")


@made_once(".h5")
def finder(path, count):
    run(f"train {prisms(count)} {PHOTOGRAPHS} --out {path}")


@made_once(".jpg")
def photograph(path, kilopixels):
    image, _ = tabletop.photograph(tabletop.TRIPOD, 1)
    width = round(np.sqrt(kilopixels * 4000 / 3))
    image.resize((width, width * 3 // 4)).save(path)


def searching(meshes, images=10, kilopixels=300):
    return f"recognize {finder(meshes)} {f'{photograph(kilopixels)} ' * images} --search"


def each_in(folder):
    return " ".join(map(str, sorted(Path(folder).iterdir())))


def experiment(steps, more=""):
    text = f"protocol: [{steps}]\n{more}"
    Path("config.yaml").write_text(text)
    return "run config.yaml --out out --force"


def test(trials, more=""):
    return f"test: {{trials: {trials}, visible: 7, clutter: 7, {more}}}"


def sweep(cells):
    return experiment(
        f"expose, {test(10)}", f"world: {{objects: 10}}\nsweep: {{seed: {[*range(cells)]}}}"
    )


def crossed(count):
    return experiment(f"expose, {test(1, 'cross: true')}", f"world: {{objects: {count}}}")


def repeated(times, steps):
    return experiment(
        f"expose, repeat: {{times: {times}, steps: [{steps}]}}", "world: {objects: 10}"
    )


def recorded(trials):
    return experiment(f"expose, record: {{probes: [units], population: 100}}, {test(trials)}")


OUT = "--out out.h5 --force"
PHOTOGRAPHS = f"--config {dendex.example('photographs')}"
RECORD = "record: {probes: [objects]}"
# What is timed, what grows, its usual size, and the command for a size.
COMMANDS = [
    ("train", "objects", 2000, lambda n: f"train {objects(n)} {OUT}"),
    ("train", "features of an object", 100, lambda n: f"train {objects(20, n)} {OUT}"),
    ("train", "tables", 500, lambda n: f"train {each_in(tables(n))} {OUT}"),
    ("train", "meshes", 10, lambda n: f"train {wires(n)} {OUT}"),
    ("train", "drawn images", 20, lambda n: f"train {scribbles(n)} {OUT}"),
    ("train", "meshes for photographs", 3, lambda n: f"train {prisms(n)} {PHOTOGRAPHS} {OUT}"),
    ("train --from", "objects", 2000, lambda n: f"train {objects(n)} --from {net(n)} {OUT}"),
    ("merge", "objects", 2000, lambda n: f"merge {net(n)} {net(n)} {OUT}"),
    ("merge", "networks", 50, lambda n: f"merge {each_in(parts(n))} {OUT}"),
    ("recognize", "scenes", 5000, lambda n: f"recognize {net(200)} {scenes(n)}"),
    ("recognize", "features in a scene", 300, lambda n: f"recognize {net(200)} {scenes(10, n)}"),
    ("recognize", "objects", 2000, lambda n: f"recognize {net(n)} {objects(2000)}"),
    ("recognize --top", "ranks", 20, lambda n: f"recognize {net(2000)} {scenes(2000)} --top {n}"),
    ("recognize --search", "scenes", 5000, lambda n: f"recognize {net(200)} {scenes(n)} --search"),
    (
        "recognize --search",
        "features in a scene",
        300,
        lambda n: f"recognize {net(200)} {scenes(10, n)} --search",
    ),
    (
        "recognize --search",
        "drawn images",
        50,
        lambda n: f"recognize {reader()} {scribbles(n)} --search",
    ),
    ("recognize --search", "photographs", 10, lambda n: searching(3, images=n)),
    (
        "recognize --search",
        "kilopixels in a photograph",
        1000,
        lambda n: searching(3, kilopixels=n),
    ),
    ("recognize --search", "meshes for photographs", 3, searching),
    ("inspect", "objects", 2000, lambda n: f"inspect {net(n)}"),
    ("inspect --object", "objects", 2000, lambda n: f"inspect {net(n)} --object o1"),
    ("inspect --unit", "objects", 2000, lambda n: f"inspect {net(n)} --unit 1"),
    ("inspect INPUT", "features in a scene", 20, lambda n: f"inspect {net(200)} {scenes(1, n)}"),
    (
        "run",
        "presentations",
        20,
        lambda n: experiment(f"expose: {{presentations: {n}, noise: 0.01}}"),
    ),
    ("run", "trials", 5000, lambda n: experiment(f"expose, {test(n)}")),
    ("run", "conditions", 1000, crossed),
    ("run", "tests", 500, lambda n: repeated(n, test(1))),
    ("run", "rounds of exposure", 50, lambda n: repeated(n, "expose: {noise: 0.01}")),
    (
        "run",
        "trials of a gate",
        500,
        lambda n: experiment(f"expose: {{presentations: 2}}, gate: {{trials: {n}, folds: 2}}"),
    ),
    ("run", "recorded trials", 300, recorded),
    ("run", "recorded tests", 100, lambda n: repeated(n, f"{RECORD}, {test(1)}")),
    ("run", "sweep cells", 50, sweep),
]


def on_net(action):
    return lambda n: partial(action, dendex.load(net(n)))


def on_scenes(action, strays=False):
    def prepare(n):
        shown = dendex.Scenes(scenes(1, n) if strays else scenes(n))
        return partial(action, dendex.load(net(200)), shown)

    return prepare


def on_run(action, command):
    def prepare(n):
        run(command(n))
        return partial(action, dendex.Run("out"))

    return prepare


def merging(n):
    first, *others = map(dendex.load, each_in(parts(n)).split())
    return lambda: first.merge(*others)


# The same, with a function that prepares the call for a size.
CALLS = [
    ("Scenes(array)", "scenes", 20_000, lambda n: partial(dendex.Scenes, array(n))),
    ("Scenes(list)", "scenes", 20_000, lambda n: partial(dendex.Scenes, list(array(n)))),
    ("Scenes(frame)", "scenes", 20_000, lambda n: partial(dendex.Scenes, pd.read_csv(scenes(n)))),
    (
        "Scenes.from_images",
        "drawn images",
        1000,
        lambda n: partial(dendex.Scenes.from_images, np.ones((n, 105, 105), np.uint8)),
    ),
    ("look", "drawn images", 200, lambda n: partial(dendex.load(reader()).look, scribbles(n))),
    ("scenes.to_frame", "scenes", 20_000, on_scenes(lambda _, shown: shown.to_frame())),
    ("list(scenes)", "scenes", 2000, on_scenes(lambda _, shown: list(shown))),
    ("train", "objects", 2000, lambda n: partial(dendex.train, array(n), range(n))),
    ("load", "objects", 2000, lambda n: partial(dendex.load, net(n))),
    ("save", "objects", 2000, on_net(lambda net: net.save("out.h5"))),
    ("expose", "objects known", 2000, on_net(lambda net: net.expose(array(200), range(200)))),
    ("merge", "networks", 50, merging),
    ("forget", "objects", 2000, on_net(lambda net: net.forget(0.5))),
    (
        "lesion, set, heal",
        "objects",
        2000,
        on_net(lambda net: net.lesion(units=1, selectivity=0.9).set(learn={"gate": 2}).heal()),
    ),
    ("recognize", "scenes", 5000, on_scenes(lambda net, shown: net.recognize(shown))),
    (
        "record",
        "scenes",
        300,
        on_scenes(lambda net, shown: net.record(shown, "units", population=100)),
    ),
    ("explain", "features in a scene", 20, on_scenes(lambda net, shown: net.explain(shown), True)),
    (
        "inspect, inspect_object, inspect_unit",
        "objects",
        2000,
        on_net(lambda net: (net.inspect(), net.inspect_object("o1"), net.inspect_unit(1))),
    ),
    ("weights", "objects", 2000, on_net(lambda net: net.weights())),
    (
        "run",
        "trials",
        5000,
        lambda n: partial(dendex.run, {"protocol": ["expose", {"test": {"trials": n}}]}),
    ),
    (
        "run.trials",
        "trials",
        5000,
        on_run(lambda run: run.trials, lambda n: experiment(f"expose, {test(n)}")),
    ),
    ("run.conditions", "conditions", 1000, on_run(lambda run: run.conditions, crossed)),
    ("run.tests", "sweep cells", 50, on_run(lambda run: run.tests, sweep)),
    (
        "run.recording",
        "recorded trials",
        300,
        on_run(lambda run: run.recording()["units"], recorded),
    ),
]


def time_command(line_for, size):
    # A child of this process would inherit its peak.
    words = ["time", "-f", "%M", DENDEX, *line_for(size).split(), "--threads", "1"]
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    said = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(said)
    return usage.ru_utime + usage.ru_stime, int(said.split()[-1]) / 1024


def peak_mebibytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def time_here(row, size):
    with dendex.options(threads=1):
        action = CALLS[row][3](size)
        Path("/proc/self/clear_refs").write_text("5")
        peak, start = peak_mebibytes(), time.process_time()
        action()
        return time.process_time() - start, peak_mebibytes() - peak


def time_call(row, size):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(time_here, (row, size))


def print_row(name, growing, size, measure):
    if not re.search(PATTERN, f"{name} {growing}"):
        return
    (seconds, memory), (more_seconds, more_memory) = (
        min(measure(n) for _ in range(TRIES)) for n in (size, 10 * size)
    )
    print(
        f"| `{name}` | {size:,} {growing} | {1e3 * seconds:,.0f} | {1e3 * more_seconds:,.0f} "
        f"| {more_seconds / seconds:.1f} | {memory:,.0f} | {more_memory:,.0f} |",
        flush=True,
    )


def main():
    print("| | usual size | ms | at ten times | ratio | MiB | at ten times |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder, dendex.options(threads=1):
        os.chdir(folder)
        for name, growing, size, line_for in COMMANDS:
            print_row(f"dendex {name}", growing, size, partial(time_command, line_for))
        for row, (name, growing, size, _) in enumerate(CALLS):
            print_row(name, growing, size, partial(time_call, row))


if __name__ == "__main__":
    main()
