"""Check the direction of includes, that none go in a circle, and that only cli/ prints or exits.

usage: layers.py FILE...
"""

import graphlib
import re
import sys
from pathlib import Path

STAGES = {"shifter", "dendrite", "learn", "verify"}
BELOW_NET = {"base", "signal", "io", "vision", "stimulus", "store"} | STAGES
MAY_USE = {
    "include": set(),
    "base": set(),
    "signal": {"base"},
    **{folder: {"base", "signal"} for folder in STAGES | {"io", "store"}},
    "vision": {"base", "signal", "io"},
    "stimulus": {"base", "signal", "io", "vision"},
    "net": BELOW_NET,
    "sim": BELOW_NET | {"net"},
    "api": BELOW_NET | {"net", "sim"},
    "cli": set(),
}

INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)')
STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|//.*')
HDF5 = re.compile(r"\bH5[A-Z]\w*\s*\(")
PRINTS_OR_EXITS = re.compile(
    r"\b(?:stdout|stderr|STDOUT_FILENO|STDERR_FILENO)\b"
    r"|\b(?:v?printf|puts|putchar|perror|_?exit|_Exit|abort|assert)\s*\("
)


def fault_in(folder: str, line: str) -> str | None:
    if include := INCLUDE.match(line):
        bracket, header = include.groups()
        used = header.split("/")[0]
        if (bracket == '"' or used in MAY_USE) and used not in MAY_USE[folder] | {folder}:
            return f"{folder}/ may not include {header}"
        if header.startswith(("hdf5", "H5")) and folder != "store":
            return "only store/ may include HDF5"
    code = STRING_OR_COMMENT.sub("", line)
    if HDF5.search(code) and folder != "store":
        return "only store/ may call HDF5"
    if PRINTS_OR_EXITS.search(code) and folder != "cli":
        return "only cli/ may print or exit"
    return None


def circle_among(paths: list[Path]) -> list[str]:
    """A source file and its header count as one."""
    uses: dict[str, set[str]] = {}
    for path in paths:
        own = str(path.with_suffix(""))
        headers = re.findall(r'#include "(.+)\.h"', path.read_text())
        uses.setdefault(own, set()).update(set(headers) - {own})
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return ["includes go in a circle: " + " <- ".join(error.args[1])]
    return []


def main() -> None:
    paths = [Path(name) for name in sys.argv[1:]]
    faults = circle_among(paths) + [
        f"{path}:{number}: {fault}"
        for path in paths
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if (fault := fault_in(path.parts[0], line))
    ]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
