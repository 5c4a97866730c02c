"""Draws how long each peer takes for each query, as a multiple of Firesteel's time."""

from pathlib import Path

from bench.measure import ENGINE_TITLES

STYLES = {
    "duckdb": ("o", "#0072b2"),
    "polars": ("s", "#e69f00"),
    "sail": ("^", "#009e73"),
    "spark": ("D", "#777777"),
}


def draw_ratios(results: dict[str, dict[str, float]], path: Path) -> None:
    """`results` has the seconds by query and engine."""
    from matplotlib import figure, rc_context, ticker

    chart = figure.Figure(figsize=(9, 4), layout="constrained")
    axes = chart.subplots()
    answered = {query: times for query, times in results.items() if "firesteel" in times}
    for engine, (marker, colour) in STYLES.items():
        ratios = {query: times[engine] / times["firesteel"] for query, times in answered.items() if engine in times}
        if ratios:
            axes.scatter(list(ratios), list(ratios.values()), marker=marker, color=colour, label=ENGINE_TITLES[engine])
    axes.axhline(1, color="#d55e00", label="Firesteel")
    axes.set_yscale("log", base=2)
    axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}x"))
    axes.set(xlabel="Query", ylabel="Time against Firesteel's (higher is slower)")
    axes.grid(color="#e5e5e5")
    axes.set_axisbelow(True)
    chart.legend(loc="outside upper center", ncols=len(STYLES) + 1, frameon=False)
    with rc_context({"svg.fonttype": "none"}):
        chart.savefig(path)
