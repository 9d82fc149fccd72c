"""`draft`, `summarise`, `consolidate` and `rebuild`: a model adds to a memory, and takes nothing from it."""

import pytest

from scripted import Scripted, claim, finds, shown, texts, user
from stillso import Memory
from support import Clock, refused

SUMMARY = {"summary": "The user planned a trip."}
PATTERN = {"text": "Deploys on Fridays fail", "supported_by": [1, 2], "exceptions": [3]}


@pytest.fixture
def memory():
    with Memory.open(clock=Clock("2026-03-18T12:00:00")) as memory:
        yield memory


@pytest.fixture
def iris(memory):
    return memory.view("person:iris")


@pytest.fixture
def turns(memory):
    return memory.ingest([user(f"On day {day} of the trip we go hiking") for day in range(8)], thread="t").episodes


@pytest.fixture
def deploys(memory):
    said = ["The Friday deploy failed", "Another Friday, another failed deploy", "This Friday's deploy went well"]
    return [memory.remember(text, kind="episode").id for text in said]


def edits(*each):
    return Scripted({"edits": list(each)})


def test_a_draft_changes_nothing_until_it_is_approved(memory, iris):
    iris.remember(subject="orders", attribute="limit", value=500)
    edit = {"action": "change", "rule": 1, "value": "750", "since": "from next month"}
    draft = iris.draft("The order limit is 750 from next month", model=edits(edit))
    assert "500" in draft.diff.sentence
    assert "750" in draft.diff.sentence
    assert memory.check("orders", "limit", valid_at="2026-05-02").value == 500
    iris.approve(draft.id)
    assert [memory.check("orders", "limit", valid_at=day).value for day in ["2026-03-31", "2026-04-02"]] == [500, 750]


def test_a_dry_run_gives_edits_that_can_be_proposed_and_a_model_can_draft_a_pause(memory, iris):
    iris.remember(subject="delivery", attribute="fee", value=5)
    pause = {"action": "change", "rule": 1, "value": "0", "until": "until 2099-01-05"}
    drafted = iris.draft("Delivery is free until 2099-01-05", model=edits(pause), dry_run=True)
    assert (drafted.id, memory.inbox().total) == (None, 0)

    iris.approve(iris.propose([], edits=drafted.edits).id)
    assert [
        memory.check("delivery", "fee", valid_at=day).candidates[0].value for day in ("2099-01-04", "2099-01-05")
    ] == [0, 5]


def test_a_draft_can_end_a_rule_and_add_one(memory, iris):
    iris.remember(subject="delivery", attribute="day", value="Friday", many=True, valid_from="2026-01-01")
    add = {"action": "add", "rule": 0, "subject": "delivery", "attribute": "day", "value": "Monday"}
    iris.approve(iris.draft("We deliver on Mondays, not Fridays", model=edits({"action": "end", "rule": 1}, add)).id)
    assert memory.check("delivery", "day").value == ["Monday"]


@pytest.mark.parametrize(
    "model",
    [edits(), edits({"action": "end", "rule": 1}, {"action": "end", "rule": 9}), Scripted("?"), Scripted(OSError())],
)
def test_a_bad_draft_is_no_draft(iris, model):
    iris.remember(subject="orders", attribute="limit", value=500)
    draft = iris.draft("No more limits", model=model)
    assert (draft.id, iris.inbox().items) == (None, [])
    assert draft.message.startswith("Nothing was drafted")


def test_a_model_is_shown_only_what_an_agent_on_that_handle_reads(memory):
    for scope, value, sensitive in [("a", "shown", False), ("a", "private", True), ("b", "foreign", False)]:
        memory.remember(subject=value, attribute="limit", value=1, scope=scope, sensitive=sensitive)
    memory.view(scopes=["a"]).draft("Raise the limit", model=(model := edits()))
    assert [word for word in ["shown", "private", "foreign"] if f'"{word}"' in model.prompts[0]] == ["shown"]


def test_a_summary_covers_the_older_turns_once(memory, turns):
    memory.remember("The hut's door code is on the form", kind="episode", thread="t", protected="pinned")
    memory.ingest([user(text) for text in "abcd"], thread="t")
    model = Scripted(SUMMARY)
    done = memory.summarise("t", model=model)
    assert done.episodes == turns
    assert memory.inspect(done.ids[0]).record.based_on == turns
    assert (memory.summarise("t", model=model).ids, len(model.prompts)) == ([], 1)


