"""A finished run's folder, read into data frames."""

import json
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from dendex._job import DendexError
from dendex._library import PathLike
from dendex.network import Network, load
from dendex.recording import Recording, read_recording, recorded_tests

_FILES = ("results.json", "trials.csv", "network.h5", "recording.h5")
# The apostrophe that keeps a spreadsheet from running a name as a formula.
_GUARD = re.compile(r"^'(?='*[=+\-@\t\r].)", re.DOTALL)


def _unguarded(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if pd.api.types.is_numeric_dtype(column):
        return column
    guarded = [text for text in column.unique() if isinstance(text, str) and _GUARD.match(text)]
    return column.replace({text: text[1:] for text in guarded}) if guarded else column


def _cells(measures: Mapping[str, Any]) -> dict[str, Any]:
    """The members that fit in a table, named as in sweep.csv."""
    cells = {
        key: float("nan") if value is None else value
        for key, value in measures.items()
        if key != "name" and not isinstance(value, list | dict)
    }
    found = measures.get("found", [])
    return cells | {f"found_{i + 1}": share for i, share in enumerate(found) if len(found) > 1}


def _row(test: Mapping[str, Any], condition: Mapping[str, Any]) -> dict[str, Any]:
    place = {"cell": test["cell"], **test["settings"]} if "cell" in test else {}
    levels = _cells(condition.get("levels", {}))
    return place | {"test": test["name"], **levels} | _cells(test) | _cells(condition)


def _stamp(path: Path) -> tuple[int, int, int] | None:
    if not path.is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


class Run:
    """The results in a folder that `dendex run` or `dendex.run` has finished.

    Its larger files are read when they are first asked for, and refused if they have changed since.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).absolute()
        self._stamps = {name: _stamp(self.folder / name) for name in _FILES}
        if not self._stamps["results.json"]:
            raise DendexError(f"{folder} holds no finished run; run it again to resume it")
        self.results: dict[str, Any] = json.loads((self.folder / "results.json").read_bytes())

    @property
    def tests(self) -> pd.DataFrame:
        """A row of measures for each test, in each cell of a sweep."""
        return pd.DataFrame([_row(test, {}) for test in self.results["tests"]])

    @property
    def conditions(self) -> pd.DataFrame:
        """The same, with a row for each condition of a test that crosses factors."""
        tests = self.results["tests"]
        return pd.DataFrame([_row(t, each) for t in tests for each in t["conditions"] or [{}]])

    @property
    def axes(self) -> list[str]:
        """The keys that a sweep varies."""
        return [key for test in self.results["tests"][:1] for key in test.get("settings", {})]

    @property
    def factors(self) -> list[str]:
        """The factors that tests cross."""
        conditions = (each for test in self.results["tests"] for each in test["conditions"][:1])
        return list(dict.fromkeys(name for each in conditions for name in each["levels"]))

    def cell(self, number: int) -> "Run":
        """One cell of a sweep, which is a run of its own."""
        cell = Run(self._file("results.json").parent / "cells" / str(number))
        vars(cell)["_sweep"] = self  # keeps a temporary folder alive
        return cell

    def _has(self, name: str) -> bool:
        if _stamp(self.folder / name) != self._stamps[name]:
            raise DendexError(
                f"{self.folder / name} has changed since this run was opened; give each run a "
                "folder of its own, or open it again"
            )
        return self._stamps[name] is not None

    def _file(self, name: str) -> Path:
        if self._has(name):
            return self.folder / name
        hint = "; a sweep's files are in its cells" if "cells" in self.results else ""
        raise DendexError(f"the run has no {name}{hint}")

    @cached_property
    def trials(self) -> pd.DataFrame:
        names = dict.fromkeys(("test", "scene", "object", "answer", "found"), str)
        table = pd.read_csv(
            self._file("trials.csv"),
            dtype=names,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,  # or a mixed column is numbers in one part and text in another
            encoding_errors="replace",
        )
        return pd.DataFrame(
            {_GUARD.sub("", name): _unguarded(table[name]) for name in table.columns}
        )

    @cached_property
    def network(self) -> Network:
        """As the protocol left it."""
        return load(self._file("network.h5"))

    @property
    def recorded(self) -> list[str]:
        """The tests that were recorded. The second of one name is `name.2`."""
        return recorded_tests(self.folder / "recording.h5") if self._has("recording.h5") else []

    def recording(self, test: str | None = None) -> Recording:
        """One test's recording, which need not be named if it is the only one."""
        path, recorded = self._file("recording.h5"), self.recorded
        test = recorded[0] if test is None and len(recorded) == 1 else test
        if test is None or test not in recorded:
            raise KeyError(f"name one of the recorded tests: {recorded}")
        return read_recording(path, test)

    def __repr__(self) -> str:
        cells = f" in {self.results['cells']:,} cells" if "cells" in self.results else ""
        return f"<dendex.Run: {len(self.results['tests']):,} tests{cells}>"
