"""The map on its way through the shifter."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from dendex.network import Network
from dendex.plot import _marks as marks
from dendex.plot import _style as style
from dendex.plot._features import ANCHOR, MEMBER, Points, draw_turned_image, places
from dendex.reports import Answer, Explanation
from dendex.scenes import Scenes, Source, as_scenes

_CONTROLS = ("shift", "turn", "zoom")
_NO_CHAINS = "a chain's corners are not on the feature map; see plot.branch"


@dataclass(frozen=True)
class _Snapshot:
    title: str
    transform: Points  # from the scene
    routed: Points  # NaN where a feature was lost


def _telling_stages(maps: Points, controls: list[int], count: int) -> list[int]:
    """The input, the output, the end of each kind of stage, and then those that move most."""
    last = len(maps) - 1
    moved = np.nansum(np.linalg.norm(np.diff(maps, axis=0), axis=2), axis=1)
    ends = [stage for stage in range(1, last) if controls[stage - 1] != controls[stage]]
    wanted = dict.fromkeys([last, 0, *ends, *(np.argsort(-moved, kind="stable") + 1).tolist()])
    return sorted(list(wanted)[:count])


def _affine(turn: complex, shift: complex) -> Points:
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def _transform_between(before: Points, after: Points) -> Points:
    """A stage only shifts, turns and zooms, so the routed features show where the rest would go."""
    kept = ~np.isnan(after[:, 0])
    if not kept.any():
        return _affine(1, 0)
    a, b = before[kept] @ [1, 1j], after[kept] @ [1, 1j]
    spread = np.sum(np.abs(a - a.mean()) ** 2)
    turn = np.vdot(a - a.mean(), b - b.mean()) / spread if spread else 1
    return _affine(complex(turn), complex(b.mean() - turn * a.mean()))


def _probed(rows: pd.DataFrame, at: Points, count: int) -> tuple[list[int], list[_Snapshot]]:
    """The routed features, and their way as the probe saw it."""
    routed = rows["feature"].unique().tolist()
    maps = np.full((rows["stage"].max() + 2, len(routed), 2), np.nan)
    maps[0] = at[routed]
    columns = pd.Index(routed).get_indexer(pd.Index(rows["feature"]))
    maps[rows["stage"] + 1, columns] = rows[["x", "y"]]
    controls = rows.groupby("stage")["control"].first().tolist()
    return routed, [
        _Snapshot(
            f"stage {i} of {len(maps) - 1}: {_CONTROLS[controls[i - 1]]}" if i else "input",
            _transform_between(maps[0], maps[i]),
            maps[i],
        )
        for i in _telling_stages(maps, controls, count)
    ]


def _from_frame(answer: Answer) -> list[_Snapshot]:
    """The probe follows features. A patch or a whole figure is followed by its frame instead."""
    frame = np.array(answer["frame"])
    centre, axis = complex(*frame[:, 2]), complex(*frame[:, 0])
    back = abs(axis) / axis
    steps = {
        "input": _affine(1, 0),
        "shifted": _affine(1, -centre),
        "turned": _affine(back, -back * centre),
        "zoomed": marks.inverse(frame),
    }
    if abs(back - 1) < 1e-3:
        del steps["turned"]
    return [_Snapshot(title, by, np.zeros((0, 2))) for title, by in steps.items()]


def _draw_snapshot(
    ax: Axes, snapshot: _Snapshot, explanation: Explanation, shown: Scenes, final: bool
) -> None:
    """Each snapshot has limits of its own, since a zoom may change the scale a thousandfold."""
    by, kind, image = snapshot.transform, explanation["kind"], shown.image()
    layers = [each.moved(by) for each in marks.feature_marks(explanation["features"], kind)]
    if kind == "keypoints" and image is not None:
        draw_turned_image(ax, image, by, 0.7)
    else:
        marks.draw(ax, layers)
    ax.axhline(0, color=style.PALE, linewidth=0.6, zorder=1)
    ax.axvline(0, color=style.PALE, linewidth=0.6, zorder=1)
    held = marks.corners_of(layers)
    if final and kind == "keypoints":
        held = 2 * marks.PATCH_REACH * np.array([[-1, -1], [1, 1]])
    style.as_square(ax, held)
    ax.set(title=snapshot.title, xlabel="x", ylabel="y")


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

    It follows the fixation that won, unless given another. A full pass over hundreds of features
    has millions of relay events, so `search` such a scene.
    """
    shown, given = as_scenes(scenes)[which], None if axes is None else list(axes)
    explanation = net.explain(shown, search=search)
    driven = [each for each in explanation["answers"] if "unit" in each]
    won = [each for each in driven if fixation in (None, each["fixation"])]
    fixation = won[0]["fixation"] if won else fixation or 0
    at = places(explanation["features"])
    if won and "vector" in won[0]:
        raise ValueError(_NO_CHAINS)
    standardized = "standardize: true" in net.inspect()["config"]
    if won and (standardized or ("recruited_by" in won[0] and won[0]["anchors"] < 2)):
        snapshots = _from_frame(won[0])[-(len(given or []) or 4) :]
        anchors = members = np.zeros(0, bool)
    else:
        rows = net.record(shown, "relays", search=search)["relays"]
        rows = rows[rows["fixation"] == fixation]
        if rows.empty:
            raise ValueError(f"fixation {fixation} sends nothing through the relays")
        if rows["feature"].max() >= len(at):
            raise ValueError(_NO_CHAINS)
        if standardized:
            raise ValueError("in a standardised figure, only the fixation that won can be followed")
        routed, snapshots = _probed(rows, at, 5 if given is None else len(given))
        fixated = explanation["fixations"][fixation]
        anchors = np.isin(routed, [fixated["first"], fixated["second"]])
        members = np.isin(routed, won[0]["features"] if won else []) & ~anchors
    row = style.row_of_axes(given, len(snapshots))
    for ax, each in zip(row, snapshots, strict=False):
        _draw_snapshot(ax, each, explanation, shown, each is snapshots[-1])
        if len(each.routed):
            ax.plot(*each.routed[anchors].T, color=style.BLUE, linewidth=1.1, zorder=4)
            for chosen, mark in ((members, MEMBER), (anchors, ANCHOR)):
                ax.scatter(each.routed[chosen, 0], each.routed[chosen, 1], 22, linewidths=0, **mark)
        else:
            branch = marks.in_scene(marks.branch_marks(won[0]), won[0])
            branch = branch[:1] if explanation["kind"] == "keypoints" else branch
            marks.draw(ax, [own.moved(each.transform) for own in branch], zorder=4)
    return style.finish_row(row, len(snapshots))
