"""Branches, units and objects, as inspection describes them."""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from dendex.network import Network
from dendex.plot import _style as style
from dendex.plot._features import Points, draw_features, draw_firing, draw_spokes, places
from dendex.reports import Branch, Firing, UnitReport

_SOMA, _BRANCH_TOP, _VOTE_HEIGHT = (0.5, 0.655), 0.47, 0.87


def _chain(drawn: Branch) -> list[list[float]]:
    """A chain's points in order, or none if the branch has tiles. Its outer corners came first."""
    at = [] if drawn["tiles"] else cast(Firing, drawn)["shifted"]
    return at and [at[2], at[0], *at[4:], at[1], at[3]]


def _corners(branches: list[Branch]) -> Points:
    outlines = [tile["outline"] for each in branches for tile in each["tiles"]]
    outlines += map(_chain, branches)
    return np.array([corner for outline in outlines for corner in outline]).reshape(-1, 2)


def _draw_tuning(ax: Axes, tiles: list[dict[str, Any]], centres: Points) -> None:
    """Each of a tuned unit's tiles is a bar at its orientation, or a dot if it sees line ends."""
    angles = np.radians(np.array([tile["angle"] for tile in tiles], float))
    half = 0.8 * np.ptp(tiles[0]["outline"], axis=0)[0] * np.c_[np.cos(angles), np.sin(angles)]
    bars = list(np.stack([centres - half, centres + half], axis=1)[~np.isnan(angles)])
    ax.add_collection(LineCollection(bars, colors=style.VERMILION, linewidths=2.5, zorder=3))
    ax.scatter(*centres[np.isnan(angles)].T, color=style.VERMILION, linewidths=0, zorder=3)


def _draw_tiles(ax: Axes, drawn: Branch) -> None:
    tiles = drawn["tiles"]
    if not tiles:
        ax.plot(*np.transpose(_chain(drawn)), ".-", color=style.VERMILION)
        return
    centres = np.array([np.mean(tile["outline"], axis=0) for tile in tiles])
    if "angle" in tiles[0]:
        _draw_tuning(ax, cast(list[dict[str, Any]], tiles), centres)
        return
    draw_spokes(ax, centres, sum(tile["anchor"] for tile in tiles))
    colours = [style.BLUE if tile["anchor"] else style.VERMILION for tile in tiles]
    fills = [to_rgba(colour, 0.45) for colour in colours]
    outlines = [np.array(tile["outline"]) for tile in tiles]
    ax.add_collection(PolyCollection(outlines, facecolors=fills, edgecolors=colours, zorder=3))
    for tile, centre in zip(tiles, centres, strict=True):
        # Larger types are hashes of names, which would mean nothing to a reader.
        if 0 < tile["type"] < 10_000:
            offset: dict[str, Any] = {"xytext": (4, 4), "textcoords": "offset points"}
            ax.annotate(str(tile["type"]), tuple(centre), fontsize="x-small", **offset)


def branch(drawn: Branch, ax: Axes | None = None) -> Axes:
    """A branch's tiles in the fixation's frame and, if it fired, the features that fell on them.

    It takes an explanation's answer, an object's configuration, or one of a unit's branches.
    """
    ax = style.one_axes(ax, (3.8, 3.4))
    _draw_tiles(ax, drawn)
    fired = cast(dict[str, Any], drawn)
    shifted = np.array(fired.get("contours", fired.get("shifted", []))).reshape(-1, 2)
    ax.scatter(shifted[:, 0], shifted[:, 1], 5, style.INK, linewidths=0, zorder=4)
    style.as_map(ax, _corners([drawn]), " in the fixation's frame")
    ax.set_title(f"a branch of {len(drawn['tiles'])} tiles" if drawn["tiles"] else "a chain")
    return ax


def _draw_fibre(ax: Axes, end: tuple[float, float], width: float, colour: str) -> None:
    middle = (_SOMA[1] + end[1]) / 2
    points = [_SOMA, (_SOMA[0], middle), (end[0], middle), end]
    curve = Path(points, [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4])
    ax.add_patch(PathPatch(curve, fill=False, linewidth=width, edgecolor=colour))


