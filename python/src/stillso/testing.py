"""The store test kit: checks that a store keeps the contract of `stillso.Store`. It needs no test framework."""

import asyncio
import inspect
import uuid
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any, cast

from ._stores.contract import AsyncStore, Row, Store, StoreChange

__all__ = ["check_async_store", "check_store"]

_END = 2**32 - 1
_RULES: list[Callable[[Store, Store, str], None]] = []


def check_store(open_store: Callable[[], Store]) -> None:
    """Raises an `AssertionError` that names each rule that a store breaks.

    Args:
        open_store: Returns a store on the same storage each time. Use scratch storage: test spaces are left in it.
    """
    broken = []
    for rule in _RULES:
        space = f"check-{uuid.uuid4().hex}-"
        try:
            with ExitStack() as stack:
                store, other = _opened(stack, open_store), _opened(stack, open_store)
                rule(store, other, space)
                before = store.read(space, 0, _END)
            with ExitStack() as stack:
                _expect("after reopening", _opened(stack, open_store).read(space, 0, _END), before)
        except Exception as error:
            broken.append((f"{rule.__name__.strip('_').replace('_', ' ')}: {error}", error))
    if broken:
        raise AssertionError("\n".join(["the store breaks the contract:", *(text for text, _ in broken)])) from broken[
            0
        ][1]


async def check_async_store(open_store: Callable[[], AsyncStore | Awaitable[AsyncStore]]) -> None:
    """Does as `check_store`, for a store whose methods are coroutines. They run on the caller's event loop."""
    loop = asyncio.get_running_loop()

    def wait(function: Callable[..., Any], *args: object) -> Any:
        async def run() -> Any:
            result = function(*args)
            return await result if inspect.isawaitable(result) else result

        return asyncio.run_coroutine_threadsafe(run(), loop).result()

    class Blocking:
        def __init__(self) -> None:
            self._store = wait(open_store)

        def __getattr__(self, method: str) -> Any:
            return partial(wait, getattr(self._store, method))

    await asyncio.to_thread(check_store, cast(Callable[[], Store], Blocking))


def _opened(stack: ExitStack, open_store: Callable[[], Store]) -> Store:
    store = open_store()
    stack.callback(store.close)
    return store


def _rule(check: Callable[[Store, Store, str], None]) -> Callable[[Store, Store, str], None]:
    """Adds a check. It is given two stores on the same storage, and the name of a space that is not in use."""
    _RULES.append(check)
    return check


def _expect(what: str, found: object, wanted: object) -> None:
    def plain(value: object) -> object:
        return [plain(item) for item in value] if isinstance(value, list | tuple) else value

    if plain(found) != plain(wanted):
        raise AssertionError(f"{what}: expected {plain(wanted)!r:.300}, got {plain(found)!r:.300}")


def _change(expected: bytes | None, head: bytes, **parts: Any) -> StoreChange:
    nothing: dict[str, object] = {"due": None, "clear": False, "rows": [], "erase": [], "remove": [], "put": []}
    return cast(StoreChange, {"expected": expected, "head": head, **nothing, **parts})


def _rows(positions: Iterable[int]) -> list[Row]:
    return [(position, b"envelope %d" % position, b"payload %d" % position) for position in positions]


def _side(*keys: str) -> list[tuple[str, bytes]]:
    return [(key, f"value {key}".encode()) for key in keys]


@_rule
def _an_unknown_space_is_empty(store: Store, other: Store, space: str) -> None:
    _expect("read", store.read(space, 0, _END), (None, []))
    _expect("get", store.get(space, "", "~", 10), [])
    _expect("a commit that expects a head", other.commit(space, _change(b"a", b"b")), False)


@_rule
def _rows_are_read_by_range_in_order(store: Store, other: Store, space: str) -> None:
    rows = _rows(range(1, 2502))
    for expected, head, part in (None, b"a", rows[:2]), (b"a", b"b", rows[2:3]), (b"b", b"c", rows[3:12]):
        _expect("commit", store.commit(space, _change(expected, head, rows=part)), True)
    _expect("a large commit", store.commit(space, _change(b"c", b"d", rows=rows[12:])), True)
    for after, until in (0, _END), (8, 11), (len(rows), _END), (0, 0):
        _expect(f"rows after {after} until {until}", other.read(space, after, until), (b"d", rows[after:until]))


@_rule
def _get_many_finds_what_exists(store: Store, other: Store, space: str) -> None:
    rows, side = _rows(range(1, 6)), _side(*"abcdefghijkl")
    store.commit(space, _change(None, b"a", rows=rows, put=side))
    _expect("many values", other.get(space, "", "~", 20), side)
    if get_many := getattr(other, "get_many", None):
        values, found = get_many(space, ["c", "a", "x"], [2, 5, 9])
        _expect("get_many", (sorted(values), sorted(found)), (_side("a", "c"), [rows[1], rows[4]]))
        _expect("get_many of no keys", get_many(space, [], [1]), ([], rows[:1]))
        _expect("get_many of another space", get_many(space + "x", ["a"], [1]), ([], []))


