"""Chatting with an account: the layers of a request, saving, recalling and forgetting."""

import pytest

import memsim
from memsim import Account, MemsimError
from memsim.account.chat import PLACEHOLDER


@pytest.fixture(params=["keywords", "meaning"])
def account(request):
    if request.param == "meaning":
        request.getfixturevalue("embedder")
    made = Account()
    if request.param == "keywords":
        made.use_embedding_model("keywords")
    return made


def texts(account):
    return [memory.text for memory in account.memories]


def say(account, *messages, **where):
    return [account.new_chat(**where).send(message) for message in messages][-1]


def sources(word, chat, question):
    """The layers in which `word` would be sent."""
    return {e.part for e in chat.ask(question).entries[:-1] if word in e.message.content}


def kinds(exchange):
    return [step.kind for step in exchange.steps]


@pytest.mark.slow
def test_a_request_is_layered_in_order(account):
    account.instructions = "Be brief."
    say(account, "I have a dog called Bruno.")
    chat = account.new_chat()
    chat.attach("vet.txt", "Next jab in May.")
    chat.send("Hello")
    request = chat.send("What should I feed my dog?").request
    layers = ["rules", "instructions", "saved memories", "past chats", "files", "current chat"]
    assert isinstance(request, memsim.Request)
    assert list(request.parts) == [*layers, "question"]
    assert request.messages[-1] == {"role": "user", "content": "What should I feed my dog?"}
    sent = map(memsim.Message.from_dict, request.messages)
    assert request.size == memsim.get_tokenizer().request_size(sent)


def test_facts_are_saved_asked_or_unasked_and_the_chat_shows_it(account):
    asked, unasked = say(account, "Remember that I am a vegetarian."), say(account, "I play chess")
    assert [step.text for step in asked.steps] == ["Memory updated: Is vegetarian"]
    assert kinds(unasked) == ["store"]
    assert [memory.origin for memory in account.memories] == ["asked", "unasked"]
    assert "saved memories" in sources("vegetarian", account.new_chat(), "Suggest a recipe.")


def test_repeating_a_fact_stores_it_once(account):
    say(account, "My cat is called Pip.", "My cat is called Pip.", "my cat is called pip")
    assert len(account.memories) == 1
    assert kinds(say(account, "Remember that my cat is called Pip.")) == ["notice"]


@pytest.mark.parametrize(
    "remark",
    [
        "I'm planning a trip to Goa in December.",
        "I am going to Goa next month.",
        "My trip to Goa is next week.",
        "Help me plan a trip to Goa",
    ],
)
def test_past_chats_are_recalled_selectively(embedder, remark):
    account = Account()
    say(account, remark)
    assert account.embedding_model == "minilm"
    assert sources("Goa", account.new_chat(), "What should I pack for the trip?") == {"past chats"}
    assert not sources("Goa", account.new_chat(), "What should I cook for dinner?")


def test_a_given_threshold_takes_the_place_of_the_models_own(embedder):
    for threshold, found in [(None, set()), (0, {"past chats"})]:
        account = Account(threshold=threshold)
        say(account, "I'm planning a trip to Goa in December.")
        assert sources("Goa", account.new_chat(), "What should I pack?") == found


