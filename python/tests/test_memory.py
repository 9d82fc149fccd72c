"""`Memory` as a Python object: opening, arguments, results, errors, views and closing."""

import pickle
import subprocess
import sys
from datetime import date, datetime, timedelta, timezone
from enum import Enum
from types import MappingProxyType, SimpleNamespace
from typing import get_args
from uuid import UUID

import numpy
import pytest

from stillso import InMemoryStore, Memory, StillsoError, types
from support import Clock, ids, refused, sql

KEY = {"subject": "payments", "attribute": "write path"}


@pytest.fixture
def memory():
    with Memory.open(clock=Clock("2026-03-10")) as memory:
        yield memory


def test_a_fact_goes_stale_and_survives_reopening(path):
    clock = Clock("2026-03-01")
    with Memory.open(path, clock=clock) as memory:
        memory.view(actor="person:iris").remember("Payments writes use path B", **KEY, value="B")
        assert memory.check(**KEY).require() == "B"
    clock.set("2026-10-01")
    with Memory.open(str(path), clock=clock) as memory:
        assert memory.check(**KEY).status == "stale"
        with refused("outdated"):
            memory.check(**KEY).require()
        with refused("not_found"):
            memory.check("payments", "owner").require()


def test_the_import_loads_no_optional_package():
    program = "import sys, stillso; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"psycopg", "numpy", "fastembed", "langgraph", "agents", "urllib.request"} & set(loaded)


@pytest.mark.parametrize(
    "given",
    [
        date(2026, 3, 1),
        datetime(2026, 3, 1),  # noqa: DTZ001
        datetime(2026, 3, 1, 2, 0, 0, 999, timezone(timedelta(hours=2))),
        "2026-03-01",
    ],
)
def test_dates_go_in_in_any_form_and_come_out_in_utc(memory, given):
    record = memory.inspect(memory.remember("moved", valid_from=given).id).record
    assert record.valid_from == datetime(2026, 3, 1, tzinfo=timezone.utc)
    assert record.valid_from_precision is None


def test_pythons_own_containers_and_numbers_are_taken(memory):
    metadata = MappingProxyType({"tags": ("a", "é"), "camelCase": numpy.int64(3), "share": numpy.float32(0.5)})
    record = memory.inspect(memory.remember("x", metadata=metadata, fresh_for=timedelta(days=2)).id).record
    assert record.metadata == {"tags": ["a", "é"], "camelCase": 3, "share": 0.5}
    assert record.fresh_for == "2d"
    assert memory.remember("y", id=UUID(int=1), kind=Enum("Kind", {"SAID": "episode"}).SAID).id == str(UUID(int=1))


@pytest.mark.parametrize("args", [(), ("memory.db",)])
def test_calling_the_class_points_to_open(args):
    with pytest.raises(TypeError, match=r"Memory\.open"):
        Memory(*args)


@pytest.mark.parametrize("bad", [float("nan"), float("inf"), b"bytes", {1, 2}, object(), 2**53, 2**64, -(10**30)])
def test_what_json_cannot_hold_is_refused_by_its_path(memory, bad):
    with refused("invalid") as caught:
        memory.remember_many([{"text": "fine"}, {"text": "x", "metadata": {"list": [0, bad]}}])
    assert caught.value.path.startswith("records[1].metadata")
    assert ids(memory) == []


def test_cycles_depth_and_broken_text_are_refused(memory):
    cycle = []
    cycle.append(cycle)
    deep = []
    for _ in range(100_000):
        deep = [deep]
    for args in {"metadata": cycle}, {"metadata": deep}, {"source": "\ud800"}, {"metadata": {(1, 2): 3}}:
        with refused("invalid"):
            memory.remember("x", **args)
    for op, args in ("\ud800", {}), (None, {}), ("remember", "text"), ("remember", []):
        with refused("invalid"):
            memory.call(op, args)


def test_a_misspelt_keyword_suggests_the_right_one(memory):
    with refused("invalid", "did you mean `valid_from`"):
        memory.remember("x", validFrom="2026-01-01")
    with refused("invalid", "did you mean `scopes`"):
        memory.view(scope="acme")


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("target", {"target": ""}),
        ("target", {"target": "mysql://localhost/db"}),
        ("target", {"target": 5}),
        ("clock", {"clock": "2026-01-01"}),
        ("clock", {"clock": lambda: 1.0}),
        ("embedder", {"embedder": lambda texts: []}),
        ("space", {"space": ""}),
        ("space", {"space": 7}),
        ("defaults", {"defaults": {"ownres": []}}),
        ("expect", {"expect": "nonsense"}),
        ("memory_limit", {"memory_limit": "1GB"}),
    ],
)
def test_a_bad_argument_to_open_is_named(path, options):
    with refused("invalid") as caught:
        Memory.open(**options)
    assert caught.value.path.startswith(path)