@_rule
def _any_bytes_survive(store: Store, other: Store, space: str) -> None:
    small = bytes(range(256))
    large = small * 4096
    rows = [(1, small, large), (2, small, None)]
    store.commit(space, _change(None, small, rows=rows, put=[("k", large)]))
    _expect("read", other.read(space, 0, _END), (small, rows))
    _expect("get", other.get(space, "k", "k", 1), [("k", large)])


@_rule
def _a_commit_on_another_head_changes_nothing(store: Store, other: Store, space: str) -> None:
    store.commit(space, _change(None, b"a", rows=_rows([1]), put=_side("k")))
    for expected in None, b"b", b"aa":
        for parts in {}, {"erase": [1], "put": _side("l")}, {"clear": True}:
            _expect("commit", other.commit(space, _change(expected, b"c", rows=_rows([2]), **parts)), False)
    _expect("read", store.read(space, 0, _END), (b"a", _rows([1])))
    _expect("get", store.get(space, "", "~", 10), _side("k"))


@_rule
def _of_racing_commits_exactly_one_wins(store: Store, other: Store, space: str) -> None:
    head = None
    with ThreadPoolExecutor(4) as threads:
        for position in range(1, 9):
            heads = [b"%d.%d" % (position, racer) for racer in range(4)]
            changes = [_change(head, each, rows=[(position, each, None)]) for each in heads]
            won = list(threads.map(lambda racer, change: racer.commit(space, change), [store, other] * 2, changes))
            _expect("winners", won.count(True), 1)
            head = heads[won.index(True)]
            _expect("read", store.read(space, position - 1, _END), (head, [(position, head, None)]))


@_rule
def _erasure_takes_payloads_and_keeps_envelopes(store: Store, other: Store, space: str) -> None:
    rows = _rows(range(1, 5))
    store.commit(space, _change(None, b"a", rows=rows[:2]))
    store.commit(space, _change(b"a", b"b", rows=rows[2:], erase=[1, 3]))
    store.commit(space, _change(b"b", b"c", erase=[1]))
    _expect("the type of scrub's answer", type(store.scrub()), bool)
    found = [(*row[:2], row[2] if row[2] and any(row[2]) else None) for row in other.read(space, 0, _END)[1]]
    _expect("rows", found, [(*rows[0][:2], None), rows[1], (*rows[2][:2], None), rows[3]])


@_rule
def _side_values_are_read_by_range_in_byte_order(store: Store, other: Store, space: str) -> None:
    store.commit(space, _change(None, b"a", put=_side("b/2", "a", "b/10", "B", "b_", "b%", "c")))
    _expect("all", other.get(space, "", "~", 10), _side("B", "a", "b%", "b/10", "b/2", "b_", "c"))
    _expect("a range", other.get(space, "b/10", "b_", 10), _side("b/10", "b/2", "b_"))
    _expect("a limit", other.get(space, "a", "~", 2), _side("a", "b%"))


@_rule
def _side_values_are_removed_then_put(store: Store, other: Store, space: str) -> None:
    store.commit(space, _change(None, b"a", put=_side(*"abcde")))
    put = [("c", b"new"), ("e", b"new")]
    store.commit(space, _change(b"a", b"a", remove=[("b", "d")], put=put))
    _expect("get", other.get(space, "", "~", 10), _side("a") + put)


@_rule
def _clearing_empties_one_space_alone(store: Store, other: Store, space: str) -> None:
    cleared, *others = (space + name for name in ("a_b", "a-b", "A_B", "a%", "a_b/c", "a_b ", "é'\"\\😀"))
    for name in cleared, *others:
        store.commit(name, _change(None, b"a", rows=_rows([1, 2]), put=_side("k")))
    rows = [(1, b"new", b"new")]
    store.commit(cleared, _change(b"a", b"b", clear=True, rows=rows, put=_side("l")))
    _expect("the cleared rows", other.read(cleared, 0, _END), (b"b", rows))
    _expect("the cleared side values", other.get(cleared, "", "~", 10), _side("l"))
    for name in others:
        _expect(f"the rows of {name}", other.read(name, 0, _END), (b"a", _rows([1, 2])))
        _expect(f"the side values of {name}", other.get(name, "", "~", 10), _side("k"))


@_rule
def _spaces_are_listed_by_name_and_by_when_they_are_due(store: Store, other: Store, space: str) -> None:
    def listed(after: str, due: int | None, limit: int) -> list[bytes]:
        return [
            head for name, head in other.spaces(space + after, due, limit) if name == space + head.decode("latin-1")
        ]

    now = 1_800_000_000_000
    for name, due in {"d": now - 1, "a": None, "c": now + 1, "b": now}.items():
        store.commit(space + name, _change(None, name.encode(), due=due))
    _expect("all", listed("", None, 10), [b"a", b"b", b"c", b"d"])
    _expect("a page", listed("a", None, 2), [b"b", b"c"])
    _expect("those due", listed("", now, 2), [b"b", b"d"])
    store.commit(f"{space}b", _change(b"b", b"b"))
    _expect("those still due", listed("", now, 10), [b"d"])
