"""A run or sweep that is interrupted or killed resumes, and ends with the same bytes."""

import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest
from harness import CONFIGS, command, dendex, files_in, read_rows, write_config

RUN = """
world: {objects: 40}
protocol:
- expose: {presentations: 3, noise: 0.01}
- record: {probes: [objects], population: 20}
- test: {name: before, trials: 1200, visible: 6, clutter: [5, 9], noise: 0.02}
- lesion: {units: 0.5}
- expose: {noise: 0.01}
- test: {name: after, trials: 1200, visible: 6, clutter: 9, noise: 0.02}
"""
SWEEP = RUN.replace("1200", "400") + "sweep: {seed: [1, 2, 3]}"


def trial_bytes(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("trials.csv"))


def stop_at(size, signal_number, config):
    """Starts or resumes the run, and signals it once it has written so many bytes of trials."""
    words = command("run", config, "--out", "out", "--threads", 1)
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while trial_bytes("out") < size and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(signal_number)
        assert process.wait() == -signal_number, process.stderr.read()


@pytest.mark.parametrize("text", [RUN, SWEEP], ids=["run", "sweep"])
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
def test_resuming_ends_with_the_same_bytes(text, signal_number):
    config = write_config(text)
    dendex("run", config, "--out", "whole")
    for share_done in (0.02, 0.35, 0.7):
        stop_at(share_done * trial_bytes("whole"), signal_number, config)
    dendex("run", config, "--out", "out")
    assert files_in("out") == files_in("whole")


def test_ctrl_c_keeps_every_finished_trial():
    config = write_config(RUN)
    stop_at(10_000, signal.SIGINT, config)
    assert trial_bytes("out") >= 10_000
    trials = read_rows("out/trials.csv")
    assert [int(trial["trial"]) for trial in trials] == list(range(len(trials)))
    assert all(None not in trial.values() for trial in trials)
    with h5py.File("out/recording.h5") as file:
        assert file["before/population/responses"].shape == (len(trials), 20)


def test_a_torn_write_is_dropped():
    config = write_config(RUN)
    dendex("run", config, "--out", "whole")
    stop_at(30_000, signal.SIGKILL, config)
    journal, trials = Path("out/journal"), Path("out/trials.csv")
    journal.write_bytes(journal.read_bytes()[:-100] + b"\xff" * 50)
    trials.write_bytes(trials.read_bytes() + b"before,0,12")
    assert "resuming" in dendex("run", config, "--out", "out").stderr
    assert files_in("out") == files_in("whole")


def test_another_config_does_not_resume_it():
    config = write_config(RUN)
    stop_at(10_000, signal.SIGKILL, config)
    before = {name: held for name, held in files_in("out").items() if not name.endswith(".claim")}
    assert "--force" in dendex("run", config, "--out", "out", sets=["seed=2"], status=1).stderr
    assert files_in("out") == before


@pytest.mark.parametrize("changed", ["b/1.pbm", "b/2.pbm", "b/notes.txt"])
def test_it_resumes_only_while_a_folders_images_are_the_same(changed):
    for name, rows in (("a", "01000 01000 01110"), ("b", "01110 00100 00100")):
        Path("set", name).mkdir(parents=True)
        Path("set", name, "1.pbm").write_text(f"P1 5 5 00000 {rows} 00000")
    protocol = "protocol: [expose: {file: set}, test: {file: set, trials: 1000}]"
    config = write_config((CONFIGS / "handwriting.yaml").read_text() + protocol)
    stop_at(1000, signal.SIGKILL, config)
    Path("set", changed).write_text("P1 4 4 0000 0110 0100 0000")
    same = changed.endswith(".txt")
    said = dendex("run", config, "--out", "out", status=0 if same else 1).stderr
    assert ("resuming" if same else "inputs that have changed") in said
