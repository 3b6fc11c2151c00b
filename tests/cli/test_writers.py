"""Writers that meet at one file or folder lose nothing, and replace only what they may."""

import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import h5py
import pytest
from harness import command, dendex, files_in, write_config

TABLE = "object,x,y\na,0,0\na,4,1\na,2,5\na,7,6\na,1,8\n"
RUN = "world: {objects: 5}\nprotocol: [expose, test: {trials: 2}]\n"
SWEEP = RUN + "sweep: {seed: [1, 2]}"
ENDLESS = ("--set", "test.trials=1e9", "--threads", 1)


@pytest.fixture(autouse=True)
def table(in_scratch_folder):
    Path("a.csv").write_text(TABLE)


@contextmanager
def started(*words):
    with subprocess.Popen(command(*words), stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def training(*words):
    """A `train` that is waiting for its table, and gets it at the end of the block."""
    os.mkfifo("pipe")
    with started("train", "pipe", *words) as process:
        with open("pipe", "w") as pipe:
            yield process
            pipe.write(TABLE.replace("a,", "b,") if process.poll() is None else "")
        process.said = process.communicate()[1]


@contextmanager
def running(*words, until):
    with started("run", *words, *ENDLESS) as process:
        while not Path(until).exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.005)
        yield


def names_here():
    return {path.name for path in Path().iterdir()} - {"a.csv", "pipe"}


@pytest.mark.parametrize("out", ["net.h5", "link.h5"])
@pytest.mark.parametrize("second", ["train a.csv", "train a.csv --from net.h5", "merge net.h5"])
def test_the_second_writer_is_refused(second, out):
    dendex("train", "a.csv", "--out", "net.h5")
    Path("link.h5").symlink_to("net.h5")
    with training("--from", "net.h5", "--out", "net.h5", "--force") as first:
        done = dendex(*second.split(), "--out", out, "--force", status=1)
        assert f"another dendex is writing {out}" in done.stderr
    assert "knows 2 objects" in first.said and names_here() == {"net.h5", "link.h5"}


def test_a_killed_writer_stops_no_one():
    with training("--out", "net.h5") as first:
        dendex("train", "a.csv", "--out", "net.h5", status=1)
        first.kill()
        first.wait()
    dendex("train", "a.csv", "--out", "net.h5")
    assert names_here() == {"net.h5"}


def test_a_file_that_appears_meanwhile_is_kept():
    with training("--out", "net.h5") as first:
        Path("net.h5").write_text("mine")
    assert first.returncode == 1 and "net.h5 was not replaced" in first.said
    assert Path("net.h5").read_text() == "mine" and names_here() == {"net.h5"}


def test_a_folder_as_the_output_is_refused_before_the_inputs_are_read():
    Path("net.h5").mkdir()
    done = dendex("train", "missing.csv", "--out", "net.h5", "--force", status=1)
    assert "not a plain file" in done.stderr


def test_links_are_followed_and_the_mode_is_kept():
    Path("far").mkdir()
    Path("net.h5").symlink_to("far/link.h5")
    Path("far/link.h5").symlink_to("real.h5")
    dendex("train", "a.csv", "--out", "net.h5")
    for mode in (0o600, 0o664, 0o400):
        Path("far/real.h5").chmod(mode)
        dendex("train", "a.csv", "--out", "net.h5", "--force")
        assert Path("net.h5").is_symlink() and Path("far/real.h5").stat().st_mode & 0o777 == mode
    assert sorted(os.listdir("far")) == ["link.h5", "real.h5"]


@pytest.mark.parametrize("text", [RUN, SWEEP], ids=["run", "sweep"])
def test_a_replaced_run_keeps_its_files_modes(text):
    dendex("run", write_config(text), "--out", "out")
    paths = [Path("out", name) for name in files_in("out")]
    for path in paths:
        path.chmod(0o600)
    dendex("run", "config.yaml", "--out", "out", "--force")
    assert {path.stat().st_mode & 0o777 for path in paths} == {0o600}


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        (RUN, "", "--force"),
        (SWEEP, "", "--force"),
        (SWEEP, "", "--force --job 1"),
        (SWEEP, "--job 0", "--force"),
        (SWEEP, "--job 0", "--force --job 0"),
        (SWEEP, "--job 0", "--force --job 1"),
    ],
)
def test_force_does_not_clear_a_folder_in_use(text, first, second):
    words = (write_config(text), "--out", "out")
    journal = Path("out/journal" if text == RUN else "out/cells/0/journal")
    with running(*words, *first.split(), until=journal):
        assert "another dendex" in dendex("run", *words, *second.split(), status=1).stderr
        assert journal.exists()


def test_a_replaced_sweep_is_kept_until_every_cell_has_finished():
    words = ("run", write_config(SWEEP), "--out", "out")
    dendex(*words)
    before = files_in("out")
    with running(*words[1:], "--force", until="out/replaced/config.yaml"):
        pass
    dendex(*words, "--force", "--job", 0)
    assert files_in("out/replaced") == before
    dendex(*words, "--job", 1)
    assert files_in("out") == before


def test_a_file_called_journal_is_not_taken_for_an_unfinished_run():
    Path("out").mkdir()
    for name in ("journal", "trials.csv"):
        Path("out", name).write_text("my own notes")
    before = files_in("out")
    assert "--force" in dendex("run", write_config(RUN), "--out", "out", status=1).stderr
    assert files_in("out") == before


def test_a_sweep_does_not_mix_cells_from_before_and_after_an_input_changed():
    text = "protocol: [expose: {file: a.csv}, test: {file: a.csv}]\nsweep: {seed: [1, 2]}"
    words = ("run", write_config(text), "--out", "out")
    dendex(*words, "--job", 0)
    Path("a.csv").write_text(TABLE + "a,9,9\n")
    assert "inputs that have changed" in dendex(*words, status=1).stderr
    assert "inputs that have changed" in dendex(*words, "--job", 1).stderr
    assert not Path("out/sweep.csv").exists()
    dendex(*words, "--job", 0, "--force")
    assert Path("out/sweep.csv").exists()


def test_force_replaces_only_a_checkpoint():
    Path("b.csv").write_text(TABLE)
    with h5py.File("data.h5", "w") as file:
        file["results"] = [1, 2]
    dendex("train", "a.csv", "--out", "net.h5")
    before = files_in(".")
    for out in ("b.csv", "data.h5"):
        for words in (["train", "a.csv"], ["merge", "net.h5"]):
            said = dendex(*words, "--out", out, "--force", status=1).stderr
            assert f"{out} is not a checkpoint" in said
    assert files_in(".") == before


def test_a_users_own_draft_is_left_alone():
    Path("net.h5.draft").write_text("precious")
    dendex("train", "a.csv", "--out", "net.h5")
    assert Path("net.h5.draft").read_text() == "precious"
