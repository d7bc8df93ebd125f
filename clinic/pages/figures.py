"""The layout that the clinic's Plotly figures share."""

from collections.abc import Mapping, Sequence
from typing import Any

Figure = dict[str, Any]  # Plotly's own JSON.
Options = Mapping[str, object]


def figure(traces: Sequence[Options], x_axis: Options, y_axis: Options) -> Figure:
    axis = {
        "automargin": True,
        "fixedrange": True,
        "gridcolor": "--line",
        "zerolinecolor": "--edge",
    }
    return {
        "data": traces,
        "layout": {
            "xaxis": {**axis, **x_axis},
            "yaxis": {**axis, "ticklabelstandoff": 8, **y_axis},
            "showlegend": False,
            "margin": {"l": 8, "r": 20, "t": 4, "b": 4},
            "font": {"family": "system-ui, sans-serif", "size": 13, "color": "--muted"},
            "paper_bgcolor": "--card",
            "plot_bgcolor": "--card",
        },
    }
