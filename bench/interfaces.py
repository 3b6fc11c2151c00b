"""Times one batch through Python and through the command line, on one thread.

usage: interfaces.py DENDEX [SCENES]

Both answer the scenes of table1.py from one checkpoint. Each figure is the least CPU time of
several tries, taken in turn, less that of a one-scene batch, so that start-up is left out.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import dendex
import pandas as pd

TRIES = 7


def cpu_seconds(action):
    def now():
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    before = now()
    action()
    return now() - before


def ways_to_answer(binary, checkpoint, table, search):
    frame = pd.read_csv(table)
    array = frame[["x", "y"]].to_numpy().reshape(frame["scene"].nunique(), -1, 2)
    words = [binary, "recognize", checkpoint, table, "--threads", "1", *["--search"] * search]

    def python(source):
        return lambda: dendex.load(checkpoint).recognize(source, search=search)

    return {
        "command line": lambda: subprocess.run(words, stdout=subprocess.DEVNULL, check=True),
        "Python, file": python(table),
        "Python, frame": python(frame),
        "Python, array": python(array),
    }


def race(binary, folder, scenes, search):
    ways = [
        ways_to_answer(binary, folder / "net.h5", folder / name, search)
        for name in ("test.csv", "one.csv")
    ]
    tries = [
        {(size, way): cpu_seconds(action) for size in (0, 1) for way, action in ways[size].items()}
        for _ in range(TRIES)
    ]
    least = pd.DataFrame(tries).min()
    seconds = {way: least[0, way] - least[1, way] for way in ways[0]}
    for way, taken in seconds.items():
        print(
            f"{'search' if search else 'full pass':10} {way:14} {1e6 * taken / scenes:7.1f} µs a "
            f"scene {taken / seconds['command line']:6.2f}"
        )


def main(binary, scenes=50_000):
    with tempfile.TemporaryDirectory() as name, dendex.options(threads=1):
        folder = Path(name)
        generator = Path(__file__).with_name("table1.py")
        subprocess.run([sys.executable, generator, folder, "--scenes", str(scenes)], check=True)
        frame = pd.read_csv(folder / "test.csv")
        frame[frame["scene"] == frame["scene"][0]].to_csv(folder / "one.csv", index=False)
        dendex.train(folder / "train.csv").save(folder / "net.h5")
        for search in (False, True):
            race(binary, folder, int(scenes), search)


if __name__ == "__main__":
    main(*sys.argv[1:])
