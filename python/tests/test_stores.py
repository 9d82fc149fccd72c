"""Every store passes the exported test kit, and the kit fails a store that breaks a rule."""

import asyncio
import os
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool, ConnectionPool

from stillso import AsyncMemory, InMemoryStore, Memory, SqliteStore
from stillso.postgres import AsyncPostgresStore, PostgresStore
from stillso.testing import check_async_store, check_store
from support import Wrapped, ids, refused


def test_in_memory():
    store = InMemoryStore()
    check_store(lambda: store)


def test_sqlite(path):
    check_store(lambda: SqliteStore(path))


def test_postgres(postgres):
    check_store(lambda: PostgresStore(postgres))


@pytest.mark.anyio
async def test_async_postgres(postgres):
    await check_async_store(lambda: AsyncPostgresStore(postgres))


@pytest.mark.anyio
async def test_on_windows_the_async_store_needs_no_async_connection(postgres, monkeypatch):
    # psycopg's own check then refuses this event loop, as it does the default one of Windows.
    windows = SimpleNamespace(platform="win32")
    monkeypatch.setattr("psycopg.connection_async.sys", windows)
    monkeypatch.setattr("asyncio.ProactorEventLoop", type(asyncio.get_running_loop()), raising=False)
    with refused("storage", "ProactorEventLoop"):
        await AsyncMemory.open(postgres)
    monkeypatch.setattr("stillso.postgres.sys", windows)
    await check_async_store(lambda: AsyncPostgresStore(postgres))
    async with AsyncMemory.open(postgres) as memory:
        assert (await memory.remember("a note")).effect == "added"


def test_a_users_pool_is_left_open_and_as_it_was(postgres):
    with ConnectionPool(postgres, min_size=1, max_size=2, kwargs={"row_factory": dict_row}) as pool:
        check_store(lambda: PostgresStore(pool))
        with Memory.open(PostgresStore(pool)) as memory:
            for number in range(10):
                memory.remember(f"note {number}")
        with pool.connection() as connection:
            assert connection.execute("SELECT count(*) FROM pg_prepared_statements").fetchone() == {"count": 0}


@pytest.mark.anyio
async def test_a_users_async_pool(postgres):
    async with AsyncConnectionPool(postgres, min_size=1, max_size=2, open=False) as pool:
        await check_async_store(lambda: AsyncPostgresStore(pool))
        async with AsyncMemory.open(AsyncPostgresStore(pool)) as memory:
            await memory.remember("kept", id="a")
        with Memory.open(postgres) as other:
            assert ids(other) == ["a"]


@pytest.mark.parametrize(
    ("rule", "method", "broken"),
    [
        ("erasure takes payloads", "commit", lambda real, space, change: real(space, {**change, "erase": []})),
        ("clearing empties", "commit", lambda real, space, change: real(space, {**change, "clear": False})),
        ("removed then put", "commit", lambda real, space, change: real(space, {**change, "remove": []})),
        ("exactly one wins", "commit", lambda real, space, change: real(space, change) or True),
        ("rows are read by range", "read", lambda real, space, after, until: real(space, after, until + 1)),
        ("in byte order", "get", lambda real, *args: sorted(real(*args), key=lambda pair: pair[0].lower())),
        ("when they are due", "spaces", lambda real, after, due, limit: real(after, None, limit)),
    ],
)
def test_the_kit_names_the_rule_that_is_broken(rule, method, broken):
    store = Wrapped(InMemoryStore(), **{method: broken})
    with pytest.raises(AssertionError, match=rule):
        check_store(lambda: store)


@pytest.fixture
def pooler(server):
    """The URL of a PgBouncer that hands each transaction to either of two connections."""
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute("CREATE DATABASE pooled")
    it = conninfo_to_dict(server)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        Path(folder, "pgbouncer.ini").write_text(
            f"[databases]\npooled = host={it['host']} port={it['port']} user={it['user']} password={it['password']}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
        )
        as_user = ["-u", "nobody"] if os.geteuid() == 0 else []
        with subprocess.Popen(["pgbouncer", "-q", *as_user, f"{folder}/pgbouncer.ini"]) as process:
            try:
                while process.poll() is None and not listens(port):
                    time.sleep(0.02)
                yield f"postgres://stillso@127.0.0.1:{port}/pooled"
            finally:
                process.terminate()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_behind_a_transaction_pooler(pooler):
    check_store(lambda: PostgresStore(pooler))
    with Memory.open(pooler) as memory, ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda number: memory.space(f"user-{number % 6}").remember(f"note {number}"), range(120)))
        assert [len(ids(memory.space(f"user-{number}"))) for number in range(6)] == [20] * 6


def test_a_wrong_password_is_refused_and_not_repeated(server):
    with refused("storage", "authentication failed") as caught:
        Memory.open(server.replace(conninfo_to_dict(server)["password"], "hunter2-wrong"))
    assert "hunter2" not in str(caught.value)


def test_a_malformed_url_is_not_repeated():
    with refused("invalid") as caught:
        Memory.open("postgres://user:hunter2%zz@127.0.0.1/db")
    assert "hunter2" not in str(caught.value)
