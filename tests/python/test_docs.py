import re
import runpy

import matplotlib.pyplot as plt


def test_the_manuals_examples_run(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.DOTALL)
    assert len(blocks[0].strip().splitlines()) <= 10
    names = {}
    for block in blocks:
        # The examples for a cluster start processes, and have tests of their own.
        if "__main__" not in block:
            exec(block, names)
    plt.close("all")
    assert names["net"].recognize(names["scene"])["object"].tolist() == ["shape 7"]
    assert (tmp_path / "why.png").stat().st_size


def test_the_readmes_figure_can_be_drawn(root):
    script = runpy.run_path(root / "docs/figures/draw.py")
    figure = script["draw"](*script["trained_network_and_scene"]())
    figure.draw_without_rendering()
    plots = [ax for ax in figure.axes if ax.axison]
    assert plots[0].get_title().startswith("shape 4: detected")
    assert all(ax.get_xlabel() for ax in plots)
