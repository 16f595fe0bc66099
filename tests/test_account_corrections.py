"""A correction ends every memory that it contradicts, and the chat says when it did not."""

import pytest
from test_account import kinds, say, texts

from memsim import Account


@pytest.fixture
def account():
    made = Account()
    made.use_embedding_model("keywords")
    return made


def bring(account, line):
    account.import_memories(account.review_import(line))


@pytest.mark.parametrize(
    "imported",
    ["Lives in Paris", "The user lives in Paris.", "Based in Paris", "Lives in a flat in Paris"],
)
def test_a_move_ends_the_typed_home_and_the_imported_one(account, imported):
    say(account, "I live in Hull.")
    bring(account, imported)
    account.add_memory("Lives in Bern")
    say(account, "I have moved to Rome.")
    assert texts(account) == ["Lives in Rome"]


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ("I live in Hull.", ["Lives in Hull"]),
        ("I live in Paris.", ["Lives in Paris"]),
        ("I don't live in Hull.", ["Does not live in Hull", "Lives in Paris"]),
        ("I don't live in Paris.", ["Lives in Hull", "Does not live in Paris"]),
    ],
)
def test_either_of_two_homes_can_be_confirmed_or_denied(account, said, left):
    say(account, "I live in Hull.")
    bring(account, "Lives in Paris")
    say(account, said)
    assert texts(account) == left


@pytest.mark.parametrize("order", [list, reversed])
def test_each_memory_that_a_correction_ended_can_be_brought_back(account, order):
    say(account, "I live in Hull.")
    bring(account, "Lives in Paris")
    for step in order(say(account, "I have moved to Rome.").steps):
        account.undo(step)
    found = {(memory.text, memory.origin) for memory in account.memories}
    assert found == {("Lives in Hull", "unasked"), ("Lives in Paris", "imported")}
    say(account, "I live in York now.")
    assert texts(account) == ["Lives in York"]


def test_a_slip_is_mended_in_the_chat_where_it_was_made(account):
    chat = account.new_chat()
    chat.send("I live in Manchester.")
    say(account, "I support Leeds.")
    chat.send("Sorry, I meant Liverpool, not Manchester.")
    assert texts(account) == ["Lives in Liverpool", "I support Leeds"]


@pytest.mark.parametrize(
    ("said", "where", "steps"),
    [
        ("Hypothetically, I live in Oslo.", {}, ["decline"]),
        ("Can you find a vet? I live in Ely.", {}, ["store", "notice"]),
        ("I have moved to Rome.", {"project": "Novel"}, ["notice", "store"]),
    ],
)
def test_the_chat_says_when_a_rival_memory_was_kept(account, said, where, steps):
    say(account, "I live in Hull.")
    assert kinds(say(account, said, **where)) == steps
    assert "Lives in Hull" in texts(account)
