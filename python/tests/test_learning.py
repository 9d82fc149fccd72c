"""The whole learning loop, from a prediction to an erasure that nothing undoes."""

from types import SimpleNamespace

from stillso import Memory
from support import Clock, ids, raw_bytes, refused

DECISION = "Raise the Quillfeather cache lifetime to an hour"
QUESTION = "should we raise the cache lifetime?"


def test_a_lesson_is_learnt_used_where_it_belongs_and_erased_for_good(path):
    embedded, outages = [], [ConnectionError("the embedder is down")]

    def embed(texts, _):
        if outages:
            raise outages[0]
        embedded.extend(texts)
        return [[1.0]] * len(texts)

    clock = Clock()
    with Memory.open(path, clock=clock, embedder=SimpleNamespace(name="ones", embed=embed)) as memory:
        agent, iris = memory.view("agent:tuner", ["shop"]), memory.view("person:iris")
        decision = agent.decide(DECISION, prediction={"errors": 0, "hit_rate": 0.9}, confidence=0.8).id
        iris.approve(decision)
        clock.advance(days=1)
        outcome = agent.record_outcome(decision, "Quillfeather served old prices", result={"errors": 31}).id
        lesson = agent.reflect(decision, "A long Quillfeather cache lifetime serves old prices")
        assert {(each.name, each.observed) for each in lesson.deltas} == {("errors", 31), ("hit_rate", None)}
        assert 0 < lesson.confidence_after < lesson.confidence_before
        assert lesson.write_policy == "requires_review"
        assert agent.recall(QUESTION).trace.lessons == []
        iris.approve(lesson.id)
        summary = memory.remember("Quillfeather, in short", kind="summary", scope="shop", based_on=[outcome]).id

        clock.advance(days=30)
        later = agent.recall(QUESTION, log=True)
        assert (later.trace.decisions, later.trace.lessons) == ([decision], [lesson.id])
        assert outcome in later.trace.records
        assert "prediction_missed" in [warning.code for warning in later.warnings]
        (check_first,) = [item.check_first for item in later.evidence if item.id == lesson.id]
        assert [check for check in check_first if "hit_rate" in check and check in later.text]
        assert memory.view("agent:tuner", ["blog"]).recall(QUESTION).evidence == []

        export = list(memory.export_lines())
        assert b"Quillfeather" in raw_bytes(path)
        assert set(iris.erase(ids=[decision]).erased) == {decision, outcome, lesson.id, summary}

        with refused("erased"):
            agent.decide(DECISION, prediction={"errors": 0, "hit_rate": 0.9}, confidence=0.8)
        with refused("erased"):
            memory.remember("Quillfeather, once more", kind="summary", scope="shop", based_on=[outcome])
        outages.clear()
        assert (memory.resume().pending, embedded) == (0, [])
        assert memory.import_lines(export).added == 0
        assert (ids(memory), agent.recall(QUESTION).evidence) == ([], [])
    assert b"quillfeather" not in raw_bytes(path).lower()
