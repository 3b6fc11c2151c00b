"""Adds to a repaired wheel the licences of the Debian libraries that auditwheel copied into it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from auditwheel.wheeltools import InWheel

COMMON = Path("/usr/share/common-licenses")
PREFACE = """\
dendex.libs holds libraries from these Debian packages. Each keeps its own licence, which is in the
file of its name here. Those files refer to /usr/share/common-licenses, whose texts are here too.
Debian's snapshot archive keeps each package's source, under its name and version.

"""


def query(*words: str) -> str:
    return subprocess.check_output(["dpkg-query", *words], text=True)


def packages_of(libraries: Path) -> list[str]:
    """auditwheel's own list leaves out those that install under /lib."""
    originals = ["*/" + re.sub(r"-[0-9a-f]{8}", "", path.name) for path in libraries.iterdir()]
    return sorted({line.partition(":")[0] for line in query("--search", *originals).splitlines()})


def add_licences(unpacked: Path) -> None:
    packages = packages_of(unpacked / "dendex.libs")
    folder = next(unpacked.glob("*.dist-info")) / "licenses" / "bundled"
    folder.mkdir(parents=True)
    for package in packages:
        terms = shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / f"{package}.txt")
        for name in re.findall(r"common-licenses/([\w.-]*\w)", terms.read_text()):
            shutil.copyfile(COMMON / name, folder / name)
    (folder / "README.txt").write_text(PREFACE + query("--show", *packages))


if __name__ == "__main__":
    wheel = Path(sys.argv[1]).resolve()
    with InWheel(wheel, wheel) as unpacked:
        add_licences(unpacked)
