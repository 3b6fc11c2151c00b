"""Scenes as flat arrays: the form in which they cross into C, and into a pickle."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from dendex._images import Picture, add_pictures, as_samples, looks_like_colour, pictures_of
from dendex._job import call
from dendex._library import Pointer, Strings, copy_of, dtype_of, ffi, from_c, lib, pointer_to, to_c

FEATURE = dtype_of("DendexFeature")
_DEFAULTS = {"angle": np.nan, "length": 0.0, "strength": 1.0}
_BLANK = np.array([tuple(_DEFAULTS.get(name, 0) for name in FEATURE.names or ())], FEATURE)
_WIDTHS = {(2,), (3,)}  # of a row: x, y and perhaps angle
_IMAGE_HINT = "If these are images, pass dendex.Scenes.from_images(...) of them."


def name_of(value: Any) -> str:
    """A label or a scene's name as the library holds it, whatever type it came in."""
    if isinstance(value, bytes):
        value = value.decode()
    if not isinstance(value, str):
        if value is np.ma.masked or (pd.api.types.is_scalar(value) and pd.isna(value)):
            raise ValueError(f"a label or a scene's name is missing: it is {value!r}")
        # Whole numbers turn to floats in an array or a column that has gaps.
        if isinstance(value, float | np.floating) and float(value).is_integer():
            value = int(value)
    return unicodedata.normalize("NFC", str(value))


def in_order(items: Iterable[Any], what: str) -> Iterable[Any]:
    """Something for each scene."""
    if isinstance(items, set | frozenset | Mapping):
        raise TypeError(
            f"give the {what} as a list in the scenes' order, not a {type(items).__name__}"
        )
    return items


def _labels_of_one(own: Any) -> list[str]:
    if isinstance(own, Mapping):
        raise TypeError("a scene's labels are a name or a list of names, not a mapping")
    if not pd.api.types.is_list_like(own):
        return [] if own is None else [name_of(own)]
    # A set's order differs from one process to the next.
    return (
        sorted(map(name_of, own)) if isinstance(own, set | frozenset) else list(map(name_of, own))
    )


@dataclass(frozen=True)
class Batch:
    features: NDArray[Any]
    starts: NDArray[np.int64]
    names: list[str]
    labels: list[str]
    label_starts: NDArray[np.int64]
    typed: bool
    pictures: list[Picture] = field(default_factory=list)
    bare_angles: bool = True
    types: list[str] = field(default_factory=list)
    follows: Sequence[bool] = ()  # whether each scene follows on from the last; empty if none does

    def part(self, first: int, end: int) -> Self:
        starts, label_starts = self.starts[first : end + 1], self.label_starts[first : end + 1]
        return replace(
            self,
            features=self.features[starts[0] : starts[-1]],
            starts=starts - starts[0],
            names=self.names[first:end],
            labels=self.labels[label_starts[0] : label_starts[-1]],
            label_starts=label_starts - label_starts[0],
            pictures=self.pictures[first:end],
            follows=self.follows[first:end],
        )

    def labelled(self, labels: Iterable[Any]) -> Self:
        """Each scene has one label, a collection of them, or None, in order or by its name."""
        if isinstance(labels, Mapping):
            by_name = {name_of(name): own for name, own in labels.items()}
            if missing := [name for name in self.names if name not in by_name]:
                raise ValueError(
                    f"labels in a mapping go by the scenes' names, and it lacks {missing[0]!r}"
                )
            labels = [by_name[name] for name in self.names]
        lists = [_labels_of_one(own) for own in in_order(labels, "labels")]
        if len(lists) != len(self.names):
            raise ValueError(f"there are {len(self.names)} scenes, but labels for {len(lists)}")
        flat = [label for own in lists for label in own]
        return replace(self, labels=flat, label_starts=_starts([len(own) for own in lists]))

    def add_to(self, scenes: Pointer) -> None:
        names, labels, types = Strings(self.names), Strings(self.labels), Strings(self.types)
        fields = {
            "count": len(self.names),
            "starts": pointer_to(self.starts, "int64_t"),
            "features": pointer_to(self.features, "DendexFeature"),
            "names": names.pointer,
            "label_starts": pointer_to(self.label_starts, "int64_t"),
            "labels": labels.pointer,
            "typed": self.typed,
            "bare_angles": self.bare_angles,
            "type_count": len(self.types),
            "types": types.pointer,
        }
        add_pictures(scenes, ffi.new("DendexBatch *", fields), self.pictures)
        if any(self.follows):
            call(lib.dendex_scenes_set_follows, scenes, self.follows)