def test_results_read_well_and_can_be_pickled(memory):
    memory.remember("Payments writes use path B", **KEY, value="B")
    checked = memory.check(**KEY)
    assert "status='current'" in repr(checked)
    assert "<2026-03-10 UTC>" in repr(checked)
    assert max(map(len, repr(memory.inspect(ids(memory)[0]).record).splitlines())) <= 101
    assert f"{memory.recall('payments')}" == memory.recall("payments").text
    assert pickle.loads(pickle.dumps(checked)) == checked
    error = pickle.loads(pickle.dumps(StillsoError("invalid", "bad", "text", "fix it")))
    assert (error.code, str(error)) == ("invalid", "text: bad (fix it)")


def test_a_view_narrows_and_never_widens(memory):
    agent = memory.view("agent:ops", ("acme",))
    assert (agent.actor, agent.scopes, agent.sensitive, agent.space_id) == ("agent:ops", ["acme"], False, "default")
    for widen in (lambda: agent.view("host"), lambda: agent.view(scopes=["other"]), lambda: agent.space("other")):
        with refused("forbidden"):
            widen()


def test_closing_a_view_leaves_the_memory_open_and_closing_the_memory_closes_all(memory):
    with memory.view("person:iris") as iris:
        iris.remember("hello")
    with refused("closed"):
        iris.recall("hello")
    other = memory.space("other")
    assert len(ids(memory)) == 1
    memory.close()
    memory.close()
    for use in (other.report, memory.view, lambda: list(memory.export_lines())):
        with refused("closed"):
            use()


def test_an_export_is_imported_losslessly(memory, path, tmp_path):
    memory.remember("Zoë uses\u2028path B 😀", **KEY, value="B", valid_from="2026-02")
    memory.remember("now C", **KEY, value="C", valid_from="2026-03-05")
    file = tmp_path / "export.jsonl"
    assert memory.export_file(file).records == 2
    with Memory.open(path, clock=Clock("2026-03-10")) as copy, file.open(encoding="utf-8") as lines:
        assert copy.import_file(file).added == 2
        assert copy.import_lines(lines).unchanged == 2
        assert copy.space("other").import_lines(copy.export_lines()).added == 2
        assert copy.history(**KEY).periods == memory.history(**KEY).periods
        assert copy.space("other").list().records == memory.list().records


def test_a_failed_export_or_import_spoils_nothing(path, tmp_path):
    def interrupted(lines):
        yield from lines
        raise KeyError("the source failed")

    file = tmp_path / "export.jsonl"
    file.write_text("earlier")
    with Memory.open(path) as memory:
        memory.remember("kept")
        with refused("forbidden"):
            memory.view("agent:ops").export_file(file)
        with refused("invalid", "own file"):
            memory.export_file(path)
        with refused("storage", "missing"):
            memory.import_file(tmp_path / "missing.jsonl")
        with pytest.raises(KeyError):
            memory.space("other").import_lines(interrupted(memory.export_lines()))
        assert (len(ids(memory)), ids(memory.space("other"))) == (1, [])
    assert file.read_text() == "earlier"
    assert {each.name for each in tmp_path.iterdir()} == {"export.jsonl", "memory.db"}


def embedder(name):
    return SimpleNamespace(name=name, embed=lambda texts, role: [[1.0, 0.0]] * len(texts))


def changed_embedder(*_):
    store = InMemoryStore()
    Memory.open(store, embedder=embedder("one")).remember("hello")
    Memory.open(store, embedder=embedder("two")).recall("hello")


def newer_file(_, path):
    Memory.open(path).close()
    sql(path, "PRAGMA user_version = 2")
    Memory.open(path)


CASES = {
    "invalid": lambda it, _: it.remember(),
    "not_found": lambda it, _: it.inspect("nothing"),
    "forbidden": lambda it, _: it.view("agent:ops").sweep(),
    "id_taken": lambda it, _: [it.remember(text, id="a") for text in ("one", "two")],
    "erased": lambda it, _: (it.erase(ids=[it.remember("gone").id]), it.remember("gone")),
    "secret": lambda it, _: it.remember("the token is ghp_" + "aB3dE5fG7hJ9" * 3),
    "outdated": lambda it, _: [it.remember(**KEY, value=value, if_position=0) for value in "BC"],
    "too_large": lambda it, _: it.remember("x" * 300_000),
    "budget_too_small": lambda it, _: (it.remember("never do so " * 200, kind="constraint"), it.recall(budget=100)),
    "embedder_mismatch": changed_embedder,
    "corrupt": lambda _, path: (path.write_text("not a database"), Memory.open(path)),
    "newer_format": newer_file,
    "storage": lambda _, path: Memory.open(path / "memory.db"),
    "closed": lambda it, _: (it.close(), it.report()),
}


@pytest.mark.parametrize("code", get_args(types.ErrorCode))
def test_every_error_code_has_a_case(code, memory, path):
    with refused(code):
        CASES[code](memory, path)
