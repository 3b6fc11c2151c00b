"""What the network is shown."""

import csv
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from dendex._batch import (
    Batch,
    batch_of_arrays,
    batch_of_frame,
    batch_of_images,
    batch_of_scenes,
    in_order,
    name_of,
)
from dendex._images import grey_levels, list_images
from dendex._job import call
from dendex._library import PathLike, Pointer, copy_of, ffi, from_c, lib, to_c

Source: TypeAlias = (
    "Scenes | PathLike | Iterable[PathLike] | pd.DataFrame | Mapping[Any, ArrayLike] "
    "| Iterable[ArrayLike] | ArrayLike"
)


Camera: TypeAlias = "Iterable[float] | None"

_NUMBERS = ("x", "y", "angle", "strength", "length")
_COLUMNS = (*_NUMBERS, "scene", "object", "type", "sequence")
# A heading that the library may read: a column's name, and then perhaps a bracket or a bare unit.
_HEADING = re.compile(
    rf"\W*(?P<column>[xy][12]|{'|'.join(_COLUMNS)})(?:\W*$|\W*[(\[]|(?P<bare>[^a-z0-9]))",
    re.IGNORECASE,
)


def _new() -> Pointer:
    return call(lib.dendex_scenes_new, free=lib.dendex_scenes_free)


def _read(paths: Iterable[PathLike]) -> Pointer:
    scenes = _new()
    # Images are read later, perhaps by a process in another folder.
    whole = [path if path in ("", "-") else Path(path).absolute() for path in paths]
    spelt = [ffi.new("char[]", to_c(path)) for path in whole]
    call(lib.dendex_scenes_read_all, scenes, spelt, len(spelt))
    return scenes


def _as_cells(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """A column whose CSV the library reads back as the names or numbers that are in it."""
    if pd.api.types.is_float_dtype(column):
        return column.astype(str).str.removesuffix(".0").mask(column.isna())
    names = column.astype(object).map(name_of, na_action="ignore").astype(object)
    # The library drops the first apostrophe of a name such as '=A1.
    return names.replace(r"(?s)^(?='+[=+\-@\t\r].)", "'", regex=True)


def _read_frame(frame: pd.DataFrame) -> Pointer:
    columns = (_as_cells(c) if _HEADING.match(str(name)) else "" for name, c in frame.items())
    cells = pd.DataFrame(dict(enumerate(columns)), frame.index)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "frame.csv")
        cells.to_csv(path, index=False, header=[str(name) for name in frame], quoting=csv.QUOTE_ALL)
        return _read([path])


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_another_spelling(name: str, frame: pd.DataFrame) -> bool:
    """Beside x and y, only an angle or a length that has no plain column can have a bare unit."""
    if not (heading := _HEADING.match(name)):
        return False
    column = heading["column"].lower()
    return column in ({"angle", "length"} - set(frame) if heading["bare"] else _COLUMNS)


