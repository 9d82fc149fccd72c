"""A LangGraph store in which a put is a revision, with history. It needs ``pip install "stillso[langgraph]"``::

graph = builder.compile(store=StillsoStore(Memory.open("memory.db")))
"""

import asyncio
from collections.abc import Generator, Iterable
from itertools import takewhile
from typing import Any, TypeVar

try:
    from langgraph.store.base import BaseStore, GetOp, Item, ListNamespacesOp, Op, PutOp, Result, SearchItem, SearchOp
except ImportError as error:
    raise ImportError('This needs LangGraph: pip install "stillso[langgraph]"') from error

from . import _langgraph_items as items
from ._async_memory import AsyncMemory
from ._errors import StillsoError
from ._langgraph_items import Record
from ._memory import Memory

__all__ = ["StillsoStore"]

_T = TypeVar("_T")
# Work that yields the calls that it needs and is sent their answers, so that it can run blocking or not.
_Work = Generator[tuple[str, dict[str, Any]], dict[str, Any], _T]

_STANDING = ["current", "challenged", "conflicted"]
_PAGE = 200
_MAX_RANKED = 10_000
_MAX_BUDGET = 2_000_000


class StillsoStore(BaseStore):
    """Keeps LangGraph's items as facts. Deleting an item erases all its revisions.

    Args:
        memory: A handle of the host or of a person, since a delete is an erasure.
        scope: The scope below which namespaces lie. By default the handle's first scope, if it is bounded.
        read_only: Refuse every put and delete.
    """

    supports_ttl = True

    def __init__(self, memory: Memory | AsyncMemory, *, scope: str | None = None, read_only: bool = False) -> None:
        if not read_only and memory.actor.startswith("agent:"):
            advice = "pass a handle of the host, such as view(actor='host:graph')"
            raise StillsoError("forbidden", "an agent cannot erase, so it cannot keep a store", "memory", advice)
        self._memory = memory
        self._read_only = read_only
        self._root = scope or next(iter(memory.scopes or ()), None)
        self._loop = _running_loop()

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        if isinstance(self._memory, AsyncMemory):
            if _running_loop():
                raise asyncio.InvalidStateError("this would block the event loop: use `aget`, `aput` and the like")
            if self._loop and self._loop.is_running():
                return asyncio.run_coroutine_threadsafe(self.abatch(ops), self._loop).result()
            return asyncio.run(self.abatch(ops))
        results: list[Result] = []
        work = self._batch(ops, results)
        call = next(work, None)
        while call:
            call = _next(work, self._memory.call(*call))
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        if isinstance(self._memory, Memory):
            return await asyncio.to_thread(self.batch, list(ops))
        results: list[Result] = []
        work = self._batch(ops, results)
        call = next(work, None)
        while call:
            call = _next(work, await self._memory.call(*call))
        return results

    def _batch(self, ops: Iterable[Op], results: list[Result]) -> _Work[None]:
        """As in LangGraph's own stores, the reads come first, and of several puts on one item the last wins."""
        puts: dict[tuple[tuple[str, ...], str], PutOp] = {}
        for op in ops:
            if isinstance(op, GetOp):
                results.append((yield from self._get(op)))
            elif isinstance(op, SearchOp):
                results.append((yield from self._search(op)))
            elif isinstance(op, ListNamespacesOp):
                results.append((yield from self._namespaces(op)))
            else:
                puts[tuple(op.namespace), op.key] = op
                results.append(None)
        if puts and self._read_only:
            raise StillsoError("forbidden", "this store is read-only")
        calls = []
        for put in puts.values():
            if put.value is not None:
                standing = yield from self._revisions(put, _STANDING)
                calls.append({"op": "remember", "args": items.to_record(self._root, put, standing)})
            elif ids := [record["id"] for record in (yield from self._revisions(put, None))]:
                calls.append({"op": "erase", "args": {"ids": ids, "marker": False}})
        if calls:
            yield "batch", {"calls": calls}

    def _get(self, op: GetOp) -> _Work[Item | None]:
        standing = yield from self._revisions(op, _STANDING)
        if not standing:
            return None
        it = items.to_item(self._root, standing[0])
        return Item(
            value=it.value, key=it.key, namespace=it.namespace, created_at=it.created_at, updated_at=it.updated_at
        )

    def _search(self, op: SearchOp) -> _Work[list[SearchItem]]:
        """What answers the query comes first, best first; then the rest, in the order of creation and with no score."""
        filters = items.filters(self._root, op.namespace_prefix)
        scope, wanted = filters["scope"], op.offset + op.limit
        seen: set[tuple[str, str]] = set()
        found: list[SearchItem] = []

        def take(records: Iterable[Record]) -> _Work[None]:
            """Adds the item that each record is a revision of."""
            for record in records:
                place = record["scope"], record.get("subject", "")
                if len(found) >= wanted or place in seen or not items.is_item(record):
                    continue
                seen.add(place)
                item = items.to_item(self._root, record)
                if record["status"] != "current":
                    if not (standing := (yield from self._revisions(item, _STANDING))):
                        continue
                    item = items.to_item(self._root, {**standing[0], "score": item.score})
                if all(items.passes(item.value.get(name), each) for name, each in (op.filter or {}).items()):
                    found.append(item)

        limit = 0
        while op.query and op.query.strip() and len(found) < wanted and limit < _MAX_RANKED:
            limit = min(max(wanted, limit * 8), _MAX_RANKED)
            args = {"query": op.query, "scopes": [scope] if scope else None, "kinds": ["fact"], "limit": limit}
            evidence = (yield "recall", {**args, "budget": _MAX_BUDGET})["evidence"]
            yield from take(record for record in evidence if _lies_in(record["scope"], scope))
            if len(evidence) < limit:
                break
        cursor = None
        while len(found) < wanted:
            page = yield "list", {**filters, "limit": _PAGE, "cursor": cursor}
            yield from take(page["records"])
            if not (cursor := page.get("next")):
                break
        return found[op.offset : wanted]

    def _namespaces(self, op: ListNamespacesOp) -> _Work[list[tuple[str, ...]]]:
        conditions = op.match_conditions or ()
        prefix = next((each.path for each in conditions if each.match_type == "prefix"), ())
        filters = items.filters(self._root, list(takewhile(lambda label: label != "*", prefix)))
        standing = yield from self._listed({**filters, "statuses": _STANDING})
        found = {items.namespace_of(self._root, record) for record in standing}
        fitting = {each[: op.max_depth] for each in found if all(items.fits(each, it) for it in conditions)}
        return sorted(fitting)[op.offset : op.offset + op.limit]

    def _revisions(self, item: GetOp | PutOp | Item, statuses: list[str] | None) -> _Work[list[Record]]:
        """An item's records, newest first."""
        key = items.filters(self._root, item.namespace, item.key)
        if not (scope := key["scope"]):
            return []
        found = yield from self._listed({**key, "statuses": statuses, "newest_first": True})
        return [record for record in found if record["scope"] == scope]

    def _listed(self, filters: dict[str, Any]) -> _Work[list[Record]]:
        found: list[Record] = []
        cursor = None
        while True:
            page = yield "list", {**filters, "limit": _PAGE, "cursor": cursor}
            found += filter(items.is_item, page["records"])
            if not (cursor := page.get("next")):
                return found


def _lies_in(scope: str, above: str | None) -> bool:
    """A recall also brings the facts that a scope above shares."""
    return not above or f"{scope}/".startswith(f"{above}/")


def _next(work: _Work[None], answer: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
    try:
        return work.send(answer)
    except StopIteration:
        return None


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
