"""A run's files, crossed designs, trials from a file, and learning curves."""

import collections
import itertools
from pathlib import Path

import pytest
from harness import by_name, dendex, files_in, read_rows, recognize, run, share, write_config

EXAMPLE = """
seed: 1
world: {kind: points, objects: 200, points: 10}
shifter: {frame: pair}
dendrite: {sizes: [4, 5, 6, 7]}
learn: {rule: max-posterior, gate: 2}
protocol:
  - expose: {presentations: 20, noise: 0.01}
  - test: {name: intact, trials: 2000, visible: 7, clutter: 7, noise: 0.01}
  - lesion: {units: 0.8}
  - test: {name: lesioned, trials: 2000, visible: 7, clutter: 7, noise: 0.01}
"""


def test_the_network_survives_losing_four_fifths_of_its_units():
    tests = by_name(run(write_config(EXAMPLE)))
    assert [(name, test["trials"]) for name, test in tests.items()] == [
        ("intact", 2000),
        ("lesioned", 2000),
    ]
    assert tests["lesioned"]["accuracy"] >= 0.99
    intact, lesioned = (1 - test["sparseness"] for test in tests.values())
    assert lesioned / intact == pytest.approx(0.2, abs=0.05)


def test_the_measures_are_those_of_the_trials():
    config = """
    world: {objects: 30}
    protocol: [expose, test: {trials: 400, visible: 5, clutter: 12, noise: 0.02, absent: 0.25}]
    """
    [test] = run(write_config(config))["tests"]
    trials = read_rows("out/trials.csv")
    shown = [trial for trial in trials if trial["object"]]
    wrong = [(t["object"], t["answer"]) for t in shown if t["answer"] != t["object"]]
    assert len(trials) == 400 and 260 < len(shown) < 340 and wrong
    assert test["accuracy"] == pytest.approx(1 - len(wrong) / len(shown))
    assert test["accuracy_low"] < test["accuracy"] < test["accuracy_high"]
    assert test["top_k"] == pytest.approx(share(bool(trial["rank"]) for trial in shown))
    hits = share(t["answer"] == t["object"] and t["detected"] == "1" for t in shown)
    assert test["hits"] == pytest.approx(hits)
    false_alarms = share(t["detected"] == "1" for t in trials if not t["object"])
    assert test["false_alarms"] == pytest.approx(false_alarms)
    assert test["fixations"] == pytest.approx(sum(int(t["fixations"]) for t in trials) / 400)
    assert test["d_prime"] > 0 and 0 < test["sparseness"] < 1
    confusions = collections.Counter(pair for pair in wrong if pair[1])
    assert test["confusions"][0]["count"] == max(confusions.values())
    assert all(confusions[c["object"], c["answer"]] == c["count"] for c in test["confusions"])


def test_the_resolved_config_gives_the_same_run():
    config = """
    seed: 5
    world: {objects: 12, labels: 3}
    protocol:
    - expose: {presentations: 3, noise: 0.01, frequencies: [1, 2], objects: [o0..o9]}
    - record: {probes: [objects]}
    - lesion: {map: 0.5, region: [-.inf, -.inf, 0, .inf]}
    - repeat: {times: 2, steps: [forget: 0.1, set: {learn: {gate: 2}}]}
    - test: {name: "a: b", trials: 20, clutter: [0, 5], prior: {o1..o3: 4}}
    """
    run(write_config(config), sets=["learn.rule=sum"])
    run("out/config.yaml", out="again")
    assert {"config.yaml", "network.h5", "trials.csv", "recording.h5"} <= set(files_in("out"))
    assert files_in("again") == files_in("out")
    run("out/config.yaml", out="other", sets=["seed=6"])
    assert files_in("other")["trials.csv"] != files_in("out")["trials.csv"]


def test_factors_are_crossed_with_repeats():
    config = """
    world: {objects: 3}
    protocol:
    - expose
    - test: {trials: 4, cross: true, x: [-2, 2], size: [1, 3], clutter: [0, 2, 4], jitter: 0}
    """
    [test] = run(write_config(config))["tests"]
    factors = ("object", "x", "size", "clutter")
    cells = collections.Counter(tuple(t[f] for f in factors) for t in read_rows("out/trials.csv"))
    wanted = itertools.product(["o0", "o1", "o2"], ["-2", "2"], ["1", "3"], ["0", "2", "4"])
    assert cells == dict.fromkeys(wanted, 4)
    assert len(test["conditions"]) == 36
    for condition in test["conditions"]:
        assert condition["hits"] == (condition["levels"]["size"] == 1)


def test_a_morph_changes_the_answer_from_one_end_to_the_other():
    config = """
    world: {objects: 5}
    protocol: [expose, test: {trials: 5, objects: [o1], toward: o3, morph: [0, 1]}]
    """
    run(write_config(config))
    assert [trial["answer"] for trial in read_rows("out/trials.csv")] == ["o1"] * 5 + ["o3"] * 5


