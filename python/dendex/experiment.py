"""Runs a config's protocol or sweep, here or on an executor's workers."""

import shutil
import tempfile
import weakref
from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from dendex._executor import farm_out
from dendex._job import call, call_for_json
from dendex._library import PathLike, ffi, lib, to_c
from dendex.config import Config, open_config
from dendex.results import Run

_EVERY_CELL = -1


def _run_cell(
    config: Config, settings: Mapping[str, Any], folder: Path, force: bool, cell: int
) -> None:
    name = ffi.new("char[]", to_c(folder))
    request = {"folder": name, "force": force, "cell": cell}
    call_for_json(lib.dendex_run, open_config(config, settings), request)


def _run_on(
    executor: Executor, config: Config, settings: Mapping[str, Any], folder: Path, force: bool
) -> None:
    config = config if isinstance(config, Mapping) else Path(config).absolute()
    cells = call(lib.dendex_config_cells, open_config(config, settings))
    calls = [(config, settings, folder, force, cell) for cell in range(cells) or [_EVERY_CELL]]
    if force and cells:
        # One worker alone clears the old sweep, and none may take an old cell for a finished one.
        farm_out(executor, _run_cell, [calls.pop(0)])
        for cell in range(1, cells):
            (folder / "cells" / str(cell) / "results.json").unlink(missing_ok=True)
    farm_out(executor, _run_cell, calls)
    if cells:
        _run_cell(config, settings, folder, False, _EVERY_CELL)


def run(
    config: Config,
    out: PathLike | None = None,
    *,
    force: bool = False,
    executor: Executor | None = None,
    **settings: Any,
) -> Run:
    """As `dendex run`, with keywords for `--set`. An unfinished run in `out` is resumed.

    Without `out`, the files last as long as the result does. An executor's workers each take
    cells of the sweep, and must all see `out` and the config's files.
    """
    if out is None and executor is not None:
        raise ValueError("with an executor, give `out`, a folder that every worker can reach")
    folder = Path(tempfile.mkdtemp(prefix="dendex-") if out is None else out).absolute()
    try:
        if executor is None:
            _run_cell(config, settings, folder, force, _EVERY_CELL)
        else:
            _run_on(executor, config, settings, folder, force)
        result = Run(folder)
    except BaseException:
        if out is None:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    if out is None:
        weakref.finalize(result, shutil.rmtree, folder, ignore_errors=True)
    return result
