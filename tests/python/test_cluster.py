import json
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import cluster_job
import dendex
import distributed
import pytest


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def one_process(sweep, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    cluster_job.work(sweep, folder, None)
    assert {"network.h5", "sweep/sweep.csv", "sweep/cells/5/trials.csv"} <= set(contents(folder))
    return contents(folder)


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_the_standard_pools_give_the_same_bytes(sweep, one_process, tmp_path, pool):
    with pool(2) as executor:
        cluster_job.work(sweep, tmp_path, executor)
    assert contents(tmp_path) == one_process


def test_two_dask_workers_give_the_same_bytes(sweep, one_process, tmp_path):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.Client(n_workers=2, **local) as client:
        cluster_job.work(sweep, tmp_path, client.get_executor())
    assert contents(tmp_path) == one_process


def test_mpiexec_gives_the_same_bytes(sweep, one_process, tmp_path):
    # Open MPI otherwise refuses a container's root user, and more ranks than cores.
    settings = {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_MCA_btl": "self,vader",
    }
    script = [sys.executable, "-m", "mpi4py.futures", cluster_job.__file__]
    printed = subprocess.check_output(
        ["mpiexec", "-n", "3", *script, json.dumps(sweep), tmp_path],
        env=os.environ | settings,
        text=True,
        timeout=600,
    )
    assert "workers: 2" in printed
    assert contents(tmp_path) == one_process


def test_force_replaces_another_sweep_and_then_the_same_one(sweep, tmp_path):
    dendex.run(sweep, tmp_path / "alone")
    dendex.run(sweep, tmp_path / "shared", world={"objects": 5})
    with ThreadPoolExecutor(3) as executor:
        with pytest.raises(dendex.DendexError, match="already holds"):
            dendex.run(sweep, tmp_path / "shared", executor=executor)
        for _ in range(2):
            dendex.run(sweep, tmp_path / "shared", force=True, executor=executor)
            assert contents(tmp_path / "shared") == contents(tmp_path / "alone")


@pytest.mark.parametrize("key", ["learn.growth", "learn.prune", "shifter.noise", "dendrite.noise"])
def test_shards_are_refused_where_counts_do_not_add(shapes, names, key):
    with ThreadPoolExecutor(1) as executor, pytest.raises(dendex.DendexError, match=key):
        dendex.train(shapes, names, executor=executor, **{key: 1})
