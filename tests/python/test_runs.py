import gc
import json

import dendex
import pandas as pd
import pytest


def test_a_run_is_the_command_lines(command, tmp_path):
    config = dendex.example("table1")
    sets = ["--set", "world.objects=10", "--set", "test.trials=50"]
    printed = command("run", config, *sets, "--out", tmp_path / "c", "--json")
    run = dendex.run(config, tmp_path / "python", world={"objects": 10}, test={"trials": 50})
    assert run.results == json.loads(printed)
    for name in ("trials.csv", "network.h5", "config.yaml"):
        assert (run.folder / name).read_bytes() == (tmp_path / "c" / name).read_bytes()
    assert run.trials["correct"].mean() == pytest.approx(run.tests["accuracy"].iloc[-1])
    assert run.network.objects == dendex.load(run.folder).objects
    with pytest.raises(dendex.DendexError, match="already holds"):
        dendex.run(config, run.folder)


def test_conditions_are_the_sweeps_table(sweep):
    run = dendex.run(sweep)
    assert (run.axes, run.factors) == (["learn.gate", "seed"], ["clutter"])
    written = pd.read_csv(run.folder / "sweep.csv")
    pd.testing.assert_frame_equal(run.conditions[list(written)], written, check_dtype=False)


def test_a_run_with_no_folder_lasts_as_long_as_its_result(sweep):
    cell = dendex.run(sweep, sweep={"seed": [1]}).cell(0)
    gc.collect()
    assert len(cell.trials) == 80
    folder = cell.folder
    del cell
    gc.collect()
    assert not folder.exists()


def test_a_stopped_run_resumes(sweep, tmp_path):
    def stop(task, done, total):
        if (tmp_path / "cells" / "2").exists():
            raise TimeoutError

    with pytest.raises(TimeoutError), dendex.options(progress=stop):
        dendex.run(sweep, tmp_path)
    with pytest.raises(dendex.DendexError, match="no finished run"):
        dendex.Run(tmp_path)
    assert dendex.run(sweep, tmp_path).results == dendex.run(sweep).results


def test_trials_give_names_as_they_were(shapes, tmp_path):
    names = ["-ve", "'=x", "NA", "007", "1e3", "a|b", "-5", "'tis"]
    cells = ["''=x" if name == "'=x" else name for name in names]
    rows = [(c, x, y, "+a") for c, shape in zip(cells, shapes, strict=False) for x, y in shape]
    path = str(tmp_path / "objects.csv")
    pd.DataFrame(rows, columns=["object", "x", "y", "@side"]).to_csv(path, index=False)
    protocol = [{"expose": {"file": path}}, {"test": {"name": "=t", "file": path}}]
    run = dendex.run({"protocol": protocol})
    assert run.network.objects == names
    assert [run.trials[key].tolist() for key in ("scene", "object", "answer")] == [names] * 3
    assert (run.trials["test"][0], run.trials["@side"][0]) == ("=t", "+a")


def test_a_later_run_in_the_folder_is_not_taken_for_this_one(sweep, tmp_path):
    config = {key: sweep[key] for key in ("world", "protocol")}
    first = dendex.run(config, tmp_path)
    dendex.run(config, tmp_path, force=True, seed=2)
    for member in ("trials", "network"):
        with pytest.raises(dendex.DendexError, match="has changed since this run was opened"):
            getattr(first, member)
