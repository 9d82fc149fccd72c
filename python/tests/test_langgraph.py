"""The LangGraph store, against the library's own in-memory store and inside real graphs."""

import asyncio
import random
import re
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore, GetOp, PutOp
from langgraph.store.memory import InMemoryStore as Oracle

from stillso import AsyncMemory, Memory
from stillso.langgraph import StillsoStore
from support import Clock, raw_bytes, refused

NAMESPACES = [("john_doe",), ("john-doe",), ("John_Doe",), ("john",), ("a", "b"), ("a/b",), ("a", "b", "é %41"), (" ",)]
KEYS = ["k", "K", "k ", "a_b", "a-b", "ﬁ", "fi", "%6B", "東京", ""]
FILTERS = [
    None,
    {"tag": "x"},
    {"tag": " y", "n": 1},
    {"n": {"$gt": 0, "$lte": 2}},
    {"tag": {"$ne": "z"}},
    {"nested": {"deep": [1, None]}},
    {"nested": {"deep": [1]}},
    {"absent": None},
]


def plain(item):
    return item and (item.namespace, item.key, item.value)


def test_random_operations_give_the_answers_of_langgraphs_own_store():
    pick = random.Random(7).choice
    stores = StillsoStore(Memory.open()), Oracle()

    def agree(shape, method, *args, **options):
        ours, theirs = (shape(getattr(store, method)(*args, **options)) for store in stores)
        assert ours == theirs, (method, args, options)

    def in_any_order(found):
        return sorted(map(plain, found), key=lambda item: item[:2])

    # LangGraph's store goes on listing a namespace that was emptied.
    for namespace in NAMESPACES:
        agree(plain, "put", namespace, "kept", {})
    for _ in range(200):
        value = {"tag": pick(["x", " y", "z"]), "n": pick(range(4)), "nested": {"deep": [1, None], "more": 1}}
        agree(plain, "put", pick(NAMESPACES), pick(KEYS), pick([value, value, value, None]))
        asked = pick(NAMESPACES)
        agree(plain, "get", asked, pick(KEYS))
        prefix, wanted = asked[: pick(range(3))], pick(FILTERS)
        if not (wanted and isinstance(wanted.get("n"), dict)):
            agree(in_any_order, "search", prefix, filter=wanted, limit=1000, query=pick([None, None, "x"]))
        else:
            # LangGraph's store fails when it orders an absent field, so it is asked only about items that have one.
            agree(in_any_order, "search", prefix, filter={"tag": "x", **wanted}, limit=1000)
        ends = {"prefix": pick([None, prefix, ("*", "b")]), "suffix": pick([None, ("b",), ("b", "*")])}
        agree(list, "list_namespaces", **ends, max_depth=pick([None, 1, 2]), limit=pick([2, 100]), offset=pick([0, 1]))
        agree(lambda found: list(map(plain, found)), "search", ("john_doe",), offset=pick(range(3)), limit=3)


def test_a_put_is_a_revision_and_a_delete_leaves_no_text_in_the_files(path):
    clock = Clock()
    with Memory.open(path, clock=clock) as memory:
        store = StillsoStore(memory)
        store.put(("ana",), "home", {"city": "Lisbon"})
        store.put(("omar",), "home", {"city": "Nairobi"})
        created = clock()
        clock.advance(days=400)
        store.put(("ana",), "home", {"city": "Berlin"})
        item = store.get(("ana",), "home")
        assert (item.value, item.created_at, item.updated_at) == ({"city": "Berlin"}, created, clock())
        assert store.get(("omar",), "home").value == {"city": "Nairobi"}
        assert memory.check("home", "value", scope="ana", valid_at=created).value == '{"city":"Lisbon"}'

        store.delete(("ana",), "home")
        assert set(re.findall(b"nairobi|lisbon|berlin", raw_bytes(path).lower())) == {b"nairobi"}
        store.put(("ana",), "home", {"city": "Berlin"})
        assert store.get(("ana",), "home").value == {"city": "Berlin"}


