"""What the plots share: colours, axes, and text."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, cycler  # type: ignore[attr-defined]
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

# Okabe and Ito's palette, which the colour-blind can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = PALETTE = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
)
INK, GREY, PALE = "#222222", "#888888", "#CCCCCC"
BLUSH = "#EBB48C"
SHADES = "magma_r"
# The palest shades would be lost on white paper.
HEAT = ListedColormap(colormaps["inferno_r"](np.linspace(0.1, 0.9, 256)))
MOST_CURVES = 14
_COLOURS = (*PALETTE, INK)
_MARKERS = "os^DvPX<>*h"

STYLE: dict[str, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=_COLOURS),
    "figure.constrained_layout.use": True,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "pdf.fonttype": 42,
}
"""Settings for `plt.style.use` that suit a paper. No plot depends on them."""


def series(number: int) -> dict[str, Any]:
    """A curve's colour, with a marker so that it also survives printing in grey."""
    return {
        "color": _COLOURS[number % len(_COLOURS)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "linestyle": "-" if number < len(_COLOURS) else "--",
    }


def plain(name: object, longest: int = 32) -> str:
    """A user's name as Matplotlib must have it to show it as it is."""
    text = f"{name:g}" if isinstance(name, float) else " ".join(str(name).split())
    if len(text) > longest:
        text = f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"
    return text.replace("$", r"\$")


def one_axes(ax: Axes | None, size: tuple[float, float] = (4.8, 3.4)) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def row_of_axes(axes: Iterable[Axes] | None, count: int) -> list[Axes]:
    if axes is not None:
        return list(axes)
    from matplotlib import pyplot

    figure = pyplot.figure(figsize=(0.5 + 2.1 * count, 2.5), layout="constrained")
    return list(figure.subplots(1, count, squeeze=False)[0])


def grid_of_axes(axes: Iterable[Axes] | None, count: int, heading: float = 0.45) -> list[Axes]:
    """Small square panels, up to four in a row, with room for a title over them all."""
    if axes is not None:
        return list(axes)
    from matplotlib import pyplot

    columns, rows = min(count, 4), -(-count // 4)
    size = (max(1.85 * columns, 2.8), 2.15 * rows + heading)
    figure = pyplot.figure(figsize=size, layout="constrained")
    return [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def finish_row(row: list[Axes], used: int) -> list[Axes]:
    """Hides the axes that were not needed, and the labels that neighbours repeat."""
    for ax in row[used:]:
        ax.set_visible(False)
    for ax in row[1:used]:
        place = ax.get_subplotspec()
        if place and not place.is_first_col():
            ax.set_ylabel("")
    return row


def as_map(ax: Axes, points: Any, frame: str = "") -> None:
    """Equal scales with y down, holding the points with a margin."""
    if len(points):
        ax.update_datalim(points)
    # Keeping the scales equal may take back a margin, so the data's own limits are widened.
    if np.isfinite(ax.dataLim.extents).all():
        ax.update_datalim(ax.dataLim.padded(0.08 * max(ax.dataLim.size)).get_points())
    ax.margins(0)
    ax.set_aspect("equal", adjustable="datalim")
    ax.autoscale_view()
    ax.yaxis.set_inverted(True)
    ax.set(xlabel=f"x{frame}", ylabel=f"y{frame}")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=3))


def square_around(points: Any, margin: float) -> tuple[Any, Any]:
    """The least and the greatest corner."""
    low, high = (np.min(points, 0), np.max(points, 0)) if len(points) else np.zeros((2, 2))
    half = (0.5 + margin) * (high - low).max() or 1
    return (low + high) / 2 - half, (low + high) / 2 + half


def as_square(ax: Axes, points: Any, margin: float = 0.07) -> None:
    """Square axes with y down, which hold the points whatever else is drawn."""
    low, high = square_around(points, margin)
    ax.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]))
    ax.set_aspect("equal", adjustable="box")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def as_panel(ax: Axes, points: Any, margin: float = 0.07) -> None:
    """The same, as a picture in a pale frame."""
    as_square(ax, points, margin)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color=PALE)


def legend(ax: Axes, handles: Sequence[Any], names: Iterable[str], **where: Any) -> None:
    made = ax.legend(handles, ["" for _ in handles], **where)
    # Matplotlib hides labels that start with an underscore, unless they are set afterwards.
    for text, name in zip(made.get_texts(), names, strict=True):
        text.set_text(name)


def colour_bar(ax: Axes, shown: ScalarMappable, label: str, **options: Any) -> None:
    ax.figure.colorbar(shown, cax=ax.inset_axes((1.03, 0, 0.035, 1)), label=label, **options)


def say_empty(ax: Axes, message: str) -> Axes:
    ax.text(0.5, 0.5, message, ha="center", va="center", color=GREY, transform=ax.transAxes)
    ax.set(xticks=[], yticks=[])
    return ax


_LABELS = {
    "accuracy": "first choice right",
    "clutter": "stray features",
    "d_prime": "d\N{PRIME}",
    "false_alarms": "false alarms",
    "match_calls": "MATCH calls",
    "rotation": "rotation (degrees)",
    "top_k": "right within the top k",
    "visible": "visible features",
}


def measure_label(column: str) -> str:
    return _LABELS.get(column, plain(column))


def scale_levels(ax: Axes, levels: Any) -> None:
    """Suits the x axis to a factor's levels: logarithmic if they multiply, whole if they are."""
    values = np.unique(levels[~np.isnan(levels)])
    gaps = np.diff(values)
    if len(values) > 2 and values[0] > 0 and gaps.max() >= 8 * gaps.min():
        ax.set_xscale("log")
        if values[-1] < 1000 * values[0]:
            ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        if values[-1] < 100 * values[0] and len(values) <= 8:
            ax.set_xticks(values)
        ax.xaxis.set_minor_formatter(NullFormatter())
    elif (values == values.round()).all():
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 3, 5, 10]))
