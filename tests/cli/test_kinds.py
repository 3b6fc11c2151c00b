"""Whatever the kind of input, every interface agrees, and priors, gates and lesions act alike."""

import contextlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from harness import (
    DENDEX,
    ROOT,
    command,
    dendex,
    files_in,
    read_rows,
    recognize,
    rows_of,
    run,
    write_config,
)
from test_pinned import PINNED

COLUMNS = ["scene", "object", "detected", "fixations", "match_calls"]
PROGRAM = """
import sys, dendex, yaml
options = yaml.safe_load(sys.argv[2])
answers = dendex.load(sys.argv[1]).recognize(options.pop("file"), **options)
answers.astype({"detected": int}).to_csv(sys.stdout)
"""


@pytest.fixture(scope="module", params=PINNED, ids=lambda kind: kind.__name__)
def kind(request, tmp_path_factory):
    """A checkpoint, and the keys of a test step that shows it scenes."""
    with contextlib.chdir(tmp_path_factory.mktemp("kind")):
        file, *camera = request.param()
        step = {"file": str(Path(file).resolve())}
        if camera:
            step["camera"] = [float(number) for number in camera[1].split(",")]
        return str(Path("net.h5").resolve()), step


def protocol_of(net, *steps):
    return write_config(yaml.safe_dump({"protocol": [{"load": net}, *steps]}))


def trials_of(net, *steps):
    """The trials of each test, by its name."""
    run(protocol_of(net, *steps), "--force")
    tests = {}
    for row in read_rows("out/trials.csv"):
        tests.setdefault(row.pop("test"), []).append(row)
    return tests


def cells(rows):
    return [[row[column] for column in COLUMNS] for row in rows]


@pytest.mark.parametrize("search", [False, True])
def test_recognize_a_protocol_and_python_agree(kind, search):
    net, step = kind
    camera = ["--camera", ",".join(map(str, step["camera"]))] if "camera" in step else []
    shown = [net, step["file"], *camera, *["--search"] * search]
    typed = recognize(*shown)
    assert "1" in {row["detected"] for row in typed}

    trials = trials_of(net, {"test": step | {"search": search, "top": 1}})["test"]
    tested = cells(row | {"object": row["answer"]} for row in trials)
    # A protocol's search takes no shortcut, and so may name an object in fewer fixations.
    assert [row[:3] for row in tested] == [row[:3] for row in cells(typed)]
    has_shortcuts = "preview" in dendex("inspect", net).stdout
    assert tested == cells(recognize(*shown, sets=["search.preview=false"] * has_shortcuts))

    settings = {"PYTHONPATH": str(ROOT / "python"), "DENDEX_BUILD": str(Path(DENDEX).parent)}
    words = [sys.executable, "-c", PROGRAM, net, yaml.safe_dump(step | {"search": search})]
    printed = subprocess.check_output(words, text=True, env=os.environ | settings)
    assert cells(rows_of(printed)) == cells(typed)


@pytest.mark.parametrize("search", [False, True])
def test_a_prior_and_the_gate_act(kind, search):
    net, step = kind
    step = step | {"search": search}
    named = {row["answer"] for row in trials_of(net, {"test": step})["test"]}
    ruled_out = min(named - {""})
    tests = trials_of(
        net,
        {"test": step | {"name": "prior", "prior": {ruled_out: 0}}},
        {"set": {"learn.gate": 10**9}},
        {"test": step | {"name": "gate"}},
    )
    left = {row["answer"] for row in tests["prior"]} - {""}
    assert left and ruled_out not in left
    assert {row["answer"] for row in tests["gate"]} == {""}


def test_each_lesion_acts_or_is_refused(kind):
    net, step = kind
    page = dendex("reference").stdout.split("## Lesion targets")[1].split("\n## ")[0]
    targets = re.findall(r"^\| `(\w+)`", page, re.M)
    assert {"map", "tiles", "top_down"} <= set(targets)
    # With this much support asked for, a serial search has to steer.
    test = {"test": step | {"search": True}}
    patient = {"set": {"search.support": 7}}
    intact = trials_of(net, patient, test)
    for target in targets:
        steps = patient, {"lesion": {target: 1}}, test
        words = command("run", protocol_of(net, *steps), "--out", "out", "--force")
        done = subprocess.run(words, capture_output=True, text=True)
        if done.returncode:
            assert target not in ("map", "units", "synapses", "objects"), done.stderr
            assert f"the lesion `{target}` cannot act in this network" in done.stderr
        else:
            answers = [row["answer"] for row in read_rows("out/trials.csv")]
            if target == "top_down":
                assert read_rows("out/trials.csv") != [
                    row | {"test": "test"} for row in intact["test"]
                ]
            else:
                assert set(answers) == {""}, target


