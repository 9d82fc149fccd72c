"""LangGraph: a graph keeps a user's city in its store, and the earlier city stays in the history."""

from typing import TypedDict

from langgraph.config import get_store
from langgraph.graph import START, StateGraph

from stillso import Memory
from stillso.langgraph import StillsoStore


class State(TypedDict):
    city: str


def save(state: State) -> State:
    get_store().put(("users", "ana"), "home", {"city": state["city"]})
    return state


with Memory.open() as memory:
    store = StillsoStore(memory)
    graph = StateGraph(State).add_node(save).add_edge(START, "save").compile(store=store)
    graph.invoke({"city": "Lisbon"})
    graph.invoke({"city": "Berlin"})

    assert [item.value for item in store.search(("users",))] == [{"city": "Berlin"}]
    changes = memory.history("home", "value", scope="users/ana").changes
    for change in changes:
        print(change.recorded_at, change.value)
    assert len(changes) == 2
