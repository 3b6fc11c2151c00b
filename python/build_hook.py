"""Has the Makefile build the library and the command, and puts them in the wheel."""

import os
import subprocess
import sysconfig
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MakeHook(BuildHookInterface):
    def initialize(self, version, build_data):
        root = Path(self.root)
        build = os.environ.get("DENDEX_BUILD", "build")
        if subprocess.run(["make", "all", f"BUILD={build}"], cwd=root).returncode:
            raise RuntimeError("`make` failed; `make setup` installs the C libraries that it needs")
        # The binding opens the library at run time, so one wheel serves every Python 3.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        build_data["shared_scripts"][str(root / build / "dendex")] = "dendex"
        build_data["shared_data"][str(root / "configs")] = "share/dendex/configs"
        if version != "editable":
            build_data["force_include"] |= {
                str(root / build / "libdendex.so"): "dendex/lib/libdendex.so",
                str(root / "include" / "dendex.h"): "dendex/include/dendex.h",
                str(root / "configs"): "dendex/configs",
            }