def follows_of(scenes: Pointer) -> list[bool]:
    return [lib.dendex_scenes_follows(scenes, i) for i in range(lib.dendex_scenes_count(scenes))]


def _starts(counts: ArrayLike) -> NDArray[np.int64]:
    each = np.asarray(counts, np.int64)
    starts = np.zeros(len(each) + 1, np.int64)
    np.add.accumulate(each, out=starts[1:])
    return starts


def _blank_features(count: int) -> NDArray[Any]:
    return _BLANK.repeat(count)


def batch_of_scenes(scenes: Pointer) -> Batch:
    batch = call(lib.dendex_scenes_batch, scenes, free=lib.dendex_batch_free)
    starts = copy_of(batch.starts, batch.count + 1)
    label_starts = copy_of(batch.label_starts, batch.count + 1)
    return Batch(
        copy_of(batch.features, int(starts[-1])),
        starts,
        [from_c(batch.names[i]) for i in range(batch.count)],
        [from_c(batch.labels[i]) for i in range(label_starts[-1])],
        label_starts,
        batch.typed,
        pictures_of(scenes),
        batch.bare_angles,
        [from_c(batch.types[i]) for i in range(batch.type_count)],
        follows_of(scenes),
    )


def _by_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """One scene among others. If its columns are named x and y, the names count, not the places."""
    frame = frame.rename(columns=lambda name: str(name).strip().lower())
    if not {"x", "y"} <= set(frame):
        return frame
    if not set(frame) <= {"x", "y", "angle"}:
        raise ValueError(
            f"a scene among others has only x, y and angle, not the columns {list(frame)}; "
            "join the data frames into one, with a `scene` or `object` column"
        )
    return frame[[name for name in ("x", "y", "angle") if name in frame]]


def _is_plain(array: object) -> TypeGuard[NDArray[Any]]:
    """Whether it is real numbers with no mask, and so needs no converting."""
    return type(array) is np.ndarray and array.dtype.kind in "fiu"


def _real(array: ArrayLike) -> NDArray[Any]:
    if _is_plain(array):
        return array
    xp: Any = np.ma if np.ma.is_masked(array) else np
    values: NDArray[Any] = xp.asarray(
        _by_columns(array) if isinstance(array, pd.DataFrame) else array
    )
    return xp.stack([values.real, values.imag], axis=-1) if np.iscomplexobj(values) else values


def _unmasked(scene: NDArray[Any]) -> NDArray[Any]:
    """A feature with a masked x or y is left out, and one with a masked angle has none."""
    if _is_plain(scene) or scene.ndim != 2 or not np.ma.is_masked(scene):
        return scene
    kept = scene[~np.ma.getmaskarray(scene)[:, :2].any(axis=1)]
    return np.asarray(np.ma.filled(kept.astype(float), np.nan))


def _list_scenes(arrays: Any) -> Sequence[NDArray[Any]] | NDArray[Any]:
    if isinstance(arrays, Iterable) and not hasattr(arrays, "__array__"):
        arrays = [_real(array) for array in arrays]
        if not arrays or any(array.ndim != 1 or not array.size for array in arrays):
            return list(arrays)
        arrays = np.ma.stack(arrays) if any(map(np.ma.is_masked, arrays)) else arrays
    whole = _real(arrays)
    if whole.ndim == 1 and whole.dtype == object:
        return [_real(array) for array in whole]
    if whole.ndim not in (2, 3):
        raise ValueError(
            f"scenes have the shape (scenes, features, 2), not {whole.shape}. {_IMAGE_HINT}"
        )
    if looks_like_colour(whole):
        raise ValueError(
            f"this looks like a colour image, not rows of (x, y, angle in degrees). {_IMAGE_HINT} "
            "If they are points, pass a list of the scenes."
        )
    return whole[np.newaxis] if whole.ndim == 2 else whole


