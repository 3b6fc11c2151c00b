"""Executes notebooks in place, and keeps nothing that varies between runs."""

import sys
import tempfile

import nbformat
from nbclient import NotebookClient
from traitlets.config import Config


def execute(path):
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        # The kernel listens on sockets in the private folder, and opens no port.
        config = Config({"KernelManager": {"transport": "ipc", "ip": f"{folder}/kernel"}})
        client = NotebookClient(notebook, timeout=600, record_timing=False, config=config)
        client.execute(cwd=folder)
    notebook.metadata["language_info"] = {"name": "python"}
    return notebook


if __name__ == "__main__":
    for path in sys.argv[1:]:
        print(path, flush=True)
        nbformat.write(execute(path), path)
