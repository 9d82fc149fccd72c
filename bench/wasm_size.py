"""The WASM build's budget. `python -m bench.wasm_size FILE` fails if the file is over it."""

from __future__ import annotations

import gzip
import sys
from pathlib import Path

BUDGET_KILOBYTES = 1200


def gzipped_kilobytes(path: Path) -> float:
    return len(gzip.compress(path.read_bytes())) / 1000


if __name__ == "__main__":
    kilobytes = gzipped_kilobytes(Path(sys.argv[1]))
    print(f"The WASM is {kilobytes:,.1f} KB gzipped, and its budget is {BUDGET_KILOBYTES:,} KB")
    sys.exit(kilobytes > BUDGET_KILOBYTES)