def batch_of_arrays(arrays: Any, names: list[str] | None = None) -> Batch:
    """One scene's rows of x, y and perhaps angle, or many such scenes."""
    if _is_plain(arrays) and arrays.shape[1:] in _WIDTHS:
        return _unlabelled(_features_of(arrays), np.array([0, len(arrays)], np.int64), names)
    scenes = _list_scenes(arrays)
    if isinstance(scenes, list) or np.ma.is_masked(scenes):
        scenes = [_unmasked(scene) for scene in scenes]
    if isinstance(scenes, np.ndarray):
        shapes, counts = {scenes.shape[1:]}, np.full(len(scenes), scenes.shape[1])
    else:
        shapes = {scene.shape for scene in scenes if scene.size}
        counts = np.array([len(scene) if scene.size else 0 for scene in scenes], np.int64)
    widths = {shape[1:] for shape in shapes} or {(2,)}
    if len(widths) > 1 or not widths <= _WIDTHS:
        raise ValueError(
            "every scene needs a row for each feature, all of (x, y) or all of (x, y, angle); "
            f"these have the shapes {sorted(shapes)[:5]}. {_IMAGE_HINT}"
        )
    (width,) = widths.pop()
    if isinstance(scenes, np.ndarray):
        rows = scenes.reshape(-1, width)
    else:
        rows = np.concatenate([np.zeros((0, width)), *(scene for scene in scenes if scene.size)])
    return _unlabelled(_features_of(rows), _starts(counts), names)


def _features_of(rows: NDArray[Any]) -> NDArray[Any]:
    features = _blank_features(len(rows))
    for column, name in enumerate(("x", "y", "angle")[: rows.shape[1]]):
        features[name] = rows[:, column]
    return features


def _unlabelled(features: NDArray[Any], starts: NDArray[Any], names: list[str] | None) -> Batch:
    count = len(starts) - 1
    names = list(map(str, range(count))) if names is None else names
    if len(names) != count:
        raise ValueError(f"there are {count} scenes, but names for {len(names)}")
    return Batch(features, starts, names, [], np.zeros(count + 1, np.int64), False)


def batch_of_images(images: Iterable[ArrayLike], names: list[str] | None = None) -> Batch:
    pictures: list[Picture] = [as_samples(image) for image in images]
    batch = _unlabelled(_blank_features(0), np.zeros(len(pictures) + 1, np.int64), names)
    return replace(batch, pictures=pictures)


def _coded(column: "pd.Series[Any]") -> tuple[NDArray[np.intp], list[str]]:
    """A code for each row, in order of appearance, and the codes' names. An empty cell is -1."""
    codes, values = pd.factorize(column)
    # Values that differ can have one name, as 1 and "1" do. A file's cells are trimmed too.
    numbers = {"": -1}
    spelt = (name_of(value).strip() for value in values.tolist())
    merged = [numbers.setdefault(name, len(numbers) - 1) for name in spelt]
    return np.array([*merged, -1], np.intp)[codes], list(numbers)[1:]


def _frame_features(frame: pd.DataFrame) -> tuple[NDArray[Any], list[str]]:
    """The features, and the names of their types."""
    features = _blank_features(len(frame))
    names: list[str] = []
    for name in ("x", "y", *_DEFAULTS):
        if name in frame:
            features[name] = frame[name].to_numpy(float, na_value=_DEFAULTS.get(name, np.nan))
    if "type" in frame:
        codes, names = _coded(frame["type"])
        features["type"] = np.array([*(lib.dendex_type(to_c(name)) for name in names), 0])[codes]
    return features, names


def batch_of_frame(frame: pd.DataFrame) -> Batch:
    """A feature table, grouped as the library groups one that it reads."""
    naming = next((name for name in ("scene", "object") if name in frame), None)
    scenes, names = _coded(frame[naming]) if naming else (np.zeros(len(frame), np.intp), ["0"])
    if (scenes < 0).any():
        raise ValueError(f"column '{naming}' has empty cells; every row must name its {naming}")
    order = np.argsort(scenes, kind="stable")
    labels, owners = [], np.zeros(0, np.intp)
    if "object" in frame:
        codes, objects = _coded(frame["object"])
        pairs = pd.unique((scenes * len(objects) + codes)[order][codes[order] >= 0])
        owners, codes = np.divmod(pairs, max(len(objects), 1))
        labels = [objects[code] for code in codes.tolist()]
    features, types = _frame_features(frame)
    return Batch(
        features[order],
        _starts(np.bincount(scenes, minlength=len(names))),
        names,
        labels,
        _starts(np.bincount(owners, minlength=len(names))),
        "type" in frame,
        types=types,
    )
