"""The conformance scenarios, through the typed methods: `Memory` on SQLite, and `AsyncMemory` on PostgreSQL."""

import inspect

import psycopg
import pytest

from scenarios import fill, load, matches, to_wire
from stillso import AsyncMemory, Memory, StillsoError
from support import Clock, raw_bytes

SCENARIOS = [pytest.param(steps, id=f"{file}: {name}") for file, name, steps in load()]


async def settled(result):
    return await result if inspect.isawaitable(result) else result


async def outcome(memory, step, args, error):
    try:
        handle = memory.view(step.get("as"), step.get("scopes"), step.get("sensitive"))
        if error and error.get("code") in ("invalid", "too_large"):
            return {"ok": await settled(handle.call(step["op"], args))}
        return {"ok": to_wire(await settled(getattr(handle, step["op"])(**args)))}
    except StillsoError as raised:
        return {"error": {name: getattr(raised, name) for name in ("code", "message", "path", "help")}}


async def play(steps, kind, target, stored):
    clock, kept = Clock(), {}
    memory = await settled(kind.open(target, clock=clock))
    try:
        for step in steps:
            if "at" in step:
                clock.set(step["at"])
            if "reopen" in step:
                await settled(memory.close())
                memory = await settled(kind.open(target, clock=clock))
            elif "not_stored" in step:
                assert step["not_stored"].lower().encode() not in stored().lower(), step["where"]
            else:
                error = {"code": step["error"]} if isinstance(step.get("error"), str) else step.get("error")
                want = fill({"error": error} if error else {"ok": step.get("expect", {})}, kept)
                got = await outcome(memory, step, fill(step.get("args", {}), kept), error)
                if want.keys() != got.keys() or not matches(want, got):
                    pytest.fail(f"{step['where']}\nwant {want}\ngot  {got!s:.2000}", pytrace=False)
                if "keep" in step:
                    kept[step["keep"]] = got["ok"]
    finally:
        await settled(memory.close())


@pytest.mark.anyio
@pytest.mark.parametrize("steps", SCENARIOS)
async def test_blocking(steps, path):
    await play(steps, Memory, path, lambda: raw_bytes(path))


@pytest.fixture(scope="module")
def database(server):
    Memory.open(server).close()
    with psycopg.connect(server, autocommit=True) as connection:
        yield connection


@pytest.mark.anyio
@pytest.mark.parametrize("steps", SCENARIOS)
async def test_asynchronous(steps, server, database):
    def stored():
        query = "SELECT envelope || coalesce(payload, '') FROM stillso_log UNION ALL SELECT value FROM stillso_side"
        return b"".join(value for (value,) in database.execute(query))

    database.execute("DELETE FROM stillso_spaces; DELETE FROM stillso_log; DELETE FROM stillso_side")
    await play(steps, AsyncMemory, server, stored)
