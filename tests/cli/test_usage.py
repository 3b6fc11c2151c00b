"""Exit statuses, which stream gets what, and when an output may be replaced."""

import os
import pty
import re
import resource
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, command, dendex, read_rows, rows_of, train_on, write_config

COMMANDS = ["run", "train", "recognize", "inspect", "merge", "reference"]
SMALL_RUN = "world: {objects: 5}\nprotocol: [expose, test: {trials: 10}]"


def test_the_version_is_the_headers():
    header = (ROOT / "include" / "dendex.h").read_text()
    version = re.search(r'DENDEX_VERSION "(.*)"', header)[1]
    assert dendex("--version").stdout == f"dendex {version}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    assert name in dendex("--help").stdout
    assert dendex(name, "--help").stdout.startswith(f"usage: dendex {name}")


@pytest.mark.parametrize(
    "line",
    [
        "",
        "fly",
        "run",
        "run a.yaml b.yaml",
        "run a.yaml --job 0",
        "run a.yaml --top 3",
        "run a.yaml --set seed",
        "run a.yaml --threads 0",
        "run a.yaml --out",
        "train a.csv",
        "train a.csv --out a.h5 --from b.h5 --config c.yaml",
        "recognize a.h5",
        "recognize a.h5 a.csv --top many",
        "inspect a.h5 --object o1 --unit 3",
        "merge a.h5",
    ],
)
def test_wrong_usage_gives_status_2(line):
    done = dendex(*line.split(), status=2)
    assert done.stderr and not done.stdout
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "line",
    [
        "run missing.yaml",
        "train missing.csv --out a.h5",
        "recognize missing.h5 a.csv",
        "inspect missing.h5",
        "merge missing.h5 --out a.h5",
    ],
)
def test_a_missing_file_gives_status_1_and_is_named(line):
    done = dendex(*line.split(), status=1)
    assert "missing." in done.stderr and not done.stdout
    assert not list(Path().iterdir())


def test_finding_nothing_is_a_success_with_a_row(table1):
    done = dendex("recognize", table1.net, "-", input="scene,x,y\nlone,0,0\n")
    assert done.stdout.startswith("scene,rank,object,score,detected,")
    [row] = rows_of(done.stdout)
    assert (row["scene"], row["rank"], row["object"], row["detected"]) == ("lone", "1", "", "0")


def test_train_says_which_config_it_took(table1):
    done = dendex("train", table1.train, "--out", "net.h5")
    assert "points.yaml" in done.stderr and not done.stdout


def test_train_names_an_object_that_is_too_small_and_what_to_set(table1):
    Path("tiny.csv").write_text("object,x,y\nspeck,0,0\nspeck,1,0\n")
    notice = dendex("train", table1.train, "tiny.csv", "--out", "net.h5").stderr
    assert "speck" in notice and "dendrite.sizes" in notice
    assert "speck" in dendex("train", "tiny.csv", "--out", "none.h5", status=1).stderr
    assert not Path("none.h5").exists()


@pytest.mark.parametrize("name", ["train", "merge"])
def test_a_checkpoint_is_replaced_only_with_force(table1, name):
    words = (name, table1.train if name == "train" else table1.net, "--out", "net.h5")
    old = Path(train_on([[0, 4 + 1j, 2 + 5j, 7 + 6j, 1 + 8j]])).read_bytes()
    assert "--force" in dendex(*words, status=1).stderr
    assert Path("net.h5").read_bytes() == old
    dendex(*words, "--force")
    assert Path("net.h5").read_bytes() == table1.net.read_bytes()


def test_force_never_replaces_an_input(table1):
    Path("table.csv").write_bytes(table1.train.read_bytes())
    dendex("train", "table.csv", "--out", "table.csv", "--force", status=1)
    assert Path("table.csv").read_bytes() == table1.train.read_bytes()


def test_nor_one_in_a_folder_or_on_standard_input():
    Path("in").mkdir()
    mesh = Path("in/hook.obj")
    mesh.write_bytes((ROOT / "configs/solids/meshes/hook.obj").read_bytes())
    assert "is not a checkpoint" in dendex("train", "in", "--out", mesh, "--force", status=1).stderr
    with mesh.open() as held:
        done = dendex("train", "-", "--out", mesh, "--force", status=1, stdin=held)
    assert "is not a checkpoint" in done.stderr
    for _ in range(2):
        dendex("train", "in", "--out", "in/net.h5", "--force", sets=["views.count=3"])


def test_a_run_is_replaced_only_with_force_which_spares_other_files():
    config = write_config(SMALL_RUN)
    dendex("run", config, "--out", "out")
    Path("out/notes.txt").write_text("mine")
    longer = ["test.trials=20"]
    assert "--force" in dendex("run", config, "--out", "out", sets=longer, status=1).stderr
    assert len(read_rows("out/trials.csv")) == 10
    dendex("run", config, "--out", "out", "--force", sets=longer)
    assert len(read_rows("out/trials.csv")) == 20
    assert Path("out/notes.txt").read_text() == "mine"


def test_without_out_each_run_gets_a_new_folder():
    config = write_config(SMALL_RUN)
    dendex("run", config)
    dendex("run", config)
    assert len(list(Path().glob("*/*/trials.csv"))) == 2


def test_a_failed_write_leaves_the_old_checkpoint_and_no_draft(table1):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    Path("net.h5").write_bytes(old := table1.net.read_bytes())
    words = ("train", table1.train, "--out", "net.h5", "--force")
    assert "cannot write" in dendex(*words, status=1, preexec_fn=limit_file_size).stderr
    assert [path.read_bytes() for path in Path().iterdir()] == [old]


def test_results_that_cannot_be_written_are_a_failure(table1):
    with open("/dev/full", "w") as full:
        done = subprocess.run(command("inspect", table1.net), stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"cannot write" in done.stderr


def test_the_progress_bar_shows_only_on_a_terminal():
    config = write_config(SMALL_RUN)
    assert "%" not in dendex("run", config).stderr
    screen, terminal = pty.openpty()
    subprocess.run(command("run", config), stdout=subprocess.PIPE, stderr=terminal, check=True)
    assert b"%" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_spreadsheets_unicode_text_is_read_like_utf8(encoding):
    rows = "".join(f"星 café 🐟\t{x}\t{x * x % 11}\r\n" for x in range(8))
    table = f"\ufeffobject\tx\ty\r\n{rows}"
    Path("narrow.txt").write_bytes(table.encode())
    Path("wide.txt").write_bytes(table.encode(encoding))
    Path("cut.txt").write_bytes(table.encode(encoding)[:-1])
    dendex("train", "narrow.txt", "--out", "narrow.h5")
    dendex("train", "wide.txt", "--out", "wide.h5")
    assert Path("wide.h5").read_bytes() == Path("narrow.h5").read_bytes()
    assert "not UTF-8" in dendex("train", "cut.txt", "--out", "cut.h5", status=1).stderr


def test_scenes_without_angles_among_scenes_with_them_are_pointed_out():
    points = "a,0,0\na,4,1\na,2,5\na,7,6\n"
    Path("plain.csv").write_text("object,x,y\n" + points)
    Path("turned.csv").write_text(
        "object,x,y,angle\n" + points.replace("a,", "b,").replace("\n", ",9\n")
    )
    assert "'a' has no angles" in dendex("train", "turned.csv", "plain.csv", "--out", "a.h5").stderr
    assert "no angles" not in dendex("train", "turned.csv", "--out", "b.h5").stderr
