"""An operations agent sees that a threshold has drifted, takes care until its owner rules, then follows the ruling."""

from stillso import Memory

KEY = ("checkout", "paging threshold in ms")


def should_page(agent: Memory, latency_ms: int) -> bool:
    """Uses the threshold if it is beyond doubt. Otherwise it takes the strictest candidate, and says so."""
    checked = agent.check(*KEY)
    thresholds = [checked.require()] if checked.status == "current" else [each.value for each in checked.candidates]
    page = any(latency_ms > float(str(threshold)) for threshold in thresholds)
    print(f"  {latency_ms} ms against {thresholds} ({checked.status}): {'page' if page else 'stay quiet'}")
    return page


with Memory.open() as memory:
    memory.set_policy(scope="ops", owners=["person:iris"])
    iris = memory.view(actor="person:iris", scopes=["ops"])
    agent = memory.view(actor="agent:monitor", scopes=["ops"])

    print("Iris, who owns the rule, sets the threshold.")
    iris.remember(subject=KEY[0], attribute=KEY[1], value=500)
    assert should_page(agent, 650)

    print("The agent reads 800 in the deployed configuration. It may report that, but not decide it.")
    seen = agent.remember(subject=KEY[0], attribute=KEY[1], value=800, source="alerts.yaml")
    assert (seen.effect, agent.check(*KEY).status) == ("proposed", "challenged")
    assert should_page(agent, 650)

    (item,) = iris.inbox().items
    print(f"Iris finds one item in her inbox, and approves it: {item.diff.sentence}")
    iris.approve(seen.id, version=item.version, reason="Raised after the move to the new region")
    assert not should_page(agent, 650)
    assert should_page(agent, 900)

    print(f"Next year's owner can ask why: {memory.inspect(seen.id).message}")