def _draw_branches(ax: Axes, branches: list[Branch]) -> None:
    left, bottom, gap = 0.1, 0.11, 0.02
    # A lone branch keeps the width that one of three would have.
    width = (1 - 2 * left + gap) / max(len(branches), 3)
    for i, each in enumerate(branches):
        centre = 0.5 + (i - (len(branches) - 1) / 2) * width
        box = (centre - (width - gap) / 2, bottom, width - gap, _BRANCH_TOP - bottom)
        inset = ax.inset_axes(box)
        _draw_fibre(ax, (centre, _BRANCH_TOP), 1.6, style.INK)
        _draw_tiles(inset, each)
        style.as_map(inset, _corners(branches))
        for spine in inset.spines.values():
            spine.set(visible=True, color=style.GREY)
        inset.tick_params(labelsize="x-small", labelleft=i == 0, left=i == 0)
        inset.set_ylabel("y" if i == 0 else "")


def _draw_votes(ax: Axes, report: UnitReport, most: int) -> None:
    votes = report["objects"][:most]
    for i, vote in enumerate(votes):
        x = 0.5 + (i - (len(votes) - 1) / 2) * 0.8 / max(len(votes), 3)
        _draw_fibre(ax, (x, _VOTE_HEIGHT), 0.6 + 4 * vote["posterior"], style.GREEN)
        ax.scatter(x, _VOTE_HEIGHT, 90, "white", edgecolors=style.GREEN, lw=1.5, zorder=3)
        label = f"{style.plain(vote['object'], 14)}\nP = {vote['posterior']:.2f}"
        offset: dict[str, Any] = {"xytext": (0, 8), "textcoords": "offset points"}
        ax.annotate(label, (x, _VOTE_HEIGHT), ha="center", fontsize="small", **offset)


def tree(net: Network, unit: int, ax: Axes | None = None, *, most: int = 4) -> Axes:
    """A unit's dendritic tree, with each branch drawn as its tiles, and its strongest synapses."""
    # More are asked for than are drawn, since each object leads to branches of its own.
    asked = max(most + 1, 100)
    report = net.inspect_unit(unit, most=asked)
    ax = style.one_axes(ax, (6.4, 4.2))
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set_axis_off()
    _draw_branches(ax, report["branches"][:most])
    _draw_votes(ax, report, most)
    ax.scatter(*_SOMA, 330, style.PALE if report["dead"] else style.INK, zorder=3)
    state = ", dead" if report["dead"] else ""
    beside: dict[str, Any] = {"textcoords": "offset points", "va": "center", "fontsize": "small"}
    ax.annotate(f"n(u) = {report['unit_count']:,}{state}", _SOMA, (16, 0), **beside)

    def share(count: int, one: str, many: str) -> str:
        whole = f"{count}{'+' * (count == asked)} {one if count == 1 else many}"
        return f"{most} of {whole}" if count > most else whole

    branches = share(len(report["branches"]), "branch", "branches")
    ax.set_title(f"unit {unit}: {branches}, {share(len(report['objects']), 'synapse', 'synapses')}")
    return ax


def configurations(net: Network, name: object, axes: Iterable[Axes] | None = None) -> list[Axes]:
    """An object's most telling configurations over its shape, one on each of the axes."""
    row = None if axes is None else list(axes)
    report = net.inspect_object(name, most=4 if row is None else len(row))
    row = style.row_of_axes(row, max(len(report["configurations"]), 1))
    views = {view["view"]: view["features"] for view in report["views"]}
    for ax, each in zip(row, report["configurations"], strict=False):
        draw_features(ax, views[each["view"]])
        draw_firing(ax, places(views[each["view"]]), each)
        style.as_map(ax, [])
        ax.set_title(
            f"{style.plain(name, 20)}, view {each['view']}\n"
            f"P(q|u) = {each['count']}/{each['unit_count']}"
        )
    if not report["configurations"]:
        style.say_empty(row[0], "no configuration\npasses the gate")
        row[0].set(xlabel="x", ylabel="y", title=style.plain(name))
    return style.finish_row(row, max(len(report["configurations"]), 1))
