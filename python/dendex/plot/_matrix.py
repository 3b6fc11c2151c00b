"""The Hebbian matrix as a whole."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from dendex.network import Network
from dendex.plot import _style as style

_MOST_CELLS, _MOST_NAMES, _FAINTEST = (100, 200), 24, 1e-3


def _strongest(rows: NDArray[Any], values: NDArray[Any]) -> NDArray[Any]:
    """Where each row that has entries has its largest; ties fall evenly among the columns."""
    order = np.lexsort((np.random.default_rng(0).random(len(rows)), -values, rows))
    return np.compress(np.diff(rows[order], prepend=-1) != 0, order)


def _object_places(units: NDArray[Any], objects: NDArray[Any], values: Any, count: int) -> Any:
    """Orders objects by single linkage on the weight that they share, so families stay whole."""
    preferred = objects[_strongest(units, values)][units]
    other = preferred != objects
    shared = csr_array((values[other], (preferred[other], objects[other])), shape=(count, count))
    links = shared + shared.T
    # Older SciPy's graph routines take only 32-bit indices.
    costs = (-links.data, links.indices.astype(np.int32), links.indptr.astype(np.int32))
    tree = minimum_spanning_tree(csr_array(costs, shape=links.shape)).tocoo()
    families = [[each] for each in range(count)]
    for link in np.argsort(tree.data, kind="stable"):
        small, large = sorted((families[tree.row[link]], families[tree.col[link]]), key=len)
        large += small
        for each in small:
            families[each] = large
    whole = {id(family): family for family in families}
    return np.argsort([each for family in whole.values() for each in family])


def _unit_places(units: NDArray[Any], objects: NDArray[Any], values: NDArray[Any]) -> Any:
    """By preferred object, and then from the most selective to the least."""
    best = _strongest(units, values)
    return np.argsort(np.lexsort((-values[best], objects[best])))


def weights(net: Network, ax: Axes | None = None, *, most: int = 200_000) -> Axes:
    """The posteriors, with units sorted by preferred object and objects by the units they share.

    Private units lie on the diagonal, and families of objects make blocks. A larger network is
    drawn from an even sample of `most` units. A cell sums its objects and averages its units.
    """
    ax = style.one_axes(ax, (5.6, 3.6))
    sample = net.weights(most)
    entries, count = sample.posteriors.tocoo(), len(sample.objects)
    sampled = f" (a sample of {most:,})" if len(sample.units) == most else ""
    ax.set(xlabel=f"unit u, sorted{sampled}", ylabel="object q, sorted")
    if not entries.nnz:
        return style.say_empty(ax, "nothing has been learned")
    units = np.unique(entries.row, return_inverse=True)[1]
    object_places = _object_places(units, entries.col, entries.data, count)
    y = object_places[entries.col]
    x = _unit_places(units, y, entries.data)[units]
    width = int(units.max()) + 1
    shape = (min(count, _MOST_CELLS[0]), min(width, _MOST_CELLS[1]))
    cells = np.zeros(shape)
    np.add.at(cells, (y * shape[0] // count, x * shape[1] // width), entries.data)
    cells /= np.bincount(np.arange(width) * shape[1] // width)
    image = ax.imshow(
        np.ma.masked_equal(cells, 0),
        cmap=style.SHADES,
        norm=LogNorm(_FAINTEST, 1),
        aspect="auto",
        interpolation="nearest",
        extent=(0, width, count, 0),
    )
    style.colour_bar(ax, image, "P(q|u)" if shape[1] == width else "mean P(q|u)")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(5, integer=True))
        axis.set_major_formatter(EngFormatter(sep=""))
    if count <= _MOST_NAMES:
        names = [style.plain(name, 16) for name in sample.objects]
        ax.set_yticks(object_places + 0.5, names, fontsize="x-small" if count > 12 else None)
    ax.spines[:].set_visible(True)
    return ax


def pools(net: Network, ax: Axes | None = None) -> Axes:
    """Each pool's synapses, and how many of them the gate silences."""
    ax = style.one_axes(ax)
    found = net.inspect()["pools"]
    scaled = len({pool["scale"] for pool in found}) > 1
    names = [f"{pool['size']}" + f" ({pool['scale']:g})" * scaled for pool in found]
    synapses = np.array([pool["synapses"] for pool in found])
    gated = synapses * [pool["gated"] for pool in found]
    ax.bar(names, synapses - gated, 0.7, color=style.BLUE, label="active")
    ax.bar(names, gated, 0.7, bottom=synapses - gated, color=style.PALE, label="below the gate")
    ax.set(xlabel="pool: configuration size" + " (tile scale)" * scaled, ylabel="synapses")
    ax.set_ylim(0, 1.22 * max(synapses.max(), 1))
    ax.tick_params(axis="x", labelrotation=90 if len(found) > 8 else 0)
    ax.yaxis.set_major_formatter(EngFormatter(sep=""))
    ax.legend(loc="upper right", ncols=2, frameon=False)
    return ax
