"""Check the direction of includes, and that only cli/ prints or exits.

usage: layers.py FILE...
"""

import re
import sys
from pathlib import Path

STAGES = {"shifter", "dendrite", "learn", "verify", "store"}
MAY_USE = {
    "include": set(),
    "base": set(),
    **{folder: {"base"} for folder in STAGES | {"stimulus"}},
    "net": {"base"} | STAGES,
    "sim": {"base", "stimulus", "net"} | STAGES,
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


def main() -> None:
    faults = [
        f"{path}:{number}: {fault}"
        for path in map(Path, sys.argv[1:])
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if (fault := fault_in(path.parts[0], line))
    ]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
