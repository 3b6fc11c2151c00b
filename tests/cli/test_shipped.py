"""Every shipped config runs, every choice appears in one, and the reference page is current."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import stimuli
import tabletop
import yaml
from harness import CONFIGS, ROOT, dendex, read_rows

SHIPPED = sorted(str(path.relative_to(CONFIGS)) for path in CONFIGS.rglob("*.yaml"))


def test_the_reference_page_is_current():
    page = (ROOT / "docs" / "reference.md").read_text()
    assert dendex("reference").stdout == page, "run: build/dendex reference > docs/reference.md"


def settings_in(node, path=""):
    """Each value in a config, with the keys that lead to it joined by dots."""
    if isinstance(node, dict):
        for key, value in node.items():
            yield from settings_in(value, f"{path}.{key}")
    elif isinstance(node, list):
        for value in node:
            yield from settings_in(value, path)
    else:
        yield path, str(node).lower()


def test_every_choice_appears_in_a_shipped_config():
    """A default appears in any config that leaves it out."""
    row = r"^\| `(\w+\.\w+)`[^|]*\| (\S+) \| ((?:[\w-]+, )*[\w-]+ or [\w-]+) \|"
    choices = [
        (key, value)
        for key, default, values in re.findall(row, dendex("reference").stdout, re.MULTILINE)
        for value in re.split(", | or ", values)
        if value != default and values != "true or false"
    ]
    assert ("shifter.frame", "orient") in choices
    shown = {
        (".".join(path.split(".")[-2:]), value)
        for name in SHIPPED
        for path, value in settings_in(yaml.safe_load((CONFIGS / name).read_text()))
    }
    assert [choice for choice in choices if choice not in shown] == []


def shrinking(config):
    """Assignments that leave a config its shape, and little of its work."""
    paths = {path for path, _ in settings_in(config["protocol"])}
    sets = {"test": "test.trials=2", "gate": "gate.trials=10", "expose": "expose.presentations=2"}
    sets["repeat"] = "repeat.times=2"
    return [pair for step, pair in sets.items() if any(f".{step}." in path for path in paths)]


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_config_runs(name, table1):
    config = yaml.safe_load((CONFIGS / name).read_text())
    if "protocol" not in config:
        meshes = config.get("shifter", {}).get("features") == "chains"
        shown = tabletop.TRIPOD.write(Path("tripod.obj")) if meshes else table1.train
        if images := config.get("shifter", {}).get("features") in ("chords", "keypoints"):
            stimuli.draw(np.array([[10, 10], [50, 20], [20, 50]])).save(shown := "seven.png")
        done = dendex("train", shown, "--config", CONFIGS / name, "--out", "net.h5")
        assert "no effect in this network" not in done.stderr
        assert f"objects: {1 if meshes or images else 200}\n" in dendex("inspect", "net.h5").stdout
        return
    done = dendex("run", CONFIGS / name, "--out", "out", "--json", sets=shrinking(config))
    assert "no effect in this network" not in done.stderr
    results = json.loads(done.stdout)
    trials = sum(len(read_rows(path)) for path in Path("out").rglob("trials.csv"))
    assert sum(test["trials"] for test in results["tests"]) == trials > 0
    assert Path("out/sweep.csv").exists() == ("sweep" in config)
