"""A run's measures: by test, over learning, across a sweep, and its confusions."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dendex.plot import _style as style
from dendex.results import Run

_SHARES = ("accuracy", "top_k", "hits", "false_alarms", "found_")
_MOST_LEVELS = 40


def _pooled(table: pd.DataFrame, x: str, y: str) -> pd.DataFrame:
    """For each level, the mean of its rows and their range, or a lone accuracy's interval."""
    levels = table.groupby(x, sort=pd.api.types.is_numeric_dtype(table[x]))
    pooled = levels[y].agg(["mean", "min", "max", "size"])
    if y == "accuracy" and "accuracy_low" in table:
        lone = pooled["size"] == 1
        pooled.loc[lone, "min"] = levels["accuracy_low"].first()
        pooled.loc[lone, "max"] = levels["accuracy_high"].first()
    return pooled


def _scale_measure(ax: Axes, y: str, along: str) -> None:
    ax.set(**{f"{along}label": style.measure_label(y)})
    low, high = getattr(ax, f"get_{along}lim")()
    if y.startswith(_SHARES):
        getattr(ax, f"{along}axis").set_major_formatter(lambda share, _: f"{100 * share:g}%")
        margin = 0.03 * (min(high, 1) - max(low, 0))
        ax.set(**{f"{along}lim": (max(low, -margin), min(high, 1 + margin))})


