"""Families of point patterns, as labs make them. Points are complex numbers."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Points = NDArray[np.complex128]


def scattered(rng: Generator, count: int = 10) -> Points:
    return np.sqrt(rng.random(count)) * np.exp(2j * np.pi * rng.random(count))


def lattice(rng: Generator, side: int = 8, count: int = 10, second: complex = 1j) -> Points:
    """Cells of a lattice whose axes are 1 and `second`."""
    cells = rng.choice(side * side, count, replace=False)
    return cells % side + cells // side * second


def polar(rng: Generator, rings: int = 4, spokes: int = 12, count: int = 10) -> Points:
    cells = rng.choice(rings * spokes, count, replace=False)
    return (1 + cells // spokes) * np.exp(2j * np.pi * cells / spokes)


def row(rng: Generator, count: int = 12) -> Points:
    return rng.random(count) + 0j


def pins(rng: Generator, rows: int = 2, places: int = 24, count: int = 20) -> Points:
    """Some of the places in a few evenly filled rows."""
    cells = rng.choice(rows * places, count, replace=False)
    return cells % places + cells // places * 3j


def outline(rng: Generator, count: int = 20, harmonics: int = 4, depth: float = 0.1) -> Points:
    """A radial frequency pattern, sampled at equal angles."""
    angles = np.arange(count) * 2 * np.pi / count
    waves = np.cos(np.outer(angles, np.arange(2, 2 + harmonics)) + rng.uniform(0, 7, harmonics))
    return (1 + waves @ rng.uniform(0, 2 * depth, harmonics)) * np.exp(1j * angles)


def contour(rng: Generator, count: int = 40) -> Points:
    """Such a pattern sampled at equal steps along its length."""
    fine = outline(rng, 1000, 5)
    along = np.cumsum(abs(fine - np.roll(fine, 1)))
    return fine[np.searchsorted(along, np.arange(count) / count * along[-1])]


def ring(rng: Generator, count: int = 12) -> Points:
    return np.exp(2j * np.pi * rng.random(count))


def pentagon(rng: Generator, count: int = 24) -> Points:
    """An irregular one, sampled at equal steps."""
    turns = (np.arange(5) + rng.uniform(-0.3, 0.3, 5)) / 5
    corners = rng.uniform(0.5, 1, 5) * np.exp(2j * np.pi * turns)
    along = np.cumsum(abs(corners - np.roll(corners, 1)))
    return np.interp(np.arange(count) / count * along[-1], along, corners, period=along[-1])


def symmetric_outline(rng: Generator, count: int = 24) -> Points:
    angles = np.arange(count) * 2 * np.pi / count
    waves = np.cos(np.outer(angles, np.arange(2, 8)))
    return (1 + waves @ rng.uniform(-0.15, 0.15, 6)) * np.exp(1j * angles)


def landmarks(rng: Generator, count: int = 16) -> Points:
    """One layout that all share, with each point displaced by 8% of its radius."""
    return jittered(rng, scattered(np.random.default_rng(count), count), 0.08)


def assembled(rng: Generator, stock: int = 8, parts: int = 3, each: int = 5) -> Points:
    """A few rigid parts, from a stock that all share, each turned and placed anywhere."""
    kit = scattered(np.random.default_rng(stock), stock * each).reshape(stock, each)
    chosen = kit[rng.choice(stock, parts, replace=False)]
    turns = np.exp(2j * np.pi * rng.random((parts, 1)))
    return (chosen * turns / 2 + scattered(rng, parts)[:, None]).ravel()


def radius_of(points: Points) -> float:
    return float(np.std(points))


def jittered(rng: Generator, points: Points, noise: float) -> Points:
    """Noise is each coordinate's standard deviation, as a share of the RMS radius."""
    return points + rng.normal(0, noise * radius_of(points), (len(points), 2)) @ [1, 1j]


def shown(rng: Generator, points: Points, noise: float, hidden: float = 0.1) -> Points:
    """Shuffled, partly hidden, jittered, turned and moved."""
    kept = rng.permutation(jittered(rng, points, noise))[round(hidden * len(points)) :]
    return kept * np.exp(2j * np.pi * rng.random()) + radius_of(points) * scattered(rng, 1)
