"""Shared spaces: one bundle from a customer's space and the company's, and nothing that goes the other way."""

import asyncio
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from stillso import AsyncMemory, InMemoryStore, Memory, StillsoError
from stillso.langgraph import StillsoStore
from stillso.tools import AgentTools
from support import Clock

WINDOW = {"subject": "returns", "attribute": "window"}
CHANNEL = {"subject": "contact", "attribute": "channel"}


class CountingStore(InMemoryStore):
    def __init__(self):
        super().__init__()
        self.commits, self.loads = Counter(), Counter()

    def commit(self, space, change):
        self.commits[space] += 1
        return super().commit(space, change)

    def read(self, space, after, until):
        self.loads[space] += after == 0
        return super().read(space, after, until)

    def close(self):
        pass


@pytest.fixture
def shop():
    clock, store = Clock(), CountingStore()
    with Memory.open(store, clock=clock) as memory:
        company = memory.space("company")
        company.set_policy(owners=["person:ida"])
        ida = company.view("person:ida")
        ida.remember("Never promise a delivery date", kind="constraint", id="dates")
        ida.remember(**WINDOW, value=30, id="window")
        clock.set("2026-01-02")
        hanna, bo = (memory.space(name, shared=["company"]) for name in ("hanna", "bo"))
        agent = hanna.view("agent:support")
        yield SimpleNamespace(memory=memory, store=store, clock=clock, ida=ida, hanna=hanna, bo=bo, agent=agent)


def ids(items):
    return [item.id for item in items]


def code(call, *args, **options):
    with pytest.raises(StillsoError) as raised:
        call(*args, **options)
    return raised.value.code


def test_every_read_gives_both_spaces_and_names_each(shop):
    shop.hanna.remember("Wants to return order 5512", id="order")
    bundle = shop.agent.recall("returns window for my order", log=True)
    spaces = {item.id: item.space for item in bundle.directives + bundle.evidence}
    assert spaces == {"dates": "company", "window": "company", "order": "hanna"}
    assert (bundle.text.count("<evidence>"), bundle.text.count("shared by company"), bundle.warnings) == (1, 2, [])
    checked = shop.agent.check(**WINDOW)
    assert (checked.value, checked.space, checked.position) == (30, "company", bundle.position)
    assert shop.agent.history(**WINDOW).periods[0].value == 30
    assert shop.agent.why("window", query="returns window").reasons == ["relevant"]
    assert shop.agent.why("window", query="parcel").reasons == ["not_relevant"]
    assert shop.agent.why("dates", receipt=bundle.receipt).space == "company"
    inspected = shop.agent.inspect("window")
    assert (inspected.record.space, inspected.allowed, len(inspected.used_in)) == ("company", [], 1)
    assert "order 5512" not in shop.bo.recall("return order").text
    assert shop.memory.space("hanna").check(**WINDOW).status == "unknown"


def test_nothing_is_written_to_the_shared_space(shop):
    before = shop.store.commits["company"]
    shop.hanna.ingest([{"role": "user", "content": "I want to return order 5512"}], thread="t")
    shop.agent.remember(**WINDOW, value=14, source="user")
    shop.hanna.recall("returns", log=True)
    for write in shop.hanna.retract, shop.hanna.confirm, lambda id: shop.hanna.erase(ids=[id]):
        with pytest.raises(StillsoError, match="read-only"):
            write("window")
    assert code(shop.hanna.remember, "A note", based_on=["window"]) == "not_found"
    assert code(shop.agent.space, "company") == "forbidden"
    assert shop.store.commits["company"] == before
    assert shop.ida.inspect("window").used_in == []


def test_an_observation_challenges_the_fact_for_one_customer_until_an_owner_rules(shop):
    done = shop.agent.remember(**WINDOW, value=90, source="user", id="said")
    assert "challenge" in done.message
    checked = shop.agent.check(**WINDOW)
    assert (checked.status, checked.value, [it.value for it in checked.candidates]) == ("challenged", 30, [30, 90])
    bundle = shop.agent.recall("returns window")
    assert [(item.id, item.status) for item in bundle.evidence] == [("window", "challenged")]
    assert [warning.code for warning in bundle.warnings] == ["challenged"]
    assert shop.agent.why("said", query="returns window").reasons == ["awaiting_review"]
    assert (shop.agent.inspect("said").reasons, shop.agent.inspect("window").conflicts) == (
        ["awaiting_review"],
        ["said"],
    )
    (listed,) = shop.hanna.list(challenges=True).records
    assert (listed.id, listed.challenges.space, listed.challenges.id) == ("said", "company", "window")
    report = shop.agent.report()
    assert (report.facts[0].status, report.facts[0].value, report.counts.challenged) == ("challenged", 30, 1)
    assert "window: 90" not in shop.agent.recall("what do you know", profile=True).text
    assert (shop.bo.check(**WINDOW).status, shop.ida.inbox().total) == ("current", 0)
    shop.ida.set_policy(while_challenged="withhold")
    assert shop.agent.check(**WINDOW).value is None

    shop.hanna.view("person:ida").approve("said")
    checked = shop.agent.check(**WINDOW)
    assert (checked.status, checked.value, checked.space) == ("current", 90, "hanna")
    assert ids(shop.agent.recall("returns window").evidence) == ["said"]
    assert shop.agent.why("window", query="returns window").reasons == ["overridden"]
    assert shop.hanna.list(challenges=True).records == []


