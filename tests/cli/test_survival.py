"""Kills, full disks, flipped bits and lack of memory lose nothing, and mislead no one.

`make survive` runs these at their full counts.
"""

import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import h5py
import pytest
import tabletop
from harness import CONFIGS, Task, command, dendex, files_in, write_config

THOROUGH = bool(os.environ.get("DENDEX_THOROUGH"))
RUN = """
world: {objects: 6}
protocol:
- expose: {presentations: 2}
- record: {probes: [units], population: 3}
- lesion: {objects: [o1]}
- test: {trials: 2, search: true, clutter: [0, 3]}
"""
GATE = """
world: {objects: 3}
protocol: [expose: {presentations: 2}, gate: {folds: 2, trials: 4, among: [1]}, forget]
"""
WRITERS = {
    "train": "train ../b.csv --out net.h5 --force",
    "from": "train ../b.csv --from net.h5 --out net.h5 --force",
    "merge": "merge net.h5 net.h5 --out net.h5 --force",
    "run": "run ../run.yaml --out . --force --set seed=2",
    "sweep": "run ../run.yaml --out . --force --set sweep.seed=[2,3]",
}


def count(quick, full):
    return full if THOROUGH else quick


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    source = Path(__file__).with_name("faults.c")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library], check=True)
    return library


def attempt(line, folder=".", **options):
    words = command(*line.split(), "--threads", 1)
    return subprocess.run(words, cwd=folder, capture_output=True, timeout=300, **options)


class Faulty:
    """A command, run in copies of the folder `start`."""

    def __init__(self, line, faults):
        self.line, self.faults = line, faults
        self.before = files_in("start")
        self.reset()
        began = time.perf_counter()
        self.done = attempt(line, "work", check=True)
        self.seconds = time.perf_counter() - began
        self.after = files_in("work")

    def reset(self):
        shutil.rmtree("work", ignore_errors=True)
        shutil.copytree("start", "work")

    def run(self, fault, at=None):
        settings = {"LD_PRELOAD": str(self.faults), "FAULT": fault}
        settings |= {} if at is None else {"FAULT_AT": str(at)}
        return attempt(self.line, "work", env=os.environ | settings)

    def moments(self, fault, most):
        """A seeded sample of the calls that can go wrong."""
        self.reset()
        calls = int(re.search(rb"calls: (\d+)", self.run(fault).stderr)[1])
        assert calls > 5
        return random.Random(1).sample(range(calls), min(calls, most))

    def kill_after(self, seconds):
        words = command(*self.line.split())
        quiet = subprocess.DEVNULL
        with subprocess.Popen(words, cwd="work", stdout=quiet, stderr=quiet) as process:
            time.sleep(seconds)
            process.kill()
        return process.returncode

    def check_nothing_is_lost(self):
        """The old outputs are whole or the new ones are, in place or set aside."""
        now = files_in("work")
        assert any(
            all(held in (now.get(n), now.get(f"replaced/{n}")) for n, held in outputs.items())
            for outputs in (self.before, self.after)
        ), sorted(now)


@pytest.fixture
def writer(request, faults):
    Task(".", objects=12, scenes=5, seed=2).train.rename("b.csv")
    Path("start").mkdir()
    if WRITERS[request.param].startswith("run"):
        dendex("run", write_config(RUN, "run.yaml"), "--out", "start")
    else:
        dendex("train", Task(".", objects=12, scenes=5).train, "--out", "start/net.h5")
    return Faulty(WRITERS[request.param], faults)


each_writer = pytest.mark.parametrize("writer", WRITERS, indirect=True)


