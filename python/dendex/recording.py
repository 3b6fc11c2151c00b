"""What probes and a population caught, from memory or from a run's recording.h5."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dendex._library import PathLike, Pointer, copy_of, from_c


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """`recording["tiles"]` is that probe's table. Its `trial` is a row of `trials`."""

    trials: pd.DataFrame  # what each trial showed
    units: NDArray[np.int64]  # the population's ids
    responses: NDArray[np.float32]  # trials by units, with the zeros
    tables: Mapping[str, pd.DataFrame]

    def __getitem__(self, probe: str) -> pd.DataFrame:
        if probe not in self.tables:
            raise KeyError(f"{probe!r} was not recorded, only {list(self.tables)}")
        return self.tables[probe]

    def __repr__(self) -> str:
        return (
            f"<dendex.Recording: {len(self.trials):,} trials, {len(self.units):,} units, "
            f"tables {list(self.tables)}>"
        )

    def to_rsatoolbox(self) -> Any:
        """The responses as an `rsatoolbox.data.Dataset`, described by the columns of `trials`."""
        from rsatoolbox.data import Dataset

        return Dataset(
            self.responses.astype(float),
            obs_descriptors={str(name): np.array(c.tolist()) for name, c in self.trials.items()},
            channel_descriptors={"unit": self.units},
        )


def _named(table: pd.DataFrame, objects: list[str]) -> pd.DataFrame:
    names = np.array([*objects, None], object)
    return table.assign(**{key: names[table[key]] for key in ("object", "answer") if key in table})


def _trace_frame(trace: Pointer) -> pd.DataFrame:
    own = takewhile(bool, (trace.columns[i] for i in count()))
    labels = ["#trial", "#fixation", *map(from_c, own)]
    values = copy_of(trace.values, trace.count).reshape(-1, len(labels))
    return pd.DataFrame(
        {
            label.lstrip("#"): column.astype(np.int64) if label.startswith("#") else column
            for label, column in zip(labels, values.T, strict=True)
        }
    )


def recording_of(recorded: Pointer, trials: pd.DataFrame, objects: list[str]) -> Recording:
    shape = (len(trials), recorded.unit_count)
    traces = [recorded.traces[i] for i in range(recorded.trace_count)]
    return Recording(
        trials,
        copy_of(recorded.units, shape[1]).astype(np.int64),
        copy_of(recorded.responses, shape[0] * shape[1]).astype(np.float32).reshape(shape),
        {from_c(trace.probe): _named(_trace_frame(trace), objects) for trace in traces},
    )


def recorded_tests(path: PathLike) -> list[str]:
    import h5py

    with h5py.File(path, "r") as file:
        return [name for name in file if name != "checksums"]


def read_recording(path: PathLike, test: str) -> Recording:
    import h5py

    with h5py.File(path, "r") as file:
        group = file[test]
        objects = [name.decode() for name in group["names"][()]]
        tables = {
            name: _named(pd.DataFrame({key: data[()] for key, data in table.items()}), objects)
            for name, table in group.items()
            if name not in ("names", "population")
        }
        trials = tables.pop("trials")
        if "population" not in group:
            return Recording(
                trials, np.zeros(0, np.int64), np.zeros((len(trials), 0), np.float32), tables
            )
        population = group["population"]
        return Recording(trials, population["units"][()], population["responses"][()], tables)
