"""The work that each executor is given. As a script, it runs on the other ranks of an MPI job."""

import json
import sys
from pathlib import Path

import dendex
import numpy as np


def work(sweep, folder, executor):
    folder.mkdir(exist_ok=True)
    # Shapes grow along the batch, so each shard alone would choose another tile.
    shapes = (
        np.random.default_rng(3).uniform(-1, 1, (30, 9, 2)) * np.linspace(1, 3, 30)[:, None, None]
    )
    labels = [f"shape {i % 20}" for i in range(30)]
    with dendex.options(threads=1):
        net = dendex.train(shapes, labels, executor=executor, shards=3)
        net.expose(shapes[:4] + 5, ["new", *labels[1:4]], executor=executor, shards=9)
        net.save(folder / "network.h5")
        dendex.run(sweep, folder / "sweep", executor=executor)


if __name__ == "__main__":
    from mpi4py.futures import MPIPoolExecutor

    with MPIPoolExecutor() as ranks:
        print("workers:", ranks.num_workers)
        work(json.loads(sys.argv[1]), Path(sys.argv[2]), ranks)
