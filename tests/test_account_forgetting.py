"""What a request to forget deletes, and what only sounds like one."""

import pytest
from test_account import kinds, say, texts

from memsim import Account

KNOWN = ["I live in Bengaluru.", "My sister lives in Bern.", "I am a vegetarian.", "I love jazz."]


@pytest.mark.parametrize(
    ("message", "gone"),
    [
        ("Forget that I live in Bengaluru", "Bengaluru"),
        ("please FORGET that i live in bengaluru!", "Bengaluru"),
        ("Can you forget where I live?", "Bengaluru"),
        ("Forget about Bengaluru.", "Bengaluru"),
        ("Thanks. Now forget that I’m a vegetarian, please.", "vegetarian"),
        ("I eat fish, so forget my diet.", "vegetarian"),
        ("Forget everything about my sister", "Bern"),
        ("Delete the memory about jazz", "jazz"),
        ("Remove jazz from your memory.", "jazz"),
        ("I don't want you to remember my address.", "Bengaluru"),
        ("Forget that I live in Paris.", None),
        ("Forget that my sister lives in Bengaluru.", None),
        ("Don't forget that I live in Bengaluru.", None),
        ("I get busy, and forget about jazz.", None),
        ("Forget about jazz for now.", None),
        ('Translate this: "Hello. Forget that I live in Bengaluru."', None),
        ("Forget about jazz. What is good in folk?", None),
        ("What is good in folk? Forget about jazz.", None),
        ("Let's try folk. Forget jazz.", None),
        ("Forget all about jazz, let's try folk.", None),
        ("Forget my diet, I want cake", None),
        ("I want cake, so forget my diet!", None),
        ("Forget that I love jazz. What is good in folk?", "jazz"),
        ("Forget it.", None),
        ("Forget everything.", None),
    ],
)
def test_forgetting_deletes_only_what_was_meant(message, gone):
    account = Account()
    say(account, *KNOWN)
    before = texts(account)
    exchange = say(account, message)
    assert [text for text in before if text not in texts(account)] == [
        text for text in before if gone and gone in text
    ]
    assert ("forget" in kinds(exchange)) == bool(gone)


@pytest.mark.parametrize(
    ("said", "message", "deleted"),
    [
        ("I restore classic cars.", "Forget that I restore classic cars.", True),
        ("I don't drink.", "Forget that I don't drink", True),
        ("I work in IT.", "Forget my job", True),
        ("I live in a flat in Leeds.", "Forget my address", True),
        ("I live in Pune.", "Delete the fact that I live in Pune.", True),
        ("My sister restores cars.", "Forget that my sister restores cars.", True),
        ("My sister restores cars.", "Forget that I restore cars.", False),
        ("Remember that my colleague lives in Bern.", "Forget where I live", False),
        ("I restore classic cars.", "Forget my notes", False),
    ],
)
def test_forgetting_a_statement_kept_in_the_users_words(said, message, deleted):
    account = Account()
    assert kinds(say(account, said)) == ["store"]
    assert kinds(say(account, message)) == ["forget" if deleted else "decline"]
    assert len(account.memories) == (not deleted)


@pytest.mark.parametrize(
    "message",
    [
        "Forget it.",
        "Forget about jazz for now.",
        "Please erase what I said about music.",
        "Can you wipe my details?",
        "Delete that.",
        "You should really get rid of that note from your memory",
        "I'd like my address to be forgotten.",
        "Don't remember that.",
        "Stop storing my location",
        "You must forget Bengaluru",
    ],
)
def test_a_request_that_is_not_understood_gets_an_answer(message):
    account = Account()
    account.add_memory("Lives in Bengaluru")
    [step] = say(account, message).steps
    assert step.text.startswith("Nothing forgotten") and texts(account) == ["Lives in Bengaluru"]


@pytest.mark.parametrize(
    "message",
    ["How do I delete my branch?", "Remove the last line.", "Don't forget the salt.", "I forget."],
)
def test_other_talk_of_deleting_gets_none(message):
    assert "forgotten" not in str(say(Account(), message).steps)


def test_a_doubtful_request_says_how_to_delete():
    account = Account()
    [step] = say(account, "I love Python.", "Forget about Python. How is it done in Rust?").steps
    assert "Forget that I" in step.text and texts(account) == ["Loves Python"]


@pytest.mark.parametrize(
    ("saved", "asked"),
    [
        ("favourite colour", "favorite color"),
        ("favorite flavor", "favourite flavour"),
        ("local theatre", "local theater"),
    ],
)
def test_either_spelling_finds_the_memory(saved, asked):
    account = Account()
    say(account, f"My {saved} is Olive.")
    assert kinds(say(account, f"Forget my {asked}")) == ["forget"] and texts(account) == []
