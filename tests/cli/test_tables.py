"""Tables as other programs save them, and names on their way in and out."""

import csv
import gzip
import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from harness import by_name, dendex, in_disc, read_rows, recognize, run, write_config, write_points
from scipy.io import savemat

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"
SHAPES = in_disc(np.random.default_rng(1), 4, 10)


def trained(*tables, sets=()):
    dendex("train", *tables, "--out", "net.h5", "--force", sets=sets)
    return Path("net.h5").read_bytes()


def refusal(*tables):
    return dendex("train", *tables, "--out", "refused.h5", status=1).stderr


@pytest.mark.parametrize("header", ["object x y", "object,x,y", "columns: object, x, y"])
@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_numpy_s_text_is_read_whatever_its_header_has_between_names(header, delimiter):
    rows = [(i, p.real, p.imag) for i, shape in enumerate(SHAPES.round(4)) for p in shape]
    np.savetxt("saved.txt", rows, ["%d", "%.18e", "%.18e"], delimiter, header=header)
    assert trained("saved.txt") == trained(write_points("clean.csv", "object", SHAPES.round(4)))


def archive(member):
    held = io.BytesIO()
    with zipfile.ZipFile(held, "w") as file:
        file.writestr(member, "x,y\n1,2\n")
    return held.getvalue()


def test_another_format_is_named():
    np.save("a.npy", SHAPES)
    np.savez("a.npz", SHAPES)
    savemat("a.mat", {"points": SHAPES})
    contents = {
        "a.xlsx": archive("xl/workbook.xml"),
        "a.zip": archive("a.csv"),
        "a.svg": b'<?xml version="1.0"?>\n<svg><rect x="1" y="2"/></svg>',
        "a.json": json.dumps([{"x": 1, "y": 2}], indent=1).encode(),
        "a.pickle": pickle.dumps(SHAPES, 4),
        "a.gz": gzip.compress(b"x,y\n1,2\n"),
        "a.RData": gzip.compress(b"RDX3\nX\n"),
    }
    for path, content in contents.items():
        Path(path).write_bytes(content)
    trained(write_points("clean.csv", "object", SHAPES))
    names = ["Excel", "zip", "SVG", "JSON", "pickle", "gzip", "R data"]
    others = {"a.npy": "NumPy array", "a.npz": "NumPy archive", "a.mat": "MATLAB", "net.h5": "HDF5"}
    for path, name in (dict(zip(contents, names, strict=True)) | others).items():
        assert name in refusal(path).partition(f"{path}: this is ")[2]


def test_two_spellings_of_a_name_are_one_object():
    write_points("one.csv", "object", {COMPOSED: SHAPES[0], "b": SHAPES[1]})
    write_points("other.csv", "object", {DECOMPOSED: SHAPES[0], "b": SHAPES[1]})
    assert trained("one.csv", "other.csv") == trained("one.csv", "one.csv")
    dendex("inspect", "net.h5", "--object", DECOMPOSED)
    dendex("inspect", "net.h5", "other.csv", "--scene", DECOMPOSED)
    config = f"""
world: {{kind: table, file: one.csv}}
protocol:
  - expose: {{objects: [{DECOMPOSED}, b]}}
  - test: {{name: spelt, file: other.csv, prior: {{{DECOMPOSED}: 2}}}}
  - lesion: {{objects: [{DECOMPOSED}]}}
"""
    assert by_name(run(write_config(config)))["spelt"]["accuracy"] == 1


def write_angles(path, heading, shapes=SHAPES, first=0):
    angles = np.linspace(-3.1, 3.1, 10)
    rows = (
        f"o{first + i},{p.real},{p.imag},{angle}\n"
        for i, shape in enumerate(shapes)
        for p, angle in zip(shape, angles, strict=True)
    )
    Path(path).write_text(f"object,x,y,{heading}\n" + "".join(rows))
    return path


def test_angles_that_look_like_radians_need_a_unit_to_be_learned():
    said = refusal(write_angles("bare.csv", "angle"))
    assert "bare.csv" in said
    assert "`angle (rad)` or `angle (deg)`" in said
    parts = [write_angles(f"{i}.csv", "angle", SHAPES[i : i + 1], i) for i in range(4)]
    assert "angle (rad)" in refusal(*parts)
    world = "world: {kind: table, file: bare.csv}\nprotocol: [expose: {}]"
    for i, config in enumerate(["protocol: [expose: {file: bare.csv}]", world]):
        assert "angle (rad)" in dendex("run", write_config(config), "--out", i, status=1).stderr
    trained(parts[0])
    trained("bare.csv", sets=["dendrite.orientations=0"])
    trained(write_angles("degrees.csv", "angle (deg)"))
    assert [row["object"] for row in recognize("net.h5", "bare.csv")] == ["o0", "o1", "o2", "o3"]


def test_answers_can_be_read_back_as_a_table():
    names = ["-ve", "''=x", "NA", "007"]
    trained(write_points("objects.csv", "object", dict(zip(names, SHAPES, strict=True))))
    Path("answers.csv").write_text(dendex("recognize", "net.h5", "objects.csv").stdout)
    written = ["'-ve", "''=x", "NA", "007"]
    assert [row["scene"] for row in read_rows("answers.csv")] == written
    assert [row["scene"] for row in recognize("net.h5", "answers.csv")] == written
    dendex("inspect", "net.h5", "answers.csv", "--scene=-ve")


def test_names_that_share_a_cell_can_be_told_apart():
    names = ["a|b", 'c"']
    write_points("objects.csv", "object", dict(zip(names, SHAPES, strict=False)))
    config = "world: {kind: table, file: objects.csv}\nprotocol: [expose: {}, test: {together: 2}]"
    run(write_config(config), sets=["test.trials=3"])
    cells = [row["object"] for row in read_rows("out/trials.csv")]
    assert [sorted(row) for row in csv.reader(cells, delimiter="|")] == [names] * 3
