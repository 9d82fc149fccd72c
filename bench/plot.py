"""Draws how far each result is from its target."""

from __future__ import annotations

from pathlib import Path
from textwrap import shorten
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from .report import Row

MET, MISSED = "#2a7f62", "#c0392b"
STYLE: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "stillso", "font.size": 8}


def draw(tables: dict[str, list[Row]], path: Path) -> None:
    with rc_context(STYLE):
        heights = [len(rows) + 0.4 for rows in tables.values()]
        figure = Figure(figsize=(9, 0.17 * sum(heights) + 0.3 * len(tables) + 0.5), layout="constrained")
        panels = figure.subplots(len(tables), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
        for panel, (title, rows) in zip(panels, tables.items(), strict=True):
            colours = [MET if row.headroom >= 1 else MISSED for row in rows]
            panel.barh(range(len(rows)), [min(row.headroom, 100) - 1 for row in rows], left=1, color=colours)
            panel.set_yticks(
                range(len(rows)), [shorten(f"{row.what} / {row.yardstick}", 60, placeholder=" …") for row in rows]
            )
            panel.set(xscale="log", ylim=(len(rows) - 0.3, -0.7))
            panel.set_title(title, loc="left", fontweight="bold")
            panel.axvline(1, color="black", linewidth=0.8)
            panel.spines[:].set_visible(False)
            panel.tick_params(which="both", length=0)
            panel.grid(axis="x", alpha=0.3)
        panels[-1].xaxis.set_major_formatter("{x:g}")
        panels[-1].set_xlabel("times better than the target (left of the line is a miss)")
        figure.savefig(path, metadata={"Date": None})
