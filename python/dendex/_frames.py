"""Makes data frames quickly. Pandas' constructor takes longer than recognising a scene."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

try:
    from pandas.api.internals import create_dataframe_from_blocks  # type: ignore[import-not-found]
except ImportError:  # before pandas 3
    create_dataframe_from_blocks = None


Places = NDArray[np.intp]

_TEXT_TYPES = ({str}, {str, type(None)})


@cache
def _text_maker() -> Callable[[NDArray[Any]], Any] | None:
    """None if pandas keeps text as objects."""
    text: Any = pd.Series(["text"]).array
    if not isinstance(text.dtype, pd.StringDtype):
        return None
    # Despite its name, this is in pandas' documented interface for extension arrays.
    return partial(text._from_sequence, dtype=text.dtype, copy=True)


@cache
def _heading(names: tuple[str, ...]) -> "pd.Index[str]":
    return pd.Index(names)


@cache
def _groups(dtypes: tuple[np.dtype[Any], ...]) -> list[tuple[list[int], Places]]:
    """The columns that share each block. One of objects may hold text, and so stands alone."""
    groups: dict[object, list[int]] = {}
    for place, dtype in enumerate(dtypes):
        groups.setdefault(place if dtype.hasobject else dtype.str, []).append(place)
    return [(group, np.array(group, np.intp)) for group in groups.values()]


def _block(arrays: list[NDArray[Any]]) -> Any:
    is_text = arrays[0].dtype.hasobject and set(map(type, arrays[0].tolist())) in _TEXT_TYPES
    return make(arrays[0]) if is_text and (make := _text_maker()) else np.array(arrays)


def frame_of(columns: dict[str, NDArray[Any]]) -> pd.DataFrame:
    """The same as `pd.DataFrame(columns)`, for arrays of one length."""
    if create_dataframe_from_blocks is None:
        return pd.DataFrame(columns)
    arrays = list(columns.values())
    blocks = [
        (_block([arrays[at] for at in group]), places.copy())
        for group, places in _groups(tuple([array.dtype for array in arrays]))
    ]
    rows = pd.RangeIndex.from_range(range(len(arrays[0])))
    frame: pd.DataFrame = create_dataframe_from_blocks(
        blocks, rows, _heading(tuple(columns)).view()
    )
    return frame
