"""Python's values, on their way into a config."""

import pickle
from pathlib import Path

import dendex
import numpy as np


def test_none_is_not_given():
    plain = dendex.Network({"seed": 3})
    nulls = dendex.Network({"seed": 3, "learn": None}, seed=None, dendrite={"sizes": None})
    assert pickle.dumps(nulls.set(learn={"gate": None})) == pickle.dumps(plain)


def test_numpy_scalars_and_tuples_are_their_plain_values():
    plain = dendex.Network(dendrite={"tile": 0.1, "sizes": [3, 4]})
    typed = dendex.Network(dendrite={"tile": np.float32(0.1), "sizes": (np.int8(3), np.array(4))})
    assert pickle.dumps(typed) == pickle.dumps(plain)


def test_keys_and_texts_arrive_whole(tmp_path):
    table, name = tmp_path / "a.csv", "a\x85b"
    table.write_text("object,x,y\n7,0,0\n7,1,0\n7,0,2\n7,3,3\n")
    test = {"file": Path(table), "name": name, "prior": {np.int64(7): 2}}
    protocol = [{"expose": {"file": table}}, {"test": test}]
    first = dendex.run({"protocol": protocol}, tmp_path / "out")
    again = dendex.run(tmp_path / "out" / "config.yaml")
    assert first.tests.equals(again.tests)
    assert name in first.tests.reset_index().to_numpy()
