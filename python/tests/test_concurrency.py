"""Threads, forks and the event loop."""

import asyncio
import gc
import itertools
import multiprocessing
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest

from stillso import AsyncMemory, InMemoryStore, Memory, StillsoError
from stillso.postgres import AsyncPostgresStore
from support import Wrapped, ids, refused


def test_threads_share_a_handle_and_each_reads_its_own_writes(target):
    def work(number):
        memory.space(f"team-{number % 2}").remember(subject=f"s{number}", attribute="a", value=number)
        return memory.space(f"team-{number % 2}").check(f"s{number}", "a").value

    with Memory.open(target) as memory, ThreadPoolExecutor(8) as threads:
        assert list(threads.map(work, range(200))) == list(range(200))
        assert all(memory.space(name).verify_store().ok for name in ("team-0", "team-1"))


def test_of_racing_writes_under_one_id_one_wins(target):
    def claim(number):
        with Memory.open(target) as memory:
            start.wait()
            try:
                return memory.remember(f"claim {number}", id="only").effect
            except StillsoError as error:
                return error.code

    start = threading.Barrier(6)
    with ThreadPoolExecutor(6) as threads:
        assert sorted(threads.map(claim, range(6))) == ["added"] + ["id_taken"] * 5


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_handle_survives_forks_made_while_other_threads_use_it(target):
    def write(name):
        for number in range(15):
            memory.remember(f"{name} {number}", id=f"{name}-{number}")
            memory.recall(name)

    with Memory.open(target) as memory, ThreadPoolExecutor(2) as threads:
        writing = [threads.submit(write, name) for name in ("t0", "t1")]
        children = [multiprocessing.get_context("fork").Process(target=write, args=[f"p{n}"]) for n in range(4)]
        for child in children:
            child.start()
        for child in children:
            child.join(60)
            child.kill()
        assert [child.exitcode for child in children] == [0] * 4
        assert [each.result() for each in writing] == [None, None]
        assert len(ids(memory)) == 90
        assert memory.verify_store().ok


def test_an_interrupt_in_mid_write_leaves_the_handle_usable():
    def commit(real, *args):
        real(*args)
        del store.replacements["commit"]
        raise KeyboardInterrupt

    store = Wrapped(InMemoryStore(), commit=commit)
    memory = Memory.open(store)
    with pytest.raises(KeyboardInterrupt):
        memory.remember("first", id="a")
    with ThreadPoolExecutor(1) as other:
        other.submit(memory.remember, "second", id="b").result(60)
    assert ids(memory) == ["a", "b"]


def interrupted(work, at):
    """Raises KeyboardInterrupt at one of the places where a signal can: entering a function, or after a call to C."""
    places, raised = itertools.count(), []

    def watch(frame, event, _):
        if event in ("call", "c_return") and "stillso" in frame.f_globals.get("__name__", "") and next(places) == at:
            raised.append(KeyboardInterrupt())
            raise raised[0]

    with suppress(KeyboardInterrupt):
        try:
            sys.setprofile(watch)
            work()
        finally:
            sys.setprofile(None)
    return raised[0] if raised else None


def in_another_thread(work):
    results = []
    thread = threading.Thread(target=lambda: results.append(work()), daemon=True)
    thread.start()
    thread.join(30)
    assert results, "it hangs, or it failed"
    return results[0]


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("kind", ["ram", "path", "postgres"])
def test_an_interrupt_at_any_point_of_a_write_and_an_erasure_hangs_nothing(kind, request):
    def work():
        memory.erase(ids=[memory.remember(f"note {at}").id])

    memory = Memory.open(None if kind == "ram" else request.getfixturevalue(kind))
    # Each keeps its frames alive, as a notebook's last traceback does.
    interrupts = []
    for at in itertools.count():
        interrupts.append(interrupted(work, at))
        assert in_another_thread(lambda: memory.space("other").remember("a note")).id
        assert in_another_thread(lambda: memory.resume()).pending == 0
        if interrupts[-1] is None:
            break
    assert len(interrupts) > 100
    assert memory.verify_store().ok
    in_another_thread(memory.close)
    # A connection that an interrupt caught on its way back to the pool is closed by the collector, with a warning.
    interrupts.clear()
    gc.collect()


