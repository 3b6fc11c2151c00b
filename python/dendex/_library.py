"""Opens libdendex, as its own header declares it, and converts what crosses into and out of it."""

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import cffi
import numpy as np
from numpy.typing import NDArray

Pointer = Any
PathLike = str | os.PathLike[str]

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds these three folders; in a checkout, `make` has built the library.
_ROOT = _PACKAGE if (_PACKAGE / "include").is_dir() else _PACKAGE.parents[1]
_BUILD = _ROOT / ("lib" if _ROOT == _PACKAGE else os.environ.get("DENDEX_BUILD", "build"))
CONFIGS = _ROOT / "configs"


def _declarations() -> str:
    header = (_ROOT / "include" / "dendex.h").read_text(encoding="utf-8")
    return re.sub(r"^#ifdef __cplusplus\n.*\n|^#.*", "", header, flags=re.MULTILINE)


ffi: Any = cffi.FFI()
ffi.cdef(_declarations())
try:
    lib: Any = ffi.dlopen(str(_BUILD / "libdendex.so"))
except OSError as error:
    raise ImportError(
        f"{error}\nIn a checkout, run `make`. Elsewhere, install the libraries that `make setup` "
        "lists."
    ) from None


def version() -> str:
    return from_c(lib.dendex_version())


def to_c(text: PathLike) -> bytes:
    encoded = (
        text.encode("utf-8", "surrogateescape") if isinstance(text, str) else os.fsencode(text)
    )
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a null character")
    return encoded


def from_c(text: Pointer) -> str:
    return str(ffi.string(text).decode("utf-8", "replace"))


def pointer_to(array: NDArray[Any], element: str) -> Pointer:
    """Keeps the array alive for as long as the result is."""
    return ffi.from_buffer(f"{element}[]", array)


class Strings:
    """An array of C strings, made in one piece because a batch may have a million."""

    def __init__(self, strings: Sequence[str]) -> None:
        if not strings:
            self.pointer = ffi.NULL
            return
        if len(strings) < 8 and "\0" not in "".join(strings):
            self._few = [ffi.new("char[]", string.encode()) for string in strings]
            self.pointer = ffi.new("char *[]", self._few)
            return
        self._bytes = np.frombuffer("\0".join([*strings, ""]).encode(), np.uint8)
        ends = np.flatnonzero(self._bytes == 0)
        if len(ends) != len(strings):
            raise ValueError("a name holds a null character")
        starts = np.concatenate([[0], ends + 1]) + self._bytes.ctypes.data
        self.pointer = pointer_to(starts.astype(np.uintp), "char *")


@cache
def dtype_of(ctype: Any) -> np.dtype[Any]:
    """NumPy's name for a C number, or for an array or struct of them."""
    ctype = ffi.typeof(ctype) if isinstance(ctype, str) else ctype
    if ctype.kind == "array":
        return np.dtype((dtype_of(ctype.item), ctype.length))
    if ctype.kind != "struct":
        names = {"float": "float32", "_Bool": "bool", "int": "intc", "size_t": "uintp"}
        return np.dtype(names.get(ctype.cname, ctype.cname.removesuffix("_t")))
    return np.dtype(
        {
            "names": [name for name, _ in ctype.fields],
            "formats": [dtype_of(field.type) for _, field in ctype.fields],
            "offsets": [field.offset for _, field in ctype.fields],
            "itemsize": ffi.sizeof(ctype),
        }
    )


def copy_of(pointer: Pointer, count: int) -> NDArray[Any]:
    """Copies, so that the array outlives whatever owns the C memory."""
    dtype = dtype_of(ffi.typeof(pointer).item)
    if not count:
        return np.zeros(0, dtype)
    return np.frombuffer(bytearray(ffi.buffer(pointer, count * dtype.itemsize)), dtype)
