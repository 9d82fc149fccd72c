"""`subscribe`: each change arrives once, from this process and from another."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from stillso import AsyncMemory, Memory, StillsoError

NEVER = 86_400


def test_a_write_of_this_process_arrives_without_a_poll_and_closing_ends_the_loop():
    with ThreadPoolExecutor() as pool, Memory.open() as memory:
        memory.remember("Before", id="before")
        changes = memory.subscribe(poll_seconds=NEVER)
        assert next(changes).ids == ["before"]
        waiting = pool.submit(next, changes)
        memory.view("agent:a").remember("Always sign off", id="wish", kind="instruction")
        assert (waiting.result(30).ids, waiting.result().question) == (["wish"], "proposal")
        rest = pool.submit(list, changes)
    assert rest.result(30) == []


def test_resuming_from_any_change_misses_nothing_that_another_process_wrote(path):
    ids, seen, since = [f"r{index}" for index in range(40)], [], 0
    with Memory.open(path) as reader, Memory.open(path) as writer, ThreadPoolExecutor() as pool:
        pool.submit(lambda: [writer.remember(f"Record {id}", id=id) for id in ids])
        while len(seen) < len(ids):
            for change in reader.subscribe(since=since, poll_seconds=0.005):
                seen += change.ids
                since = change.position
                if len(seen) % 4 == 0:
                    break
    assert seen == ids


@pytest.mark.anyio
async def test_it_runs_on_a_loop_and_starts_again_when_the_space_is_dropped():
    async with AsyncMemory.open() as memory:
        await memory.remember_many([{"text": "One"}, {"text": "Two"}])
        changes = memory.subscribe(poll_seconds=NEVER)
        assert [(await anext(changes)).type for _ in range(2)] == ["stated", "stated"]
        waiting = asyncio.ensure_future(anext(changes))
        await memory.drop_space("default")
        await memory.remember("Anew", id="anew")
        assert (await asyncio.wait_for(waiting, 30)).ids == ["anew"]
        last = asyncio.ensure_future(anext(changes, None))
    assert await asyncio.wait_for(last, 30) is None


def test_bad_options_are_refused():
    with Memory.open() as memory:
        with pytest.raises(StillsoError, match="seconds"):
            memory.subscribe(poll_seconds=0)
        with pytest.raises(StillsoError, match="no position 999"):
            next(memory.subscribe(since=999))
