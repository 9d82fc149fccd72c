"""Each fault gets a clear error, and loses no acknowledged write."""

import os
import resource
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from stillso import AsyncMemory, InMemoryStore, Memory, SqliteStore, StoreError
from support import Clock, Wrapped, all_records, ids, python, refused, sql


def test_kill_9_in_mid_write(target):
    acknowledged = []
    for round in range(3):
        with python("writer.py", target, f"round{round}", 100_000) as writer:
            acknowledged += [writer.stdout.readline().strip() for _ in range(10 + 7 * round)]
            writer.kill()
            acknowledged += [line.strip() for line in writer.stdout if line.endswith("\n")]
    with Memory.open(target) as memory:
        assert set(acknowledged) <= set(ids(memory))
        assert len(ids(memory)) <= len(acknowledged) + 3
        assert memory.verify_store().ok


def in_child(work):
    """Runs a test's body in a process whose limits or user can be changed."""
    if not (child := os.fork()):
        try:
            work()
            os._exit(0)
        except BaseException as error:
            os.write(2, f"{error!r}\n".encode())
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_disk_that_takes_no_more(path):
    def work():
        memory, acknowledged = Memory.open(path), []
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, limits[1]))
        with refused("storage", "memory.db.*disk"):
            for number in range(1000):
                acknowledged.append(memory.remember(f"note {number} " * 300).id)
        assert acknowledged
        assert ids(memory) == acknowledged
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        acknowledged.append(memory.remember("there is room again").id)
        assert ids(Memory.open(path)) == acknowledged

    in_child(work)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_read_only_file_is_read_and_not_written_and_what_is_in_the_way_is_named():
    def work():
        if os.geteuid() == 0:
            os.setuid(65534)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "memory.db")
            with Memory.open(path) as memory:
                memory.remember("kept", id="a")
            before = path.read_bytes()
            path.parent.chmod(0o500)
            with refused("storage", f"no permission to write {folder} "):
                Memory.open(path)
            path.parent.chmod(0o700)
            path.chmod(0o444)
            with Memory.open(path) as memory:
                with refused("storage", "readonly"):
                    memory.remember("more")
                assert ids(memory) == ["a"]
            assert path.read_bytes() == before
            path.chmod(0o644)
            with Memory.open(path) as memory, refused("storage", "no permission to write .*memory.db-shm"):
                memory.remember("more")

    in_child(work)


def test_a_file_that_is_removed_while_open_takes_no_more_writes(path):
    with Memory.open(path) as memory:
        path.unlink()
        with refused("corrupt", "removed"):
            memory.remember("this would be lost")


@pytest.mark.anyio
async def test_a_database_restart_in_mid_write(postgres):
    restart = [os.environ["STILLSO_TEST_POSTGRES_RESTART"]]
    with Memory.open(postgres) as memory, ThreadPoolExecutor(1) as other:
        async with AsyncMemory.open(postgres) as waiting:
            acknowledged = [memory.remember("before").id]
            restarting = other.submit(subprocess.run, restart, check=True)
            while not restarting.done():
                acknowledged.append(memory.remember(f"note {len(acknowledged)}").id)
            restarting.result()
            acknowledged.append((await waiting.remember("after")).id)
        assert ids(memory) == acknowledged
        assert memory.verify_store().ok


@pytest.mark.parametrize("applied", [True, False])
def test_a_commit_whose_acknowledgement_is_lost_is_applied_once(path, applied):
    def commit(real, *args):
        del store.replacements["commit"]
        if applied:
            real(*args)
        with Memory.open(path) as rival:
            rival.remember("written meanwhile")
        raise StoreError("the connection was lost", retry=True)

    store = Wrapped(SqliteStore(path), commit=commit)
    with Memory.open(store) as memory:
        written = memory.remember("once")
        assert written.effect == "added"
        assert [record.id for record in all_records(memory) if record.text == "once"] == [written.id]


def test_a_stores_own_exception_is_the_cause_and_the_next_call_works():
    def commit(*_):
        raise PermissionError("the bucket is locked")

    store = Wrapped(InMemoryStore(), commit=commit)
    memory = Memory.open(store)
    with refused("storage", "the bucket is locked") as caught:
        memory.remember("lost", id="a")
    assert isinstance(caught.value.__cause__, PermissionError)
    store.replacements.clear()
    memory.remember("kept", id="b")
    assert ids(memory) == ["b"]


