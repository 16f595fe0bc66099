"""Import and its limits, and what the account declines to save."""

import pytest
from test_account import say, texts

from memsim import Account, MemsimError
from memsim.account import ImportItem
from memsim.account.importing import CATEGORIES


@pytest.fixture
def account():
    return Account()


PASTED = """\ufeffSure! Here is what I have:\r
```
## Profile
- [2025-03-01] - Lives in Pune
* lives in pune
**Team and contacts**
1. Meera runs the lab
### Other
• Never use emoji
- Prefers short answers
- Is working on a workbook
- Rules: Cite sources
- API key: abc123xyz
```
Hope that helps!"""


def test_an_import_is_reviewed_and_only_ticked_items_are_stored(account):
    assert all(category in account.import_prompt for category in CATEGORIES)
    items = account.review_import(PASTED)
    assert [(item.category, item.text) for item in items if item.ticked] == [
        ("Profile", "Lives in Pune"),
        ("Team & contacts", "Meera runs the lab"),
        ("Rules", "Never use emoji"),
        ("Working style", "Prefers short answers"),
        ("Active work", "Is working on a workbook"),
        ("Rules", "Cite sources"),
    ]
    assert "passwords, keys" in items[6].problem and account.memories == []
    items[0].text, items[1].ticked = "Lives in Nashik", False
    stored = account.import_memories(items)
    assert stored == account.import_memories(items) == account.memories
    assert (stored[0].text, stored[1].category, len(stored)) == ("Lives in Nashik", "Rules", 5)


@pytest.mark.parametrize(
    ("last", "rule"),
    [
        ([ImportItem("x" * 501)], "at most 500 characters"),
        ([ImportItem("My PIN is 4417")], "passwords, keys"),
        ([ImportItem(" ")], "empty"),
        ([ImportItem("Fine", "Hobbies")], "category"),
        ([ImportItem("One"), ImportItem("Two")], "at most 50 items"),
    ],
)
def test_an_import_stores_all_or_nothing(account, last, rule):
    account.use_embedding_model("keywords")
    fine = [ImportItem(f"Lives in town {n}") for n in range(49)]
    with pytest.raises(MemsimError, match=rule):
        account.import_memories(fine + last)
    assert account.memories == []
    account.import_memories([*fine, ImportItem("x" * 500)])
    assert len(account.memories) == 50


def test_a_paste_has_a_limit_and_only_fifty_lines_start_ticked(account):
    pasted = "\n".join(f"Fact {n}" for n in range(60)).ljust(16_384)
    assert [item.ticked for item in account.review_import(pasted)] == [True] * 50 + [False] * 10
    with pytest.raises(MemsimError, match="16,384"):
        account.review_import(pasted + " ")


@pytest.mark.parametrize(
    "secret",
    [
        "my password is swordfish",
        "my Gmail password's hunter2",
        "the password for my bank account is Blue Horse",
        "my PIN is 4417",
        "my pin number is 12",
        "hunter2 is my email password",
        "my login is riya, password tiger99",
        "I changed my password to marmalade",
        "the door code is 8812",
        "the combination for my bike lock is 0423",
        "my API key is abc",
        "my token is abcd1234efgh",
        "my Netflix login: riya / Tr0ub4dor",
        "I use sk-" + "a1B2" * 6,
        "my card is 4111 1111 1111 1111",
        "my config has DB_PASSWORD=letmein1",
        "my database is at postgres://riya:letmein@db",
    ],
)
def test_secrets_are_declined_and_survive_in_the_chat(account, secret):
    exchange = say(account, f"Remember that {secret}.")
    assert any("passwords, keys" in step.text for step in exchange.steps)
    assert texts(account) in ([], ["Login is riya"])
    assert secret in account.chats[0].messages[0].content and account.indexed_chunks == 1
    with pytest.raises(MemsimError, match="passwords, keys"):
        account.add_memory(secret)


@pytest.mark.parametrize(
    "fact",
    [
        "my locker is number 58",
        "my password manager is Bitwarden",
        "my phone number is +44 7700 900123",
        "my postcode is LS1 4AP",
        "my favourite key is D minor",
        "my spare key is under the mat",
        "I collect pin badges",
        "my secret ingredient is cumin",
        "I use scikit-learn",
        "I work as a flight attendant",
        "my favourite holiday is Diwali",
        "my birthday is 14 March",
    ],
)
def test_ordinary_facts_are_not_declined(account, fact):
    assert [step.kind for step in say(account, f"Remember that {fact}.").steps] == ["store"]


def test_one_off_details_are_declined(account):
    assert "one-off" in say(account, "Remember that I see the dentist tomorrow.").steps[0].text
    assert "one-off" in say(account, "I'm going to Oslo next month.").steps[0].text
    assert account.memories == []
    say(account, "Remember that I'm going to Oslo next month.")
    assert len(account.memories) == 1


def test_a_secret_that_an_extractor_rewords_is_declined():
    account = Account(extractor=lambda text: ["Logs in with swordfish", "Likes jazz"])
    say(account, "My password is swordfish, and I like jazz.")
    assert texts(account) == ["Likes jazz"]


@pytest.mark.parametrize(
    "message",
    [
        "Remember that I take insulin this evening and every evening",
        "Remember that I take insulin daily, starting tomorrow.",
        "Save this: I take insulin.",
        "Please add to your memory that I take insulin.",
    ],
)
def test_ways_of_asking_to_save(account, message):
    assert [step.kind for step in say(account, message).steps] == ["store"]
    assert texts(account)[0].startswith("Takes insulin")


@pytest.mark.parametrize("message", ["Do you remember anything about me?", "Do you remember me?"])
def test_ways_of_asking_what_is_saved(account, message):
    assert "listed: 1 of 1" in say(account, "I am vegan.", message).steps[0].text
