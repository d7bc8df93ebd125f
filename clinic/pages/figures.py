from typing import Any

Figure = dict[str, Any]


def figure(traces: list[dict[str, Any]], x_axis: dict[str, Any], y_axis: dict[str, Any]) -> Figure:
    axis = {
        "automargin": True,
        "fixedrange": True,
        "gridcolor": "--line",
        "zerolinecolor": "--edge",
    }
    return {
        "data": traces,
        "layout": {
            "xaxis": axis | x_axis,
            "yaxis": axis | {"ticklabelstandoff": 8} | y_axis,
            "showlegend": False,
            "margin": {"l": 8, "r": 20, "t": 4, "b": 4},
            "font": {"family": "system-ui, sans-serif", "size": 13, "color": "--muted"},
            "paper_bgcolor": "--card",
            "plot_bgcolor": "--card",
        },
    }
