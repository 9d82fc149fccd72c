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


@pytest.mark.parametrize(
    "said",
    [
        "I'm allergic to peanuts and my address is 7 Larch Grove",
        "My address is 7 Larch Grove, Leeds, and I'm allergic to peanuts.",
        "I'm allergic to peanuts, but I live at 7 Larch Grove",
    ],
)
def test_the_other_clause_of_a_sentence_stays(said: str) -> None:
    user = User()
    user.says("2025-01-10", said)
    user.says("2025-01-11", "Please forget my address")
    text = user.asks("What do you know about me, my address and Larch Grove?")
    assert "I'm allergic to peanuts." in text
    assert "Larch" not in text


def test_an_email_address_goes_only_when_it_is_named() -> None:
    user = User()
    user.says("2025-01-10", "My address is 7 Larch Grove.", "Noted.", "My email address is maya@example.org")
    user.says("2025-01-11", "Please forget my address")
    assert "maya@example.org" in user.asks("my address")
    assert "Larch" not in user.asks("my address")
    user.says("2025-01-12", "Forget my email address")
    assert "maya@example.org" not in user.asks("my address")


def test_a_request_that_did_nothing_says_so() -> None:
    user = User()
    user.says("2025-01-10", "My address is 7 Larch Grove.")
    assert "matched no earlier record" in user.says("2025-01-11", "pls forget my adress", "Done.").message
    user.memory.set_policy(forget_requests="ignore")
    assert "was not honoured" in user.says("2025-01-12", "Forget my address").message
    user.memory.set_policy(forget_requests="hide")
    assert "A request" not in user.says("2025-01-13", "Please forget my address").message
