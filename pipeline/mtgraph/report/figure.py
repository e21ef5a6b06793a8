"""Matplotlib figures as inline SVG that takes its ink from the page, and so suits dark mode."""

import contextlib
import io
import re
from collections.abc import Iterator
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK = "#010101"
BLUE, ORANGE, GREEN, GREY = "#3584e4", "#e07000", "#26a269", "#8a8f98"
_STYLE: dict[Any, Any] = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    "axes.edgecolor": GREY,
    "axes.prop_cycle": f"cycler(color={[BLUE, ORANGE, GREEN]})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "mtgraph",
    "text.parse_math": False,
}


@contextlib.contextmanager
def axes(width: float, height: float) -> Iterator[Axes]:
    """Makes a chart of this size in inches. At a width of 4, it is still readable on a phone."""
    with matplotlib.rc_context(_STYLE):
        yield Figure((width, height)).subplots()


def svg(drawn: Axes, description: str) -> Markup:
    text, figure = io.StringIO(), drawn.get_figure(root=True)
    assert figure
    figure.savefig(text, format="svg", transparent=True, bbox_inches="tight", pad_inches=0.03)
    body = re.sub(r"(?s)^.*?<svg|<(metadata|style).*?</\1>|<!--.*?-->", "", text.getvalue())
    body = re.sub(r'(?<=<g) id="[^"]*"', "", body).replace("'DejaVu Sans'", "system-ui")
    body = re.sub(r"\s+", " ", re.sub(r"(?<=[\s\"(]\d)(\d*\.\d\d)\d{3,}", r"\1", body))
    opening = Markup('<svg role="img" aria-label="{}"').format(description)
    return opening + Markup(body.replace(INK, "currentColor"))
