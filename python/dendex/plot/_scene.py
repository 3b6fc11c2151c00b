"""One scene: what it holds, why it got its answer, and its way through the shifter."""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import offset_copy
from numpy.typing import ArrayLike

from dendex.network import Network
from dendex.plot import _style as style
from dendex.plot._features import (
    ANCHOR,
    MEMBER,
    Points,
    dot_area,
    draw_features,
    draw_firing,
    draw_image,
    places,
)
from dendex.reports import Explanation, Feature, Match, PictureMatch, Projection
from dendex.scenes import Camera, Scenes, Source, as_scenes

_LONGEST_PATH = 100
_CONTROLS = ("shift", "turn", "zoom")


def _features_of(shown: Scenes) -> list[Feature]:
    return cast(list[Feature], shown.to_frame().to_dict("records"))


def _title_of(shown: Scenes) -> str:
    return style.plain(", ".join(shown.labels[0]) or f"scene {shown.names[0]}")


def scene(scenes: Source, which: int = 0, ax: Axes | None = None) -> Axes:
    """One scene's features, or its image."""
    ax = style.one_axes(ax, (3.6, 3.4))
    shown = as_scenes(scenes)[which]
    features = _features_of(shown)
    draw_features(ax, features, style.INK)
    style.as_map(ax, places(features))
    draw_image(ax, shown.image())
    ax.set_title(_title_of(shown))
    return ax


def _are_segments(features: list[Feature]) -> bool:
    """A segment's two ends follow each other, and each has its length."""
    at, lengths = places(features), [each["length"] for each in features[::2]]
    return len(at) % 2 == 0 and np.allclose(np.hypot(*(at[::2] - at[1::2]).T), lengths, rtol=0.01)


def vision(net: Network, scenes: Source, which: int = 0, ax: Axes | None = None) -> Axes:
    """What the network's early vision finds in one image, drawn over it."""
    shown = as_scenes(scenes)[which]
    features = _features_of(net.look(shown))
    ax = style.one_axes(ax, (4.6, 4.2))
    # Small dots leave the directions to be seen.
    draw_features(ax, features, style.VERMILION).set_sizes([4])
    style.as_map(ax, places(features))
    draw_image(ax, shown.image(), faint=True)
    segments = features and _are_segments(features)
    found = f"{len(features) // 2:,} segments" if segments else f"{len(features):,} features"
    ax.set_title(f"{_title_of(shown)}: {found}")
    return ax


def overlay(
    net: Network,
    scenes: Source,
    which: int = 0,
    ax: Axes | None = None,
    *,
    camera: Camera = None,
    top: int = 1,
) -> Axes:
    """A photograph, with up to `top` solids that a search detects laid over it.

    Dots mark the chain that found each.
    """
    shown = as_scenes(scenes)[which]
    explanation = net.explain(shown, top=top, search=True, camera=camera)
    at, names = places(explanation["features"]), []
    ax = style.one_axes(ax, (5.6, 4.4))
    image = shown.image()
    if image is None:
        draw_features(ax, explanation["features"], style.GREY)
    for answer in (each for each in explanation["answers"] if each["detected"]):
        if not answer["match"] or "edges" not in answer["match"]:
            raise ValueError("only a network for photographs has an overlay; see plot.why")
        edges = cast(Projection, answer["match"])["edges"]
        ax.add_collection(LineCollection(edges, colors=style.VERMILION, linewidths=1.3, zorder=3))
        x, y = at[answer["features"]].T
        ax.scatter(x, y, 12, style.SKY, linewidths=0, zorder=4)
        names.append(answer["object"])
    style.as_map(ax, at)
    draw_image(ax, image)
    ax.set_title(style.plain(f"{shown.names[0]}: {', '.join(names) or 'nothing detected'}"))
    return ax


def _posed(found: Match | Projection) -> Points:
    if "edges" in found:
        return np.reshape(cast(Projection, found)["edges"], (-1, 2))
    match = found
    turn = match["scale"] * np.exp(1j * np.radians(match["rotation"]))
    moved = places(match["features"]) @ [1, 1j] * turn + complex(match["x"], match["y"])
    return np.column_stack([moved.real, moved.imag])


