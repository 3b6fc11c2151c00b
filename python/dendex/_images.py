"""Images on their way into and out of C."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dendex._job import call
from dendex._library import Pointer, copy_of, ffi, lib

# Samples as the library takes them, a file's path, or None for a scene that is not an image.
Picture: TypeAlias = NDArray[Any] | bytes | None

_MOST_CHANNELS = 4
_MOST_IN_16_BITS = 65535
# TIFF's tags, and the flags of the first.
_SUBFILE_TYPE, _PHOTOMETRIC, _THUMBNAIL_OR_MASK = 254, 262, 0b101
_SAMPLES = {"uint8": lib.DENDEX_UINT8, "uint16": lib.DENDEX_UINT16, "float32": lib.DENDEX_FLOAT}


def _is_one_image(array: NDArray[Any]) -> bool:
    return array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= _MOST_CHANNELS)


def _is_path(image: Any) -> bool:
    return isinstance(image, str | os.PathLike)


def _is_pillows(image: Any) -> bool:
    return hasattr(image, "getexif")


def _count_pages(image: Any) -> int:
    """A photograph's previews, a drawing's layers and a TIFF's thumbnails are not pages."""
    frames: int = 1 if image.format in ("MPO", "PSD") else getattr(image, "n_frames", 1)
    if frames == 1 or image.format != "TIFF":
        return frames
    shown, pages = image.tell(), 0
    for frame in range(frames):
        image.seek(frame)
        pages += not image.tag_v2.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK
    image.seek(shown)
    return pages


def _as_shown(image: Any) -> Any:
    """Pillow's own array holds places in a palette, or inks, and may lie on its side."""
    from PIL import ImageOps

    if (pages := _count_pages(image)) > 1:
        raise ValueError(
            f"this image holds {pages} pages or frames; give a copy of each, as in "
            "[page.copy() for page in PIL.ImageSequence.Iterator(image)]"
        )
    upright = ImageOps.exif_transpose(image)
    clear = image.info.get("transparency")
    if not image.mode.startswith(("I", "F")):
        plain = image.mode in ("1", "L", "LA", "RGB", "RGBA") and clear is None
        return upright if plain else upright.convert("RGBA")
    # At 16 bits, Pillow applies neither a transparent level nor a TIFF's "0 is white".
    samples = np.asarray(
        upright, np.uint16 if image.format in ("PNG", "PPM") and image.mode != "F" else None
    )
    if clear is not None:
        return np.dstack([samples, (samples != clear) * np.uint16(_MOST_IN_16_BITS)])
    negative = image.mode.startswith("I;16") and getattr(image, "tag_v2", {}).get(_PHOTOMETRIC) == 0
    return _MOST_IN_16_BITS - samples if negative else samples


def list_images(images: Any) -> list[ArrayLike]:
    """One image, a stack, or any collection of them."""
    if _is_pillows(images) or _is_path(images):
        return [images]
    if isinstance(images, Iterable) and not hasattr(images, "__array__"):
        images = list(images)
        if not images or np.ndim(images[0]) != 1:
            return list(images)
    whole = images if np.ma.isMaskedArray(images) else np.asarray(images)
    stacked = whole.dtype == object or (whole.ndim > 2 and not _is_one_image(whole))
    return list(np.atleast_1d(whole)) if stacked else [whole]


def as_samples(image: ArrayLike) -> NDArray[Any]:
    if _is_path(image):
        raise ValueError("an image here is its pixels; give a path to dendex.Scenes(...) instead")
    samples = np.asarray(_as_shown(image) if _is_pillows(image) else image)
    if samples.dtype.kind not in "buif" or not _is_one_image(samples) or not samples.size:
        raise ValueError(
            "an image is real numbers of shape (height, width), or (height, width, 3 or 4) in "
            f"colour; this is {samples.dtype} of shape {samples.shape}"
        )
    if isinstance(image, np.ma.MaskedArray) and np.any(image.mask):
        samples = image.filled(np.median(samples[~image.mask]))
    if samples.dtype.name in ("uint8", "uint16") and samples.max() > 1:
        return np.ascontiguousarray(samples, samples.dtype.name)
    if not np.isfinite(samples).all():
        raise ValueError("an image holds NaN or infinity")
    # The library judges what is black and what is white.
    return np.ascontiguousarray(samples, np.float32)


def looks_like_colour(array: NDArray[Any]) -> bool:
    """Whether a block that could be scenes of (x, y, angle) is far likelier to be RGB."""
    if array.ndim != 3 or array.shape[2] != 3 or min(array.shape[:2]) < 16:
        return False
    if array.dtype.kind in "bu":
        return bool(array.dtype.itemsize == 1 or array[..., 2].max() > 360)
    return bool(array.min() >= 0 and array.max() <= 1 and array[..., 2].any())


def _fields(picture: Picture) -> dict[str, Any]:
    if picture is None:
        return {}
    if isinstance(picture, bytes):
        return {"path": ffi.new("char[]", picture)}
    height, width, channels = np.atleast_3d(picture).shape
    shape = {"width": width, "height": height, "channels": channels}
    return shape | {"sample": _SAMPLES[picture.dtype.name], "samples": ffi.from_buffer(picture)}


def add_pictures(scenes: Pointer, batch: Pointer, pictures: Sequence[Picture]) -> None:
    fields = [_fields(picture) for picture in pictures]
    images = ffi.new("DendexImage[]", fields) if fields else ffi.NULL
    call(lib.dendex_scenes_add_images, scenes, batch, images)


def _grey_of(image: Pointer) -> NDArray[np.float32]:
    grey = copy_of(ffi.cast("float *", image.samples), image.width * image.height)
    return grey.reshape(image.height, image.width)


def _picture_of(image: Pointer) -> Picture:
    if image.path:
        return bytes(ffi.string(image.path))
    if not image.samples:
        return None
    grey = _grey_of(image)
    # Whole levels pickle in a quarter of the space.
    whole = grey.astype(np.uint8)
    return whole if np.array_equal(whole, grey) else grey


def pictures_of(scenes: Pointer) -> list[Picture]:
    """One for each scene or, if none is an image, none at all."""
    if not lib.dendex_scenes_images(scenes, ffi.NULL):
        return []
    images = ffi.new("DendexImage[]", lib.dendex_scenes_count(scenes))
    lib.dendex_scenes_images(scenes, images)
    return [_picture_of(image) for image in images]


def grey_levels(picture: NDArray[Any] | bytes) -> NDArray[np.float32]:
    if isinstance(picture, bytes):
        return _grey_of(call(lib.dendex_image_read, picture, free=lib.dendex_image_free))
    return picture.astype(np.float32)
