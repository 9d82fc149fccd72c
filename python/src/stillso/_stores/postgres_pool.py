"""The connections of a PostgreSQL store that was given a URL.

psycopg_pool connects in the background, which hides why a connection failed, and its workers survive neither a fork
nor a change of event loop. These pools connect in the caller's own call.
"""

import asyncio
import secrets
import threading
import weakref
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from .._errors import StillsoError, StoreError
from .._fork import ForkAware, watch_forks

T = TypeVar("T")

MAX_CONNECTIONS = 10


def _settings(url: str) -> dict[str, Any]:
    try:
        return {"connect_timeout": 10, "client_encoding": "UTF8", **conninfo_to_dict(url), "autocommit": True}
    except (psycopg.Error, UnicodeError):
        # libpq's complaint would repeat the URL, password and all.
        advice = "write postgres://user:password@host:5432/database, with special characters percent-encoded"
        raise StillsoError("invalid", "not a PostgreSQL URL", "target", advice) from None


class _Connections(ForkAware):
    """The idle connections of either pool."""

    def __init__(self, url: str) -> None:
        self._settings = _settings(url)
        self._idle: list[Any] = []
        self._closed = False
        self._reset()
        watch_forks(self)

    def _reset(self) -> None:
        """Makes every slot free."""
        raise NotImplementedError

    def _take(self) -> Any:
        if self._closed:
            raise StoreError("the store was closed", "closed")
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _give_back(self, connection: psycopg.BaseConnection[Any]) -> None:
        if connection.pgconn.transaction_status == TransactionStatus.IDLE:
            self._idle.append(connection)
        else:
            connection.pgconn.finish()
        # Whatever broke one connection, such as a restart, has most likely broken the idle ones too.
        if connection.closed or self._closed:
            self._close_idle()

    def _close_idle(self) -> None:
        with suppress(IndexError):
            while connection := self._idle.pop():
                connection.pgconn.finish()

    def close(self) -> None:
        """Closes the idle connections now, and the others as they come back."""
        self._closed = True
        self._close_idle()

    def _after_fork(self, *, in_child: bool) -> None:
        if in_child:
            # The sockets are the parent's: closing one would end its session, and dropping one warns.
            _inherited.extend(self._idle)
            self._idle = []
            self._reset()


_inherited: list[object] = []


class Pool(_Connections):
    def _reset(self) -> None:
        # Locks, since only their `with` is sure to give a slot back after a KeyboardInterrupt.
        self._slots = [threading.Lock() for _ in range(MAX_CONNECTIONS)]

    def use(self, work: Callable[[psycopg.Connection[Any]], T]) -> T:
        free = [slot for slot in self._slots if not slot.locked()]
        with secrets.choice(free or self._slots):
            connection = self._take() or psycopg.connect(**self._settings)
            try:
                return work(connection)
            finally:
                self._give_back(connection)


class AsyncPool(_Connections):
    def _reset(self) -> None:
        self._slots: weakref.WeakKeyDictionary[object, asyncio.Semaphore] = weakref.WeakKeyDictionary()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[psycopg.AsyncConnection[Any]]:
        async with self._slots.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(MAX_CONNECTIONS)):
            connection = self._take() or await psycopg.AsyncConnection.connect(**self._settings)
            try:
                yield connection
            finally:
                self._give_back(connection)
