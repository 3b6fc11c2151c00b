"""Draws network.png, the network at work on one scene. `make figures` runs this."""

from pathlib import Path

import dendex
import matplotlib.style
import numpy as np
from dendex import plot
from matplotlib.figure import Figure

OBJECTS, POINTS, VISIBLE, STRAYS, NOISE = 40, 10, 7, 7, 0.01
FAMILY, SHARED = 4, 8


def in_disc(rng, *shape):
    return np.sqrt(rng.random(shape)) * np.exp(2j * np.pi * rng.random(shape))


def trained_network_and_scene():
    """Objects come in families that share points. Points are complex numbers."""
    rng = np.random.default_rng(1)
    shapes = in_disc(rng, OBJECTS, POINTS)
    shapes[:, :SHARED] = shapes[::FAMILY, :SHARED].repeat(FAMILY, axis=0)
    views = np.tile(shapes, (10, 1))
    names = [f"object {i}" for i in range(OBJECTS)]
    net = dendex.train(views + NOISE * in_disc(rng, *views.shape), names * 10)
    seen = shapes[17, -VISIBLE:] + NOISE * in_disc(rng, VISIBLE)
    return net, np.concatenate([seen, in_disc(rng, STRAYS)]) * np.exp(2j) + (0.7 - 0.6j)


def caption(part, letter, text):
    part.suptitle(f"$\\bf{{{letter}}}$   {text}", x=0.01, ha="left", fontsize=10.5)


def draw(net, scene):
    why = net.explain(scene)
    figure = Figure(figsize=(13, 5.6), layout="constrained")
    left, right = figure.subfigures(1, 2, width_ratios=[1, 1.9], wspace=0.03)
    top, bottom = right.subfigures(2, 1, height_ratios=[1, 1.15], hspace=0.04)
    tiles, matrix, outputs = bottom.subfigures(1, 3, width_ratios=[1.05, 1.25, 1.05])

    caption(left, "a", f"Attention scans {VISIBLE} points of an object among {STRAYS} strays")
    plot.why(why, left.subplots())
    caption(top, "b", "The shifter's relays bring each fixation to the origin, and level it")
    plot.relays(net, scene, top.subplots(1, 4))
    caption(tiles, "c", "A branch sees its tiles filled")
    plot.branch(why["answers"][0], tiles.subplots()).set_title("")
    caption(matrix, "d", "Its unit drives learned synapses")
    plot.weights(net, matrix.subplots())
    caption(outputs, "e", f"One of {OBJECTS} object units wins")
    plot.evidence(net.record(scene, ["objects", "attention"]), outputs.subplots(), most=2)
    return figure


if __name__ == "__main__":
    with matplotlib.style.context(plot.STYLE):
        draw(*trained_network_and_scene()).savefig(Path(__file__).with_name("network.png"), dpi=130)