def test_trials_from_a_file_carry_its_other_columns(table1):
    rows = read_rows(table1.test)[: 14 * 30]
    lines = (
        f'{r["scene"]},{table1.truth[r["scene"]]},{r["x"]},{r["y"]},"left, {r["scene"]}",0.25\n'
        for r in rows
    )
    Path("lab").mkdir()
    Path("lab/trials.csv").write_text("scene,object,x,y,cue,contrast\n" + "".join(lines))
    protocol = f"protocol: [load: {table1.net}, test: {{file: trials.csv}}]"
    [test] = run(write_config(protocol, "lab/config.yaml"))["tests"]
    trials = read_rows("out/trials.csv")
    assert (test["trials"], test["accuracy"]) == (30, 1)
    assert [(t["cue"], t["contrast"]) for t in trials] == [
        (f"left, s{i}", "0.25") for i in range(30)
    ]
    answers = recognize(table1.net, "lab/trials.csv")
    assert [(t["answer"], t["score"]) for t in trials] == [
        (a["object"], a["score"]) for a in answers
    ]


def test_a_repeat_gives_a_learning_curve():
    config = """
    world: {objects: 20}
    learn: {gate: 3}
    protocol: [repeat: {times: 6, steps: [expose: {noise: 0.01}, test: {trials: 100, visible: 7}]}]
    """
    tests = run(write_config(config))["tests"]
    assert [(t["round"], t["exposures"]) for t in tests] == [(i, 20 * i) for i in range(1, 7)]
    assert tests[0]["accuracy"] < 0.2 and tests[-1]["accuracy"] > 0.95


def test_lesions_are_checkpointed_and_undone_and_learning_goes_on():
    damage = """
    world: {objects: 20}
    protocol: [expose, lesion: {units: 1, selective: o4}]
    """
    run(write_config(damage), out="damaged")
    later = """
    world: {objects: 20}
    protocol:
    - load: damaged/network.h5
    - test: {name: damaged, objects: [o4], trials: 50, rotation: 0, jitter: 0}
    - expose: {presentations: 30, noise: 0.02}
    - test: {name: retrained, objects: [o4], trials: 50, rotation: 0, jitter: 0}
    - load: damaged/network.h5
    - lesion: {undo: true}
    - test: {name: undone, objects: [o4], trials: 50, rotation: 0, jitter: 0}
    """
    hits = {name: test["hits"] for name, test in by_name(run(write_config(later))).items()}
    assert hits == {"damaged": 0, "retrained": 1, "undone": 1}


def test_top_down_attention_saves_fixations():
    config = """
    world: {objects: 200}
    search: {support: 6}
    protocol:
    - expose
    - test: {search: true, trials: 2000, visible: 7, clutter: 7, noise: 0.01}
    """
    [steered] = run(write_config(config))["tests"]
    cut = config.replace("- expose", "- expose\n    - lesion: {top_down: 1}")
    [unsteered] = run(write_config(cut), out="cut")["tests"]
    assert steered["fixations"] < 0.8 * unsteered["fixations"]


def test_a_slip_late_in_a_protocol_is_placed_and_does_not_block_the_folder():
    config = "world: {objects: 5}\nprotocol:\n- expose\n- test: {objects: [o7]}"
    assert "config.yaml:4:" in dendex("run", write_config(config), "--out", "out", status=1).stderr
    assert run(write_config(config.replace("o7", "o4")))["tests"][0]["accuracy"] == 1


def test_a_loaded_network_takes_what_the_config_gives_and_keeps_the_rest():
    trained = "world: {objects: 20}\nlearn: {gate: 2}\nprotocol: [expose: {presentations: 3}]"
    run(write_config(trained), out="trained")
    config = "world: {objects: 20}\nprotocol: [load: trained/network.h5, test: {trials: 20}]"
    kept = run(write_config(config), out="kept")["tests"]
    assert [(test["gate"], test["accuracy"]) for test in kept] == [(2, 1)]
    assert run("kept/config.yaml", out="again")["tests"] == kept
    swept = run("config.yaml", sets=["sweep.learn.gate=[1, 1000]"])["tests"]
    assert [(test["gate"], test["accuracy"]) for test in swept] == [(1, 1), (1000, 0)]
    refused = dendex("run", "config.yaml", sets=["dendrite.tile=0.5"], status=1)
    assert "dendrite.tile shapes what is learned" in refused.stderr


def test_force_keeps_the_old_run_if_the_new_one_cannot_start():
    config = write_config("world: {objects: 5}\nprotocol: [expose, test: {trials: 5}]")
    run(config)
    before = files_in("out")
    dendex("run", config, "--out", "out", "--force", sets=["test.objects=[nope]"], status=1)
    assert files_in("out") == before
    run(config, "--force", sets=["seed=2"])
    assert files_in("out").keys() == before.keys()
    assert files_in("out") != before


def test_a_loaded_network_keeps_its_world_under_another_seed():
    run(write_config("seed: 5\nworld: {objects: 20}\nprotocol: [expose]"), out="trained")
    config = "world: {objects: 20}\nprotocol: [load: trained/network.h5, test: {trials: 20}]"
    swept = run(write_config(config), sets=["sweep.seed=[1, 2]"])["tests"]
    assert [test["accuracy"] for test in swept] == [1, 1]


def test_a_file_cannot_be_given_noise():
    Path("trials.csv").write_text("object,x,y\na,0,0\n")
    config = write_config("protocol:\n  - test: {file: trials.csv, noise: 5}")
    assert "config.yaml:2: a file is shown as it is" in dendex("run", config, status=1).stderr
