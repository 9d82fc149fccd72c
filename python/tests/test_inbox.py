"""The inbox of a key that has very many items."""

from stillso import Memory


def test_a_page_rehearses_only_the_first_items_of_a_crowded_key_and_describes_the_rest():
    with Memory.open(defaults={"owners": ["person:iris"]}) as memory:
        key = {"subject": "order", "attribute": "discount", "source": "crm"}
        memory.view("agent:helper").remember_many([{**key, "value": n, "when": {"shop": n}} for n in range(500)])
        items = memory.view("person:iris").inbox(limit=30).items

    assert [bool(item.diff.changes[0].timeline_after) for item in items] == [True] * 20 + [False] * 10
    assert all(f"to {n} " in item.diff.sentence for n, item in enumerate(items))
