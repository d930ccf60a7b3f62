"""A demand-response study as one page that opens offline."""

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from homewatt.occupant.population.report import PopulationReport
from homewatt.occupant.willingness import SIGNALS

_COLOURS = {"A": "#0072b2", "B": "#e69f00", "C": "#009e73"}  # safe for colour blindness
_BASELINE_COLOUR = "#555555"


def study_page(study: PopulationReport) -> str:
    titles = ["Load cut during events, with 95% intervals", "The mean home on an event day"]
    figure = make_subplots(rows=2, cols=1, subplot_titles=titles, vertical_spacing=0.14)
    for signal, name in SIGNALS.items():
        rows = [row for row in study.responses if row.signal == signal]
        margins = [(row.reduction_high_kw or row.reduction_kw) - row.reduction_kw for row in rows]
        bars = go.Bar(
            name=f"{signal}: {name}",
            x=[row.stratum for row in rows],
            y=[row.reduction_kw for row in rows],
            error_y={"type": "data", "array": margins},
            marker_color=_COLOURS[signal],
        )
        figure.add_trace(bars, row=1, col=1)
    if day := study.event_day:
        for series in day.series:
            colour = _COLOURS.get(series.name.removeprefix("signal "), _BASELINE_COLOUR)
            line = go.Scatter(
                name=series.name,
                x=day.x,
                y=series.values,
                line_color=colour,
                showlegend=colour == _BASELINE_COLOUR,
            )
            figure.add_trace(line, row=2, col=1)
    figure.update_yaxes(title_text="kW a home", rangemode="tozero")
    figure.update_layout(
        template="plotly_white",
        height=820,
        title=f"Demand response in {study.homes:,} simulated homes, under assumed behaviour",
    )
    return str(figure.to_html(include_plotlyjs=True, config={"displaylogo": False}))