def test_a_signal_handler_may_close_the_memory_in_mid_call(path):
    def work():
        def close(frame, event, _):
            if event == "call" and frame.f_code.co_filename.endswith("sqlite_tables.py"):
                memory.close()

        sys.setprofile(close)
        with pytest.raises(StillsoError):
            memory.remember("a note")
        return True

    memory = Memory.open(path)
    assert in_another_thread(work)


@pytest.mark.anyio
async def test_no_io_runs_on_the_event_loop(tmp_path):
    threads = set()

    def noted(real, *args):
        threads.add(threading.current_thread())
        return real(*args)

    def lines(exported):
        threads.add(threading.current_thread())
        yield from exported

    store = Wrapped(InMemoryStore(), **dict.fromkeys(("read", "get", "commit", "spaces", "scrub", "close"), noted))
    embedder = SimpleNamespace(name="ones", embed=lambda texts, _: noted(lambda: [[1.0]] * len(texts)))
    async with AsyncMemory.open(store, embedder=embedder) as memory:
        await memory.remember("hello", id="a")
        await memory.recall("hello")
        assert (await memory.space("b").import_lines(lines([line async for line in memory.export_lines()]))).added == 1
        assert (await memory.space("c").import_lines(memory.export_lines())).added == 1
        await memory.export_file(tmp_path / "export.jsonl")
        assert (await memory.space("d").import_file(tmp_path / "export.jsonl")).added == 1
        await memory.erase(ids=["a"])
        assert len((await memory.spaces()).spaces) == 4
    assert threads
    assert threading.current_thread() not in threads


@pytest.mark.anyio
async def test_the_loop_and_reads_go_on_while_a_write_waits_for_the_file(path):
    async with await AsyncMemory.open(path) as memory:
        await memory.remember("first")
        with closing(sqlite3.connect(path, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            writing = asyncio.create_task(memory.remember("second"))
            await asyncio.sleep(0.05)
            assert len((await memory.list()).records) == 1
            assert not writing.done()
        assert (await writing).effect == "added"


@pytest.mark.anyio
async def test_many_tasks_write_at_once_and_close_waits_for_them(target):
    memory = await AsyncMemory.open(target)
    writes = asyncio.gather(*(memory.space(f"s{n % 3}").remember(f"note {n}") for n in range(90)))
    await asyncio.sleep(0)
    await memory.close()
    assert {result.effect for result in await writes} == {"added"}
    with refused("closed"):
        await memory.report()


@pytest.mark.anyio
@pytest.mark.filterwarnings("error::RuntimeWarning")
async def test_a_cancelled_write_is_whole_or_absent_and_blocks_no_other(target):
    async with AsyncMemory.open(target) as memory:
        for number in range(40):
            pair = [{"text": f"{half} of {number}", "id": f"{number}{half}"} for half in "ab"]
            writing = asyncio.create_task(memory.remember_many(pair))
            await asyncio.sleep(number / 10_000)
            writing.cancel()
            await asyncio.gather(writing, return_exceptions=True)
            effects = {result.effect for result in (await memory.remember_many(pair)).results}
            assert effects in ({"added"}, {"duplicate"})
        assert len((await memory.list()).records) == 80


def test_an_async_memory_outlives_its_event_loop(target):
    async def write(round):
        await asyncio.gather(*(memory.remember(f"note {round} {number}") for number in range(15)))
        return len((await memory.list()).records)

    memory = asyncio.run(AsyncMemory.open(target))
    assert [asyncio.run(write(round)) for round in range(2)] == [15, 30]
    asyncio.run(memory.close())


def test_a_blocking_memory_refuses_an_async_store(server):
    with refused("invalid", "AsyncMemory"):
        Memory.open(AsyncPostgresStore(server))
