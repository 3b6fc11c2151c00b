"""The manual's commands and configs work as written."""

import re
import subprocess
from pathlib import Path

import pytest
from harness import CONFIGS, DENDEX, ROOT, dendex, run, write_config


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    assert found
    return found


def test_the_tutorial_runs():
    Path("build").symlink_to(Path(DENDEX).parent)
    Path("configs").symlink_to(CONFIGS)
    script = "\n".join(blocks("tutorial.md", "sh"))
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(re.findall(r"^first,1,hook,[^,]*,1,200,100,90,1,", done.stdout, re.M)) == 2


@pytest.mark.parametrize("config", blocks("experiments.md", "yaml"))
def test_the_experiments_run(config):
    assert run(write_config(config))["tests"]


def test_the_checkpoint_example_gives_posteriors():
    dendex("train", CONFIGS / "paper" / "figure2.csv", "--out", "network.h5")
    names = {}
    exec(blocks("formats.md", "python")[0], names)
    assert list(names["names"]) == ["house", "arm"]
    assert names["posteriors"].sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))])
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
