"""Erased text leaves the raw bytes of every file."""

import multiprocessing
import os
import random
import re
import subprocess
from types import SimpleNamespace

import pytest

from stillso import Memory, SqliteStore
from support import Clock, Wrapped, ids, python, raw_bytes, sql

EMBEDDER = SimpleNamespace(name="lengths", embed=lambda texts, _: [[len(text), 1.0] for text in texts])


def marks_left(path, store, spaces, records):
    """Erases two in five of each space's records, and returns the marks of the erased ones that are still on disk."""
    rng = random.Random(4)
    names = [f"user-{space}" for space in range(spaces)]
    marks = {name: [f"qz{rng.getrandbits(48):015}" for _ in range(records)] for name in names}

    def record(number, mark):
        keyed = {"subject": f"thing {mark}", "attribute": "note", "value": mark, "metadata": {"copy": mark}}
        return {"id": str(number), "text": f"{mark} {'filler ' * rng.randrange(60)}", **(keyed if number % 3 else {})}

    # The spaces take turns, so that their rows share pages.
    with Memory.open(path, embedder=EMBEDDER) as memory:
        for start in range(0, records, 50):
            for name in names:
                memory.space(name).remember_many([record(n, marks[name][n]) for n in range(start, start + 50)])

    erased = set()
    with Memory.open(store, embedder=EMBEDDER) as memory:
        for name in names:
            chosen = rng.sample(range(records), records * 2 // 5)
            for part in chosen[::2], chosen[1::2]:
                assert memory.space(name).erase(ids=[str(number) for number in part]).complete
            erased.update(marks[name][number] for number in chosen)
        found = {mark.decode() for mark in re.findall(rb"qz[0-9]{15}", raw_bytes(path))}
    assert len(erased) == spaces * records * 2 // 5
    assert len(found - erased) > spaces * records // 2, "the search must find the text that was kept"
    return found & erased


def test_8000_of_20000_records_in_20_spaces_leave_no_trace(path):
    assert marks_left(path, SqliteStore(path), spaces=20, records=1000) == set()


@pytest.mark.parametrize(
    "disabled",
    [{"commit": lambda real, space, change: real(space, {**change, "erase": []})}, {"scrub": lambda _: True}],
    ids=["dropping payloads", "scrubbing"],
)
def test_that_check_fails_when_a_step_of_erasure_is_disabled(path, disabled):
    assert marks_left(path, Wrapped(SqliteStore(path), **disabled), spaces=2, records=100)


def test_a_snapshot_and_another_open_handle_let_go_too(path):
    with Memory.open(path) as memory:
        memory.remember_many([{"text": f"note {number}"} for number in range(5000)])
        memory.remember("a rare word: xylocarp", id="a", source="Wilhelmina")
    assert raw_bytes(path).count(b"xylocarp") > 1
    with Memory.open(path) as memory, Memory.open(path) as other:
        assert other.recall("xylocarp").evidence
        memory.erase(source="Wilhelmina")
        assert not other.recall("xylocarp").evidence
        assert not re.search(b"xylocarp|wilhelmina", raw_bytes(path).lower())


def test_a_dropped_space_leaves_no_trace(path):
    with Memory.open(path) as memory:
        for number in range(300):
            for name in "gone", "kept":
                memory.space(name).remember(f"text-of-{name} {'filler ' * (number % 40)}")
        assert memory.drop_space("gone").complete
        assert set(re.findall(b"text-of-(gone|kept)", raw_bytes(path))) == {b"kept"}


def disk_bytes(path):
    return sum(file.stat().st_size for file in path.parent.iterdir())


def notes(word, **fields):
    return [{"id": f"{word}{n}", "text": f"{word}-{n}. {'filler ' * (100 + n % 300)}", **fields} for n in range(400)]


@pytest.mark.parametrize(
    "remove",
    [
        lambda memory: memory.drop_space("user"),
        lambda memory: memory.space("user").erase(source="crm"),
        lambda memory: memory.space("user").sweep(),
    ],
    ids=["drop_space", "erase", "sweep"],
)
def test_what_is_erased_gives_its_disk_back_and_later_erasures_still_leave_no_trace(path, remove):
    clock = Clock()
    with Memory.open(path, clock=clock) as memory:
        for gone, kept in zip(notes("gone", source="crm", keep_for="1d"), notes("kept"), strict=True):
            memory.space("user").remember(**gone)
            memory.remember(**kept)
    before = disk_bytes(path)
    clock.advance(days=2)
    with Memory.open(path, clock=clock) as memory, Memory.open(path, clock=clock) as other:
        assert remove(memory).complete
        assert disk_bytes(path) < 0.8 * before
        assert b"gone-" not in raw_bytes(path)
        assert other.erase(ids=[f"kept{n}" for n in range(0, 400, 10)]).complete
        assert {int(n) for n in re.findall(rb"kept-([0-9]+)\.", raw_bytes(path))} == {n for n in range(400) if n % 10}
        assert all(memory.space(name).verify_store().ok for name in ("default", "user"))


def test_a_small_erasure_does_not_rewrite_the_file(path):
    with Memory.open(path) as memory:
        memory.remember_many(notes("kept"))
        version = sql(path, "PRAGMA schema_version")
        assert memory.erase(ids=["kept1", "kept2"]).complete
        assert sql(path, "PRAGMA schema_version") == version


def test_zeros_that_were_never_counted_go_at_the_next_erasure(path):
    with Memory.open(Wrapped(SqliteStore(path), scrub=lambda _: True)) as memory:
        memory.space("user").remember_many(notes("gone"))
        memory.drop_space("user")
        memory.remember("a note", id="a")
    assert disk_bytes(path) > 500_000
    with Memory.open(path) as memory:
        memory.erase(ids=["a"])
    assert disk_bytes(path) < 50_000


def test_while_another_process_holds_the_wal_the_result_says_so_and_the_bytes_go_later(path):
    with Memory.open(path) as memory:
        memory.remember("a rare word: xylocarp", id="a")
        with python("reader.py", path, stdin=subprocess.PIPE) as reader:
            reader.stdout.readline()
            assert not memory.erase(ids=["a"]).complete
            assert ids(memory) == []
            assert b"xylocarp" in raw_bytes(path)
            assert [space.id for space in memory.spaces(due=True).spaces] == ["default"]
        memory.remember("the next write")
        assert b"xylocarp" not in raw_bytes(path)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_crash_in_mid_erasure_is_finished_by_the_next_open(path):
    def crash():
        memory = Memory.open(Wrapped(SqliteStore(path), scrub=lambda _: os._exit(9)))
        memory.remember("a rare word: xylocarp", id="a")
        memory.erase(ids=["a"])

    child = multiprocessing.get_context("fork").Process(target=crash)
    child.start()
    child.join()
    assert child.exitcode == 9
    assert b"xylocarp" in raw_bytes(path)
    with Memory.open(path) as memory:
        assert b"xylocarp" not in raw_bytes(path)
        assert ids(memory) == []


def test_a_large_space_is_erased_from_without_being_loaded(target):
    with Memory.open(target) as memory:
        memory.remember_many([{"id": f"n{n}", "kind": "episode", "text": f"parcel w{n}x"} for n in range(9000)])
    with Memory.open(target) as memory, Memory.open(target) as other:
        assert other.recall("w77x").evidence[0].id == "n77"
        assert memory.erase(ids=["n77"]).complete
        assert [handle.recall("w77x").evidence for handle in (memory, other)] == [[], []]
        assert other.recall("w78x").evidence[0].id == "n78"
        assert memory.verify_store().ok
