"""Runs both experiments, prints Markdown tables, and fails if a target is missed."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from . import growth, history
from .memories import CONDITIONS
from .policies import COMBINED, POLICIES
from .tally import Target, print_table

SEEDS = 3
REPEATS = 10
# The quick run tries the other policies only up to this size.
QUICK_SIZE = 10_000


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench experiments", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one seed, less of the largest world, and no plots")
    parser.add_argument("--plots", type=Path, default="docs", metavar="FOLDER", help="by default %(default)s")
    options = parser.parse_args()
    seeds = 1 if options.quick else SEEDS

    carried = history.run(seeds, REPEATS // 2 if options.quick else REPEATS)
    print_history(carried)
    plan = {size: [COMBINED] if options.quick and size > QUICK_SIZE else list(POLICIES) for size in growth.SIZES}
    grown = growth.run(seeds, plan)
    print_growth(grown)
    if not options.quick:
        from . import plots  # The quick run does without matplotlib.

        plots.draw(carried, grown, options.plots)
    return judge([*history.targets(carried), *growth.targets(grown)])


def print_history(results: history.Results) -> None:
    for noise in history.NOISES:
        runs = [history.Run(name, noise) for name in CONDITIONS]
        runs += [history.Run(name, noise, careful=True) for name in ("similar", "stillso", "plain")]
        rows = (
            [measure, f"{chances or ''}", *(f"{results[run].count(measure):.0f}" for run in runs)]
            for measure, chances in results[runs[0]].chances.items()
        )
        head = ["", "out of", *(run.condition + ", careful" * run.careful for run in runs)]
        print_table(f"Carrying history forward, with {noise:.0%} of keys and dates spoilt", head, rows)


def print_growth(results: growth.Results) -> None:
    def cell(run: growth.Run, measure: str) -> str:
        if run not in results:
            return ""
        value = results[run].share(measure)
        return f"{value:.0%}" if measure in growth.SHARES else f"{value:,.{0 if value >= 10 else 1}f}"

    for measure in growth.SHARES + growth.COSTS:
        rows = ([name, *(cell(growth.Run(name, size), measure) for size in growth.SIZES)] for name in POLICIES)
        print_table(f"Growth: {measure}", ["", *(f"{size:,}" for size in growth.SIZES)], rows)


def judge(targets: Iterable[Target]) -> int:
    missed = False
    print("\n### Targets\n")
    for target in targets:
        print(f"- {'met' if target.is_met else '**missed**'}: {target.what}")
        missed |= not target.is_met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
