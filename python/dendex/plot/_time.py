"""A timed search: its spikes, its firing rates, and its reaction times."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from dendex import spikes
from dendex.plot import _style as style
from dendex.recording import Recording
from dendex.results import Run

_TIME = "time from onset (ms)"

Groups = list[tuple[str, pd.DataFrame]]


def _groups(table: pd.DataFrame, by: str | Sequence[str] | None) -> Groups:
    columns = [by] if isinstance(by, str) else list(by or [])
    if not columns:
        return [("", table)]
    grouped = table.groupby(columns, sort=False, dropna=False)
    return [(", ".join(style.plain(level, 24) for level in key), rows) for key, rows in grouped]


def _name_curves(
    ax: Axes, marks: list[Any], groups: Groups, by: str | Sequence[str] | None
) -> None:
    if by:
        title = ", ".join(map(style.measure_label, [by] if isinstance(by, str) else by))
        title += f" (the first {len(marks)})" * (len(groups) > len(marks))
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if len(groups) > 5 else {}
        names = [name for name, _ in groups[: len(marks)]]
        style.legend(ax, marks, names, title=title, title_fontsize="small", **beside)


def _line(number: int) -> dict[str, Any]:
    return {key: value for key, value in style.series(number).items() if key != "marker"}


def _trial_number(recording: Recording, trial: int) -> int:
    count = len(recording.trials)
    if not -count <= trial < count:
        raise IndexError(f"there is no trial {trial}, since the recording has {count}")
    return trial % count


def raster(
    recording: Recording, ax: Axes | None = None, *, trial: int = 0, unit: int | None = None
) -> Axes:
    """One trial's spikes with a row for each unit or, given a `unit`, a row for each trial.

    The units are the population or, without one, all that spiked, in order of id. Red marks show
    the responses.
    """
    table, ax = spikes.table_of(recording, "spikes"), style.one_axes(ax)
    ends = recording.trials.get("time", pd.Series(np.nan, recording.trials.index)).to_numpy(float)
    if unit is None:
        trial = _trial_number(recording, trial)
        own = table[table["trial"] == trial]
        order = np.unique(recording.units if len(recording.units) else own["unit"])
        rows, count = np.searchsorted(order, own["unit"]), len(order)
        ends = np.full(count, ends[trial])
        ax.set(ylabel="unit", title=f"trial {trial}")
    else:
        own = table[table["unit"] == unit]
        rows, count = own["trial"].to_numpy(), len(ends)
        ax.set(ylabel="trial", title=f"unit {unit}")
    if own.empty:
        return style.say_empty(ax, "no spikes")
    tick = {"marker": "|", "linestyle": "none", "markersize": np.clip(170 / count, 1.5, 8)}
    ax.plot(own["time"], rows, color=style.INK, rasterized=len(own) > 5000, **tick)
    ax.plot(ends, np.arange(count), color=style.VERMILION, **tick)
    ax.set(xlabel=_TIME, xlim=(0, None), ylim=(count - 0.5, -0.5))
    ax.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    return ax


def race(recording: Recording, ax: Axes | None = None, *, trial: int = 0, top: int = 3) -> Axes:
    """The object units' outputs through one trial, from the probe `outputs`.

    The `top` that rose highest are named, and the highest of the rest at each moment is grey.
    """
    table, ax = spikes.table_of(recording, "outputs"), style.one_axes(ax)
    trial = _trial_number(recording, trial)
    outputs = table[table["trial"] == trial].pivot_table("output", "time", "object")
    if outputs.empty:
        return style.say_empty(ax, "no outputs")
    leaders = outputs.max().nlargest(top).index
    marks = [
        ax.plot(outputs[name], linewidth=1.2, **_line(number))[0]
        for number, name in enumerate(leaders)
    ]
    ax.plot(outputs.drop(columns=leaders).max(axis=1), color=style.GREY, linewidth=0.8, zorder=1)
    style.legend(ax, marks, [style.plain(name, 24) for name in leaders])
    ax.set(xlabel=_TIME, ylabel="output", title=f"trial {trial}", xlim=(0, None), ylim=(0, None))
    return ax


def rates(
    recording: Recording,
    by: str | Sequence[str] | None = None,
    ax: Axes | None = None,
    *,
    units: Iterable[int] | None = None,
    width: float = 10,
) -> Axes:
    """The mean firing rate over time, with a curve for each level of a column of the trials.

    It is over `units`, or else the population, or else all that spiked. Each bin of `width` ms is
    over the trials that outlast it, and the bins end when under a fifth do.
    """
    table, ax = spikes.table_of(recording, "spikes"), style.one_axes(ax)
    every = recording.units if len(recording.units) else table["unit"]
    chosen = np.unique(every if units is None else list(units))
    edges, ends = spikes.bin_edges(recording, width), spikes.trial_ends(recording)
    last_edges = edges[np.searchsorted(edges, ends, "right") - 1]
    table = table[table["unit"].isin(chosen) & (table["time"] < last_edges[table["trial"]])]
    groups, marks = _groups(recording.trials.reset_index(drop=True), by), []
    for number, (_, trials) in enumerate(groups[: style.MOST_CURVES]):
        counts = np.histogram(table.loc[table["trial"].isin(trials.index), "time"], edges)[0]
        lasting = (ends[trials.index, None] >= edges[1:]).sum(axis=0)
        seconds = np.where(lasting, lasting * max(len(chosen), 1) * width / 1000, np.nan)
        marks += ax.plot(edges[:-1] + width / 2, counts / seconds, **_line(number))
    ax.set(xlabel=_TIME, ylabel="spikes a second, per unit", xlim=(0, None), ylim=(0, None))
    _name_curves(ax, marks, groups, by)
    return ax


def decoding(
    recording: Recording, factor: str = "object", ax: Axes | None = None, *, width: float = 25
) -> Axes:
    """What `dendex.spikes.decode` reads from the population over time, beside chance."""
    ax, table = style.one_axes(ax), spikes.decode(recording, factor, width=width)
    ax.plot(table["time"], table["accuracy"], markersize=4, **style.series(0))
    chance = ax.plot(table["time"], table["chance"], color=style.GREY, linestyle=":")
    style.legend(ax, chance, ["chance"])
    ax.set(xlabel=_TIME, ylabel=f"{style.plain(factor)} decoded", xlim=(0, None), ylim=(0, 1.03))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def timed_trials(run: Run, test: str | None) -> pd.DataFrame:
    """The trials that have a reaction time, with the settings of their cell if it is a sweep."""
    if "cells" in run.results:
        settings = {each["cell"]: each["settings"] for each in run.results["tests"]}
        cells = [run.cell(cell).trials.assign(**own) for cell, own in settings.items()]
        trials = pd.concat(cells, ignore_index=True)
    else:
        trials = run.trials
    timed = [each["name"] for each in run.results["tests"] if "time" in each]
    if not timed:
        raise ValueError("no test has reaction times; those need time.rate and `search: true`")
    if test is not None and test not in timed:
        raise KeyError(f"the run has no timed test {test!r}, only {list(dict.fromkeys(timed))}")
    return trials[trials["test"].isin(timed if test is None else [test]) & trials["time"].notna()]


def reaction_times(
    run: Run,
    by: str | Sequence[str] | None = None,
    ax: Axes | None = None,
    *,
    test: str | None = None,
    width: float | None = None,
) -> Axes:
    """The distribution of right answers' reaction times, in bins of `width` ms.

    By default, there is a curve for each test and each cell of a sweep, with present and absent
    targets apart. Triangles mark the medians.
    """
    trials = timed_trials(run, test)
    trials, ax = trials[trials["correct"] == 1], style.one_axes(ax)
    if trials.empty:
        return style.say_empty(ax, "no answer was right")
    if by is None:
        names = [name for name in (*run.axes, "test", "present") if name != "seed"]
        by = [name for name in names if name in trials and trials[name].nunique() > 1]
    longest = max(trials["time"].max(), 1)
    width = width or longest / 40
    edges = width * np.arange(longest // width + 2)
    groups, marks = _groups(trials, by), []
    for number, (_, rows) in enumerate(groups[: style.MOST_CURVES]):
        shares = np.histogram(rows["time"], edges)[0] / len(rows)
        marks.append(ax.stairs(shares, edges, linewidth=1.3, **_line(number)))
        ax.plot(rows["time"].median(), 0, "^", color=_line(number)["color"], clip_on=False)
    ax.set(xlabel="reaction time (ms)", ylabel="share of right answers", xlim=(0, None))
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    _name_curves(ax, marks, groups, by)
    return ax
