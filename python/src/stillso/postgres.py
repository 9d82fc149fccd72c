"""The PostgreSQL stores, for many workers on many machines. They need ``pip install "stillso[postgres]"``.

`Memory.open("postgres://...")` makes one for you. Make your own to share your application's pool::

    memory = Memory.open(PostgresStore(pool))

They keep no session state and prepare no statements, so they work behind a transaction pooler.
"""

import asyncio
import sys
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext
from typing import Any, Protocol

try:
    import psycopg
    from psycopg.rows import tuple_row
except ImportError as error:
    raise ImportError('PostgreSQL needs psycopg: pip install "stillso[postgres]"') from error

from ._generated.postgres import GET, GET_MANY, READ, SPACES
from ._stores import postgres_sql as sql
from ._stores.contract import Found, Row, StoreChange
from ._stores.postgres_pool import AsyncPool, Pool

__all__ = ["AsyncPostgresStore", "PostgresStore"]


class _Lender(Protocol):
    def connection(self) -> AbstractContextManager[psycopg.Connection[Any]]: ...


class _AsyncLender(Protocol):
    def connection(self) -> AbstractAsyncContextManager[psycopg.AsyncConnection[Any]]: ...


class PostgresStore:
    """Keeps spaces in three tables, which it creates on first use.

    Args:
        target: A URL, for up to ten connections of its own, or a `psycopg_pool.ConnectionPool`, which it never closes.
    """

    def __init__(self, target: str | _Lender) -> None:
        self._pool = Pool(target) if isinstance(target, str) else target
        self._has_tables = False

    def __repr__(self) -> str:
        return "PostgresStore(...)"

    def read(self, space: str, after: int, until: int) -> tuple[bytes | None, list[Row]]:
        return sql.head_and_rows(self._run((READ, (space, after, until))))

    def get(self, space: str, first: str, last: str, limit: int) -> list[tuple[str, bytes]]:
        return self._run((GET, (space, first, last, limit)))

    def get_many(self, space: str, keys: list[str], positions: list[int]) -> Found:
        return sql.values_and_rows(self._run((GET_MANY, (space, keys, positions))))

    def commit(self, space: str, change: StoreChange) -> bool:
        return bool(self._run(*sql.commit(space, change)))

    def spaces(self, after: str, due: int | None, limit: int) -> list[tuple[str, bytes]]:
        return self._run((SPACES, (after, due, limit)))

    def scrub(self) -> bool:
        return True

    def close(self) -> None:
        if isinstance(self._pool, Pool):
            self._pool.close()

    def _run(self, *statements: sql.Statement) -> list[Any]:
        def work(connection: psycopg.Connection[Any]) -> list[Any]:
            if not self._has_tables:
                if not _execute(connection, sql.HAS_TABLES):
                    _execute(connection, *sql.CREATE_TABLES)
                connection.commit()
                self._has_tables = True
            return _execute(connection, *statements)

        try:
            if isinstance(self._pool, Pool):
                return self._pool.use(work)
            with self._pool.connection() as connection:
                return work(connection)
        except psycopg.Error as error:
            raise sql.fault(error) from error


class AsyncPostgresStore:
    """A `PostgresStore` for `AsyncMemory`.

    Args:
        target: A URL, or a `psycopg_pool.AsyncConnectionPool`, which it never closes.
    """

    def __init__(self, target: str | _AsyncLender) -> None:
        self._pool = AsyncPool(target) if isinstance(target, str) else target
        # psycopg's async connections refuse the default event loop of Windows, so there worker threads do the waiting.
        self._blocking = PostgresStore(target) if isinstance(target, str) and sys.platform == "win32" else None
        self._has_tables = False

    def __repr__(self) -> str:
        return "AsyncPostgresStore(...)"

    async def read(self, space: str, after: int, until: int) -> tuple[bytes | None, list[Row]]:
        return sql.head_and_rows(await self._run((READ, (space, after, until))))

    async def get(self, space: str, first: str, last: str, limit: int) -> list[tuple[str, bytes]]:
        return await self._run((GET, (space, first, last, limit)))

    async def get_many(self, space: str, keys: list[str], positions: list[int]) -> Found:
        return sql.values_and_rows(await self._run((GET_MANY, (space, keys, positions))))

    async def commit(self, space: str, change: StoreChange) -> bool:
        return bool(await self._run(*sql.commit(space, change)))

    async def spaces(self, after: str, due: int | None, limit: int) -> list[tuple[str, bytes]]:
        return await self._run((SPACES, (after, due, limit)))

    async def scrub(self) -> bool:
        return True

    async def close(self) -> None:
        if self._blocking:
            self._blocking.close()
        if isinstance(self._pool, AsyncPool):
            self._pool.close()

    async def _run(self, *statements: sql.Statement) -> list[Any]:
        if self._blocking:
            return await asyncio.to_thread(self._blocking._run, *statements)
        try:
            async with self._pool.connection() as connection:
                if not self._has_tables:
                    if not await _execute_async(connection, sql.HAS_TABLES):
                        await _execute_async(connection, *sql.CREATE_TABLES)
                    await connection.commit()
                    self._has_tables = True
                return await _execute_async(connection, *statements)
        except psycopg.Error as error:
            raise sql.fault(error) from error


def _execute(connection: psycopg.Connection[Any], first: sql.Statement, *rest: sql.Statement) -> list[Any]:
    """Returns the rows of the first statement. If there are any, the rest run in one transaction with it."""
    cursor = psycopg.RawCursor(connection, row_factory=tuple_row)
    with connection.transaction() if rest else nullcontext():
        rows = cursor.execute(*first, prepare=False, binary=True).fetchall()
        for statement in rest if rows else ():
            cursor.execute(*statement, prepare=False)
    return rows


async def _execute_async(
    connection: psycopg.AsyncConnection[Any], first: sql.Statement, *rest: sql.Statement
) -> list[Any]:
    cursor = psycopg.AsyncRawCursor(connection, row_factory=tuple_row)
    async with connection.transaction() if rest else nullcontext():
        await cursor.execute(*first, prepare=False, binary=True)
        rows = await cursor.fetchall()
        for statement in rest if rows else ():
            await cursor.execute(*statement, prepare=False)
    return rows
