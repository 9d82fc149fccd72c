"""Arguments: TARGET NAME COUNT. Writes records, and prints each id once it is acknowledged."""

import sys

from stillso import Memory

target, name, count = sys.argv[1:]
with Memory.open(target) as memory:
    for number in range(int(count)):
        print(memory.remember(f"note {number} {'of some length ' * 50}", id=f"{name}-{number}").id, flush=True)
