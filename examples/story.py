"""What an agent is told as the facts change: first of plain sentences, then of one keyed fact, March to October."""

from datetime import datetime, timezone
from textwrap import indent

from stillso import Memory

KEY = ("payments", "write path")
QUESTION = "why do payments writes duplicate?"


class Calendar:
    """The story's clock."""

    today = datetime(2026, 1, 10, tzinfo=timezone.utc)

    def turn_to(self, month: int, day: int, event: str) -> None:
        self.today = self.today.replace(month=month, day=day)
        print(f"\n== {day} {self.today:%B}. {event}\n")


def ask(agent: Memory, expected: str) -> None:
    """Prints what the agent's code and its prompt would get."""
    checked = agent.check(*KEY)
    print(f"check{KEY} -> status {checked.status!r}, value {checked.value!r}")
    print(f"recall({QUESTION!r}) ->")
    print(indent(agent.recall(QUESTION, budget=800).text, "    "))
    assert checked.status == expected


def plain_sentences(calendar: Calendar) -> None:
    with Memory.open(clock=lambda: calendar.today) as memory:
        calendar.turn_to(1, 10, 'A user says "I live in Paris".')
        paris = memory.remember("I live in Paris")
        print(memory.recall("where do I live?").text)

        calendar.turn_to(2, 20, 'They say "I moved to Berlin last week". Their words are all that the memory gets.')
        berlin = memory.remember("I moved to Berlin last week")
        print("It may change:", [earlier.text for earlier in berlin.may_change])
        print(memory.recall("where do I live?").text)
        print(memory.why(paris.id, query="where do I live?").message)
        assert memory.inspect(paris.id).changed_by == [berlin.id]


def keyed_fact(calendar: Calendar) -> None:
    with Memory.open(clock=lambda: calendar.today) as memory:
        iris = memory.view(actor="person:iris")
        agent = memory.view(actor="agent:oncall")

        def tell(path: str, since: str) -> None:
            text = f"Payments writes use path {path}"
            print(iris.remember(text, subject=KEY[0], attribute=KEY[1], value=path, valid_from=since).message)

        calendar.turn_to(3, 2, "Iris says that payments writes use path B.")
        tell("B", since="2026-03-01")
        ask(agent, "current")

        calendar.turn_to(6, 15, "The service moves to path C, and no one tells the memory. B has gone unconfirmed.")
        ask(agent, "stale")

        calendar.turn_to(10, 12, "An incident. The agent gets B as last known, not as the present, so it asks Iris.")
        ask(agent, "stale")

        calendar.turn_to(10, 13, "Iris answers: it has been path C since June.")
        tell("C", since="2026-06-15")
        ask(agent, "current")

        calendar.turn_to(10, 14, "For the post-mortem, the history is all there.")
        print("True in April:", memory.check(*KEY, valid_at="2026-04-01").value)
        print("True in July:", memory.check(*KEY, valid_at="2026-07-01").value)
        then = memory.check(*KEY, known_at="2026-07-01")
        print(f"Known in July: {then.candidates[0].value}, {then.status}")


def main() -> None:
    calendar = Calendar()
    plain_sentences(calendar)
    print("\nThat was a guess from the wording. A key makes a change certain, and gives your code a value to check.")
    keyed_fact(calendar)


if __name__ == "__main__":
    main()