def _draw_outline(ax: Axes, match: PictureMatch) -> Any:
    """The rectangle around a view's keypoints, under the match's homography."""
    own = places(match["features"])
    (left, top), (right, bottom) = own.min(axis=0), own.max(axis=0)
    corners = np.array([[left, right, right, left, left], [top, top, bottom, bottom, top], [1] * 5])
    x, y, depth = np.reshape(match["homography"], (3, 3)) @ corners
    return ax.plot(x / depth, y / depth, color=style.GREEN, linewidth=2, zorder=3)[0]


def _draw_scan_path(ax: Axes, explanation: Explanation, last: int) -> Any:
    fixations = explanation["fixations"][: last + 1][-_LONGEST_PATH:]
    x, y = [each["x"] for each in fixations], [each["y"] for each in fixations]
    weight = 0.9 if len(x) < 30 else 0.45
    return ax.plot(x, y, ".-", color=style.SKY, linewidth=weight, markersize=3.5, zorder=1)[0]


def why(
    explanation: Explanation,
    ax: Axes | None = None,
    *,
    rank: int = 1,
    image: ArrayLike | None = None,
) -> Axes:
    """A scene, the scan path up to the fixation that won, and the features that drove its branch.

    Rings show the stored view where MATCH placed it. `explanation` is from `Network.explain`.
    `image`, from `Scenes.image`, goes underneath.
    """
    answers, at = explanation["answers"], places(explanation["features"])
    if not 1 <= rank <= max(len(answers), 1):
        raise ValueError(f"the explanation has {len(answers)} answers, so none of rank {rank}")
    ax = style.one_axes(ax, (4.6, 4.8))
    match = answers[rank - 1]["match"] if answers else None
    # A photograph has too many keypoints to show, and needs none to be legible.
    photographed = image is not None and match is not None and "homography" in match
    if match and photographed:
        x, y = at[[own for own, _ in match["pairs"]]].T
        marks = {"matched keypoints": ax.scatter(x, y, 9, style.GREEN, lw=0, zorder=4)}
    else:
        dots = draw_features(
            ax, explanation["features"], style.GREY if image is None else style.INK
        )
        marks = {"other features" if answers else "features": dots}
    count = len(explanation["fixations"])
    marks["scan path"] = _draw_scan_path(
        ax, explanation, answers[rank - 1]["fixation"] if answers else count
    )
    title = "no candidate"
    if answers:
        answer = answers[rank - 1]
        won = explanation["fixations"][answer["fixation"]]
        marks[f"fixation {answer['fixation'] + 1} of {count}"] = ax.scatter(
            won["x"], won["y"], 110, style.INK, marker="*", edgecolors="white", lw=0.5, zorder=6
        )
        anchors, members = draw_firing(ax, at, answer)
        marks |= {"anchors": anchors} if answer["anchors"] else {}
        marks |= {"winning features": members} if answer["features"][answer["anchors"] :] else {}
        if answer["match"] and "homography" in answer["match"]:
            marks["stored view"] = _draw_outline(ax, cast(PictureMatch, answer["match"]))
        elif answer["match"]:
            view, area = _posed(answer["match"]), 4.5 * dot_area(len(at)) + 20
            if "contours" in answer:
                view, area = view[:: len(view) // 150 + 1], 10
            marks["stored view"] = ax.scatter(
                view[:, 0], view[:, 1], area, "none", edgecolors=style.GREEN, lw=1, zorder=3
            )
        verdict = "detected" if answer["detected"] else "not detected"
        title = f"{style.plain(answer['object'])}: {verdict}, P(q|u) = {answer['posterior']:.2f}"
    style.as_map(ax, at)
    draw_image(ax, image, faint=not photographed)
    ax.set_title(title)
    _legend_below(ax, marks)
    return ax


def _legend_below(ax: Axes, marks: dict[str, Any]) -> None:
    below = offset_copy(ax.transAxes, ax.figure.figure, y=-28, units="points")
    where = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
    spacing = {"handletextpad": 0.3, "columnspacing": 0.8, "handlelength": 1.4}
    style.legend(ax, list(marks.values()), marks, ncols=3, frameon=False, **where, **spacing)


def _telling_stages(maps: Points, controls: list[int], count: int) -> list[int]:
    """The input, the output, the end of each kind of stage, and then those that move most."""
    last = len(maps) - 1
    moved = np.nansum(np.linalg.norm(np.diff(maps, axis=0), axis=2), axis=1)
    ends = [stage for stage in range(1, last) if controls[stage - 1] != controls[stage]]
    wanted = dict.fromkeys([last, 0, *ends, *(np.argsort(-moved, kind="stable") + 1).tolist()])
    return sorted(list(wanted)[:count])


def _stage_maps(rows: pd.DataFrame, at: Points) -> tuple[list[int], Points]:
    """The routed features, and their places before each stage and after the last; NaN if lost."""
    routed = rows["feature"].unique().tolist()
    maps = np.full((rows["stage"].max() + 2, len(routed), 2), np.nan)
    maps[0] = at[routed]
    maps[rows["stage"] + 1, pd.Index(routed).get_indexer(pd.Index(rows["feature"]))] = rows[
        ["x", "y"]
    ]
    return routed, maps


def relays(
    net: Network,
    scenes: Source,
    axes: Iterable[Axes] | None = None,
    *,
    which: int = 0,
    fixation: int | None = None,
    search: bool = False,
) -> list[Axes]:
    """The map passing through the relay stages, with one snapshot on each of the axes.

    It follows the fixation that won, unless given another. Trails lead from the snapshot before.
    A full pass over hundreds of features has millions of relay events, so `search` such a scene.
    """
    shown = as_scenes(scenes)[which]
    explanation = net.explain(shown, search=search)
    won = [each for each in explanation["answers"] if fixation in (None, each["fixation"])]
    fixation = won[0]["fixation"] if won else fixation or 0
    rows = net.record(shown, "relays", search=search)["relays"]
    rows = rows[rows["fixation"] == fixation]
    if rows.empty:
        raise ValueError(f"fixation {fixation} sends nothing through the relays")
    if rows["feature"].max() >= len(explanation["features"]):
        raise ValueError("a chain's corners are not on the feature map; see plot.branch")
    routed, maps = _stage_maps(rows, places(explanation["features"]))
    controls = rows.groupby("stage")["control"].first().tolist()
    fixated = explanation["fixations"][fixation]
    anchors = np.isin(routed, [fixated["first"], fixated["second"]])
    members = np.isin(routed, won[0]["features"] if won else []) & ~anchors
    row = style.row_of_axes(axes, 5)
    stages = _telling_stages(maps, controls, len(row))
    reached = maps[stages].reshape(-1, 2)
    for ax, before, stage in zip(row, [stages[0], *stages], stages, strict=False):
        ax.axhline(0, color=style.PALE, linewidth=0.6, zorder=0)
        ax.axvline(0, color=style.PALE, linewidth=0.6, zorder=0)
        trails = list(maps[[before, stage]].swapaxes(0, 1))
        ax.add_collection(LineCollection(trails, colors=style.PALE, linewidths=0.6, zorder=1))
        ax.plot(*maps[stage, anchors].T, color=style.BLUE, linewidth=1.1)
        others: dict[str, Any] = {"color": style.GREY, "zorder": 4}
        for chosen, mark in ((~anchors & ~members, others), (members, MEMBER), (anchors, ANCHOR)):
            ax.scatter(maps[stage, chosen, 0], maps[stage, chosen, 1], 18, linewidths=0, **mark)
        style.as_map(ax, reached[~np.isnan(reached[:, 0])])
        control = _CONTROLS[controls[stage - 1]]
        ax.set_title(f"stage {stage} of {len(maps) - 1}: {control}" if stage else "input")
    for ax in style.finish_row(row, len(stages)):
        ax.tick_params(labelleft=bool(ax.get_ylabel()))
    return row
