"""Figures that the reader moves, without a kernel.

Every position of the sliders is computed in Python beforehand. The page holds one matplotlib
drawing, and a few lines of script that swap in the outline of each curve.
"""

import hashlib
import io
import itertools
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any

import jinja2
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import HTML
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .style import number


def movable(
    figure: Figure,
    lines: Sequence[Line2D],
    update: Callable[..., str],
    sliders: dict[str, tuple[Sequence[Any], Any]],
    *,
    alt: str,
    caption: str = "",
) -> HTML:
    """Show ``figure`` with one slider for each entry ``label: (values, initial value)``.

    ``update`` takes a value of each slider, sets the data of ``lines``, and returns a sentence
    to show below them. The axes' limits must be fixed, and the lines must have no markers.
    In the book, the cell's metadata gives the caption, which numbers the figure too.
    """
    grids = [list(values) for values, _ in sliders.values()]
    initial = [value for _, value in sliders.values()]
    sentence = update(*initial)
    key = "movable-" + hashlib.sha256(alt.encode()).hexdigest()[:8]
    for i, line in enumerate(lines):
        line.set_gid(f"{key}-{i}")
    figure.set_dpi(72)  # pixels are then the drawing's own units
    drawing = io.StringIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})

    outlines: dict[str, int] = {}  # frames share the curves that they have in common
    frames = []
    for position in itertools.product(*grids):
        text = update(*position)
        shapes = [outlines.setdefault(_outline(line, figure), len(outlines)) for line in lines]
        frames.append([text, shapes])
    plt.close(figure)  # only now, since closing resets the dpi
    shown = [[number(value) for value in grid] for grid in grids]
    starts = [grid.index(value) for grid, value in zip(grids, initial, strict=True)]
    template = files(__package__).joinpath("sliders.html").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        key=key,
        alt=alt,
        caption=caption,
        sentence=sentence,
        drawing="<svg" + drawing.getvalue().partition("<svg")[2],
        sliders=zip(sliders, shown, starts, strict=True),
        data={"values": shown, "outlines": list(outlines), "frames": frames},
    )
    return HTML(page)


def _outline(line: Line2D, figure: Figure) -> str:
    points = line.get_transform().transform(line.get_xydata())
    points = np.clip(points[np.isfinite(points).all(axis=1)], -9999, 9999)
    return "M" + " ".join(f"{x:.1f} {figure.bbox.height - y:.1f}" for x, y in points)