def test_without_the_model_recall_is_by_keyword(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMSIM_CACHE", str(tmp_path))
    account = Account(tokenizer="words")
    say(account, "I'm planning a trip to Goa in December.")
    assert account.embedding_model == "keywords"
    assert sources("Goa", account.new_chat(), "What do I pack for the trip?") == {"past chats"}
    assert not sources("Goa", account.new_chat(), "What should I pack?")
    assert not list(tmp_path.iterdir())


def test_chat_never_changes_the_custom_instructions(account):
    account.instructions = "Always answer in French."
    say(account, "Remember that I prefer English.", "Forget that you always answer in French.")
    account.clear_memories()
    assert account.instructions == "Always answer in French."


def test_it_lists_what_it_remembers_and_a_move_replaces_the_home(account):
    say(account, "I live in Bengaluru.", "My sister lives in Bern.", "I have moved to Pune.")
    assert texts(account) == ["Lives in Pune", "Sister lives in Bern"]
    reply = say(account, "What do you remember about me?").reply
    assert "Pune" in reply and "Bern" in reply and "Bengaluru" not in reply
    assert sources("Bengaluru", account.new_chat(), "Where do I live?") == {"past chats"}


def test_a_request_to_forget_is_neither_saved_nor_indexed(account):
    account.add_memory("Lives in Bengaluru")
    say(account, "Forget that I live in Bengaluru, I have moved to Pune.")
    assert texts(account) == ["Lives in Pune"]
    assert not sources("Bengaluru", account.new_chat(), "Do I live in Bengaluru?")


def test_deleting_a_chat_keeps_its_memories(account):
    chat = account.new_chat()
    chat.send("Remember that I am a vegetarian.")
    account.delete_chat(chat)
    assert account.chats == []
    assert sources("vegetarian", account.new_chat(), "Am I vegetarian?") == {"saved memories"}
    for use in (lambda: chat.send("Hello"), lambda: account.delete_chat(chat)):
        with pytest.raises(MemsimError, match="deleted"):
            use()


def test_a_deleted_memory_returns_only_from_history_which_is_named(account):
    say(account, "My locker is number 58.")
    assert account.search_memories("locker")
    account.delete_memory(account.memories[0])
    assert account.memories == account.search_memories("locker") == []
    exchange = say(account, "Which locker is mine?")
    assert "Past chat: The user said: My locker is number 58." in exchange.reply
    assert "saved memories" not in exchange.request.parts
    account.delete_chat(account.chats[0])
    assert not sources("58", account.new_chat(), "Which locker is mine?")


def test_the_readout_is_labelled_and_stays_out_of_the_transcript(account):
    account.add_memory("Has a parrot called Zazu")
    chat = account.new_chat()
    exchange = chat.send("Hello there")
    assert exchange.reply.startswith("Not a model's reply") and "Zazu" in exchange.reply
    assert not exchange.from_model and chat.messages[1].content == PLACEHOLDER
    account.clear_memories()
    assert not sources("Zazu", chat, "My parrot?") | sources("Zazu", account.new_chat(), "Parrot?")


def test_a_temporary_chat_uses_nothing_and_leaves_nothing(account):
    say(account, "I am a vegetarian.")
    before = account.memories, account.chats, account.indexed_chunks, account.projects
    chat = account.new_chat(temporary=True, project="Secret")
    exchange = chat.send("Remember that I am allergic to peanuts. Forget that I am a vegetarian.")
    assert list(exchange.request.parts) == ["rules", "question"]
    assert all("temporary chat" in step.text for step in exchange.steps)
    assert sources("peanuts", chat, "What did I say?") == {"current chat"}
    assert (account.memories, account.chats, account.indexed_chunks, account.projects) == before


def test_it_fails_by_stale_notes_missed_details_and_unwanted_notes(account):
    say(account, "I work at Lakeview School.", "Handed in the keys at Lakeview today.")
    say(account, "Those prawns gave me hives.", "I love Mondays. Honestly, who doesn't?")
    assert texts(account) == ["Works at Lakeview School", "Loves Mondays"]


def test_in_tool_mode_each_call_is_a_step_and_no_search_is_a_miss(account):
    account.mode = "tool"
    assert say(account, "I live in Leeds.").steps[0].text.startswith("Tool call, store")
    assert kinds(say(account, "I have moved to York.", "I am vegan.", "I am vegetarian.")) == [
        "update"
    ]
    missed = say(account, "Suggest a dinner recipe.")
    assert kinds(missed) == [] and list(missed.request.parts) == ["rules", "question"]
    found = say(account, "Suggest a dinner recipe that suits my diet.")
    assert kinds(found) == ["search"]
    assert "Saved memory: Is vegetarian" in found.reply and "York" not in found.reply


def test_the_search_rule_can_be_swapped():
    account = Account(should_search=lambda message: message.endswith("!"))
    account.mode = "tool"
    assert [kinds(say(account, text)) for text in ("My name?", "Hi!")] == [[], ["search"]]


@pytest.mark.slow
@pytest.mark.parametrize("tokenizer", ["words", None])
def test_memories_all_go_in_while_they_fit_and_then_by_relevance(tokenizer):
    account = Account(budget=200, reserve=20, tokenizer=tokenizer)
    account.add_memory("Allergic to sesame")
    chat = account.new_chat()
    assert sources("sesame", chat, "Which box has pens?") == {"saved memories"}
    for n in range(60):
        account.add_memory(f"Box {n} holds {7 * n} pens")
    assert not sources("sesame", chat, "Which box has pens?")
    for _ in range(15):
        request = chat.send("Am I allergic to anything at all, do you think?").request
        assert request.size <= 180 and "Allergic to sesame" in str(request)
    with pytest.raises(MemsimError, match="budget is 200"):
        chat.send("word " * 200)
    assert len(chat.exchanges) == 15


def test_an_add_or_an_update_can_be_undone(account):
    chat = account.new_chat()
    (added,) = chat.send("I live in Leeds.").steps
    account.edit_memory(account.memories[0], tags=["home"], verified=True)
    (updated,) = chat.send("I have moved to York.").steps
    assert not account.memories[0].verified
    with pytest.raises(MemsimError, match="changed since"):
        account.undo(added)
    account.undo(updated)
    (memory,) = account.memories
    assert (memory.text, memory.tags, memory.verified) == ("Lives in Leeds", ("home",), True)
    assert account.search_memories("Leeds") == [memory]
    assert [e.steps[0].can_undo for e in chat.exchanges] == [True, False]
    account.undo(added)
    assert account.memories == []
    with pytest.raises(MemsimError, match="nothing to undo"):
        account.undo(updated)


@pytest.mark.slow
def test_a_file_serves_only_its_chat_and_is_no_memory(account):
    chat = account.new_chat()
    filler = " ".join(f"Shelf {n} holds some old magazines." for n in range(400))
    chat.attach("notes.txt", f"{filler}\nI am a vegan. The boiler is serviced by Quigley.")
    assert sources("Quigley", chat, "Who services the boiler?") == {"files"}
    assert not sources("Quigley", account.new_chat(), "Who services the boiler?")
    assert (chat.files, account.memories, account.indexed_chunks) == (["notes.txt"], [], 0)


def test_searching_titles_is_not_recall(account):
    chat = account.new_chat("100% Holiday_plans")
    chat.send("The ferry leaves from Oban.")
    assert account.search_titles("% holiday_") == [chat] and account.search_titles("Oban") == []
    assert sources("Oban", account.new_chat(), "Where is the ferry from?") == {"past chats"}
    chat.rename("Scotland")
    assert account.search_titles("scot") == [chat]


def test_a_real_reply_is_kept_and_can_carry_a_deleted_fact():
    account = Account(replier=lambda request: f"Noted: {request.messages[1]['content']}")
    account.add_memory("Has a parrot called Zazu")
    exchange = say(account, "Hello")
    assert exchange.from_model and account.chats[0].messages[1].content == exchange.reply
    account.clear_memories()
    assert sources("Zazu", account.new_chat(), "What is my parrot called?") == {"past chats"}


@pytest.mark.parametrize(
    "broken",
    [
        {"replier": lambda request: 1 / 0},
        {"replier": lambda request: " "},
        {"replier": lambda request: None},
        {"extractor": lambda text: 1 / 0},
        {"extractor": lambda text: 7},
    ],
)
def test_a_failing_model_stores_no_half_turn(broken):
    account = Account(**broken)
    account.add_memory("Likes jazz")
    chat = account.new_chat()
    with pytest.raises(MemsimError, match="(?i)nothing was stored"):
        chat.send("Forget that I like jazz. I live in Leeds.")
    assert (chat.messages, texts(account), account.indexed_chunks) == ([], ["Likes jazz"], 0)


def test_awkward_text_stays_text(account):
    awkward = "Robert'); DROP TABLE memories;-- <|endoftext|> \0 \ud800 नमस्ते 🙂"
    chat = account.new_chat(project="'; --", assistant='"')
    chat.send(awkward)
    assert chat.messages[0].content == awkward.replace("\ud800", "\ufffd")
    assert account.add_memory(awkward) in account.search_memories("DROP TABLE")
