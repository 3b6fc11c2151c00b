"""The library's answers as a data frame."""

from typing import Any

import numpy as np
import pandas as pd

from dendex._frames import frame_of
from dendex._library import Pointer, copy_of, ffi, from_c, lib, pointer_to


def _object_names(net: Pointer, numbers: Any) -> Any:
    """Asks only for the names that are used, since a network may have a million."""
    wanted = numbers.tolist()
    name = lib.dendex_net_object_name
    names = {number: from_c(name(net, number)) if number >= 0 else None for number in set(wanted)}
    return np.array([names[number] for number in wanted], object)


def _viewpoints(net: Pointer, views: Any) -> dict[str, Any]:
    if not lib.dendex_net_viewpoints(net, ffi.NULL, 0, ffi.NULL):
        return {}
    degrees = np.empty((len(views), 2))
    lib.dendex_net_viewpoints(
        net, pointer_to(views.copy(), "int64_t"), len(views), pointer_to(degrees, "double")
    )
    return {"azimuth": degrees[:, 0], "elevation": degrees[:, 1]}


def _homographies(answers: Pointer) -> dict[str, Any]:
    if not answers.homographies:
        return {}
    entries = copy_of(answers.homographies, answers.count)
    return {name: entries[name] for name in entries.dtype.names or ()}


def answers_frame(answers: Pointer, net: Pointer, scene_names: list[str]) -> pd.DataFrame:
    rows = copy_of(answers.answers, answers.count)
    pairs = copy_of(answers.pairs, answers.pair_count).view(np.int32).reshape(-1, 2)
    pose = copy_of(answers.stances, answers.count) if answers.stances else rows["pose"]
    views, pair_counts = rows["view"], rows["pair_count"].tolist()
    if 0 in pair_counts:
        unmatched = rows["pair_count"] == 0
        pose[unmatched], views[unmatched] = np.nan, -1
    spans = zip(rows["first_pair"].tolist(), pair_counts, strict=True)
    return frame_of(
        {
            "scene": np.array(scene_names, object)[rows["scene"]],
            "rank": rows["rank"],
            "object": _object_names(net, rows["object"]),
            "score": rows["score"],
            "detected": rows["detected"],
            **{name: pose[name] for name in pose.dtype.names or ()},
            "view": views,
            "pairs": np.fromiter((pairs[at : at + n] for at, n in spans), object, len(rows)),
            "fixations": rows["fixations"],
            "match_calls": rows["match_calls"],
            **_viewpoints(net, views),
            **_homographies(answers),
            **({"time": copy_of(answers.times, answers.count)} if answers.times else {}),
            "false_alarms": rows["false_alarms"],
            "residual": rows["residual"],
        }
    )
