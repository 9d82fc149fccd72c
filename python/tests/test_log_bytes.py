"""Given the same calls, clock and random bytes, both packages give the same answers and store the same bytes."""

import json
import subprocess

import pytest

from scenarios import fill, load
from stillso import Memory, StillsoError
from stillso._host import Host
from support import ROOT, Clock, sql

FILES = sorted({file for file, _, _ in load()})
TABLES = {"stillso_spaces": "1", "stillso_log": "1, 2", "stillso_side": "1, 2"}


def play(path, file, monkeypatch):
    """Plays each scenario in a space of its own. Returns the calls as they were made, each with its answer."""
    clock, made = Clock(), []
    monkeypatch.setattr(Host, "seed", lambda _: len(made).to_bytes(16, "little"))
    with Memory.open(path, clock=clock) as memory:
        for name, steps in [(name, steps) for found, name, steps in load() if found == file]:
            clock.set("2026-01-01")
            kept = {}
            for step in filter(lambda step: "op" in step, steps):
                if "at" in step:
                    clock.set(step["at"])
                view = {"actor": step.get("as"), "scopes": step.get("scopes"), "sensitive": step.get("sensitive")}
                view, args = {key: part for key, part in view.items() if part is not None}, fill(step["args"], kept)
                try:
                    answer = kept[step.get("keep")] = memory.space(name).view(**view).call(step["op"], args)
                except StillsoError as error:
                    answer = {field: getattr(error, field) for field in ("code", "message", "path", "help")}
                made.append(([name, clock.now.isoformat(), view, step["op"], args], answer))
    return made


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    with pytest.MonkeyPatch.context() as monkeypatch:
        made = {file: play(folder / f"{file}.py.db", file, monkeypatch) for file in FILES}
    calls = {str(folder / f"{file}.js.db"): [call for call, _ in made[file]] for file in FILES}
    command = ["node", "--import", "tsx", ROOT / "js/test/support/replay.ts"]
    node = subprocess.run(
        command, cwd=ROOT / "js", input=json.dumps(calls).encode(), stdout=subprocess.PIPE, check=True
    )
    return folder, made, dict(zip(FILES, json.loads(node.stdout), strict=True))


@pytest.mark.parametrize("file", FILES)
def test_both_packages_answer_and_store_alike(played, file):
    folder, made, answered = played
    for (call, ours), theirs in zip(made[file], answered[file], strict=True):
        assert ours == theirs, call
    for table, order in TABLES.items():
        query = f"SELECT * FROM {table} ORDER BY {order}"
        ours, theirs = (sql(folder / f"{file}.{language}.db", query) for language in ("py", "js"))
        assert ours == theirs
        assert ours or table == "stillso_side"
