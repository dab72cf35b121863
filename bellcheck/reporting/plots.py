"""A curve as an image that needs no other file."""

from __future__ import annotations

import base64
import io
import warnings

from bellcheck.findings import Curve
from bellcheck.reporting.escaping import one_line

_STYLE = {
    "svg.hashsalt": "bellcheck",  # Otherwise its ids are random.
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.3,
}


def plot_uri(curve: Curve) -> str:
    from matplotlib import style
    from matplotlib.figure import Figure

    xs, ys = [x for x, _ in curve.points], [y for _, y in curve.points]
    picture = io.BytesIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser's fonts draw the text.
        figure = Figure(figsize=(4.4, 2.6), layout="constrained")
        axes = figure.add_subplot(xscale=_scale(xs), yscale=_scale(ys))
        axes.plot(xs, ys, color="#0b6e99", marker="o" if len(xs) <= 30 else "", markersize=3)
        axes.set_xlabel(one_line(curve.x_label), parse_math=False)
        axes.set_ylabel(one_line(curve.y_label), parse_math=False)
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()


def _scale(values: list[float]) -> str:
    return "log" if values and 0 < 30 * min(values) < max(values) else "linear"