@each_writer
def test_a_kill_between_any_two_writes_loses_nothing(writer):
    moments = writer.moments("kill", count(8, 1000))
    for moment in moments:
        writer.reset()
        assert writer.run("kill", moment).returncode == -signal.SIGKILL
        writer.check_nothing_is_lost()
        writer.run("kill", moment // 2 + 20)
        if "net.h5" not in writer.line:
            writer.check_nothing_is_lost()
        attempt(writer.line, "work", check=True)
        assert files_in("work").keys() == writer.after.keys()
    print(f"{len(moments)} kills between writes")


@each_writer
def test_kills_at_random_moments_lose_nothing_and_leave_no_litter(writer):
    rng, kills = random.Random(2), 0
    while kills < count(4, 40):
        for name, held in writer.before.items() if "net.h5" in writer.line else ():
            Path("work", name).write_bytes(held)
        kills += writer.kill_after(rng.uniform(0, writer.seconds)) == -signal.SIGKILL
        now = files_in("work")
        if "net.h5" in writer.line:
            writer.check_nothing_is_lost()
        else:
            kept = now.get("results.json", now.get("replaced/results.json"))
            assert kept == writer.after["results.json"]
        assert sum(name.endswith(".draft") for name in now) <= 1
    attempt(writer.line, "work", check=True)
    assert files_in("work").keys() == writer.after.keys()
    print(f"{kills} kills by the clock")


@each_writer
def test_a_full_disk_leaves_the_last_good_files(writer):
    moments = writer.moments("disk", count(8, 1000))
    for moment in moments:
        writer.reset()
        done = writer.run("disk", moment)
        assert done.returncode in (0, 1), done.stderr
        assert files_in("work") == writer.after if not done.returncode else b"space" in done.stderr
        writer.check_nothing_is_lost()
        assert not list(Path("work").rglob("*.draft"))
    print(f"{len(moments)} full disks")


def test_every_result_is_synced_before_the_journal_goes(faults):
    settings = os.environ | {"LD_PRELOAD": str(faults), "FAULT": "trace"}
    calls = dendex("run", write_config(RUN), "--out", "out", env=settings).stderr.splitlines()
    before = {call.removesuffix(".dendex.draft") for call in calls[: calls.index("unlink journal")]}
    assert before >= {f"fsync {name}" for name in [*files_in("out"), "out", Path.cwd().name]}


@each_writer
@pytest.mark.parametrize("setting", ["FAULT=locks", "HDF5_USE_FILE_LOCKING=TRUE"])
def test_it_saves_without_locks_and_with_those_of_hdf5(writer, setting):
    writer.reset()
    settings = dict([setting.split("=")], LD_PRELOAD=str(writer.faults))
    attempt(writer.line, "work", env=os.environ | settings, check=True)
    assert files_in("work") == writer.after


def test_a_move_that_was_cut_short_is_finished():
    dendex("run", write_config(RUN), "--out", "out")
    before = files_in("out")
    Path("out/replaced").mkdir()
    for name in ("results.json", "network.h5"):
        Path("out", name).rename(Path("out/replaced", name))
    dendex("run", "config.yaml", "--out", "out", "--force", sets=["expose.toward=x"], status=1)
    assert files_in("out") == before


def test_a_file_named_like_a_snapshot_is_not_lost_unasked(table1):
    Path("out").mkdir()
    shutil.copy(table1.net, "out/snapshot-1.h5")
    words = ("run", write_config("protocol: [load: out/snapshot-1.h5]"), "--out", "out")
    assert "--force" in dendex(*words, status=1).stderr
    assert "is an input" in dendex(*words, "--force", status=1).stderr
    assert files_in("out") == {"snapshot-1.h5": table1.net.read_bytes()}


def test_training_can_go_on_from_a_draft(table1):
    shutil.copy(table1.net, "net.h5.dendex.draft")
    dendex("merge", "net.h5.dendex.draft", "--out", "net.h5")
    assert files_in(".") == {"net.h5": table1.net.read_bytes()}


def test_a_flipped_bit_is_refused_or_changes_no_answer():
    task = Task(".", objects=12, scenes=24).trained()
    lines = ["recognize net.h5 test.csv --top 3", "inspect net.h5 --object o1 --json"]
    sound, wanted = task.net.read_bytes(), [attempt(line).stdout for line in lines]
    # Most of a small checkpoint is the filter's zeros, and HDF5's structures are what is not.
    places = [range(len(sound)), [at for at, byte in enumerate(sound) if byte]]
    rng, outcomes = random.Random(3), Counter()
    for flip in range(count(30, 1000)):
        flipped = bytearray(sound)
        flipped[rng.choice(places[flip % 4 > 0])] ^= 1 << rng.randrange(8)
        task.net.write_bytes(flipped)
        for line, answer in zip(lines, wanted, strict=True):
            done = attempt(line)
            refused = done.returncode == 1 and b"net.h5" in done.stderr and not done.stdout
            assert refused or (done.returncode, done.stdout) == (0, answer), (flip, done.stderr)
        outcomes["refused" if refused else "harmless"] += 1
    assert outcomes["refused"] > outcomes["harmless"]
    print(dict(outcomes))


def test_truncated_and_foreign_files_are_told_apart(table1):
    def refusal(path):
        return dendex("inspect", path, status=1).stderr

    Path("half.h5").write_bytes(table1.net.read_bytes()[:100_000])
    assert "half.h5: not a dendex checkpoint, or a truncated" in refusal("half.h5")
    assert "train.csv: not a dendex checkpoint" in refusal(table1.train)
    assert "not a plain file" in refusal(".")
    with h5py.File("other.h5", "w") as file:
        file["x"] = [1, 2]
    assert "other.h5: not a dendex checkpoint" in refusal("other.h5")
    dendex("run", write_config(RUN), "--out", "out")
    assert "recording.h5: not a dendex checkpoint" in refusal("out/recording.h5")


SMALL_PHOTOGRAPHS = (
    f"--config {CONFIGS}/photographs.yaml --set views.count=20 --set learn.clutter=0"
)
ALLOCATORS = {
    "train": "train ../train.csv --out new.h5",
    "meshes": f"train {CONFIGS}/solids/meshes --out new.h5 --set views.count=3",
    "merge": "merge net.h5 net.h5 --out new.h5",
    "recognize": "recognize net.h5 ../test.csv --top 2",
    "search": "recognize net.h5 ../test.csv --search",
    "network": "inspect net.h5 --json",
    "object": "inspect net.h5 --object o1 --top 2 --json",
    "scene": "inspect net.h5 ../test.csv --json",
    "run": "run ../run.yaml --out out --json",
    "sweep": "run ../run.yaml --out out --json --set sweep.seed=[1]",
    "gate": "run ../gate.yaml --out out --json",
    "text": "inspect net.h5 --object o1 --top 2",
    "drawing": "train ../photo.png --out new.h5 --set warp.copies=1",
    "chains": f"train ../solid.obj {SMALL_PHOTOGRAPHS} --out new.h5",
    "photograph": "recognize ../solid.h5 ../photo.png --search --camera 548,542,339,235",
}


@pytest.mark.parametrize("name", ALLOCATORS)
def test_a_failed_allocation_gives_an_error_or_the_same_result(name, faults):
    Path("start").mkdir()
    dendex("train", Task(".", objects=3, scenes=2).train, "--out", "start/net.h5")
    write_config(RUN, "run.yaml")
    write_config(GATE, "gate.yaml")
    if re.search("photo|solid", ALLOCATORS[name]):
        tabletop.photograph(tabletop.TRIPOD, 1)[0].save("photo.png")
        mesh = tabletop.TRIPOD.write(Path("solid.obj"))
        dendex("train", mesh, *SMALL_PHOTOGRAPHS.split(), "--out", "solid.h5")
    faulty = Faulty(ALLOCATORS[name], faults)
    moments = faulty.moments("memory", count(10, 400))
    for moment in moments:
        faulty.reset()
        done = faulty.run("memory", moment)
        if done.returncode:
            assert done.returncode == 1 and b"memory" in done.stderr, (moment, done.stderr)
        else:
            assert done.stdout == faulty.done.stdout, moment
            assert files_in("work") == faulty.after, moment
    print(f"{len(moments)} failed allocations")


def within(mebibytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (int(mebibytes * 2**20),) * 2)


def least_memory(line):
    """To a quarter of a mebibyte."""
    low, high = 0, 4096
    while high - low > 0.25:
        middle = (low + high) / 2
        done = subprocess.run(command(line), capture_output=True, preexec_fn=within(middle))
        low, high = (middle, high) if done.returncode else (low, middle)
    return high


@pytest.mark.parametrize("line", ["train train.csv --out new.h5 --force", "inspect net.h5"])
def test_a_limit_on_memory_gives_an_error_or_the_same_result(line):
    Task(".", objects=300, scenes=1).trained()
    least, statuses = least_memory("--version"), Counter()
    for step in range(count(12, 200)):
        done = attempt(line, preexec_fn=within(least + 60 * (step / count(12, 200)) ** 2))
        assert done.returncode == 0 or (done.returncode == 1 and b"memory" in done.stderr), done
        statuses[done.returncode] += 1
    assert statuses[0] and statuses[1]
    assert not Path("new.h5").exists() or Path("new.h5").read_bytes() == Path("net.h5").read_bytes()


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("world: {objects: 1e8}\nprotocol: [test]", "lower world.objects"),
        ("protocol: [test, expose: {presentations: 1e5}]", "lower its presentations"),
        ("protocol: [repeat: {times: 1e5, steps: [expose, test]}]", "its repeats"),
        ("world: {objects: 3e5}\nprotocol: [expose]", "training needs at least"),
        (
            "dendrite: {wiring: random, sizes: 3, units: 4e6, branches: 10}\nprotocol: [test]",
            "random wiring needs at least",
        ),
    ],
)
def test_a_protocol_that_cannot_fit_is_refused_before_it_starts(text, advice):
    done = dendex("run", write_config(text), "--out", "out", status=1, preexec_fn=within(2000))
    assert advice in done.stderr and not files_in("out")
