"""python -m dendex.plot RUN draws a run's summary on one page."""

import argparse
import sys
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure

from dendex import DendexError, Run, plot


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m dendex.plot", description=__doc__)
    parser.add_argument("run", type=Path, help="a folder that `dendex run` wrote")
    parser.add_argument("--out", type=Path, help="a PNG, PDF or SVG file (RUN/summary.png)")
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    arguments = parser.parse_args()
    out = arguments.out or arguments.run / "summary.png"
    if out.exists() and not arguments.force:
        sys.exit(f"dendex.plot: {out} exists; use --force to replace it")
    try:
        with matplotlib.style.context(plot.STYLE):
            plot.summary(Run(arguments.run), Figure(layout="constrained")).savefig(out, dpi=150)
    except (DendexError, OSError, ValueError) as error:
        sys.exit(f"dendex.plot: {error}")
    print(f"dendex.plot: wrote {out}", file=sys.stderr)


if __name__ == "__main__":
    main()
