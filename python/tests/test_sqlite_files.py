"""The files of an open SQLite store: reading them, copying them, backing them up, and the WAL."""

import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from stillso import AsyncMemory, Memory, SqliteStore
from support import ids, output, python, refused, sql


def read_files(path):
    for file in path.parent.glob("memory.db*"):
        with suppress(FileNotFoundError):
            file.read_bytes()


def elsewhere(path, code="memory.close()"):
    program = f"import os, sys, stillso; memory = stillso.Memory.open(sys.argv[1]); {code}"
    return subprocess.run([sys.executable, "-c", program, path], check=True, capture_output=True, text=True).stdout


def ids_elsewhere(path):
    return elsewhere(path, "print(*[record.id for record in memory.list(limit=10_000).records])").split()


@pytest.fixture
def no_ofd_locks(monkeypatch):
    monkeypatch.delattr("fcntl.F_OFD_SETLK")


@pytest.mark.parametrize("linked", [False, True])
def test_reading_the_open_files_loses_no_later_write(path, linked):
    if linked:
        path.with_name("link").symlink_to(path)
    with Memory.open(path.with_name("link") if linked else path) as memory:
        memory.remember("before", id="a")
        Memory.open(path).close()
        read_files(path)
        elsewhere(path)
        memory.remember("after", id="b")
        assert ids_elsewhere(path) == ["a", "b"]


def test_a_thread_that_keeps_copying_the_files_loses_no_write_of_either_process(path):
    with Memory.open(path) as memory, ThreadPoolExecutor(1) as threads, python("writer.py", path, "it", 200) as other:
        other.stdout.readline()
        writing = threads.submit(lambda: [memory.remember(f"note {number}") for number in range(200)])
        while not writing.done():
            with open(f"{path}-shm", "rb"), open(path, "rb"):
                pass
        assert len(writing.result()) == 200
        output(other)
        assert len(ids_elsewhere(path)) == 400
        assert memory.verify_store().ok


def test_where_the_locks_cannot_be_kept_a_write_to_a_deleted_wal_is_refused(path, no_ofd_locks):
    with Memory.open(path) as memory, Memory.open(path):
        memory.remember("before", id="a")
        read_files(path)
        elsewhere(path)
        elsewhere(path, "memory.remember('by one that was killed', id='b'); os._exit(0)")
        for _ in range(2):
            with refused("storage", "-wal was removed.*backup"):
                memory.remember("after")
        with refused("storage", "Close every handle"):
            Memory.open(path)
    with Memory.open(path) as memory:
        assert ids(memory) == ["a", "b"]


def test_a_wal_that_is_deleted_in_mid_write_is_noticed_and_its_writes_are_saved(path):
    def delete(frame, event, _):
        if event == "call" and frame.f_code.co_name == "checkpoint_if_long":
            os.unlink(f"{path}-wal")

    with Memory.open(path) as memory:
        memory.remember("before", id="a")
        sys.setprofile(delete)
        try:
            with refused("storage", "-wal was removed"):
                memory.remember("in doubt")
        finally:
            sys.setprofile(None)
        assert ids_elsewhere(path)[0] == "a"


@pytest.mark.parametrize("ending", ["memory.close()", "pass", "del memory"])
def test_a_program_that_ends_leaves_one_file(path, ending):
    elsewhere(path, f"memory.remember('a note'); {ending}")
    assert list(path.parent.iterdir()) == [path]


def test_closing_leaves_the_programs_own_connection_its_locks_and_no_descriptor_for_long(path):
    def descriptors():
        return [link for link in Path("/proc/self/fd").iterdir() if str(path) in os.path.realpath(link)]

    memory = Memory.open(path)
    with closing(sqlite3.connect(path)) as own:
        own.execute("SELECT * FROM stillso_spaces").fetchall()
        memory.close()
        elsewhere(path)
        assert os.path.exists(f"{path}-wal")
    Memory.open(path.with_name("other.db")).close()
    assert descriptors() == []


def test_every_checkpoint_holds_the_write_lock_and_the_wal_stays_short(path, monkeypatch):
    def traced(*args, **options):
        connections.append(connect(*args, **options))
        connections[-1].set_trace_callback(note)
        return connections[-1]

    def note(statement):
        if "wal_checkpoint" in statement:
            checkpoints.append((statement, connections[0].in_transaction))

    connect, connections, checkpoints = sqlite3.connect, [], []
    monkeypatch.setattr(sqlite3, "connect", traced)
    with Memory.open(path) as memory:
        for batch in range(12):
            memory.remember_many([{"text": f"{batch} {number} {'filler ' * 7000}"} for number in range(20)])
            assert os.path.getsize(f"{path}-wal") < 6_000_000
        assert memory.erase(ids=ids(memory)[:1]).complete
        settings = [connections[0].execute(f"PRAGMA {it}").fetchone() for it in ("wal_autocheckpoint", "fullfsync")]
    assert settings == [(0,), (1,)]
    assert len(checkpoints) > 2
    assert set(checkpoints) == {("PRAGMA wal_checkpoint(PASSIVE)", True)}


def test_a_backup_holds_every_space_as_of_one_instant_while_another_process_writes(path):
    copy = path.with_name("it's a copy?.db")
    with Memory.open(path) as memory, python("writer.py", path, "it", 150) as writer:
        memory.space("user").remember("private", id="a", sensitive=True)
        memory.erase(ids=[memory.remember("a rare word: xylocarp").id])
        for _ in range(3):
            acknowledged = [writer.stdout.readline().strip() for _ in range(20)]
            memory.backup(copy)
            assert b"xylocarp" not in copy.read_bytes()
            with Memory.open(copy) as restored:
                assert set(acknowledged) <= set(ids(restored))
                assert ids(restored.space("user")) == ["a"]
                assert restored.verify_store().ok
        output(writer)
    assert sorted(path.parent.iterdir()) == [copy, path]
    assert copy.stat().st_mode & 0o077 == 0


@pytest.mark.anyio
async def test_an_async_backup(path):
    async with AsyncMemory.open(SqliteStore(path)) as memory:
        await memory.remember("a note", id="a")
        await memory.backup(str(path.with_name("copy.db")))
    assert ids_elsewhere(path.with_name("copy.db")) == ["a"]


def test_what_a_backup_refuses(path):
    copy = path.with_name("copy.db")
    with Memory.open(path) as memory:
        for view in memory.view("agent:ops"), memory.view("person:ana"), memory.view(scopes=["shop"]):
            with refused("forbidden", "`backup` is for the host"):
                view.backup(copy)
        for suffix in "", "-wal", "-shm":
            for method in memory.backup, memory.export_file, memory.import_file:
                with refused("invalid", "the store's own file"):
                    method(f"{path}{suffix}")
        with refused("storage", "missing"):
            memory.backup(path.parent / "missing/copy.db")
        with refused("storage", "directory"):
            memory.backup(path.parent)
        with Memory.open(copy), refused("invalid", "is a database that is open"):
            memory.backup(copy)
    with refused("closed"):
        memory.backup(copy)
    with refused("invalid", "only a SQLite store.*export_file"):
        Memory.open().backup(copy)
    assert sorted(path.parent.iterdir()) == [copy, path]


def test_a_backup_that_fails_leaves_the_earlier_one(path):
    with Memory.open(path) as memory:
        memory.remember("a note")
        memory.backup(copy := path.with_name("copy.db"))
        shutil.move(path, path.with_name("moved.db"))
        with refused("corrupt", "no backup was made"):
            memory.backup(copy)
    assert sql(copy, "SELECT count(*) FROM stillso_spaces") == [(1,)]
