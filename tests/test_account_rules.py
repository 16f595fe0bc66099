"""Import and its limits, and what the account declines to save."""

from pathlib import Path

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


def described(account):
    saved = (m for scope in account.scopes for m in account.search_memories(scope=scope))
    return [(m.text, m.scope, m.tags, m.category, m.verified) for m in saved]


def test_an_export_makes_the_round_trip(account):
    account.add_assistant("Coder", local=True)
    account.add_memory("Prefers tabs", scope="Coder")
    account.add_memory("Teaches 9B", scope=account.add_project("School"), tags=["work"])
    account.edit_memory(*account.import_memories([ImportItem("No emoji", "Rules")]), verified=True)
    say(account, "I live in Leeds.", "Remember that I take insulin.", "I restore classic cars.")
    before = described(account)
    account.import_memories(account.review_import(account.export_memories()))
    assert described(account) == before
    other = Account()
    for pasted in (account.export_memories(), f"\ufeff```json\n{account.export_memories()}\n```"):
        other.import_memories(other.review_import(pasted))
        assert described(other) == described(account) and other.projects == {"School": True}
    say(other, "I have moved to York.")
    assert "Leeds" not in str(texts(other))


def test_an_export_of_the_first_release_is_imported(account):
    export = (Path(__file__).parent / "fixtures" / "memories_v1.json").read_text(encoding="utf-8")
    account.import_memories(account.review_import(export))
    assert described(account)[1] == ("Is vegetarian", "global", ("food",), None, True)
    assert len(account.memories) == 9 and account.memories[-1].scope == "School"


@pytest.mark.parametrize(
    "pasted",
    [
        '{"version": 1, "memories": [{"text": "Likes',
        '{"version": 2, "memories": []}',
        '{"version": 1, "memories": [{"text": 7}]}',
        '["Likes tea",\n "Likes jazz"]',
    ],
)
def test_other_json_is_refused_and_not_read_as_lines(account, pasted):
    with pytest.raises(MemsimError, match="memories.json"):
        account.review_import(pasted)


@pytest.mark.parametrize("mode", ["always", "tool"])
@pytest.mark.parametrize("history", [True, False])
def test_with_facts_off_it_says_why_none_is_listed(account, mode, history):
    say(account, "I am vegan.")
    account.use_facts, account.mode, account.index_history = False, mode, history
    steps = str(say(account, "What do you remember about me?").steps)
    assert "using facts is switched off" in steps and "0 of 0" not in steps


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


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("I use swordfish for my password", "passwords"),
        ("I always pick swordfish when a site wants a password", "passwords"),
        ("We're off to Goa for a week in January!", "one-off"),
        ("I have a holiday in Spain next year.", "one-off"),
        ("Don't save this: I have diabetes.", "you asked"),
    ],
)
def test_the_users_own_words_meet_the_same_rules(account, message, reason):
    assert reason in str(say(account, message).steps) and account.memories == []


@pytest.mark.parametrize(
    ("written", "correction"),
    [
        ("Loves jazz", "I hate jazz."),
        ("Allergic to peanuts", "I am not allergic to peanuts."),
        ("Locker is number 58", "My locker is number 9."),
        ("I live in Leeds", "I have moved to York."),
    ],
)
def test_a_correction_replaces_a_memory_that_the_user_wrote(account, written, correction):
    account.add_memory(written)
    assert [step.kind for step in say(account, correction).steps] == ["update"]


def test_a_statement_without_a_key_replaces_nothing(account):
    say(account, "I work as a nurse.", "I'm a rubbish cook.", "I work in IT.", "I work in IT.")
    assert texts(account) == ["Works as a nurse", "I'm a rubbish cook", "I work in IT"]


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
    assert texts(account)[0].startswith(("Takes insulin", "I take insulin "))


@pytest.mark.parametrize("message", ["Do you remember anything about me?", "Do you remember me?"])
def test_ways_of_asking_what_is_saved(account, message):
    assert "listed: 1 of 1" in say(account, "I am vegan.", message).steps[0].text
