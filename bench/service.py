"""The HTTP API under load from wrk, beside a bare handler that makes one query on the same database."""

from __future__ import annotations

import json
import os
import re
import secrets
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stillso import Memory

from .report import Row
from .stores import Setup

ROOT = Path(__file__).parent.parent
STILLSO = ["node", str(ROOT / "js/dist/cli/main.js")]
SPACES = 16
RECORDS_EACH = 200
CONNECTIONS = 16
WARM_UPS = 2
ROUNDS = 3
ROUND_SECONDS = 2
BODIES = {
    "check": {"subject": "item 1", "attribute": "price"},
    "recall": {"query": "what does item 1 cost?", "limit": 5},
    "remember": {"text": "Asked about order NUMBER"},
}
# Each request is for the next space, with that space's token.
SCRIPT = """
local tokens, count = { %s }, 0
request = function()
  count = count + 1
  local space = count %% #tokens
  local body = string.gsub([[%s]], "NUMBER", os.time() .. count)
  return wrk.format("POST", "/v1/%s?space=tenant-" .. space, { Authorization = "Bearer " .. tokens[space + 1] }, body)
end
"""


def http(setup: Setup) -> Iterator[Row]:
    """The HTTP API"""
    environment = {**os.environ, "STILLSO_JWT_SECRET": secrets.token_hex(32)}
    tokens = _tokens(environment)
    postgres = os.environ["STILLSO_TEST_POSTGRES"]
    stores = {
        "PostgreSQL": (postgres, postgres),
        "SQLite": (str(setup.folder / "api.db"), str(setup.folder / "bare.db")),
    }
    for name, (target, bare_target) in stores.items():
        _fill(target)
        with (
            _server(
                [*STILLSO, "serve", "--api", "--db", target, "--port", "0", "--rate", "1000000"], environment
            ) as ours,
            _server(["node", str(ROOT / "bench/bare_server.mjs"), bare_target, str(SPACES)], environment) as bare,
        ):
            for op, body in BODIES.items():
                script = setup.folder / "request.lua"
                script.write_text(SCRIPT % (", ".join(map(json.dumps, tokens)), json.dumps(body), op))
                # They take turns, since a machine's speed drifts. The first rounds let V8 compile the core.
                rounds = [(_rate(ours, script), _rate(bare, script)) for _ in range(WARM_UPS + ROUNDS)][WARM_UPS:]
                our_rate, bare_rate = map(statistics.median, zip(*rounds, strict=True))
                yardstick = f"a bare handler with one {'insert' if op == 'remember' else 'lookup'}"
                yield Row(f"`{op}` on {name}", "a second", our_rate, yardstick, bare_rate, 0.5, True)


def _tokens(environment: dict[str, str]) -> list[str]:
    command = [*STILLSO, "token", "--as", "person:ana", "--space"]
    made = (subprocess.check_output([*command, f"tenant-{n}"], env=environment, text=True) for n in range(SPACES))
    return [token.strip() for token in made]


def _fill(target: str) -> None:
    with Memory.open(target) as memory:
        for space in range(SPACES):
            memory.space(f"tenant-{space}").remember_many(
                [{"subject": f"item {n}", "attribute": "price", "value": 10 * n} for n in range(RECORDS_EACH)]
            )


@contextmanager
def _server(command: list[str], environment: dict[str, str]) -> Iterator[str]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment) as server:
        try:
            yield server.stdout.readline().decode().strip() if server.stdout else ""
        finally:
            server.terminate()


def _rate(url: str, script: Path) -> float:
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{ROUND_SECONDS}s", "--timeout", "30s", "-s", str(script), url]
    report = subprocess.check_output(command, text=True)
    rate = re.search(r"Requests/sec: +([\d.]+)", report)
    if not rate or "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(f"some requests failed:\n{report}")
    return float(rate[1])
