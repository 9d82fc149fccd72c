"""Draws both experiments."""

from __future__ import annotations

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from ..plot import STYLE
from . import growth, history
from .policies import COMBINED, POLICIES

HISTORY_MEASURES = (history.WRONG, history.FALSE_RESOLUTIONS, history.MISSED, history.LOOK_UPS)
HISTORY_BARS = {
    ("latest", False): "#d9a441",
    ("similar", False): "#8aa9d6",
    ("similar", True): "#3b5f9e",
    ("stillso", False): "#7cc4a8",
    ("stillso", True): "#2a7f62",
    ("plain", False): "#c9a0d0",
    ("plain", True): "#7d4a8c",
}
DASHES = {"combined, one read": "--", "combined, unprotected": ":"}
GROWTH_MEASURES = (growth.SUCCESS, growth.STALE, growth.PROVENANCE, growth.GENERALISATION, growth.RECOVERY)


def draw(carried: history.Results, grown: growth.Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with rc_context(STYLE):
        for name, figure in (("history", _history(carried)), ("growth", _growth(grown))):
            figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
            for panel in figure.axes:
                panel.spines[["top", "right"]].set_visible(False)
            figure.savefig(folder / f"experiment-{name}.svg", metadata={"Date": None})


def _history(results: history.Results) -> Figure:
    figure = Figure(figsize=(8, 4.6), layout="constrained")
    width, places = 0.8 / len(HISTORY_BARS), range(len(history.NOISES))
    for panel, measure in zip(figure.subplots(2, 2).flat, HISTORY_MEASURES, strict=True):
        for index, ((condition, careful), colour) in enumerate(HISTORY_BARS.items()):
            shares = [100 * results[history.Run(condition, noise, careful)].share(measure) for noise in history.NOISES]
            lefts = [place - 0.4 + index * width for place in places]
            label = condition + ", careful reader" * careful
            panel.bar_label(
                panel.bar(lefts, shares, width, align="edge", color=colour, label=label), fmt="{:.0f}", fontsize=6
            )
        panel.set_xticks(places, [f"{noise:.0%} spoilt" for noise in history.NOISES])
        panel.set_title(f"{measure}, %", loc="left", fontweight="bold")
        panel.margins(y=0.15)
    return figure


def _growth(results: growth.Results) -> Figure:
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    panels = figure.subplots(2, 3, sharex=True).flat
    for panel, measure in zip(panels, (*GROWTH_MEASURES, growth.TOKENS), strict=True):
        scale, unit = (100, ", %") if measure in growth.SHARES else (1, "")
        for index, policy in enumerate(POLICIES):
            values = [scale * results[growth.Run(policy, size)].share(measure) for size in growth.SIZES]
            colour = "black" if policy.startswith(COMBINED) else None
            line = DASHES.get(policy, "-")
            # Later lines are thinner, so that equal results do not hide one another.
            width = max(7 - 1.35 * index, 1.2)
            panel.plot(growth.SIZES, values, line, linewidth=width, color=colour, label=policy)
        panel.set(xscale="log", ylim=(-4, 104) if unit else (0, None))
        panel.xaxis.set_major_formatter("{x:,.0f}")
        panel.set_title(measure + unit, loc="left", fontweight="bold")
    for panel in figure.axes[3:]:
        panel.set_xlabel("records")
    return figure
