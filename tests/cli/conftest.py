import os
from pathlib import Path

import pytest
from harness import Task


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def table1(tmp_path_factory):
    """The paper's task, with a network trained on it without a config."""
    return Task(tmp_path_factory.mktemp("table1"), scenes=20_000).trained()


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("DENDEX_DATA"):
        pytest.skip("DENDEX_DATA does not name the folder of public data")
    return Path(os.environ["DENDEX_DATA"])
