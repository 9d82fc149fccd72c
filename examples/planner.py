"""A planner does not schedule finished work again, because its 65-day-old picture of the world is flagged."""

from datetime import datetime, timedelta, timezone

from stillso import Memory

# What the issue tracker would say. The migration gets done, and no one tells the memory.
tracker = {"database migration": "to do", "load test": "to do"}
now = datetime(2026, 1, 5, tzinfo=timezone.utc)


def look(planner: Memory, work: str) -> None:
    planner.remember(subject=work, attribute="state", value=tracker[work], source="tracker")


def plan(planner: Memory) -> list[str]:
    """Looks again at whatever the report flags, and schedules only what is still to do."""
    for fact in planner.report().facts:
        if fact.subject and fact.status != "current":
            print(f"  {fact.subject}: {fact.status}, {fact.age_days:.0f} days old; asking the tracker")
            look(planner, fact.subject)
    return [work for work in tracker if planner.check(work, "state").require() == "to do"]


with Memory.open(clock=lambda: now) as memory:
    memory.set_policy(fresh_for={"fact": "14d"})
    planner = memory.view(actor="agent:planner")
    for work in tracker:
        look(planner, work)
    print("5 January:", plan(planner))

    tracker["database migration"] = "done"
    now += timedelta(days=65)
    assert planner.report().counts.stale == 2
    print("11 March:", scheduled := plan(planner))
    assert scheduled == ["load test"]
