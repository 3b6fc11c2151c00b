"""Draws network.png, the network at work on one scene. `make figures` runs this."""

from pathlib import Path

import dendex
import matplotlib.style
import numpy as np
from dendex import plot
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

OBJECTS, SIDE, TARGET = 40, 320, 4


def outline(number):
    """A smooth random shape with a radius of 1. Points are complex numbers."""
    rng, turn = np.random.default_rng(number), np.linspace(0, 2 * np.pi, 300)
    waves = (rng.normal(0, 0.45 / k) * np.cos(k * turn + rng.uniform(0, 7)) for k in range(2, 9))
    radius = np.exp(sum(waves))
    return radius / radius.max() * np.exp(1j * turn)


def paint(side, layers):
    """Fills each outline with its grey."""
    image = Image.new("L", (4 * side, 4 * side), 245)
    for points, grey in layers:
        ImageDraw.Draw(image).polygon([(4 * z.real, 4 * z.imag) for z in points], grey)
    return np.array(image.reduce(4))


def trained_network_and_scene():
    rng = np.random.default_rng(6)
    views = {f"shape {i}": paint(128, [(64 + 64j + 56 * outline(i), 30)]) for i in range(OBJECTS)}
    net = dendex.train(dendex.Scenes.from_images(views), warp={"copies": 7})
    places, greys = rng.uniform(40, SIDE - 40, (9, 2)) @ [1, 1j], rng.permutation(9) * 20 + 40
    layers = [(at + 75 * outline(1000 + i), int(greys[i])) for i, at in enumerate(places)]
    target = 170 + 160j + 90 * np.exp(2j) * outline(TARGET)
    layers += [(target, 225), (target[40] + 45 * outline(999), 15)]
    return net, dendex.Scenes.from_images(paint(SIDE, layers)), views[f"shape {TARGET}"]


def caption(part, letter, text):
    part.suptitle(f"$\\bf{{{letter}}}$   {text}", x=0.01, ha="left", fontsize=10.5)


def draw(net, scene, view):
    why = net.explain(scene, search=True)
    figure = Figure(figsize=(13, 6.4), layout="constrained")
    left, middle, right = figure.subfigures(1, 3, width_ratios=[0.72, 1.45, 1.05], wspace=0.02)
    learned, shown = left.subfigures(2, 1)
    tiles, outputs = right.subfigures(2, 1, height_ratios=[1.15, 1])

    caption(learned, "a", f"One of {OBJECTS} shapes, each seen once")
    caption(shown, "b", "A scene that holds it")
    for part, image in (learned, view), (shown, scene.image()):
        ax = part.subplots()
        ax.imshow(image, "gray", vmin=0, vmax=255)
        ax.set_axis_off()
    caption(middle, "c", "Attention tries chords between contours, until MATCH finds a view")
    plot.why(why, middle.subplots(), image=scene.image())
    caption(tiles, "d", "In one chord's frame, a tuned unit's tiles fill")
    plot.branch(why["answers"][0], tiles.subplots()).set_title("")
    caption(outputs, "e", "In a full pass, the strongest input wins")
    recording = net.record(scene, ["objects", "attention"])
    plot.evidence(recording, outputs.subplots(), most=2)
    return figure


if __name__ == "__main__":
    with matplotlib.style.context(plot.STYLE):
        draw(*trained_network_and_scene()).savefig(Path(__file__).with_name("network.png"), dpi=130)
