"""Many spaces over one store, and their eviction under a memory limit."""

from collections import Counter

from stillso import InMemoryStore, Memory
from support import Clock, Wrapped, ids, refused


def test_spaces_are_apart_listed_and_dropped_one_at_a_time(target):
    with Memory.open(target, defaults={"accept_quoted": True}) as memory, Memory.open(target) as other:
        for name in "john_doe", "john-doe", "John_Doe":
            memory.space(name).remember(f"about {name}", id=name)
        john = other.space("john_doe")
        assert ids(john) == ["john_doe"]
        assert john.get_policy().accept_quoted
        page = memory.spaces(limit=2)
        rest = memory.spaces(cursor=page.next)
        assert [space.id for space in page.spaces + rest.spaces] == ["John_Doe", "john-doe", "john_doe"]

        assert memory.drop_space("john_doe").existed
        assert ids(john) == []
        assert [space.id for space in memory.spaces().spaces] == ["John_Doe", "john-doe"]
        assert ids(other.space("john-doe")) == ["john-doe"]
        with refused("forbidden"):
            memory.view("person:iris").drop_space("john-doe")


def test_spaces_with_work_due_are_listed(target):
    clock = Clock()
    with Memory.open(target, clock=clock) as memory:
        memory.space("brief").remember("soon gone", keep_for="1d", id="a")
        memory.space("lasting").remember("stays")
        assert memory.spaces(due=True).spaces == []
        clock.advance(days=2)
        assert [space.id for space in memory.spaces(due=True).spaces] == ["brief"]
        assert memory.space("brief").sweep().erased == ["a"]
        assert memory.spaces(due=True).spaces == []


def test_idle_spaces_are_evicted_and_come_back_whole():
    loads = Counter()

    def read(real, space, after, until):
        head, rows = real(space, after, until)
        loads[space] += any(position == 1 for position, *_ in rows)
        return head, rows

    memory = Memory.open(Wrapped(InMemoryStore(), read=read), memory_limit=500_000)
    busy, idle = memory.space("busy"), memory.space("idle")
    busy.remember("in use", id="b")
    idle.remember("left alone", id="i")
    for number in range(100):
        memory.space(f"user-{number}").remember("words " * 5000)
        assert ids(busy) == ["b"]
    assert ids(idle) == ["i"]
    assert (loads["busy"], loads["idle"]) == (0, 1)


def test_a_space_above_the_limit_still_works():
    with Memory.open(memory_limit=0) as memory:
        for number in range(6):
            memory.space(f"user-{number % 2}").remember(f"note {number}", id=str(number))
        assert ids(memory.space("user-1")) == ["1", "3", "5"]


def test_a_small_space_is_saved_as_it_grows_since_it_may_never_be_closed():
    store = InMemoryStore()
    user = Memory.open(store).space("user")
    saved = set()
    for batch in range(20):
        user.remember_many([{"text": f"note {batch} {number}"} for number in range(50)])
        saved.update(store.get("user", "cache/", "cache/~", 1))
    assert len(saved) == 3
    assert Memory.open(store).space("user").recall("note 7 7").text == user.recall("note 7 7").text
