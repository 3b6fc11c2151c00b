"""What the shipped experiments are there to show."""

import itertools
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml
from harness import CONFIGS, by_name, read_rows, run, write_config


def results_of(name, *words, sets=(), out="out"):
    return by_name(run(CONFIGS / f"{name}.yaml", *words, sets=sets, out=out))


def headline_of(name):
    return run(CONFIGS / f"{name}.yaml")["tests"][-1]


def is_rising(values):
    steps = list(itertools.pairwise(values))
    return bool(steps) and all(before < after for before, after in steps)


def test_table_1_pooled_over_ten_seeds():
    tests = run(CONFIGS / "table1.yaml", sets=[f"sweep.seed={list(range(1, 11))}"])["tests"]
    assert [(test["objects"], test["gate"] > 1) for test in tests] == [(200, True)] * 10
    assert np.mean([test["accuracy"] for test in tests]) >= 0.999


def test_accuracy_falls_with_a_lesion_of_each_stage_and_some_recover():
    sets = ["sweep.lesion.fraction=[0, 0.95]", "test.trials=100", "world.objects=20"]
    run(CONFIGS / "lesion.yaml", sets=sets)
    curves = {}
    for row in read_rows("out/sweep.csv"):
        curves.setdefault(row["stage"], []).append(float(row["accuracy"]))
    assert len(curves) >= 9
    for stage, (intact, _, lesioned, _) in curves.items():
        assert lesioned < intact, stage
    assert curves["units"][3] > curves["units"][2]


def test_random_wiring_solves_the_labelled_task():
    assert headline_of("random-wiring")["accuracy"] >= 0.95


def test_accuracy_rises_with_the_number_of_branches():
    tests = run(CONFIGS / "branches.yaml", sets=["sweep.dendrite.branches=[1, 2, 8]"])["tests"]
    assert is_rising(test["accuracy"] for test in tests)


def similarities(factor, still, out):
    """By level: how alike the population's response is to its response at the level `still`."""
    with h5py.File(f"{out}/recording.h5") as file:
        test = file["position" if factor == "x" else factor]
        levels, responses = test["trials"][factor][:], test["population/responses"][:]
    base = responses[levels == still].ravel()
    cosines = {}
    for level in np.unique(levels):
        other = responses[levels == level].ravel()
        cosines[level] = base @ other / max(np.linalg.norm(base) * np.linalg.norm(other), 1e-9)
    return cosines


def test_tuning_is_flat_within_the_shifters_range_and_narrow_without_one():
    results_of("tuning", out="shifted")
    results_of("tuning", sets=["shifter.frame=none"], out="fixed")
    for factor, still, near, far in [
        ("x", 0, 0.25, 2),
        ("rotation", 0, 15, 90),
        ("size", 1, 1.19, 3),
    ]:
        shifted, fixed = (similarities(factor, still, out) for out in ("shifted", "fixed"))
        assert min(shifted[near], shifted[far]) > 0.95, factor
        assert fixed[far] < fixed[near] < 0.95 and fixed[far] < 0.5, factor
    assert similarities("x", 0, "shifted")[5] < 0.5


def test_responses_grow_steadily_apart_along_a_morph():
    results_of("tuning")
    assert is_rising(1 - cosine for cosine in similarities("morph", 0, "out").values())


def test_neglect_misses_the_damaged_side_only_in_company():
    tests = results_of("neglect", sets=["test.trials=300"])
    left, right = tests["both"]["found"]
    assert min(*tests["intact"]["found"], tests["left-alone"]["hits"], right) > 0.9
    assert left < 0.1


def test_top_down_attention_cuts_the_fixations():
    tests = results_of("top-down", sets=["test.trials=1000", "test.clutter=7"])
    assert tests["steered"]["fixations"] < tests["bottom-up"]["fixations"]


def test_learning_in_clutter():
    test = headline_of("context")
    assert test["accuracy"] >= 0.995
    assert test["synapses"] / test["objects"] < 4000


def test_learning_only_from_pairs():
    assert headline_of("pairs")["accuracy"] >= 0.99


@pytest.mark.parametrize("cell", [0, 1], ids=["literal", "default"])
def test_the_validated_gate_is_within_half_a_point_of_the_best(cell):
    sets = ["test.trials=1", "gate.trials=4000"]
    [chosen] = run(CONFIGS / "gate.yaml", "--job", cell, sets=sets)["gates"]
    fixed = yaml.safe_load(Path(f"out/cells/{cell}/config.yaml").read_text())
    fixed["protocol"] = fixed["protocol"][:1]
    run(write_config(yaml.safe_dump(fixed)), out="trained")
    rivals = [t["gate"] for t in chosen["tried"] if t["accuracy"] > chosen["accuracy"] - 0.02]
    assert len(rivals) > 1
    # Each cell of a sweep shows the same scenes, so the gates are compared in pairs.
    comparison = f"""
    protocol:
    - load: trained/network.h5
    - set: {{}}
    - test: {{trials: 10000, top: 1, visible: 7, clutter: 7, noise: 0.01}}
    sweep: {{set.learn.gate: {rivals}}}
    """
    accuracies = {
        t["gate"]: t["accuracy"] for t in run(write_config(comparison), out="fixed")["tests"]
    }
    assert accuracies[chosen["gate"]] >= max(accuracies.values()) - 0.005


def test_new_objects_cost_the_old_ones_little():
    tests = results_of("later")
    assert tests["old-before"]["accuracy"] > 0.99
    assert tests["old-before"]["accuracy"] - tests["old-after"]["accuracy"] < 0.002


def test_frequent_likely_and_recent_objects_win_ambiguous_scenes():
    tests = results_of("frequency")
    assert tests["frequent"]["accuracy"] > 0.9
    assert tests["unlikely-here"]["accuracy"] < 0.1
    assert tests["forgotten"]["accuracy"] < 0.1