def test_a_key_that_cannot_act_gets_a_notice_and_is_not_shown():
    idle = "dendrite: {branches: 3}\nshifter: {gap: 0.2}\nlearn: {gate: 2}\nworld: {objects: 3}\n"
    steps = "protocol: [expose: {presentations: 2}, test: {trials: 2}]"
    notices = dendex("run", write_config(idle + steps), "--out", "out").stderr
    assert re.findall(r"(\S+) has no effect", notices) == ["shifter.gap", "dendrite.branches"]
    assert "it belongs to the wiring `random`" in notices
    for shown in (Path("out/config.yaml").read_text(), dendex("inspect", "out/network.h5").stdout):
        assert "gate" in shown and "gap" not in shown and "branches:" not in shown


def test_a_key_that_acts_in_some_step_or_cell_gets_no_notice():
    config = """
    world: {objects: 3}
    elastic: {stiffness: 0.1}
    dendrite: {sectors: 32}
    protocol: [expose, set: {verify.match: elastic}, test: {trials: 2}]
    sweep: {dendrite.tiling: [polar, square]}
    """
    assert "no effect" not in dendex("run", write_config(config), "--out", "out").stderr


@pytest.mark.parametrize("frame", ["pair", "pair-scale"])
def test_a_resolved_config_gives_the_same_bytes_without_the_keys_that_no_longer_act(frame):
    config = f"""
    world: {{objects: 3}}
    shifter: {{frame: {frame}}}
    dendrite: {{tile_share: 0.1}}
    elastic: {{stiffness: 1}}
    protocol: [expose, test: {{trials: 2}}]
    """
    run(write_config(config))
    assert "no effect" not in dendex("run", "out/config.yaml", "--out", "again").stderr
    assert files_in("again") == files_in("out")
    run("config.yaml", out="default", sets=["dendrite.tile_share=0.06"])
    assert files_in("default")["config.yaml"] != files_in("out")["config.yaml"]


def test_a_checkpoint_takes_again_the_idle_keys_that_it_was_trained_with():
    table = ROOT / "configs/paper/figure2.csv"
    sets = ["dendrite.tile=0.05", "dendrite.tile_share=0.1", "dendrite.sectors=32"]
    dendex("train", table, "--out", "a.h5", sets=sets)
    notices = dendex("train", table, "--from", "a.h5", "--out", "b.h5", sets=sets).stderr
    assert re.findall(r"(\S+) has no effect", notices) == [
        "dendrite.tile_share",
        "dendrite.sectors",
    ]


def test_a_probe_that_cannot_act_is_refused_before_any_work():
    config = write_config("protocol:\n- expose\n- record: {probes: [hypotheses]}\n- test")
    message = dendex("run", config, "--out", "out", status=1).stderr
    assert "config.yaml:3" in message and "the probe `hypotheses` cannot act" in message
    assert not Path("out").exists()


def test_a_lesion_with_no_target_is_refused():
    config = write_config("protocol: [expose, lesion: {fraction: 0.5}, test]")
    assert "no target" in dendex("run", config, status=1).stderr


def test_merge_ignores_keys_that_do_not_act():
    table = ROOT / "configs/paper/figure2.csv"
    dendex("train", table, "--out", "a.h5")
    dendex("train", table, "--out", "b.h5", sets=["elastic.stiffness=1", "shifter.gap=0.3"])
    dendex("merge", "a.h5", "b.h5", "--out", "both.h5")
    assert "exposures: 4" in dendex("inspect", "both.h5").stdout


def test_the_gap_cannot_change_once_vertices_are_learned():
    Path("lines.csv").write_text("object,x1,y1,x2,y2\na,0,0,4,0\na,4,0,5,3\na,5,3,0,0\na,5,3,2,7\n")
    dendex("train", "lines.csv", "--out", "net.h5")
    done = dendex("recognize", "net.h5", "lines.csv", sets=["shifter.gap=0.2"], status=1)
    assert "shifter.gap shapes what is learned" in done.stderr