def test_a_customer_cannot_grant_an_exception_and_the_host_can(shop):
    customer = shop.hanna.view("person:hanna")
    customer.remember(**WINDOW, value=365, id="own")
    customer.approve(shop.agent.remember(**WINDOW, value=365, source="user").id)
    assert shop.hanna.check(**WINDOW).value == 30
    shop.bo.remember(**WINDOW, value=60, origin="declared")
    assert shop.bo.check(**WINDOW).value == 60


def test_a_later_word_from_the_company_closes_a_challenge(shop):
    shop.agent.remember(**WINDOW, value=14, source="user", id="said")
    shop.clock.set("2026-01-03")
    shop.ida.confirm("window")
    assert (shop.agent.check(**WINDOW).status, shop.hanna.list(challenges=True).records) == ("current", [])
    assert ids(shop.agent.recall("returns window").evidence) == ["window"]
    assert [(it.status, it.reasons) for it in shop.hanna.list().records] == [("superseded", ["overridden"])]


@pytest.mark.parametrize(
    ("theirs", "ours", "governing"),
    [
        ("constraint", "preference", ["theirs"]),
        ("constraint", "instruction", ["theirs"]),
        ("preference", "preference", ["ours"]),
        ("instruction", "constraint", ["ours"]),
        ("constraint", "constraint", ["theirs", "ours"]),
    ],
)
def test_directives_on_one_key_compete_across_spaces(shop, theirs, ours, governing):
    shop.ida.remember(**CHANNEL, value="email", kind=theirs, id="theirs")
    shop.hanna.view("person:hanna").remember(**CHANNEL, value="phone", kind=ours, id="ours")
    bundle = shop.agent.recall()
    assert ids(bundle.directives) == ["dates", *governing]
    assert [warning.code for warning in bundle.warnings] == ["conflict"] * (len(governing) - 1)
    for id in {"theirs", "ours"} - set(governing):
        assert shop.agent.why(id).reasons == shop.agent.inspect(id).reasons == ["overridden"]


@pytest.mark.parametrize("lean", [False, True])
def test_one_budget_and_one_limit_hold_and_neither_space_crowds_out_the_other(shop, lean):
    shop.ida.remember_many([{"text": f"Parcel rule {n} is in force"} for n in range(80)])
    shop.hanna.remember_many([{"text": f"Parcel {n} was late"} for n in range(80)])
    shop.hanna.remember_many([{"text": f"Likes colour {n}", "kind": "preference"} for n in range(3)])
    shop.hanna.remember("Never phone", kind="constraint", id="phone")
    fitted = 0
    for budget in range(10, 1200, 23):
        try:
            bundle = shop.agent.recall("parcel", budget=budget, lean=lean)
        except StillsoError as error:
            assert (error.code, fitted) == ("budget_too_small", 0)
            continue
        fitted += 1
        assert bundle.tokens <= budget
        assert ids(bundle.directives)[:2] == ["dates", "phone"]
        assert all(f"[{item.id}]" in bundle.text for item in bundle.evidence)
    shares = Counter(item.space for item in bundle.evidence)
    assert min(shares["hanna"], shares["company"]) >= len(bundle.evidence) // 3 > 2
    assert Counter(it.space for it in shop.agent.recall("parcel", limit=4).evidence) == {"hanna": 2, "company": 2}
    for query in "late", "force":
        assert shop.agent.recall(query, budget=1200, lean=lean).tokens > 1100


def test_a_bounded_handle_reads_its_scopes_and_default_and_nothing_sensitive(shop):
    shop.ida.remember("Support hours are 9 to 5", scope="support", id="hours")
    shop.ida.remember("Support pay is low", scope="hr", id="pay")
    shop.ida.remember("Support is to be sold", sensitive=True, id="secret")
    bounded = shop.hanna.view("agent:support", ["support"])
    bundle = bounded.recall("support")
    assert (ids(bundle.directives), ids(bundle.evidence)) == (["dates"], ["hours"])
    assert bounded.check(**WINDOW).value == 30
    assert code(bounded.inspect, "pay") == code(shop.hanna.inspect, "secret") == "not_found"
    assert "sold" not in shop.hanna.recall("support").text