@pytest.mark.parametrize("answer", [None, (b"head",), ("head", []), (None, [(1, "text", None)])])
def test_a_store_that_answers_in_the_wrong_shape(answer):
    with refused("storage"):
        Memory.open(Wrapped(InMemoryStore(), read=lambda *_: answer))


def test_a_clock_that_jumps_back_keeps_the_order_of_writes(path):
    clock = Clock("2026-06-01")
    with Memory.open(path, clock=clock) as memory:
        iris = memory.view("person:iris")
        iris.remember(subject="office", attribute="city", value="Oslo")
        clock.set("2019-01-01")
        iris.remember(subject="office", attribute="city", value="Bergen")
        first, second = all_records(memory)
        assert first.recorded_at <= second.recorded_at
        assert memory.check("office", "city").value == "Bergen"
        clock.set("2027-06-01")
        assert memory.check("office", "city").status == "stale"


def test_a_damaged_snapshot_is_rebuilt_quietly(path):
    with Memory.open(path) as memory:
        memory.remember_many([{"text": f"note {number}"} for number in range(5000)])
        wanted = memory.recall("note 4321", limit=1).evidence[0].id
    snapshot = "SELECT value FROM stillso_side WHERE key LIKE 'cache/%'"
    assert sql(path, snapshot)
    sql(path, "UPDATE stillso_side SET value = zeroblob(100) WHERE key LIKE 'cache/%'")
    with Memory.open(path) as memory:
        assert memory.recall("note 4321", limit=1).evidence[0].id == wanted
    assert (bytes(100),) not in sql(path, snapshot)


@pytest.fixture
def filled(path):
    with Memory.open(path) as memory:
        for name in "abc":
            memory.remember(f"note {name}", id=name)
    return path


LAST = "(SELECT max(position) FROM stillso_log)"
DAMAGE = {
    "edited": f"UPDATE stillso_log SET payload = replace(payload, 'note b', 'note x') WHERE position = {LAST} - 1",
    "missing": f"DELETE FROM stillso_log WHERE position = {LAST} - 1",
    "truncated": f"DELETE FROM stillso_log WHERE position = {LAST}",
}


@pytest.mark.parametrize(("problem", "left"), [("edited", "ac"), ("missing", "ac"), ("truncated", "ab")])
def test_a_log_that_was_changed_from_outside_is_found_and_repaired(filled, problem, left):
    sql(filled, DAMAGE[problem])
    with Memory.open(filled) as memory:
        with refused("corrupt", "repair"):
            memory.recall("note")
        assert [each.code for each in memory.verify_store().problems] == [problem]
        assert memory.repair().lost == 1
        memory.remember("note d", id="d")
    with Memory.open(filled) as memory:
        assert memory.verify_store().ok
        assert ids(memory) == [*left, "d"]


@pytest.mark.parametrize("restored", [True, False], ids=["restored", "reset"])
def test_a_store_that_was_replaced_is_noticed(filled, tmp_path, restored):
    backup = shutil.copy(filled, tmp_path / "backup.db")
    with Memory.open(filled) as memory:
        memory.remember("note d")
        head = memory.report().head
        Memory.open(filled, expect=head).close()
        for table in "stillso_spaces", "stillso_log":
            sql(filled, f"DELETE FROM {table}")
            for row in sql(backup, f"SELECT * FROM {table}") if restored else ():
                sql(filled, f"INSERT INTO {table} VALUES (?, ?, ?, ?)", *row)
        with refused("corrupt", "reset or restored"):
            memory.recall("note")
    with refused("corrupt", "reset or restored"):
        Memory.open(filled, expect=head)


@pytest.mark.parametrize(
    ("code", "make"),
    [
        ("corrupt", lambda path: path.write_text("Dear diary,\n" * 100)),
        ("corrupt", lambda path: path.write_text("\n")),
        ("corrupt", lambda path: sql(path, "CREATE TABLE customers (name)")),
        ("newer_format", lambda path: (Memory.open(path).close(), sql(path, "PRAGMA user_version = 2"))),
    ],
    ids=["text", "one byte", "another database", "newer"],
)
def test_a_file_that_is_not_ours_or_is_newer_is_refused_untouched(path, code, make):
    make(path)
    before = path.read_bytes()
    with refused(code, "memory.db"):
        Memory.open(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]
