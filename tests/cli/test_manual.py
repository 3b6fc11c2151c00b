"""The manual's commands, configs and programs work as written, on every page.

A page becomes one shell script. It has the page's `sh` blocks, its indented blocks that start with
a command, its `yaml` blocks, and its `python` blocks as one program. `text` blocks are not run.
"""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from harness import CONFIGS, DENDEX, ROOT, Task, dendex

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```|(?<=\n\n)((?: {4}[^\n]*\n)+)", re.M | re.S)
COMMAND = re.compile(r"(build/)?dendex |(make|pip|python3?|mpiexec|cd|export|unzip) |[A-Z_]+=")
# tests/python runs these, with the installations and clusters that they need. Usage lines have
# options in brackets.
NOT_RUN = re.compile(r"^(pip |mpiexec |cc |\./example|.* \[--).*\n", re.M)
# A measurement's trials are cut short.
MANY_TRIALS = re.compile(r"(?<=\.trials=)\d+")
# The goals would run these tests again, or take an hour, so make only plans them.
PRELUDE = f"""
make() {{ command make --dry-run -C '{ROOT}' "$@" >/dev/null; }}
export PATH="$PWD/build:{Path(sys.executable).parent}:$PATH"
"""


def write_drawing(path):
    Path(path).write_text("x1,y1,x2,y2\n0,0,4,0\n4,0,5,3\n5,3,0,0\n5,3,2,7\n")


# The files that pages expect their reader to have.
STAND_INS = {
    "objects.csv": lambda path: Task("task", scenes=1).train.rename(path),
    "scenes.csv": lambda path: Task("task", scenes=3).test.rename(path),
    "drawings.csv": write_drawing,
    "network.h5": lambda path: dendex("train", CONFIGS / "paper" / "figure2.csv", "--out", path),
}


def blocks_of(text):
    for language, fenced, indented in BLOCK.findall(text):
        if not indented:
            yield language, fenced
        elif COMMAND.match(indented.lstrip()):
            yield "sh", textwrap.dedent(indented)


def script_of(text):
    script, program = "", ""
    for number, (language, code) in enumerate(blocks_of(text)):
        assert language in ("sh", "yaml", "python", "c", "text"), f"cannot run:\n{code}"
        if language == "sh":
            script += MANY_TRIALS.sub("2", NOT_RUN.sub("", code))
        if language == "yaml":
            protocol = "" if "protocol:" in code else "protocol: [set]\n"
            script += f"cat > {number}.yaml <<'END'\n{code}{protocol}END\n"
            script += f"dendex run {number}.yaml\n"
        # A program for a cluster starts processes, and has a test of its own.
        if language == "python" and "__main__" not in code:
            program += code
    return script + (f"python - <<'END'\n{program}END\n" if program else "")


def follow(text):
    """Does what a page says, in a folder that looks like the checkout, and gives the output."""
    script = script_of(text)
    Path("build").symlink_to(Path(DENDEX).parent)
    for name in ("configs", "bench"):
        shutil.copytree(ROOT / name, name)
    for name, write in STAND_INS.items():
        if name in script:
            write(name)
    if "DENDEX_DATA" in script and not os.environ.get("DENDEX_DATA"):
        pytest.skip("DENDEX_DATA is not set")
    settings = {
        "PYTHONPATH": str(ROOT / "python"),
        "DENDEX_BUILD": str(Path(DENDEX).parent),
        "MPLBACKEND": "agg",
        "MAKEFLAGS": "",
    }
    words = ["bash", "-euo", "pipefail", "-c", PRELUDE + script]
    return subprocess.run(words, capture_output=True, text=True, env=os.environ | settings)


@each_page
def test_the_page_works_as_written(page):
    done = follow(page.read_text())
    assert done.returncode == 0, done.stderr
    assert "no effect in this network" not in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "\n\n    dendex fly\n",
        "\n\n    make fly\n",
        "```sh\nfalse\ntrue\n```",
        "```yaml\nlearn: {gaet: 1}\n```",
        "```python\nimport dendex\ndendex.fly()\n```",
    ],
)
def test_a_wrong_page_does_not(text):
    assert follow(text).returncode != 0


def test_the_tutorial_finds_the_hook_where_it_says():
    output = follow((ROOT / "docs/tutorial.md").read_text().split("## Look inside")[0]).stdout
    assert len(re.findall(r"^first,1,hook,[^,]*,1,200,100,90,1,", output, re.M)) == 2


def test_the_checkpoint_example_gives_posteriors():
    STAND_INS["network.h5"]("network.h5")
    names = {}
    exec(dict(blocks_of((ROOT / "docs/formats.md").read_text()))["python"], names)
    assert list(names["names"]) == ["house", "arm"]
    assert names["posteriors"].sum(axis=1) == pytest.approx(1)


@each_page
def test_links_configs_and_goals_exist(page):
    text = page.read_text()
    paths = [page.parent / target for target in re.findall(r"\]\(([^)#:]+)[)#]", text)]
    paths += [ROOT / path for path in re.findall(r"`((?:configs|bench|tests)/[\w/.-]+)`", text)]
    assert [path for path in paths if not path.exists()] == []
    goals = " ".join(re.findall(r"`make ([a-z -]+)`", text))
    subprocess.run(["bash", "-ec", f"{PRELUDE}make {goals}"], check=True)