def _is_plain(frame: pd.DataFrame) -> bool:
    """Whether it leaves the library nothing to judge, and so can skip the slow way, through CSV."""
    if not ({"x", "y"} <= set(frame) and frame.columns.is_unique) or "sequence" in frame:
        return False
    if any(_is_another_spelling(str(name), frame) for name in frame if name not in _COLUMNS):
        return False
    return all(pd.api.types.is_numeric_dtype(frame[name]) for name in _NUMBERS if name in frame)


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The index's named levels become columns, as they do in the frame's CSV."""
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    return (frame.reset_index(levels) if levels else frame).reset_index(drop=True)


def _convert(source: Any) -> Batch | Pointer:
    if isinstance(source, Scenes):
        return source._handle
    if isinstance(source, (Batch, ffi.CData)):
        return source
    if isinstance(source, np.ndarray):
        if not source.dtype.names:
            return batch_of_arrays(source)
        source = pd.DataFrame(source)
    if isinstance(source, pd.DataFrame):
        source = _with_index(source)
        # Any other layout, such as segments, is the library's to interpret or to refuse.
        return batch_of_frame(source) if _is_plain(source) else _read_frame(source)
    if isinstance(source, Mapping):
        names = [name_of(name) for name in source]
        return batch_of_arrays(source.values(), names).labelled(names)
    if _is_path(source):
        return _read([source])
    if hasattr(source, "read"):
        raise TypeError("give a file's path, not the open file")
    if isinstance(source, Iterable) and not hasattr(source, "__array__"):
        source = list(source)
        if source and all(_is_path(item) for item in source):
            return _read(source)
    return batch_of_arrays(source)


class Scenes:
    """An unchanging batch of scenes, held by the library. Whatever takes one also takes its source.

    The source is a path or several; a data frame with a feature table's columns; an array of
    shape (features, 2) or (scenes, features, 2), with the angle as an optional third column; a
    list of such scenes; or a mapping from objects' names to their features. `labels` gives each
    scene's object, or a list of them, in order or by the scene's name. Arrays of pixels go through
    `Scenes.from_images`.
    """

    def __init__(self, source: "Source | Batch", labels: Iterable[Any] | None = None) -> None:
        made = _convert(source)
        if labels is not None:
            made = made if isinstance(made, Batch) else batch_of_scenes(made)
            made = made.labelled([labels] if isinstance(labels, str) else labels)
        self._handle: Pointer = _new() if isinstance(made, Batch) else made
        if isinstance(made, Batch):
            made.add_to(self._handle)
            self.names = made.names

    @classmethod
    def from_images(
        cls,
        images: ArrayLike | Iterable[ArrayLike] | Mapping[Any, ArrayLike],
        labels: Iterable[Any] | None = None,
        *,
        names: Iterable[Any] | None = None,
    ) -> "Scenes":
        """One image, a stack or list of them, or a mapping from objects' names to their images.

        An image has the shape (height, width), or (height, width, 3 or 4) in colour. White is the
        largest `uint8` or `uint16`, or 1 in a mask. Other numbers run from 0 to 1 or from 0 to 255,
        or else are stretched from their least to their greatest, lone pixels aside.
        """
        if isinstance(images, Mapping):
            keys = [name_of(key) for key in images]
            labels, names = keys if labels is None else labels, keys if names is None else names
        listed = images.values() if isinstance(images, Mapping) else list_images(images)
        return cls(
            batch_of_images(
                listed, None if names is None else list(map(name_of, in_order(names, "names")))
            ),
            labels,
        )

    @cached_property
    def _batch(self) -> Batch:
        return batch_of_scenes(self._handle)

    @cached_property
    def names(self) -> list[str]:
        name = lib.dendex_scenes_name
        return [from_c(name(self._handle, scene)) for scene in range(len(self))]

    @property
    def labels(self) -> list[list[str]]:
        """The objects in each scene."""
        # The library's batch borrows the features and the images, which `_batch` would copy.
        batch = call(lib.dendex_scenes_batch, self._handle, free=lib.dendex_batch_free)
        starts = copy_of(batch.label_starts, batch.count + 1).tolist()
        labels = [from_c(batch.labels[i]) for i in range(starts[-1])]
        return [labels[first:end] for first, end in pairwise(starts)]

    def _place(self, scene: int | str) -> int:
        """A scene's place, from its name or from an index that may count from the end."""
        if not isinstance(scene, str):
            return range(len(self))[scene]
        place = int(lib.dendex_scenes_find(self._handle, to_c(scene)))
        if place == len(self):
            raise KeyError(f"there is no scene {scene!r}")
        return place

    def image(self, which: int = 0) -> NDArray[np.float32] | None:
        """A scene's grey levels, from 0 to 255, as early vision gets them; None if not an image."""
        pictures, place = self._batch.pictures, range(len(self))[which]
        picture = pictures[place] if pictures else None
        return None if picture is None else grey_levels(picture)

    def to_frame(self) -> pd.DataFrame:
        """A row for each feature. An image has none: see `Network.look`."""
        batch = self._batch
        scene = np.repeat(np.array(batch.names, object), np.diff(batch.starts))
        return pd.DataFrame({"scene": scene}).join(pd.DataFrame(batch.features))

    def __len__(self) -> int:
        return int(lib.dendex_scenes_count(self._handle))

    def __getitem__(self, which: int | slice) -> "Scenes":
        """One scene, or a run of them."""
        chosen = range(len(self))[which]
        run = range(chosen, chosen + 1) if isinstance(chosen, int) else chosen
        if run.step != 1:
            raise ValueError("a slice of scenes takes no step")
        return Scenes(self._batch.part(run.start, run.start + len(run)))

    def __reduce__(self) -> tuple[type["Scenes"], tuple[Batch]]:
        return Scenes, (self._batch,)

    def __repr__(self) -> str:
        return f"<dendex.Scenes: {len(self):,} scenes>"


def as_scenes(source: Source, labels: Iterable[Any] | None = None) -> Scenes:
    return source if isinstance(source, Scenes) and labels is None else Scenes(source, labels)


def as_lesson(source: Source, labels: Iterable[Any] | None) -> Scenes:
    """Discovery takes a label that is just its image's name for none, but one given here counts."""
    scenes = as_scenes(source, labels)
    if labels is None or not lib.dendex_scenes_images(scenes._handle, ffi.NULL):
        return scenes
    pairs = zip(scenes.names, scenes.labels, strict=True)
    names = [f"{name} (labelled)" if own == [name] else name for name, own in pairs]
    return scenes if names == scenes.names else Scenes(replace(scenes._batch, names=names))


def seen_by(camera: Camera, source: Source) -> Scenes:
    """The scenes, with a camera if one is given. The caller's own are left as they are."""
    if camera is None:
        return as_scenes(source)
    numbers = np.asarray(camera, float)
    if numbers.shape != (4,):
        raise ValueError("a camera is four numbers: fx, fy, cx and cy")
    shown = Scenes(source._batch if isinstance(source, Scenes) else source)
    call(lib.dendex_scenes_set_camera, shown._handle, numbers.tolist())
    return shown
