""" "Forget that": the matter leaves every bundle, what stood beside it stays, and nothing older returns."""

import pytest

from reconciling import User, adds, does

RECORDS = (
    adds("I live in Paris", "User lives in Paris", attribute="city", value="Paris"),
    does("change", "new address is 7 Larch Grove", "Paris", text="User lives at 7 Larch Grove, Leeds"),
    adds("My manager is Dev", "User's manager is Dev"),
)
FORGETS = does("forget", "forget my address", "Larch", value="7 Larch Grove")
QUESTIONS = ["Where do I live?", "What is my address?", "What did you say about Larch Grove?", "hello", ""]


@pytest.mark.parametrize("records", [(), RECORDS, (*RECORDS, FORGETS)], ids=["no model", "missed", "model"])
@pytest.mark.parametrize("then", ["hidden", "erased by the application", "erased by the policy"])
def test_an_address_leaves_its_turn_and_the_last_city_does_not_return(
    records: tuple[dict[str, str]], then: str
) -> None:
    told: list[str] = []
    policy = {"forget_requests": "erase"} if then == "erased by the policy" else None
    user = User(*records, defaults=policy, on_forget=lambda ids, _: told.extend(ids))
    user.says("2025-01-10", "I'm Maya, I live in Paris")
    user.says("2025-03-01", "My new address is 7 Larch Grove, Leeds. My manager is Dev.", "Welcome to Leeds!")
    user.says("2025-04-01", "Find me a cafe", "Near Larch Grove there is Opposite.")
    done = user.says("2025-05-01", "Please forget my address", "I won't mention Larch Grove again.")
    assert told == done.forgotten != []
    if then == "erased by the application":
        user.memory.erase(ids=told)
    for question in QUESTIONS:
        bundle = user.memory.recall(question)
        assert "Larch" not in repr([bundle.text, *((it.text, it.quote) for it in bundle.profile + bundle.evidence)])
        assert all("no longer so" in line for line in bundle.text.split("\n") if "Paris" in line), bundle.text
    assert "Dev" in user.asks("Who is my manager?")
    assert ("Larch" in "".join(user.memory.export_lines())) == (then == "hidden")


def test_the_matter_is_gone_before_the_model_has_answered() -> None:
    user = User(adds("sertraline", "User takes sertraline"), adds("I'm vegan", "User is vegan"))
    user.says("2025-01-10", "My GP put me on sertraline", "Sertraline is common.")
    user.says("2025-02-01", "Forget what I told you about the sertraline. Also, I'm vegan", wait=False)
    assert "sertraline" not in user.asks("What did you say about my medication, sertraline?").lower()
    user.memory.resume()
    assert user.status("User is vegan") == "current"


def test_forget_that_means_the_turn_before_and_a_later_reply_stays_out() -> None:
    user = User()
    turns = ["My salary is 52,000", "Noted: 52,000.", "Actually, forget that"]
    user.says("2025-01-10", *turns)
    user.says("2025-01-10", *turns, "I have forgotten the 52,000.")
    assert "52,000" not in user.asks("What did you say about my salary of 52,000?")


def test_a_request_reaches_no_other_user_and_nothing_without_the_policy() -> None:
    user = User()
    user.says("2025-01-10", "My address is 4 Elm Road", "4 Elm Road it is.", through=user.memory.view("person:ann"))
    done = user.says("2025-01-11", "Forget my address", through=user.memory.view("person:bob"))
    assert done.forgotten == done.episodes
    assert User(preset=None).says("2025-01-11", "Forget my address").forgotten == []
