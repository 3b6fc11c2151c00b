"""Figures of a network and its results. Each draws on the axes it is given, and returns them."""

from dendex.plot._anatomy import branch, configurations, tree
from dendex.plot._matrix import pools, weights
from dendex.plot._measures import accuracy, confusions, learning, sweep
from dendex.plot._responses import evidence, tuning
from dendex.plot._scene import overlay, relays, scene, vision, why
from dendex.plot._style import STYLE
from dendex.plot._summary import summary

__all__ = [
    "STYLE",
    "accuracy",
    "branch",
    "configurations",
    "confusions",
    "evidence",
    "learning",
    "overlay",
    "pools",
    "relays",
    "scene",
    "summary",
    "sweep",
    "tree",
    "tuning",
    "vision",
    "weights",
    "why",
]
