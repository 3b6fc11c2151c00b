"""Sweeps: one tidy table, whether the cells run together or as separate jobs."""

import subprocess
from pathlib import Path

import pytest
from harness import command, dendex, files_in, read_rows, run, write_config

SWEEP = """
world: {objects: 10}
protocol:
- expose: {presentations: 2, noise: 0.01}
- test: {trials: 30, visible: 5, clutter: [0, 9], noise: 0.02}
sweep:
  learn.gate: [1, 2, 50]
  seed: [1, 2]
"""


def test_the_table_has_a_row_for_each_cell_and_condition():
    run(write_config(SWEEP))
    rows = read_rows("out/sweep.csv")
    assert [(row["learn.gate"], row["seed"], row["clutter"]) for row in rows] == [
        (gate, seed, clutter) for gate in ("1", "2", "50") for seed in "12" for clutter in "09"
    ]
    assert all((float(row["accuracy"]) == 0) == (row["learn.gate"] == "50") for row in rows)


def test_a_cell_is_the_run_with_its_settings():
    run(write_config(SWEEP))
    [test] = run("config.yaml", out="one", sets=["sweep={}", "learn.gate=2", "seed=2"])["tests"]
    assert Path("one/trials.csv").read_bytes() == Path("out/cells/3/trials.csv").read_bytes()
    accuracies = [
        float(row["accuracy"]) for row in read_rows("out/sweep.csv") if row["cell"] == "3"
    ]
    assert accuracies == pytest.approx([condition["accuracy"] for condition in test["conditions"]])


def test_jobs_in_any_order_give_the_same_files():
    run(write_config(SWEEP))
    for job in (4, 0, 5, 2, 1, 3):
        assert not Path("jobs/sweep.csv").exists()
        assert [test["cell"] for test in run("config.yaml", "--job", job, out="jobs")["tests"]] == [
            job
        ]
    assert files_in("jobs") == files_in("out")


def test_jobs_at_once_give_the_same_files():
    run(write_config(SWEEP))
    words = command("run", "config.yaml", "--out", "jobs", "--threads", 1, "--job")
    jobs = [subprocess.Popen([*words, str(job)], stdout=subprocess.DEVNULL) for job in range(6)]
    assert [job.wait() for job in jobs] == [0] * 6
    assert files_in("jobs") == files_in("out")


def test_a_job_outside_the_grid_or_of_another_sweep_is_refused():
    words = ("run", write_config(SWEEP), "--out", "out", "--job")
    assert "0 to 5" in dendex(*words, 6, status=1).stderr
    dendex(*words, 0)
    assert "--force" in dendex(*words, 1, sets=["test.trials=5"], status=1).stderr


def test_a_bad_level_is_found_before_any_cell_runs():
    config = write_config(SWEEP.replace("50]", "0]"))
    assert "config.yaml:7:" in dendex("run", config, "--out", "out", status=1).stderr
    assert not Path("out").exists()


def test_an_axis_without_effect_is_named():
    sets = ["sweep.search.tries=[1, 2]", "learn.gate=3"]
    notices = dendex("run", write_config(SWEEP), sets=sets).stderr.splitlines()[:-1]
    assert len(notices) == 3
    assert "overrides the value given for learn.gate" in notices[0]
    assert "learn.gate is 50" in notices[1]
    assert "axis search.tries had no effect" in notices[2]


def test_every_condition_shows_its_gate():
    config = write_config(SWEEP.replace("sweep:", "- test: {trials: 1}\nsweep:"))
    header, *rows = dendex("run", config).stdout.splitlines()[1:20]
    cells = [dict(zip(header.split(), row.split(), strict=True)) for row in rows]
    assert len(cells) == 18 and all(cell["gate"] == cell["learn.gate"] for cell in cells)


def test_the_saved_config_keeps_a_key_that_acts_in_only_some_cells():
    config = """
    world: {objects: 3}
    dendrite: {tile: 0.1, tile_share: 0.3}
    protocol: [expose, test: {trials: 3}]
    sweep: {dendrite.tile: [auto, 0.1]}
    """
    run(write_config(config))
    run("out/config.yaml", out="again")
    assert files_in("again") == files_in("out")