def test_ids_of_two_spaces_are_told_apart(shop):
    made = [shop.memory.space(name).remember("The same words").id for name in ("one", "two")]
    assert made[0] != made[1]
    shop.hanna.remember("Her own record", id="window")
    assert shop.hanna.inspect("window").record.space == "hanna"
    assert shop.hanna.inspect("window", space="company").record.value == 30
    assert code(shop.hanna.inspect, "window", space="bo") == "invalid"


def test_an_earlier_position_reads_the_shared_space_as_of_its_time(shop):
    then = shop.hanna.remember("A note").position
    shop.clock.set("2026-02-01")
    shop.ida.remember(**WINDOW, value=14)
    assert [shop.hanna.check(**WINDOW, known_at=at).value for at in (then, None)] == [30, 14]
    assert "30" in shop.hanna.recall("returns window", known_at=then).evidence[0].text


def test_the_first_shared_space_answers_and_many_values_add_up(shop):
    region, both = shop.memory.space("region"), shop.memory.space("hanna", shared=["region", "hanna", "company"])
    region.remember(**WINDOW, value=14, id="local")
    assert (both.check(**WINDOW).value, ids(both.recall("returns window").evidence)) == (14, ["local"])
    region.remember(**CHANNEL, value="mail", many=True)
    both.remember(**CHANNEL, value="fax", many=True)
    assert both.check(**CHANNEL).value == ["mail", "fax"]


def test_mistakes_are_named(shop):
    assert code(shop.memory.space, "hanna", shared="company") == "invalid"
    assert code(shop.memory.space("hanna").list, challenges=True) == "invalid"
    assert code(shop.memory.space("hanna", shared=[f"s{n}" for n in range(17)]).recall) == "too_large"
    assert "compnay" in shop.memory.space("hanna", shared=["compnay"]).recall().warnings[-1].message


def test_it_is_loaded_once_for_all_customers(shop):
    def recall(memory, number):
        return memory.space(f"customer-{number}", shared=["company"]).recall("returns")

    async def all_at_once():
        async with AsyncMemory.open(shop.store) as memory:
            return await asyncio.gather(*(recall(memory, number) for number in range(20)))

    shop.store.loads.clear()
    with Memory.open(shop.store) as memory, ThreadPoolExecutor(8) as pool:
        bundles = list(pool.map(lambda number: recall(memory, number), range(20)))
    assert all(ids(bundle.evidence) == ["window"] for bundle in bundles + asyncio.run(all_at_once()))
    assert shop.store.loads["company"] == 2
    with Memory.open(shop.store, memory_limit=0) as memory:
        assert all(recall(memory, number).evidence for number in range(5))
    assert shop.store.loads["company"] == 3


def test_another_process_changes_and_erases_at_once_and_vectors_are_searched(path):
    embedder = SimpleNamespace(name="m", embed=lambda texts, _: [[1.0, 0.0] for _ in texts])
    with Memory.open(path, embedder=embedder) as one, Memory.open(path, space="company", embedder=embedder) as other:
        hanna = one.space("hanna", shared=["company"])
        assert hanna.recall("money back").evidence == []
        other.remember("Refunds take five days", id="refunds")
        assert ids(hanna.recall("zzz").evidence) == ["refunds"]
        other.erase(ids=["refunds"])
        assert hanna.recall("refunds").evidence == []


def test_read_only_tools_read_both_spaces_and_store_nothing(shop):
    tools = AgentTools(shop.hanna, read_only=True)
    assert [tool["name"] for tool in tools.definitions] == ["recall", "check", "why", "report"]
    assert "delivery date" in tools.call("recall", {"query": "returns"})
    assert json.loads(tools.call("check", WINDOW))["value"] == 30
    for name, args in ("remember", {"text": "A note"}), ("recall", {"log": True}):
        assert "error" in json.loads(tools.call(name, args))
    assert shop.store.commits["hanna"] == 0


def test_a_read_only_langgraph_store_finds_shared_items_and_refuses_a_put(shop):
    StillsoStore(shop.ida).put(("faq",), "refunds", {"answer": "five days"})
    store = StillsoStore(shop.agent, read_only=True)
    assert store.search(("faq",), query="five days")[0].key == "refunds"
    assert code(store.put, ("faq",), "refunds", {}) == code(store.delete, ("faq",), "refunds") == "forbidden"
