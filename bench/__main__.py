"""Measures stillso beside its peers, through the public APIs and on SQLite, and prints Markdown tables."""

import argparse
import tempfile
from pathlib import Path

from . import coding, footprint, opening, plain, plot, quality, recalls, scale, scaling, service, sharing, writes
from .report import print_table
from .stores import Setup

SECTIONS = {
    section.__name__: section
    for section in (
        quality.quality,
        plain.changes,
        plain.plain,
        recalls.text,
        recalls.node,
        recalls.vectors,
        sharing.shared,
        writes.write,
        opening.erase,
        writes.inbox,
        opening.opening,
        footprint.size,
        footprint.growth,
        coding.coding,
        scale.scale,
        scaling.scaling,
        service.http,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; by default, all")
    parser.add_argument("--locomo", type=Path, metavar="FILE", help="the conversations that `quality` needs")
    parser.add_argument("--histories", type=Path, metavar="FILE", help="what `changes` scores, in place of bench/data")
    parser.add_argument("--records", type=int, default=100_000, metavar="N", help="by default %(default)s")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="also draw the results, as SVG or PNG")
    options = parser.parse_args()
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"no section is called {unknown[0]}; choose from {', '.join(SECTIONS)}")
    if options.records < 1000:
        parser.error("--records must be at least 1000")
    for file in (options.locomo, options.histories):
        if file and not file.is_file():
            parser.error(f"{file} is not a file")
    names = list(dict.fromkeys(options.sections or SECTIONS))
    if "quality" in names and not options.locomo:
        if options.sections:
            parser.error("quality needs --locomo FILE; docs/performance.md describes the file")
        print("Leaving out quality, which needs --locomo FILE.")
        names.remove("quality")

    tables = {}
    with tempfile.TemporaryDirectory(prefix="stillso-bench-") as folder:
        setup = Setup(Path(folder), options.records, options.locomo, options.histories)
        for name in names:
            title = SECTIONS[name].__doc__ or name
            tables[title] = print_table(title, SECTIONS[name](setup))
    if options.plot:
        plot.draw(tables, options.plot)
    # The other targets depend on the machine and on the peers. These do not.
    if missed := [row.what for row in tables.get(scaling.scaling.__doc__ or "", []) if row.headroom < 1]:
        raise SystemExit(f"These grow faster than their job needs: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