def _draw_curve(ax: Axes, pooled: pd.DataFrame, number: int) -> Any:
    look = style.series(number)
    x = pooled.index.to_numpy()
    ax.fill_between(x, pooled["min"], pooled["max"], color=look["color"], alpha=0.18, linewidth=0)
    return ax.plot(x, pooled["mean"], markersize=4, markevery=1 + len(x) // 30, **look)[0]


def _draw_dots(ax: Axes, pooled: pd.DataFrame, number: int) -> Any:
    spans = [pooled["mean"] - pooled["min"], pooled["max"] - pooled["mean"]]
    look = style.series(number)
    look |= {"linestyle": "none", "markersize": 4.5, "linewidth": 1.2}
    return ax.errorbar(pooled["mean"], pooled.index, xerr=np.maximum(spans, 0), **look)


def _compare(ax: Axes, table: pd.DataFrame, x: str, y: str, by: Sequence[str]) -> Axes:
    """Curves against numbers, and rows of dots against names."""
    for column in (x, y, *by):
        if column not in table:
            raise KeyError(f"the results have no {column!r}, only {list(table)}")
    table = table[table[x].notna()]
    numeric = pd.api.types.is_numeric_dtype(table[x])
    every = list(table.groupby(list(by), sort=False, dropna=False)) if by else [((), table)]
    groups, names = every[: style.MOST_CURVES], list(table[x].unique())[:_MOST_LEVELS]
    marks = []
    for i, (_, rows) in enumerate(groups):
        pooled = _pooled(rows, x, y)
        if not numeric:
            pooled = pooled.reindex(names)
            pooled.index = pd.Index(np.arange(len(names)) + 0.5 * ((i + 0.5) / len(groups) - 0.5))
        marks.append((_draw_curve if numeric else _draw_dots)(ax, pooled, i))
    if numeric:
        ax.set_xlabel(style.measure_label(x))
        style.scale_levels(ax, table[x].to_numpy(float))
    else:
        ax.set_yticks(range(len(names)), [style.plain(name, 36) for name in names])
        cut = f" (the first {len(names)})" * (table[x].nunique() > len(names))
        ax.set(ylabel=style.measure_label(x) + cut, ylim=(len(names) - 0.5, -0.5))
        ax.grid(axis="y", color=style.PALE, linewidth=0.5)
    _scale_measure(ax, y, "y" if numeric else "x")
    if len(groups) > 1:
        labels = [", ".join(style.plain(v, 24) for v in key if pd.notna(v)) for key, _ in groups]
        title = ", ".join(map(style.measure_label, by))
        title += f" (the first {len(groups)})" * (len(every) > len(groups))
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if len(groups) > 4 else {}
        style.legend(
            ax, marks, labels, title=title, title_fontsize="small", frameon=False, **beside
        )
    return ax


def varied(run: Run, table: pd.DataFrame) -> list[str]:
    """What differs between the table's rows, but for seeds, and objects if anything else does."""
    columns = dict.fromkeys((*run.axes, *run.factors, "test"))
    differ = [
        c for c in columns if c != "seed" and c in table and table[c].nunique(dropna=False) > 1
    ]
    return [column for column in differ if column != "object"] or differ


def _chosen(table: pd.DataFrame, test: str | None) -> pd.DataFrame:
    if table.empty:
        raise ValueError("the run has no tests")
    if test is not None and test not in set(table["test"]):
        raise KeyError(f"the run has no test {test!r}, only {list(table['test'].unique())}")
    return table if test is None else table[table["test"] == test]


def _last_rounds(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["round"] == table.groupby("test")["round"].transform("max")]


def sweep(
    run: Run,
    x: str | None = None,
    y: str = "accuracy",
    ax: Axes | None = None,
    *,
    by: str | Sequence[str] | None = None,
    test: str | None = None,
) -> Axes:
    """A measure against an axis of a sweep or a factor of a test, with a curve for each of `by`.

    By default, x is what has most levels and `by` is whatever else varies, but seed and object.
    Bands span the pooled rows, such as seeds; for a single row, accuracy's 95% interval. A
    repeated test counts as its last round.
    """
    table = _chosen(run.conditions, test)
    table = table if x in ("round", "exposures") else _last_rounds(table)
    columns = varied(run, table)
    if x is None:
        numeric = [c for c in columns if pd.api.types.is_numeric_dtype(table[c])]
        x = max(numeric or columns or ["test"], key=lambda column: table[column].nunique())
    if by is None:
        rows = table[table[x].notna()] if x in table else table
        by = [column for column in varied(run, rows) if column != x]
    return _compare(style.one_axes(ax), table, x, y, [by] if isinstance(by, str) else by)


def learning(
    run: Run, y: str = "accuracy", ax: Axes | None = None, *, test: str | None = None
) -> Axes:
    """A measure against the exposures so far, for the tests that were repeated."""
    table = _chosen(run.tests, test)
    repeated = table[table["round"] > 0]
    if repeated.empty:
        return _compare(
            style.one_axes(ax), table, "exposures", y, varied(run, table.assign(test=""))
        )
    return _compare(style.one_axes(ax), repeated, "exposures", y, varied(run, repeated))


def accuracy(run: Run, ax: Axes | None = None) -> Axes:
    """Each test's accuracy, with its 95% interval or its range over a sweep's cells."""
    table = _last_rounds(_chosen(run.tests, None))
    ax = style.one_axes(ax, (4.8, 1.2 + 0.25 * min(table["test"].nunique(), _MOST_LEVELS)))
    return _compare(ax, table, "test", "accuracy", [])


def confusions(
    run: Run, ax: Axes | None = None, *, test: str | None = None, most: int = 12
) -> Axes:
    """Wrong answers among the `most` objects that are confused most, over the tests or in one."""
    _chosen(run.tests, test)
    counts: Counter[tuple[str, str]] = Counter()
    for each in run.results["tests"]:
        for row in each["confusions"] if test in (None, each["name"]) else []:
            counts[row["object"], row["answer"]] += row["count"]
    ax = style.one_axes(ax, (4.6, 3.9))
    ax.set(xlabel="answer", ylabel="object shown")
    if not counts:
        return style.say_empty(ax, "no object was taken for another")
    names = list(dict.fromkeys(name for pair, _ in counts.most_common() for name in pair))[:most]
    cells = np.array([[counts[shown, answer] for answer in names] for shown in names])
    image = ax.imshow(np.ma.masked_equal(cells, 0), cmap=style.SHADES, vmin=0, aspect="auto")
    style.colour_bar(ax, image, "wrong answers", ticks=MaxNLocator(5, integer=True))
    ax.axline((0, 0), slope=1, color=style.PALE, linewidth=0.6)
    labels = [style.plain(name, 16) for name in names]
    ax.set_xticks(range(len(names)), labels, rotation=90)
    ax.set_yticks(range(len(names)), labels)
    ax.spines[:].set_visible(True)
    return ax
