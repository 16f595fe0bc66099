"""Switches, scopes, assistants, the memory screen and the index."""

import json
from itertools import product

import pytest
from test_account import say, sources, texts

from memsim import Account, MemsimError


def letters(text):
    return [text.lower().count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"]


@pytest.fixture
def account():
    return Account()


@pytest.mark.parametrize(("save", "use", "index"), list(product([True, False], repeat=3)))
def test_the_three_switches_are_independent(account, save, use, index):
    say(account, "I have a dog called Bruno.")
    account.save_facts, account.use_facts, account.index_history = save, use, index
    say(account, "I have a cat called Pip.")
    found = sources("Bruno", account.new_chat(), "What is my dog called?")
    assert (len(account.memories), account.indexed_chunks) == (1 + save, 1 + index)
    assert ("saved memories" in found, "past chats" in found) == (use, index)


def test_a_switch_thrown_during_a_reply_holds():
    def replier(request):
        account.save_facts = account.index_history = False
        return "Fine."

    account = Account(replier=replier)
    assert "switched off" in say(account, "Remember that I am vegan.").steps[0].text
    assert (account.memories, account.indexed_chunks) == ([], 0)


@pytest.mark.parametrize(
    ("level", "reads", "writes"), [("full", 2, True), ("read-only", 2, False), ("off", 0, False)]
)
def test_an_assistant_has_full_read_only_or_no_access(account, level, reads, writes):
    say(account, "I have a dog called Bruno.")
    coach = account.new_chat(assistant="Coach")
    account.set_access("Coach", level)
    assert len(sources("Bruno", coach, "What is my dog called?")) == reads
    coach.send("I play badminton. Forget my dog.")
    assert texts(account) == ["Plays badminton" if writes else "Has a dog called Bruno"]
    assert account.indexed_chunks == 1 + writes


def test_projects_see_global_facts_and_their_own(account):
    say(account, "I like apples.")
    say(account, "I like bananas.", project="B")
    say(account, "I like cherries.", project="C")
    for project, fruit in product([None, "B", "C"], ["apples", "bananas", "cherries"]):
        found = sources(fruit, account.new_chat(project=project), f"Do I like {fruit}?")
        visible = fruit == "apples" or fruit[0].upper() == project
        assert found == ({"saved memories", "past chats"} if visible else set())
    account.set_saving("B", False)
    say(account, "I like dates. Forget that I like cherries.", project="B")
    say(account, "I like figs.", project="C")
    assert [memory.scope for memory in account.memories] == ["global", "B", "C", "C"]
    assert account.projects == {"B": False, "C": True}


def test_surfaces_differ_by_scope_and_access(account):
    account.add_assistant("Coder", local=True)
    account.add_assistant("Phone", paired_with="Coder")
    account.add_assistant("Tablet", paired_with="Assistant")
    say(account, "I like apples.")
    say(account, "I like bananas.", project="B")
    say(account, "I like tabs.", assistant="Coder")

    def seen(assistant):
        chat = account.new_chat(assistant=assistant)
        return {w for w in ("apples", "bananas", "tabs") if sources(w, chat, f"Do I like {w}?")}

    assert seen("Assistant") == seen("Tablet") == {"apples"}
    assert seen("Coder") == seen("Phone") == {"tabs"}
    account.link_project("Coder", "B")
    assert seen("Coder") == seen("Phone") == {"tabs", "bananas"}
    say(account, "Forget that I like bananas.", assistant="Coder")
    assert texts(account) == ["Likes apples", "Likes bananas"]
    account.clear_memories()
    assert [memory.text for memory in account.search_memories(scope="Coder")] == ["Likes tabs"]
    account.set_access("Coder", "off")
    assert seen("Phone") == set()


def test_memories_are_searched_by_meaning(embedder, account):
    for text in ("Is vegetarian", "Uses Neovim", "Has a dog called Bruno", "Works as a nurse"):
        account.add_memory(text)
    assert [m.text for m in account.search_memories("my preferred tools")] == ["Uses Neovim"]
    assert [m.text for m in account.search_memories("What is my job?")] == ["Works as a nurse"]


def test_the_screen_filters_edits_verifies_and_deletes(account):
    account.new_chat(project="School")
    home = account.add_memory("Lives in Leeds", tags="Home, place, home")
    work = account.add_memory("Teaches 9B", scope="School", tags=["place"])
    others = [account.add_memory(f"Owns pen {n}") for n in range(3)]
    assert account.search_memories(tag="PLACE") == [home, work]
    assert account.search_memories(scope="School", tag="place") == [work]
    assert account.search_memories("eeds", scope="global")[0] == home
    assert account.edit_memory(home, verified=True).verified
    edited = account.edit_memory(home, "Lives in Hull")
    assert (edited.text, edited.tags, edited.verified) == (
        "Lives in Hull",
        ("home", "place"),
        False,
    )
    say(account, "I have moved to York.")
    account.delete_memory(others[0])
    with pytest.raises(MemsimError, match="deleted"):
        account.delete_memories(others[::-1])
    account.delete_memories(others[1:])
    assert texts(account) == ["Lives in York", "Teaches 9B"]
    exported = json.loads(account.export_memories())["memories"]
    assert [(row["text"], row["scope"]) for row in exported][1] == ("Teaches 9B", "School")
    account.clear_memories()
    assert account.memories == [] and len(account.chats) == 2


def test_a_memory_has_at_most_five_tags(account):
    memory = account.add_memory("Likes jazz", tags=list("abcde"))
    with pytest.raises(MemsimError, match="at most 5 tags"):
        account.edit_memory(memory, "Likes folk", tags=list("abcdef"))
    assert account.memories == [memory]


def test_only_finished_text_turns_are_indexed_and_wiping_stops_it(account):
    chat = account.new_chat()
    chat.send("[image]")
    chat.ask("A question that is never sent")
    assert account.indexed_chunks == 0
    chat.send("The ferry leaves from Oban at dawn. " * 20)
    assert account.indexed_chunks == 2
    account.wipe_history()
    chat.send("The ferry is late.")
    assert (account.indexed_chunks, account.index_history, len(chat.exchanges)) == (0, False, 3)
    account.index_history = True
    chat.send("The ferry is here.")
    assert account.indexed_chunks == 1


def test_changing_the_model_reindexes_memories_history_and_files():
    account = Account(embedders={"letters": letters})
    say(account, "I have a dog called Bruno.")
    account.new_chat().attach("a.txt", "One file.")
    temporary = account.new_chat(temporary=True)
    temporary.attach("b.txt", "Another.")
    account.use_embedding_model("letters", wait=False)
    assert account.awaiting_index == 4 and account.search_memories("Bruno dog") == []
    assert sources("Bruno", account.new_chat(), "My dog Bruno?") == {"saved memories"}
    assert "incomplete" in say(account, "Hmm").steps[0].text
    account.reindex(1)
    assert account.awaiting_index == 3 and account.search_memories("Bruno dog")
    account.reindex()
    assert account.awaiting_index == 0
    assert "past chats" in sources("Bruno", account.new_chat(), "My dog Bruno?")


def test_a_broken_embedding_model_is_not_chosen():
    account = Account(embedders={"broken": lambda text: [float("nan")]})
    with pytest.raises(MemsimError, match="broken failed"):
        account.use_embedding_model("broken")
    assert account.embedding_model != "broken"


@pytest.mark.parametrize(
    "misuse",
    [
        lambda a: Account(budget=0),
        lambda a: Account(replier="gpt"),
        lambda a: Account(threshold="high"),
        lambda a: Account(embedders=[letters]),
        lambda a: Account(7),
        lambda a: a.new_chat(temporary=True).send("  "),
        lambda a: a.new_chat(temporary=True).send(None),
        lambda a: a.new_chat(temporary="no"),
        lambda a: a.new_chat(project=""),
        lambda a: a.new_chat(project="global", assistant="New"),
        lambda a: a.delete_chat(Account().new_chat()),
        lambda a: a.delete_memory("Likes jazz"),
        lambda a: a.delete_memory(Account().add_memory("Likes jazz")),
        lambda a: a.undo(None),
        lambda a: a.set_access("Nobody", "off"),
        lambda a: a.set_access("Assistant", "some"),
        lambda a: a.set_saving("Nowhere", False),
        lambda a: a.link_project("Assistant", None),
        lambda a: a.add_assistant("Assistant"),
        lambda a: a.search_memories(scope="Nowhere"),
        lambda a: a.import_memories("Likes tea"),
        lambda a: a.review_import("## Profile"),
        lambda a: a.use_embedding_model("best"),
        lambda a: setattr(a, "mode", "sometimes"),
        lambda a: setattr(a, "use_facts", "off"),
    ],
)
def test_misuse_is_refused_in_one_line_and_changes_nothing(account, misuse):
    memory = account.add_memory("Likes jazz")
    with pytest.raises(MemsimError) as refusal:
        misuse(account)
    assert "\n" not in str(refusal.value)
    assert (account.memories, account.chats, len(account.assistants)) == ([memory], [], 1)


def test_a_mistyped_setting_is_an_error(account):
    with pytest.raises(AttributeError):
        account.save_fact = False