def test_a_query_ranks_the_indexed_text_in_any_language():
    store = StillsoStore(Memory.open())
    store.put(("u",), "1", {"note": "Likes hiking"})
    store.put(("u",), "2", {"note": "Lives by the sea", "hidden": "東京"}, index=["note"])
    store.put(("u",), "3", {"note": "東京に住んでいます"})
    store.put(("u",), "4", {"note": "東京"}, index=False)
    found = store.search(("u",), query="東京")
    assert [item.key for item in found] == ["3", "1", "2", "4"]
    assert [item.score is not None for item in found] == [True, False, False, False]


def test_an_item_whose_minutes_are_up_is_gone_and_its_earlier_value_stays_away():
    clock = Clock()
    store = StillsoStore(Memory.open(clock=clock))
    store.put(("u",), "k", {"n": 1})
    store.put(("u",), "k", {"n": 2}, ttl=5)
    clock.advance(minutes=4)
    assert store.get(("u",), "k").value == {"n": 2}
    clock.advance(minutes=2)
    assert (store.get(("u",), "k"), store.search(("u",), query="n"), store.list_namespaces()) == (None, [], [])
    store.put(("u",), "k", {"n": 1})
    assert store.get(("u",), "k").value == {"n": 1}


def test_a_batch_reads_first_and_is_written_whole_or_not_at_all():
    store = StillsoStore(Memory.open())
    puts = [PutOp(("u",), "k", {"n": n}) for n in (1, 2)]
    assert store.batch([*puts, GetOp(("u",), "k")]) == [None] * 3
    for code, value in ("invalid", {"when": object()}), ("secret", {"token": "ghp_" + "aB3dE5fG7hJ9" * 3}):
        with refused(code):
            store.batch([PutOp(("u",), "k", {"n": 3}), PutOp(("u",), "bad", value)])
    assert [plain(item) for item in store.search(())] == [(("u",), "k", {"n": 2})]


def test_long_values_that_differ_only_at_the_end_are_told_apart():
    store = StillsoStore(Memory.open())
    for end in "abab":
        store.put(("u",), "k", {"text": "word " * 3000 + end})
        assert store.get(("u",), "k").value["text"][-1] == end


def test_racing_puts_leave_one_item_and_a_bounded_handle_keeps_to_its_scope():
    memory = Memory.open()
    acme, other = (StillsoStore(memory.view(scopes=[scope])) for scope in ("acme", "other"))
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda n: (acme if n > 0 else other).put(("u",), "k", {"n": n}), range(-20, 20)))
    (item,) = acme.search(())
    assert item.value["n"] > 0
    assert plain(item) == plain(acme.get(("u",), "k"))
    with refused("forbidden"):
        StillsoStore(memory.view("agent:x"))


class Visits(TypedDict, total=False):
    visits: int


def counting_graph(store):
    def count(_: Visits, *, store: BaseStore):
        seen = store.get(("site",), "visits")
        store.put(("site",), "visits", {"n": (visits := seen.value["n"] + 1 if seen else 1)})
        return {"visits": visits}

    return StateGraph(Visits).add_node(count).add_edge(START, "count").compile(store=store)


def test_a_graphs_nodes_use_it():
    graph = counting_graph(StillsoStore(Memory.open()))
    assert [graph.invoke({})["visits"], asyncio.run(graph.ainvoke({}))["visits"]] == [1, 2]


@pytest.mark.anyio
async def test_on_an_async_memory_it_serves_coroutines_and_blocking_nodes(target):
    async with AsyncMemory.open(target) as memory:
        store = StillsoStore(memory)
        await store.aput(("site",), "visits", {"n": 4})
        assert await counting_graph(store).ainvoke({}) == {"visits": 5}
        assert [item.value for item in await store.asearch(("site",))] == [{"n": 5}]
        with pytest.raises(asyncio.InvalidStateError, match="aget"):
            store.get(("site",), "visits")