@pytest.mark.parametrize("summary", ["", "Bananas.", "The trip cost 900 euros.", "A long trip. " * 50, None])
def test_a_bad_summary_is_reported_and_the_turns_stay(memory, turns, summary):
    done = memory.summarise(ids=turns, model=Scripted({"summary": summary}))
    assert (done.ids, len(done.problems), len(memory.recall("hiking").evidence)) == ([], 1, 8)


def test_a_deferred_summary_leaves_out_what_was_erased_meanwhile(memory, turns):
    assert memory.summarise("t", model=Scripted(OSError())).deferred
    memory.erase(ids=turns[:1])
    memory.resume(model=(model := Scripted(SUMMARY)))
    assert (len(shown(model.prompts[0], "Messages")), texts(memory, "summary")) == (3, [SUMMARY["summary"]])


def test_a_pattern_is_a_proposal_that_cites_its_episodes(memory, iris, deploys):
    model = Scripted({"patterns": [PATTERN]})
    (tried,) = memory.consolidate(model=model, persist=False).patterns
    assert (tried.id, tried.supported_by, tried.exceptions, texts(memory, "fact")) == (
        None,
        deploys[:2],
        deploys[2:],
        [],
    )
    (pattern,) = memory.consolidate(model=model).patterns
    assert "awaiting_review" in memory.why(pattern.id).reasons
    iris.reject(pattern.id)
    assert [each.id for each in memory.consolidate(model=model).patterns] == [None]


@pytest.mark.parametrize("change", [{"supported_by": [1]}, {"supported_by": [1, 99]}, {"text": ""}])
def test_a_bad_pattern_is_reported_and_its_episodes_stay(memory, deploys, change):
    done = memory.consolidate(model=Scripted({"patterns": [{**PATTERN, **change}]}))
    assert (done.patterns, len(done.problems), len(memory.recall("deploy").evidence)) == ([], 1, 3)


def test_one_speaker_in_one_thread_makes_no_pattern(memory, turns):
    assert "too few" in memory.consolidate(model=Scripted(AssertionError())).message


def test_rebuild_derives_a_summary_again_and_keeps_it_while_the_model_fails(memory, turns):
    (old,) = memory.summarise("t", model=Scripted(SUMMARY)).ids
    memory.retract(turns[0])
    for failing in [Scripted("?"), Scripted(OSError())]:
        assert memory.rebuild(model=failing).left == [old]
    done = memory.rebuild(model=Scripted({"summary": "A shorter trip."}))
    assert (done.replaced, done.left, memory.inspect(done.ids[0]).record.based_on) == ([old], [], turns[1:4])
    assert memory.rebuild(model=Scripted(AssertionError())).problems == []


def test_rebuild_extracts_again_from_a_corrected_turn(memory):
    done = memory.ingest([user("I live in Bern")], model=finds(claim("in Bern", "city", "Bern")))
    memory.correct(done.episodes[0], {"text": "I live in Berlin"})
    assert memory.check("user", "city").status == "stale"
    memory.rebuild(model=finds(claim("in Berlin", "city", "Berlin")))
    assert memory.check("user", "city").value == "Berlin"


def test_rebuild_proposes_a_pattern_again_from_what_is_left(memory, deploys):
    (old,) = memory.consolidate(
        model=Scripted({"patterns": [{**PATTERN, "supported_by": [1, 2, 3], "exceptions": []}]})
    ).patterns
    memory.retract(deploys[2])
    done = memory.rebuild(model=Scripted({"patterns": [{**PATTERN, "exceptions": []}]}))
    assert (done.replaced, memory.inspect(done.ids[0]).record.supported_by) == ([old.id], deploys[:2])


@pytest.mark.parametrize(
    ("op", "args"), [("draft", {"text": "x"}), ("summarise", {}), ("consolidate", {}), ("rebuild", {})]
)
def test_these_need_a_model(memory, op, args):
    with refused("invalid", "needs a model"):
        memory.call(op, args)
